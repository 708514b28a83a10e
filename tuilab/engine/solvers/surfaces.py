"""The loss of a linear model as a surface over standardised weights, for gradient descent to walk."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.families import Family
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.penalties import Penalty
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.irls import null_model
from tuilab.engine.summary import condensed

# Widrow-Hoff takes this many rows in one triangular solve.
BLOCK_ROWS = 48


@dataclass(frozen=True, eq=False)
class LinearSurface:
    """deviance/(2n) + penalty over v, where eta = level + Z v and Z = [1, (X - centres)/scales].

    Without an intercept, Z has no first column and nothing is centred.
    """

    smooth: ClassVar[bool] = True
    sample: Sample
    family: Family
    intercept: bool
    level: float
    centres: Floats
    scales: Floats
    l1: float
    l2: float

    @classmethod
    def over(
        cls, sample: Sample, family: Family, intercept: bool, standardise: bool, scales: Floats, penalty: Penalty | None
    ) -> Self:
        means, deviations = sample.summary.means[:-1], sample.summary.deviations[:-1]
        if standardise and intercept:
            # A constant beside an intercept takes no part: an infinite scale keeps its weight at 0.
            scales = np.where(deviations > 0, scales, np.inf)
        elif standardise:
            scales = np.where((deviations > 0) | (means != 0), scales, np.inf)
        level = cls._level(sample, family, standardise) if intercept else 0.0
        l1, l2 = (penalty.l1, penalty.l2) if penalty else (0.0, 0.0)
        return cls(sample, family, intercept, level, means * (standardise and intercept), scales, l1, l2)

    @staticmethod
    def _level(sample: Sample, family: Family, standardise: bool) -> float:
        """Zero weights are the null model, except for raw least squares, where they predict 0."""
        if family.squared:
            return float(sample.summary.means[-1]) * standardise
        return null_model(sample, family, intercept=True).intercept

    @cached_property
    def quadratic(self) -> bool:
        return self.smooth and self.family.squared

    @property
    def size(self) -> int:
        return len(self.scales) + self.intercept

    @property
    def rows(self) -> int:
        return len(self.sample)

    @property
    def unit(self) -> float:
        """About how far the weights have to travel."""
        if self.family.link_name == "identity":
            return float(self.sample.summary.deviations[-1]) or 1.0
        return abs(self.level) if self.family.link_name == "inverse" else 1.0

    def read(self, v: Floats) -> LinearPredictor:
        weights = v[int(self.intercept) :] / self.scales
        constant = self.level + v[0] - self.centres @ weights if self.intercept else 0.0
        return LinearPredictor(float(constant), weights, self.family)

    def objective(self, loss: float, v: Floats) -> float:
        if not (self.l1 or self.l2):
            return loss / 2
        v = v[int(self.intercept) :]
        return loss / 2 + float(self.l1 * np.abs(v).sum() + self.l2 / 2 * v.dot(v))

    def with_ridge(self, gradient: Floats, v: Floats) -> Floats:
        """The gradient with that of the L2 penalty added."""
        return gradient + self.l2 * self._penalised * v if self.l2 else gradient

    def shrunk(self, v: Floats, rate: Floats | float) -> Floats:
        """The proximal step for the L1 penalty: each weight moves rate * l1 towards 0, and stops there."""
        if not self.l1:
            return v
        reach = rate * self.l1 * self._penalised
        return v - np.minimum(np.maximum(v, -reach), reach)

    def measure(self, v: Floats) -> tuple[float, Floats]:
        """The loss and the gradient of its part of the objective, on all rows."""
        if not self.quadratic:
            return self._measure_rows(v)
        # The summary's few rows have the same cross-products as all the rows, so the same loss and gradient.
        A, targets = self._condensed
        residuals = A.dot(v) - targets
        return float(residuals.dot(residuals)), residuals.dot(A)

    def gradient(self, v: Floats, rows: Indices) -> Floats:
        """The gradient as estimated from some rows."""
        Z = self._Z.take(rows, axis=0)
        pull = self._pull(self.sample.y[rows], self.family.link.mean(Z @ v + self._base[rows]))
        return (pull * self._shares[rows]) @ Z / -len(rows)

    def curvatures(self, batch: int) -> tuple[float, float]:
        """The most and least curvature along gradients from `batch` rows. Rates below 2/most are stable."""
        most, least = self._curvatures_of_loss(batch)
        # The intercept is not penalised, but it starts at or near its optimum.
        return most + self.l2, least + self.l2

    def _curvatures_of_loss(self, batch: int) -> tuple[float, float]:
        if self.family.squared and batch >= self.rows:
            return _extreme_eigenvalues(self._condensed[0])
        at_start = self.family.working(self.sample.y, self.family.mean(self._base))[0]
        weights = np.nan_to_num(at_start, nan=1.0, posinf=1.0) * self._shares
        most, least = _extreme_eigenvalues(condensed(self._Z.T, weights / self.rows))
        steepest_row = float((np.einsum("ij,ij->i", self._Z, self._Z) * weights).max())
        return most + (max(steepest_row - most, 0) / batch if batch < self.rows else 0), least

    def row_by_row(self, v: Floats, order: Indices, rate: float) -> Floats:
        """The weights after the Widrow-Hoff rule v += rate (y - z v) z on each row in turn, for squared loss.

        Row i's error, given the updates before it, obeys e_i = r_i - rate sum_{j<i} (z_i . z_j) e_j, so a block
        of rows is one triangular system.
        """
        for start in range(0, len(order), BLOCK_ROWS):
            rows = order[start : start + BLOCK_ROWS]
            Z, rates = self._Z[rows], rate * self._shares[rows]
            system = np.tril(Z @ Z.T, -1) * rates + np.eye(len(rows))
            errors = np.linalg.solve(system, self.sample.y[rows] - self._base[rows] - Z @ v)
            v = v + (rates * errors) @ Z
        return v

    def _measure_rows(self, v: Floats) -> tuple[float, Floats]:
        y = self.sample.y
        with np.errstate(all="ignore"):
            mean = self.family.mean(self._Z @ v + self._base)
            return self._loss(y, mean), (self._pull(y, mean) * self._shares) @ self._Z / -len(y)

    def _loss(self, y: Floats, mean: Floats) -> float:
        return self.sample.mean(self.family.deviances(y, mean))

    def _pull(self, y: Floats, mean: Floats) -> Floats:
        return self.family.pull(y, mean)

    @cached_property
    def _penalised(self) -> Floats:
        return (np.arange(self.size) >= self.intercept).astype(float)

    @cached_property
    def _condensed(self) -> tuple[Floats, Floats]:
        summary = self.sample.summary
        rows = np.vstack([summary.means - np.append(self.centres, self.level), summary.factor / summary.weight**0.5])
        A = rows[:, :-1] / self.scales
        return np.hstack([np.eye(len(A), 1), A]) if self.intercept else A, rows[:, -1].copy()

    @cached_property
    def _Z(self) -> Floats:
        Z = np.ones((self.rows, self.size))
        terms = np.subtract(self.sample.X, self.centres, out=Z[:, int(self.intercept) :])
        terms /= self.scales
        return Z

    @cached_property
    def _base(self) -> Floats:
        return self.level + (np.zeros(self.rows) if self.sample.offset is None else self.sample.offset)

    @cached_property
    def _shares(self) -> Floats:
        weights = self.sample.weights
        return np.ones(self.rows) if weights is None else weights / weights.mean()


def _extreme_eigenvalues(A: Floats) -> tuple[float, float]:
    """The largest and smallest of A'A."""
    tall = len(A) >= A.shape[1]
    values = np.linalg.eigvalsh(A.T @ A if tall else A @ A.T)
    return (float(values[-1]), float(values[0]) * tall) if len(values) else (0.0, 0.0)
