"""The loss of a linear model as a surface over standardised weights, for gradient descent to walk."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.families import Family
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.irls import null_model

# Widrow-Hoff takes this many rows in one triangular solve.
BLOCK_ROWS = 48


@dataclass(frozen=True, eq=False)
class LinearSurface:
    """deviance/(2n) over v, where eta = level + Z v and Z = [1, (X - centres)/scales].

    Without an intercept, Z has no first column and nothing is centred.
    """

    sample: Sample
    family: Family
    intercept: bool
    level: float
    centres: Floats
    scales: Floats

    @classmethod
    def over(cls, sample: Sample, family: Family, intercept: bool, standardise: bool) -> "LinearSurface":
        """Zero weights are the null model, except for raw least squares, where they predict 0."""
        means, deviations = sample.summary.means[:-1], sample.summary.deviations[:-1]
        centres, scales = np.zeros_like(means), np.ones_like(means)
        if standardise:
            # A constant beside an intercept takes no part: an infinite scale keeps its weight at 0.
            constants = np.inf if intercept else np.where(means == 0, np.inf, np.abs(means))
            centres, scales = means * intercept, np.where(deviations > 0, deviations, constants)
        if family.squared:
            level = float(sample.summary.means[-1]) if standardise and intercept else 0.0
        else:
            level = null_model(sample, family, intercept=True).intercept if intercept else 0.0
        return cls(sample, family, intercept, level, centres, scales)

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

    @cached_property
    def measure(self) -> Callable[[Floats], tuple[float, Floats]]:
        """A function from v to the mean deviance and the gradient of half of it, on all rows."""
        if not self.family.squared:
            return self._measure_rows
        # The summary's few rows have the same cross-products as all the rows, so the same loss and gradient.
        A, targets = self._condensed
        transposed = A.T.copy()

        def measure(v: Floats) -> tuple[float, Floats]:
            residuals = A.dot(v) - targets
            return float(residuals.dot(residuals)), transposed.dot(residuals)

        return measure

    def gradient(self, v: Floats, rows: Indices) -> Floats:
        """The gradient as estimated from some rows."""
        Z = self._Z[rows]
        eta = Z @ v + self._base[rows]
        if self.family.squared:
            pull = self.sample.y[rows] - eta
        else:
            pull = np.multiply(*self.family.working(self.sample.y[rows], self.family.mean(eta)))
        return (pull * self._shares[rows]) @ Z / -len(rows)

    def curvatures(self, batch: int) -> tuple[float, float]:
        """The most and least curvature along gradients from `batch` rows. Rates below 2/most are stable."""
        if self.family.squared and batch >= self.rows:
            return _extreme_eigenvalues(self._condensed[0])
        at_start = self.family.working(self.sample.y, self.family.mean(self._base))[0]
        scaled = self._Z * np.sqrt(np.nan_to_num(at_start, nan=1.0) * self._shares / self.rows)[:, None]
        most, least = _extreme_eigenvalues(scaled)
        steepest_row = self.rows * float(np.einsum("ij,ij->i", scaled, scaled).max())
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
            pull = np.multiply(*self.family.working(y, mean)) * self._shares
            return self.sample.mean(self.family.deviances(y, mean)), pull @ self._Z / -len(y)

    @cached_property
    def _condensed(self) -> tuple[Floats, Floats]:
        summary = self.sample.summary
        rows = np.vstack([summary.means - np.append(self.centres, self.level), summary.factor / summary.weight**0.5])
        A = rows[:, :-1] / self.scales
        return np.hstack([np.eye(len(A), 1), A]) if self.intercept else A, rows[:, -1].copy()

    @cached_property
    def _Z(self) -> Floats:
        Z = np.ones((self.rows, self.size))
        Z[:, int(self.intercept) :] = (self.sample.X - self.centres) / self.scales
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
