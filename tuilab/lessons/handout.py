"""A whole lesson as plain text, with its figures."""

import textwrap
from collections.abc import Iterator
from functools import cache

from tuilab.engine.text import literal, shown
from tuilab.lessons.figures import worked_out
from tuilab.lessons.lesson import Lesson, Step
from tuilab.lessons.reading import blamed_on
from tuilab.lessons.wording import plain
from tuilab.readers import load

WIDTH, INDENT = 79, "   "


def handout(lesson: Lesson) -> Iterator[str]:
    """Each paragraph as it is ready. The answers come last, so that a reader can try first."""
    yield "\n".join(filter(None, [lesson.title, textwrap.fill(lesson.about, WIDTH)]))
    loaded, answers = cache(load), []
    for number, step in enumerate(lesson.steps, 1):
        with blamed_on(f"Step {number}"):
            source = step.experiment().data
            assert source
            words = worked_out(step, loaded(source))
        lines = [_wrapped(f"[{_experiment(step)}]"), _wrapped(plain(words.text))]
        lines += [_wrapped(plain(words.ask), " > ")] if words.ask else []
        yield "\n".join([f"{number}. {step.title}", *lines])
        answers += [_wrapped(plain(words.answer), f"{number}. ")] if words.answer else []
    yield from ["Answers", *answers] if answers else []


def _experiment(step: Step) -> str:
    settings = (f"{name.replace('_', ' ')} {shown(value)}" for name, value in step.settings.items())
    return literal(" · ".join([step.data.rpartition("/")[2], step.formula, *settings]))


def _wrapped(text: str, start: str = INDENT) -> str:
    return textwrap.fill(text, WIDTH, initial_indent=start, subsequent_indent=INDENT, break_on_hyphens=False)
