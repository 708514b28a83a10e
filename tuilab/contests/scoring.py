"""One experiment, run and boiled down to the few plain values that ranking it needs."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from tuilab.contests.digests import digest
from tuilab.contests.noise import why_untestable
from tuilab.engine import Diverged, Experiment, Result, Table, TuilabError
from tuilab.engine.arrays import Floats
from tuilab.engine.errors import counted
from tuilab.engine.folds import Folds, inner_folds
from tuilab.engine.metrics import Scores
from tuilab.engine.running import finished
from tuilab.engine.validation import Validation

# For each score that can rank, the mean over the rows that it rises with. Folds are compared and pooled by that mean.
LOSSES = {"rmse": "mse", "log_loss": "log_loss"}

Metrics = dict[str, float | None]


@dataclass(frozen=True)
class Score:
    """Scores compare only if they have the same `ground`: rows, folds, weights and values of the target.

    `losses` has each fold's held-out loss, by the score that it stands for, and `shares` each fold's part of the
    weight. `inner` has, for each fold, the loss that cross-validating within its training rows gave.
    """

    ground: str
    about: list[str]
    train: Metrics
    validation: Metrics
    spread: Metrics
    baseline: Metrics
    untestable: str
    held_to_trained: float
    shares: list[float]
    losses: dict[str, list[float]]
    inner: dict[str, list[float]]
    stop_reason: str
    trusted: bool
    notices: list[str]
    seconds: float = field(compare=False)

    def __repr__(self) -> str:
        known = [f"{name}={value:.6g}" for name, value in self.validation.items() if value is not None]
        return f"<Score held out: {', '.join(known)}>"


class Failure(NamedTuple):
    """`word` is skipped, refused, diverged or failed."""

    word: str
    reason: str


def attempt(experiment: Experiment, table: Table, nested: bool = False) -> Score | Failure:
    try:
        return _score(experiment, table, nested)
    except TuilabError as error:
        # Further lines point at a place in the formula, which only makes sense as it was laid out.
        return Failure("diverged" if isinstance(error, Diverged) else "refused", str(error).partition("\n")[0])
    except MemoryError:
        return Failure("failed", "Out of memory. Use fewer rows or terms.")
    except Exception as error:
        return Failure("failed", f"tuilab itself failed, which is a bug: {type(error).__name__}: {error}")


def _score(experiment: Experiment, table: Table, nested: bool) -> Score | Failure:
    start = time.perf_counter()
    result = finished(experiment, table)
    seconds = time.perf_counter() - start
    assert result.crossed
    folds, held_out, problem = result.crossed.folds, result.crossed.scores, result.problem
    if not math.isfinite(held_out.mse):
        return Failure("failed", "Some held-out predictions are too large to score. Fit it alone to see which.")
    untestable = why_untestable(folds)
    by_fold = held_out.folds if nested or not untestable else []
    sizes = np.array([len(fold.actual) if fold.weights is None else fold.weights.sum() for fold in by_fold])
    return Score(
        ground=digest(problem.rows, held_out.rows, folds.labels, folds.forward, held_out.actual, held_out.weights),
        about=[result.design.target.name, counted(result.rows_used, "row"), folds.description],
        train=result.train.to_dict(),
        validation=held_out.to_dict(),
        spread=held_out.spread,
        baseline=result.baseline.to_dict(),
        untestable=untestable,
        held_to_trained=1 / max(folds.rounds[0].count - 1, 1),
        shares=(sizes / sizes.sum()).tolist(),
        losses=_losses(by_fold),
        inner=_losses([_inner_scores(result, fold) for fold in range(folds.count)]) if nested else {},
        stop_reason=result.stop_reason,
        trusted=result.review.trusted,
        notices=list(result.notices),
        seconds=seconds,
    )


def _losses(folds: Sequence[Scores | None]) -> dict[str, list[float]]:
    """A loss that could not be had is infinite, so that it is never chosen."""
    found = {metric: [getattr(fold, loss, None) for fold in folds] for metric, loss in LOSSES.items()}
    return {
        metric: [math.inf if loss is None or math.isnan(loss) else loss for loss in losses]
        for metric, losses in found.items()
    }


@dataclass(frozen=True, eq=False)
class _Inner(Validation):
    """Folds within a fold's training rows, which keep to groups or to time order if the outer ones do."""

    keys: Floats | None
    forward: bool

    def folds(self, table: Table, classes: Floats | None, seed: int) -> Folds:
        return replace(inner_folds(len(table), classes, seed, self.keys, self.forward), keys=self.keys)


def _inner_scores(result: Result, fold: int) -> Scores | None:
    """The whole experiment again, on a table that has only the fold's training rows."""
    assert result.crossed
    problem, folds = result.problem, result.crossed.folds
    rows = folds.training(fold)
    validation = _Inner(None if folds.keys is None else folds.keys[rows], folds.forward)
    formula = str(problem.blueprint.formula)
    experiment = replace(problem.experiment, formula=formula, validation=validation, where="", exclude="")
    try:
        return finished(experiment, problem.table.take(rows)).validation
    except TuilabError:
        return None
