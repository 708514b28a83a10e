"""The held-out error of a set of radial units at every strength of the ridge penalty, without refitting."""

from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.families import Family
from tuilab.engine.networks.output import FIRM
from tuilab.engine.networks.units import Units
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.irls import null_model
from tuilab.engine.validation import Folds

# Alphas are tried at these shares of the units' total variance, from crushing to all but nothing.
STRENGTHS = 10 ** np.arange(2, -10.1, -0.5)
MOST_REWEIGHTINGS = 8
# Reweighting ends when the held-out deviance changes by less than this share.
SETTLED = 0.02
# 1 - leverage is a divisor, and is kept from 0.
LEAST_SLACK = 1e-9


class Verdict(NamedTuple):
    """The least held-out mean deviance, the alpha that gives it, and the fit to all rows there, before the link."""

    loss: float
    alpha: float
    linear: Floats
    units: Units


class Judge(NamedTuple):
    """Holds out each row in turn, or each of `folds` if there are any.

    `alpha` is the only one to try, if it is given. Otherwise none is tried below the share `weakest`.
    """

    points: Sample
    folds: Folds | None
    family: Family
    intercept: bool
    alpha: float | None
    weakest: float = 0.0

    def verdict(self, units: Units, near: Verdict | None = None) -> Verdict:
        """For a binary target, the least squares are those of IRLS, starting from the fit of `near`."""
        points, family = self.points, self.family
        shares = (
            np.full(len(points), 1 / len(points)) if points.weights is None else points.weights / points.weights.sum()
        )
        offset = 0.0 if points.offset is None else points.offset
        Z = units.outputs(points.X)
        alphas = self._alphas(Z, shares)
        if near is None:
            level = null_model(points, family, True).intercept * self.intercept
            near = Verdict(np.inf, 0.0, np.full(len(points), level) + offset, units)
        last, linear = np.inf, near.linear
        for _ in range(1 if family.squared else MOST_REWEIGHTINGS):
            working, residuals = family.working(points.y, family.mean(linear))
            fits, held_out = self._fits(Z, linear - offset + residuals, working * shares, alphas)
            scored = shares if self.folds is None else shares * (self.folds.labels < self.folds.count)
            losses = family.deviances(points.y, family.mean(held_out + offset)) @ scored / scored.sum()
            best = int(np.nan_to_num(losses, nan=np.inf).argmin())
            loss, linear = float(losses[best]), fits[best] + offset
            if abs(loss - last) <= SETTLED * loss:
                break
            last = loss
        return Verdict(loss, float(alphas[best]) if self.alpha is None else self.alpha, linear, units)

    def _alphas(self, Z: Floats, shares: Floats) -> Floats:
        centred = Z - (Z @ shares)[:, None] * self.intercept
        variance = max(float(np.einsum("ij,ij->j", centred, centred) @ shares), 1e-20 * float(Z.max()) ** 2, 1e-250)
        if self.alpha is not None:
            return np.array([max(self.alpha, FIRM * variance)])
        return variance * STRENGTHS[self.weakest <= STRENGTHS]

    def _fits(self, Z: Floats, target: Floats, weights: Floats, alphas: Floats) -> tuple[Floats, Floats]:
        """(alphas, rows) twice: the fit to all rows, and each row's prediction when it is held out."""
        if self.folds is None:
            path = _RidgePath.of(Z, target, weights, alphas, self.intercept)
            scores = path.scores(Z)
            fits = path.level + path.weights @ scores
            leverages = (path.inverses @ np.square(scores, out=scores) + self.intercept / weights.sum()) * weights
            return fits, fits - (target - fits) * leverages / np.maximum(1 - leverages, LEAST_SLACK)
        held_out = np.zeros((len(alphas), len(target)))
        for fold in range(self.folds.count):
            rows, held = self.folds.training(fold), self.folds.held_out(fold)
            path = _RidgePath.of(Z[:, rows], target[rows], weights[rows], alphas, self.intercept)
            held_out[:, held] = path.fits(Z[:, held])
        if self.family.squared:
            # Nothing is reweighted, so the fit to all rows is not needed.
            return held_out, held_out
        return _RidgePath.of(Z, target, weights, alphas, self.intercept).fits(Z), held_out


class _RidgePath(NamedTuple):
    """Ridge on the principal axes of the outputs, where alpha only changes each axis's 1/(variance + alpha)."""

    means: Floats
    level: float
    axes: Floats
    inverses: Floats  # (alphas, axes)
    weights: Floats  # (alphas, axes)

    @classmethod
    def of(cls, Z: Floats, target: Floats, weights: Floats, alphas: Floats, intercept: bool) -> "_RidgePath":
        shares, roots = weights / weights.sum() * intercept, np.sqrt(weights)
        means, level = Z @ shares, float(target @ shares)
        scaled = Z - means[:, None]
        scaled *= roots
        variances, axes = np.linalg.eigh(scaled @ scaled.T)
        inverses = 1 / (np.maximum(variances, 0) + alphas[:, None])
        return cls(means, level, axes, inverses, inverses * (scaled @ (roots * (target - level)) @ axes))

    def scores(self, Z: Floats) -> Floats:
        return self.axes.T @ (Z - self.means[:, None])

    def fits(self, Z: Floats) -> Floats:
        return self.level + self.weights @ self.axes.T @ (Z - self.means[:, None])
