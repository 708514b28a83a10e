"""What training gives: a predictor, the reason it stopped, and the steps on the way."""

from collections.abc import Callable, Generator
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.errors import TuilabError
from tuilab.engine.families import Family
from tuilab.engine.sample import Sample

StopReason = Literal["converged", "out of steps", "stalled", "stopped early", "diverged", "cancelled"]


class Diverged(TuilabError):
    """The loss grew without bound, so there is no fit to give."""


class Predictor(Protocol):
    def predict(self, X: Floats, offset: Floats | None) -> Floats:
        """The mean of the target, on the fitted scale, for each row of X."""

    def loss(self, sample: Sample) -> float:
        """The mean deviance, which for squared loss is the MSE."""


class LinearPredictor(NamedTuple):
    """link(mean) = intercept + X weights + offset. `dropped` are the terms that the others determine."""

    intercept: float
    weights: Floats
    family: Family
    dropped: tuple[int, ...] = ()

    @property
    def coefficients(self) -> Floats:
        return np.concatenate([[self.intercept], self.weights])

    def linear(self, X: Floats, offset: Floats | None) -> Floats:
        return X @ self.weights + (self.intercept if offset is None else self.intercept + offset)

    def predict(self, X: Floats, offset: Floats | None) -> Floats:
        eta = self.linear(X, offset)
        return eta if self.family.link_name == "identity" else self.family.mean(eta)

    def loss(self, sample: Sample) -> float:
        if self.family.squared:
            return float(sample.summary.mean_square(self.intercept, self.weights))
        return sample.mean(self.family.deviances(sample.y, self.predict(sample.X, sample.offset)))


class Ending(NamedTuple):
    """Why a solver stopped. `separated`: no finite optimum exists. `on_purpose`: it was not aiming for one."""

    reason: StopReason
    detail: str
    separated: bool = False
    on_purpose: bool = False

    @property
    def word(self) -> str:
        """The reason for a reader, to whom a planned number of steps is no shortfall."""
        return "finished" if self.on_purpose and self.reason == "out of steps" else self.reason


SOLVED = Ending("converged", "solved exactly")


class Path(NamedTuple):
    """A penalised fit at each of the falling `alphas`, one row an alpha, of which `alpha` is the one used.

    `standardised` are the weights of the design's `labels` times their terms' standard deviations, and
    `coefficients` are in original units, intercept first. If alpha was chosen by inner folds, `held_out` is their
    mean loss and `errors` its standard error.
    """

    alphas: Floats
    standardised: Floats
    coefficients: Floats
    alpha: float
    held_out: Floats | None = None
    errors: Floats | None = None


class Fit(NamedTuple):
    """`chosen` are the settings that auto picked, and `path` is there if choosing them made one."""

    predictor: Predictor
    ending: Ending
    steps: int = 0
    chosen: tuple[tuple[str, float], ...] = ()
    path: Path | None = None


class State(NamedTuple):
    """A solver after `step` steps. Its arrays are never changed afterwards.

    `loss` is the mean deviance and `objective` is what is minimised. `moved` is the last step's length
    beside that of the weights. Along a path of penalties, each step has its `alpha`.
    """

    step: int
    weights: Any
    loss: float
    objective: float
    moved: float = np.inf
    rate: float | None = None
    alpha: float | None = None


class Limits(NamedTuple):
    """The stopping rules in force, and the best step so far."""

    steps: int
    loss: float
    tolerance: float
    patience: float
    best_step: int


class Progress(NamedTuple):
    """A state, and how to read its weights as a predictor, which is done only if someone looks."""

    state: State
    read: Callable[[Any], Predictor]
    limits: Limits | None = None


def itself(predictor: Predictor) -> Predictor:
    """How to read the weights of a solver whose states hold the predictor already."""
    return predictor


Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Training = Generator[Progress, None, Fit]
# Work that may be long and has no fit to show on the way yields a few words on what it is doing.
Busy = Generator[str, None, Outcome]
BusyTraining = Generator[Progress | str, None, Fit]


def busy(doing: str, work: Generator[Any, None, Outcome]) -> Busy[Outcome]:
    """The same work, with these words in place of each step."""
    return mapped(lambda step: doing, work)


def mapped(change: Callable[[Any], Item], work: Generator[Any, None, Outcome]) -> Generator[Item, None, Outcome]:
    while True:
        try:
            step = next(work)
        except StopIteration as end:
            return end.value
        yield change(step)


def drained(training: Generator[Any, None, Outcome]) -> Outcome:
    """Train to the end without watching."""
    while True:
        try:
            next(training)
        except StopIteration as end:
            return end.value
