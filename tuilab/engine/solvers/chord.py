"""Several fits of one GLM at once, by Newton steps that keep a curvature for as long as it serves.

This is quick from a good start, and takes no care: a fit that does not settle is left to `irls`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats, Indices, Mask
from tuilab.engine.families import Family
from tuilab.engine.penalties import Penalty
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.active_set import Quadratics, minimise, newton_step
from tuilab.engine.summary import LARGEST_INFLATION, PIECE_VALUES, Moments, moments, pooled, stacked
from tuilab.engine.validation import Folds

MOST_STEPS = 20
# A step that is more than this share of the last one shows that the curvature is out of date.
SLOW = 0.15
# A step this many times the size of the linear predictor has lost its way.
WILD = 10.0
# A term whose mean is this many times its spread is centred, since its gradient would lose as many digits.
FAR_FROM_ZERO = 100.0
ROWS_TO_JUDGE_CENTRES = 500
# Added to a curvature, as a share of it, so that it has a root however dependent the terms are.
JITTER = 1e-10


class Approach(NamedTuple):
    """Coefficients (fits, 1 + terms), which fits have settled, and each one's loss before this step, if asked."""

    coefficients: Floats
    settled: Mask
    losses: Floats


class Chord:
    """One fit to the training rows of each fold, if there are folds, and a last to all rows.

    The sample's rows must be sorted by fold. `scales` has a row for each fit, on which penalties are measured.
    """

    def __init__(self, sample: Sample, family: Family, intercept: bool, folds: Folds | None, scales: Floats) -> None:
        self._family, self._intercept, self._scales = family, intercept, scales
        self._members = folds.members if folds else np.ones((1, 1))
        self._bounds = folds.bounds if folds else [0, len(sample)]
        shares = np.repeat(self._members, np.diff(self._bounds), axis=1)
        self._shares = shares if sample.weights is None else shares * sample.weights
        self._totals = self._shares.sum(axis=1)
        some = sample.X[:: 1 + len(sample) // ROWS_TO_JUDGE_CENTRES]
        centres = some.mean(axis=0)
        self._centres = centres * (intercept & (np.abs(centres) > FAR_FROM_ZERO * some.std(axis=0)))
        self._columns = sample.X.T - self._centres[:, None] if self._centres.any() else sample.X.T
        self._y, self._offset = sample.y, sample.offset
        self._roots: Floats | None = None

    def approach(self, start: Floats, penalty: Penalty | None, tolerance: float) -> Iterator[Approach]:
        """Step until every fit has settled or been given up. Without a penalty, all rows must be of full rank."""
        current = start.copy()
        current[:, 0] += current[:, 1:] @ self._centres
        last, settled = np.full(len(current), np.inf), np.zeros(len(current), bool)
        moving = ~settled
        for _ in range(MOST_STEPS):
            with np.errstate(all="ignore"):
                pulls, losses = self._pulls(current)
                moving &= np.isfinite(pulls).all(axis=1)
                pulls[~moving] = 0
                try:
                    if self._roots is None:
                        self._first_curvature(current[-1])
                        moving &= penalty is not None or self._full_rank()
                    new, moved = self._step(current, pulls, penalty)
                    if len(stale := np.flatnonzero(moving & (moved > SLOW * last) & (moved > tolerance))):
                        self._measure_curvature(current, stale)
                        new, moved = self._step(current, pulls, penalty)
                except np.linalg.LinAlgError:
                    self._roots, new, moved = None, current, np.full(len(current), np.inf)
                moving &= moved < WILD
                current = np.where(moving[:, None], new, current)
                # Steps that shrink by a steady factor leave about that share of the last one still to go.
                left = np.where(np.isfinite(last), np.minimum(1, 2 * moved / last), 1) * moved
            settled = settled | (moving & (left <= tolerance))
            moving, last = moving & ~settled, moved
            found = current.copy()
            found[:, 0] -= found[:, 1:] @ self._centres
            yield Approach(found, settled, losses)
            if not moving.any():
                return

    def _means(self, coefficients: Floats, rows: slice) -> Floats:
        eta = coefficients[..., 1:] @ self._columns[:, rows]
        eta += coefficients[..., :1]
        return self._family.link.mean(eta if self._offset is None else eta + self._offset[rows])

    def _pulls(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """Minus the gradient of each fit's half mean deviance; and for a lone fit, which is watched, its loss."""
        pulls, losses = np.zeros_like(coefficients), np.zeros(len(coefficients))
        piece = max(1000, 3 * PIECE_VALUES // (len(self._columns) + 6 * len(coefficients)))
        for start in range(0, len(self._y), piece):
            rows = slice(start, start + piece)
            means, shares = self._means(coefficients, rows), self._shares[:, rows]
            each = self._family.pull(self._y[rows], means)
            each *= shares
            pulls[:, 0] += each.sum(axis=1)
            pulls[:, 1:] += each @ self._columns[:, rows].T
            if len(coefficients) == 1:
                losses += np.vecdot(self._family.deviances(self._y[rows], means), shares)
        return pulls / self._totals[:, None], losses / self._totals

    def _step(self, current: Floats, pulls: Floats, penalty: Penalty | None) -> tuple[Floats, Floats]:
        """The minimum of each fit's quadratic model, and how far that is beside the size of its predictor."""
        assert self._roots is not None
        v = current[:, 1:] * self._scales
        tilt = (pulls[:, 1:] - self._middles * pulls[:, :1]) / self._scales
        l1, l2 = (penalty.l1, penalty.l2) if penalty else (0.0, 0.0)
        if l1:
            v, _ = minimise(Quadratics(self._roots, np.vecmat(v, self._roots), tilt), l1, l2, v)
        else:
            v = v + newton_step(self._roots, l2, tilt - l2 * v)
        weights = v / self._scales
        change, lift = weights - current[:, 1:], self._intercept * pulls[:, 0] / self._heights
        new = np.column_stack([current[:, 0] + lift - np.vecdot(self._middles, change), weights])
        size = np.hypot(current[:, 0] + np.vecdot(self._middles, current[:, 1:]), self._length(current[:, 1:]))
        return new, np.hypot(lift, self._length(change)) / np.maximum(size, self._family.unbounded)

    def _length(self, weights: Floats) -> Floats:
        return np.sqrt(weights**2 @ self._variances)

    def _first_curvature(self, coefficients: Floats) -> None:
        """With the same coefficients for every fit, one pass over the rows serves them all."""
        fits, (terms, rows) = len(self._shares), self._columns.shape
        self._roots = np.empty((fits, terms, min(terms, rows)))
        self._middles, self._heights = np.empty((fits, terms)), np.empty(fits)
        if terms > rows:
            self._measure_curvature(np.tile(coefficients, (fits, 1)), np.arange(fits))
        else:
            weights = self._family.curvature(self._y, self._means(coefficients, slice(None))) * self._shares[-1]
            spans = map(slice, self._bounds, self._bounds[1:])
            parts = stacked([moments(self._columns[:, rows], self._y[rows], weights[rows]) for rows in spans])
            self._keep(pooled(parts, self._members), np.arange(fits))
        self._variances = np.vecdot(self._roots[-1], self._roots[-1]) * self._scales[-1] ** 2 / self._heights[-1]

    def _measure_curvature(self, coefficients: Floats, fits: Indices) -> None:
        assert self._roots is not None
        weights = self._family.curvature(self._y, self._means(coefficients[fits], slice(None))) * self._shares[fits]
        if len(self._columns) <= len(self._y):
            self._keep(stacked([moments(self._columns, self._y, each) for each in weights]), fits)
            return
        # With more terms than rows, the weighted rows are themselves the smallest root.
        weights /= self._totals[fits, None]
        self._heights[fits] = weights.sum(axis=1)
        self._middles[fits] = self._intercept * weights @ self._columns.T / self._heights[fits, None]
        centred = (self._columns - self._middles[fits, :, None]) / self._scales[fits, :, None]
        self._roots[fits] = centred * np.sqrt(weights)[:, None]

    def _keep(self, found: Moments, fits: Indices) -> None:
        """Store the curvature along the intercept, and a root of that along the terms once it is solved for."""
        assert self._roots is not None
        middles, scatter = found.means[:, :-1], found.scatter[:, :-1, :-1]
        if not self._intercept:
            scatter = scatter + np.einsum("k,ki,kj->kij", found.weight, middles, middles)
        diagonal = np.einsum("kii->ki", scatter)
        diagonal += JITTER * diagonal + JITTER**2 * found.weight[:, None] * (middles**2 + (diagonal == 0))
        self._roots[fits] = np.linalg.cholesky(scatter / self._totals[fits, None, None]) / self._scales[fits, :, None]
        self._middles[fits], self._heights[fits] = middles * self._intercept, found.weight / self._totals[fits]

    def _full_rank(self) -> Mask:
        """Whether a fit's own rows pin down every weight, so that it cannot remember where it started."""
        assert self._roots is not None
        inverses = np.linalg.inv(self._roots)
        spread = self._variances * self._heights[-1] / self._scales**2
        return (np.einsum("kij,kij->kj", inverses, inverses) * spread < LARGEST_INFLATION).all(axis=1)
