"""Scores of predictions against actual values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.families import Family

METRICS = {
    "mse": "MSE",
    "rmse": "RMSE",
    "mae": "MAE",
    "median_error": "median error",
    "r2": "R²",
    "deviance": "deviance",
    "log_loss": "log loss",
    "accuracy": "accuracy",
    "auc": "AUC",
}
# A probability is kept this far from 0 and 1, so that one sure mistake leaves the log loss finite.
SUREST = 1e-15


class WorstRow(NamedTuple):
    """`row` counts from 0 in the table given, and `share` is its part of all squared error."""

    row: int
    actual: float
    predicted: float
    share: float


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """Each score is worked out when first asked for, and is None where it does not apply.

    `family` is None if the predictions were turned back from the scale that the family describes.
    """

    actual: Floats
    predicted: Floats
    weights: Floats | None
    family: Family | None

    def __repr__(self) -> str:
        return f"Scores({', '.join(f'{k}={v:.6g}' for k, v in self.to_dict().items() if v is not None)})"

    def to_dict(self) -> dict[str, float | None]:
        return {name: getattr(self, name) for name in METRICS}

    @staticmethod
    def joined(parts: Sequence["Scores"]) -> "Scores":
        actual, predicted = np.concatenate([(part.actual, part.predicted) for part in parts], axis=1)
        weights = [part.weights for part in parts if part.weights is not None]
        return Scores(actual, predicted, np.concatenate(weights) if weights else None, parts[0].family)

    def take(self, rows: Indices | slice) -> "Scores":
        weights = None if self.weights is None else self.weights[rows]
        return Scores(self.actual[rows], self.predicted[rows], weights, self.family)

    @cached_property
    def residuals(self) -> Floats:
        return self.actual - self.predicted

    @cached_property
    def mse(self) -> float:
        with np.errstate(over="ignore"):
            return self._mean(self.residuals**2)

    @property
    def rmse(self) -> float:
        return self.mse**0.5

    @cached_property
    def mae(self) -> float:
        return self._mean(np.abs(self.residuals))

    @cached_property
    def median_error(self) -> float:
        """The median absolute error, which no single row can carry."""
        sizes = np.abs(self.residuals)
        if self.weights is None or not np.ptp(self.weights):
            middle = [(len(sizes) - 1) // 2, len(sizes) // 2]
            return float(np.partition(sizes, middle)[middle].mean())
        return float(np.quantile(sizes, 0.5, weights=self.weights, method="inverted_cdf"))

    @cached_property
    def r2(self) -> float | None:
        """1 - MSE / variance of the actual values. It is negative for a fit worse than their mean."""
        if self.actual.min() == self.actual.max():
            return None
        return 1 - self.mse / self._mean((self.actual - self._mean(self.actual)) ** 2)

    @cached_property
    def deviance(self) -> float | None:
        """The sum over the rows."""
        if self.family is None:
            return None
        mean = np.clip(self.predicted, SUREST, 1 - SUREST) if self.family.name == "binomial" else self.predicted
        deviances = self.family.deviances(self.actual, mean)
        total = float(deviances.sum() if self.weights is None else deviances @ self.weights)
        return total if np.isfinite(total) else None

    @cached_property
    def log_loss(self) -> float | None:
        if not self.binary or self.deviance is None:
            return None
        return self.deviance / 2 / (len(self.actual) if self.weights is None else float(self.weights.sum()))

    @cached_property
    def accuracy(self) -> float | None:
        return self._mean(((self.predicted > 0.5) == self.actual).astype(float)) if self.binary else None

    @cached_property
    def auc(self) -> float | None:
        """The chance that a random 1 is given a higher probability than a random 0, with ties as half."""
        return None if self.roc is None else float(np.trapezoid(self.roc[1], self.roc[0]))

    @cached_property
    def roc(self) -> tuple[Floats, Floats] | None:
        """The false and true positive rates, as the threshold falls past each distinct probability."""
        if not self.binary or self.r2 is None:
            return None
        weights = np.ones(len(self.actual)) if self.weights is None else self.weights
        _, place = np.unique(-self.predicted, return_inverse=True)
        zeros, ones = (np.append(0, np.bincount(place, weights * (self.actual == c)).cumsum()) for c in (0, 1))
        return zeros / zeros[-1], ones / ones[-1]

    @cached_property
    def confusion(self) -> Indices | None:
        """Counts of rows by [actual class, predicted class], where a probability above 0.5 predicts 1."""
        if not self.binary:
            return None
        return np.bincount(2 * self.actual.astype(int) + (self.predicted > 0.5), minlength=4).reshape(2, 2)

    def worst(self, rows: Indices, count: int) -> list[WorstRow]:
        """The rows with most squared error, worst first. `rows` says which row each prediction is for."""
        with np.errstate(all="ignore"):
            squares = np.bincount(rows, self.residuals**2 * (1 if self.weights is None else self.weights))
            shares = np.nan_to_num(squares / squares.sum(), nan=0.0) + np.isinf(squares)
        chosen = np.argpartition(-shares, min(count, len(shares)) - 1)[:count]
        return [
            WorstRow(row, float(self.actual[rows == row][0]), float(self.predicted[rows == row].mean()), share)
            for share, row in sorted(zip(shares[chosen].tolist(), chosen.tolist(), strict=True), reverse=True)
            if share
        ]

    @cached_property
    def binary(self) -> bool:
        return self.family is not None and self.family.name == "binomial" and not (self.actual % 1).any()

    def _mean(self, values: Floats) -> float:
        return float(values.sum() / len(values) if self.weights is None else np.average(values, weights=self.weights))


@dataclass(frozen=True, eq=False, repr=False)
class HeldOutScores(Scores):
    """Scores of all held-out predictions pooled. They stand fold by fold, with `bounds` between the folds.

    `rows` are their places in the table given.
    """

    rows: Indices
    bounds: list[int]
    description: str

    @cached_property
    def folds(self) -> list[Scores]:
        return [self.take(slice(*span)) for span in pairwise(self.bounds)]

    @cached_property
    def spread(self) -> dict[str, float | None]:
        """Each score's standard deviation over the folds; None for one fold, or for folds of one row."""
        if not 1 < len(self.bounds) - 1 < len(self.actual):
            return dict.fromkeys(METRICS)
        by_fold = {name: [getattr(fold, name) for fold in self.folds] for name in METRICS}
        # A fold's deviance is a part of the total, not an estimate of it.
        by_fold["deviance"] = [None]
        with np.errstate(all="ignore"):
            return {name: None if None in each else float(np.std(each, ddof=1)) for name, each in by_fold.items()}
