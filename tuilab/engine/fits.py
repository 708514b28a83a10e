"""What training gives: a predictor, the reason it stopped, and the steps on the way."""

from collections.abc import Callable, Generator
from typing import Any, Literal, NamedTuple, Protocol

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
            return sample.summary.mean_square(self.intercept, self.weights)
        return sample.mean(self.family.deviances(sample.y, self.predict(sample.X, sample.offset)))


class Ending(NamedTuple):
    """Why a solver stopped. `separated`: no finite optimum exists. `on_purpose`: it was not aiming for one."""

    reason: StopReason
    detail: str
    separated: bool = False
    on_purpose: bool = False


class Fit(NamedTuple):
    predictor: Predictor
    ending: Ending
    steps: int = 0


class State(NamedTuple):
    """A solver after `step` steps. Its arrays are never changed afterwards.

    `loss` is the mean deviance and `objective` is what is minimised. `moved` is the last step's length
    beside that of the weights.
    """

    step: int
    weights: Any
    loss: float
    objective: float
    moved: float = np.inf
    rate: float | None = None


class Progress(NamedTuple):
    """A state, and how to read its weights as a predictor, which is done only if someone looks."""

    state: State
    read: Callable[[Any], Predictor]


Training = Generator[Progress, None, Fit]


def drained(training: Training) -> Fit:
    """Train to the end without watching."""
    while True:
        try:
            next(training)
        except StopIteration as end:
            return end.value
