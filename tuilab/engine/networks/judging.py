"""The held-out error of a set of radial units, at every strength of the ridge penalty at once."""

from typing import NamedTuple, Self

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.families import Family
from tuilab.engine.fits import Fit
from tuilab.engine.folds import Folds
from tuilab.engine.models.base import Task
from tuilab.engine.networks.output import FIRM
from tuilab.engine.networks.units import Units
from tuilab.engine.sample import Sample

# Alphas are tried at these shares of the units' total variance, from crushing to all but nothing.
STRENGTHS = 10 ** np.arange(2, -10.1, -0.5)
# Folds of up to this many rows are held out by formula. Others are refitted, and so are merged into fewer.
LARGEST_BLOCK, MOST_REFITS = 100, 5
# With a binary target the walk along the alphas starts at this place, and takes at most so many steps of IRLS.
FIRST_PLACE, MOST_REWEIGHTINGS = 9, 30
# IRLS has settled, nearly enough to judge by, when a step changes the logits by this share on average.
SETTLED = 0.05
# A start with logits beyond this can make IRLS overshoot.
BOLDEST_START = 3.0
# 1 - leverage is a divisor, and is kept from 0.
LEAST_SLACK = 1e-9
# Fewer rows than this say nothing of one another. They are taken as a truth table, to be fitted closely.
FEWEST_ROWS_TO_CHOOSE, LIGHT_ALPHA = 8, 1e-4


def too_few_to_choose(fit: Fit, sample: Sample) -> list[str]:
    """A notice if settings were left to auto and it had to guess."""
    if not fit.chosen or len(sample) >= FEWEST_ROWS_TO_CHOOSE:
        return []
    return [
        f"With only {len(sample)} rows, auto cannot tell signal from noise, so the network is made to follow them "
        "closely. It says little about new rows."
    ]


class Verdict(NamedTuple):
    """The least held-out mean deviance, and its alpha.

    With a binary target, the alpha's `place` and each fold's `logits` are where to start for units like these.
    """

    loss: float
    alpha: float
    units: Units
    place: int = FIRST_PLACE
    logits: Floats | None = None


class Judge(NamedTuple):
    """Holds out each of `folds`, or without them each row: by a formula, unless it `refits`.

    `alpha` is the only one to try, if it is given. Otherwise none is tried below the strength `weakest`.
    """

    points: Sample
    family: Family
    intercept: bool
    alpha: float | None
    weakest: float
    folds: Folds | None = None
    refits: bool = False

    @classmethod
    def of(cls, points: Sample, task: Task, alpha: float | None, weakest: float) -> Self:
        """Single rows would flatter a fit if they come in groups or in time order, and have no formula if binary."""
        judge = cls(points, task.family, task.design.intercept, alpha, weakest)
        if task.keys is None and task.family.squared:
            return judge
        folds = task.inner_folds(points)
        if task.family.squared and not folds.forward and np.diff(folds.bounds).max() <= LARGEST_BLOCK:
            return judge._replace(folds=folds)
        if not folds.forward and folds.count > MOST_REFITS:
            folds = Folds(folds.labels % MOST_REFITS, MOST_REFITS, folds.description)
        return judge._replace(folds=folds, refits=True)

    def verdict(self, units: Units, near: Verdict | None = None) -> Verdict:
        Z = units.outputs(self.points.X)
        alphas = self._alphas(Z)
        if self.folds and not self.family.squared:
            found = self._walk(Z, self.folds, alphas, (near or Verdict(np.inf, 0.0, units))._replace(units=units))
        else:
            if self.folds and self.refits:
                losses, _ = self._refitted(Z, self.folds, np.zeros((self.folds.count, len(self.points))), alphas)
            else:
                losses = self._by_formula(Z, alphas)
            found = Verdict(float(losses.min()), float(alphas[losses.argmin()]), units)
        return found if self.alpha is None else found._replace(alpha=self.alpha)

    @property
    def _shares(self) -> Floats:
        weights = np.ones(len(self.points)) if self.points.weights is None else self.points.weights
        return weights / weights.sum()

    def _alphas(self, Z: Floats) -> Floats:
        centred = Z - (Z @ self._shares)[:, None] * self.intercept
        variance = float(np.einsum("ij,ij->j", centred, centred) @ self._shares)
        # Outputs that vary by rounding alone are not to be magnified into a fit.
        variance = max(variance, 1e-16 * float(Z.max()) ** 2, 1e-250)
        if self.alpha is not None:
            return np.array([max(self.alpha, FIRM * variance)])
        return variance * STRENGTHS[self.weakest <= STRENGTHS]

    def _by_formula(self, Z: Floats, alphas: Floats) -> Floats:
        """Held-out residuals are (I - H)^-1 r, with H the held rows' block of the hat matrix and r their residuals."""
        target, roots = self.points.net_y, np.sqrt(self._shares)
        path = _RidgePath.of(Z, target, self._shares, alphas, self.intercept)
        residuals, scores = (target - path.fits(Z)) * roots, path.axes.T @ ((Z - path.means[:, None]) * roots)
        if self.folds is None:
            leverages = path.inverses @ scores**2 + self.intercept * roots**2
            residuals /= np.maximum(1 - leverages, LEAST_SLACK)
        else:
            for rows in map(self.folds.held_out, range(self.folds.count)):
                own = scores[:, rows]
                hats = ((path.inverses[:, None] * own.T).reshape(-1, len(own)) @ own).reshape(-1, len(rows), len(rows))
                slack = (1 + LEAST_SLACK) * np.eye(len(rows)) - self.intercept * np.outer(roots[rows], roots[rows])
                residuals[:, rows] = np.linalg.solve(slack - hats, residuals[:, rows, None])[:, :, 0]
        return np.vecdot(residuals, residuals)

    def _refitted(self, Z: Floats, folds: Folds, linear: Floats, alphas: Floats) -> tuple[Floats, Floats]:
        """A step of IRLS from each fold's linear predictors (folds, rows), which for squared loss is the whole fit.

        Gives the held-out loss at each alpha, and the new linear predictors (alphas, folds, rows).
        """
        points, family, shares = self.points, self.family, self._shares
        offset = 0.0 if points.offset is None else points.offset
        working, residuals = family.working(points.y, family.mean(linear))
        targets, fits = linear - offset + residuals, np.empty((len(alphas), *linear.shape))
        for fold in range(folds.count):
            rows = folds.training(fold)
            weights = working[fold, rows] * shares[rows] / shares[rows].sum()
            fits[:, fold] = _RidgePath.of(Z[:, rows], targets[fold, rows], weights, alphas, self.intercept).fits(Z)
        fits += offset
        (rows,) = (folds.labels < folds.count).nonzero()
        deviances = family.deviances(points.y[rows], family.mean(fits[:, folds.labels[rows], rows]))
        return deviances @ shares[rows] / shares[rows].sum(), fits

    def _walk(self, Z: Floats, folds: Folds, alphas: Floats, near: Verdict) -> Verdict:
        """A step of IRLS is right only near its own alpha, so settle at one, then go on to a better neighbour."""
        logits = np.zeros((folds.count, len(self.points))) if near.logits is None else near.logits
        logits, place = logits.clip(-BOLDEST_START, BOLDEST_START), min(max(near.place - 1, 0), len(alphas) - 1)
        best, seen = Verdict(np.inf, float(alphas[0]), near.units), set()
        for _ in range(MOST_REWEIGHTINGS):
            first = max(place - 1, 0)
            losses, fits = self._refitted(Z, folds, logits, alphas[first : place + 2])
            change = np.abs(fits[place - first] - logits) / np.maximum(np.abs(logits), 1)
            if change.mean() < SETTLED:
                if not losses[place - first] < best.loss:
                    break
                best = Verdict(float(losses[place - first]), float(alphas[place]), near.units, place, logits)
                seen.add(place)
                if (place := first + int(losses.argmin())) in seen:
                    break
            logits = fits[place - first]
        return best


class _RidgePath(NamedTuple):
    """Ridge on the principal axes of the outputs, where alpha only changes each axis's 1/(variance + alpha)."""

    means: Floats
    level: float
    axes: Floats
    inverses: Floats  # (alphas, axes)
    weights: Floats  # (alphas, axes)

    @classmethod
    def of(cls, Z: Floats, target: Floats, weights: Floats, alphas: Floats, intercept: bool) -> Self:
        shares, roots = weights / weights.sum() * intercept, np.sqrt(weights)
        means, level = Z @ shares, float(target @ shares)
        scaled = Z - means[:, None]
        scaled *= roots
        variances, axes = np.linalg.eigh(scaled @ scaled.T)
        inverses = 1 / (np.maximum(variances, 0) + alphas[:, None])
        return cls(means, level, axes, inverses, inverses * (scaled @ (roots * (target - level)) @ axes))

    def fits(self, Z: Floats) -> Floats:
        """(alphas, rows)."""
        return self.level + self.weights @ self.axes.T @ (Z - self.means[:, None])
