"""What holds for every step of the bundled course. The claims of each are tested under course/."""

import re
import textwrap
from importlib import import_module

import numpy as np
import pytest

from tests.lessons.student import Lab, loaded, result_of
from tuilab.charts import results
from tuilab.charts.frames import Frame, Opening, record
from tuilab.charts.reel import Reel
from tuilab.charts.terrain import survey
from tuilab.engine import Diverged
from tuilab.engine.running import stream
from tuilab.lab.course import inked
from tuilab.lessons import catalogue, spans, unworked, worked_out
from tuilab.lessons.checking import check
from tuilab.lessons.shelf import FOLDER

PANEL_LINES, PANEL_WIDTH = 6, 78
KEYS = set("123456rvVuUx?:qCEKPLytd,.gG+-clfsenpwbz")
LESSONS = pytest.mark.parametrize("lesson", catalogue(), ids=lambda lesson: lesson.name)


def steps(wanted=lambda step: True):
    named = {f"{lesson.name}: {step.title}": step for lesson in catalogue() for step in lesson.steps if wanted(step)}
    return pytest.mark.parametrize("step", named.values(), ids=named)


def plain(words):
    return "".join(text for text, _ in spans(words))


def height(words):
    return len(textwrap.wrap("".join(text for text, _ in inked(words, "")), PANEL_WIDTH, break_on_hyphens=False))


def test_every_file_is_in_the_catalogue():
    assert sorted(lesson.name for lesson in catalogue()) == sorted(path.stem for path in FOLDER.iterdir())


@LESSONS
def test_a_lesson_passes_the_checks_on_a_lecturers_own_and_each_step_has_a_test(lesson):
    check(lesson, lesson.name)
    tested = import_module(f"tests.lessons.course.test_{lesson.name.replace('-', '_')}").at.titles

    assert sorted(tested) == sorted(step.title for step in lesson.steps)


@steps()
def test_the_words_are_worked_out_and_fit_the_panel(step):
    words = worked_out(step, loaded(step.experiment().data))
    said = " ".join(words)

    assert words.ask and words.answer
    # The question stays on show with either.
    assert max(height(words.text), height(words.answer)) + height(words.ask) <= PANEL_LINES
    assert not set(plain(said)) & set("{}*`") and said.count("…") == (step.text + step.answer).count("…")
    assert set(re.findall(r"`([^~`])`", " ".join(unworked(step)))) <= KEYS


@steps(lambda step: step.view == "charts")
def test_the_result_has_the_chart(step):
    result = result_of(step.experiment())

    assert step.chart in [chart.name for chart in (*results.overview(result), *results.closer_look(result))]


@steps(lambda step: step.screen == "train")
def test_the_run_has_the_view_and_the_knob(step):
    lab, reel = Lab.at(step), Reel()
    try:
        for item in record(stream(lab.setup, lab.table)):
            if isinstance(item, Opening | Frame):
                reel.add(item)
    except Diverged:
        assert "diverges" in step.text
    shown = {
        "loss": lambda: reel.steps > 1,
        "folds": lambda: reel.fold_ends,
        "tree": lambda: reel.frames[-1].snapshot.branches,
        "rules": lambda: reel.frames[0].gauges,
        "trail": lambda: step.knob and lab.setup.validation,
        "surface": lambda: survey(stream(lab.setup, lab.table), np.array([f.weights for f in reel.weighed]), False),
    }

    assert shown[step.view]()
    assert step.knob in ["", *(knob.name for knob in lab.panel.knobs)]
    assert step.chart != "map" or reel.opening.backdrop.plane
