"""A student at a step of a lesson, who changes the experiment as the lab's keys do."""

from dataclasses import replace
from functools import cache, cached_property

import numpy as np
import pytest

from tuilab.engine import Diverged, Finished, FoldDone, Step
from tuilab.engine.preparation import read_formula
from tuilab.engine.running import stream
from tuilab.lab.draft import Draft
from tuilab.lab.knobs import Panel
from tuilab.lessons import find
from tuilab.readers import load

loaded = cache(load)


@cache
def result_of(experiment):
    events = stream(experiment, loaded(experiment.data), watched=False)
    return next(event.result for event in events if isinstance(event, Finished))


class Claims:
    """`@at(title)` gives a test the `lab` at that step of the lesson, and notes that the step is tested."""

    def __init__(self, name):
        self.lesson, self.titles = find(name), set()

    def __call__(self, title):
        self.titles.add(title)
        return pytest.mark.parametrize("lab", [self.lab(title)], ids=[title])

    def lab(self, title):
        return Lab.at(*(step for step in self.lesson.steps if step.title == title))


class Lab:
    """Each change gives a new lab. What it lacks is looked up in its result, which is fitted once."""

    def __init__(self, step, draft):
        self.step, self.draft = step, draft

    @classmethod
    def at(cls, step):
        return cls(step, Draft.from_settings(step.data, step.formula, step.settings))

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(result_of(self.setup), name)

    def __getitem__(self, column):
        return self.table[column].numbers

    @cached_property
    def setup(self):
        return self.draft.experiment()

    @property
    def table(self):
        return loaded(self.setup.data)

    @property
    def panel(self):
        return Panel(self.draft, self.table, read_formula(self.setup, self.table))

    @property
    def knob(self):
        (knob,) = (knob for knob in self.panel.knobs if knob.name == self.step.knob)
        return knob

    def set(self, **values):
        draft = self.draft
        for name, value in values.items():
            assert name in [entry.setting.name for entry in draft.entries()], f"no form offers {name}"
            draft = draft.changed(name, value)
        return Lab(self.step, draft)

    def with_formula(self, formula):
        return Lab(self.step, replace(self.draft, formula=formula))

    def adding(self, term):
        return self.with_formula(f"{self.draft.formula} + {term}")

    def typed(self, value):
        return Lab(self.step, self.panel.with_value(self.step.knob, value))

    def right(self):
        return self.typed(self.knob.turned(1, self._made()))

    def left(self):
        return self.typed(self.knob.turned(-1, self._made()))

    def turned_to(self, value):
        """By the arrow keys alone, so the value must be one that they stop at."""
        lab, start = self, self._made().get(self.step.knob, self.knob.value)
        for _ in range(30):
            lab = lab.right() if value > start else lab.left()
            if lab.knob.value == value:
                return lab
        pytest.fail(f"The arrow keys never give {value}.")

    def _made(self):
        return {name: float(value) for name, value in self.table.reading if name in ("rows", "noise")}

    def quoted(self, name):
        """The experiment whose figures the step quotes under that name."""
        return Lab(self.step, Draft.of(self.step.experiment(name)))

    def as_quoted(self, name):
        """Itself, having checked that the figures quoted under that name are the ones that the student sees."""
        own, quoted = (replace(lab.setup, formula=str(lab.panel.formula)) for lab in (self, self.quoted(name)))
        assert own == quoted
        return self

    @property
    def rmse(self):
        return self.validation.rmse

    @property
    def weights(self):
        return {term: weight for term, weight in self.estimates.items() if term != "(intercept)"}

    @property
    def kept(self):
        return [term for term, weight in self.weights.items() if weight]

    @property
    def slope(self):
        (slope,) = self.weights.values()
        return slope

    @property
    def leaves(self):
        return self.fit.predictor.rules(self.design, 1000)

    @property
    def centres(self):
        """Of a network with one input, in order."""
        return np.sort(self.fit.predictor.centres.ravel())

    @property
    def diverges(self):
        try:
            result_of(self.setup)
        except Diverged:
            return True
        return False

    @cached_property
    def steps(self):
        """Those of the first fit, which the Train screen shows, until it ends or diverges."""
        seen = []
        try:
            for event in stream(self.setup, self.table):
                if isinstance(event, Step):
                    seen.append(event)
                elif isinstance(event, FoldDone):
                    break
        except Diverged:
            pass
        return seen

    @property
    def losses(self):
        return np.array([step.loss for step in self.steps])

    @property
    def walk(self):
        """(steps, weights), without the intercept."""
        return np.array(
            [[step.fitted.estimates[term] for term in self.steps[0].trial.design.labels] for step in self.steps]
        )

    def at_values(self, **columns):
        return self.predict({name: np.atleast_1d(values) for name, values in columns.items()})

    def std_error(self, term):
        return next(each.std_error for each in self.coefficients if each.term == term)

    def notes(self, words):
        return any(words in notice for notice in self.notices)
