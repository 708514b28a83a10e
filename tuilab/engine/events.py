"""What a running experiment reports: Started, then Steps and a FoldDone for each fold, Steps, and Finished.

Working may come at any point between the first and the last.
"""

from typing import NamedTuple, TypeAlias

from tuilab.engine.design import Design
from tuilab.engine.fits import Fit, Progress
from tuilab.engine.fitted import Fitted
from tuilab.engine.folds import Folds
from tuilab.engine.metrics import Scores
from tuilab.engine.preparation import Problem
from tuilab.engine.result import Result
from tuilab.engine.sample import Sample


class Trial(NamedTuple):
    """One fit among those of an experiment: a fold, counted from 0, or with `fold` None, all the rows."""

    fold: int | None
    design: Design
    training: Sample
    held_out: Sample | None


class Started(NamedTuple):
    """The experiment is sound, and training begins."""

    problem: Problem
    folds: Folds | None


class Step(NamedTuple):
    """A solver's state. Losses are the MSE or mean deviance, on the scale that is fitted."""

    trial: Trial
    progress: Progress

    @property
    def fold(self) -> int | None:
        return self.trial.fold

    @property
    def number(self) -> int:
        return self.progress.state.step

    @property
    def loss(self) -> float:
        return self.progress.state.loss

    @property
    def held_out_loss(self) -> float | None:
        return None if self.trial.held_out is None else self.fitted.predictor.loss(self.trial.held_out)

    @property
    def fitted(self) -> Fitted:
        """The model as it stands at this step."""
        return Fitted(self.trial.design, self.progress.read(self.progress.state.weights))


class Working(NamedTuple):
    """A sign of life from work that has no fit to show yet, in the `fold` or with None on all the rows."""

    fold: int | None
    doing: str


class FoldDone(NamedTuple):
    """A fold has been fitted and scored. Folds that a formula answers without refitting send no event."""

    trial: Trial
    fit: Fit
    scores: Scores

    @property
    def fitted(self) -> Fitted:
        return Fitted(self.trial.design, self.fit.predictor)


class Finished(NamedTuple):
    result: Result


Event: TypeAlias = Started | Step | Working | FoldDone | Finished
