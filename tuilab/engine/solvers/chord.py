"""Several fits of one GLM at once, by Newton steps that keep a curvature for as long as it serves.

This is quick from a good start, and takes no care: a fit that does not settle is left to `irls`.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats, Indices, Mask
from tuilab.engine.families import Family
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.folds import Folds
from tuilab.engine.penalties import Penalty
from tuilab.engine.sample import Sample, scattered
from tuilab.engine.solvers.active_set import Quadratics, minimise, newton_step
from tuilab.engine.summary import (
    LARGEST_INFLATION,
    Moments,
    moments,
    moments_by_part,
    pooled,
    stacked,
    triangular_inverse,
)

MOST_STEPS = 25
# A step that is more than this share of the last one shows that the curvature is out of date. The cost of measuring
# it again grows with the terms, and so does the share that is put up with, from the first figure to the second.
SLOW, SLOWEST, SLOW_A_TERM = 0.1, 0.5, 0.002
# A new curvature does not repay its cost if so many more steps would do without it, unless a path will use it again.
STEPS_FOR_A_CURVATURE = 3
# A step changes the loss by about the square of its length, so after one this short the loss is not measured again.
SHORT = 1e-4
# A step this many times the size of the linear predictor has lost its way.
WILD = 10.0
# A term whose mean is this many times its spread is centred, since its gradient would lose as many digits.
FAR_FROM_ZERO = 100.0
ROWS_TO_JUDGE_CENTRES = 200
# Added to a curvature, as a share of it, so that it has a root however dependent the terms are.
JITTER = 1e-10
# A piece of the rows is read twice, and with about this many values, its arrays stay in the processor's cache.
VALUES_TOGETHER = 500_000


class Approach(NamedTuple):
    """Coefficients (fits, 1 + terms), which fits have settled, and a lone fit's loss before this step."""

    coefficients: Floats
    settled: Mask
    loss: float


class Piece(NamedTuple):
    """A run of rows. Each fit counts it so many `times`, after any `shares` (fits, rows) have weighed each row."""

    rows: slice
    times: Floats
    shares: Floats | None


def _pieces(sample: Sample, members: Floats, bounds: list[int]) -> Iterator[Piece]:
    """Few rows are one piece. Otherwise no piece crosses a fold's bounds, so that a fit has all of it or none."""
    fits, longest = len(members), max(1000, VALUES_TOGETHER // (len(sample.columns) + 1 + 24 * (len(members) - 1)))
    if fits > 1 and len(sample) <= 2 * longest:
        shares = np.repeat(members, np.diff(bounds), axis=1)
        yield Piece(slice(None), np.ones(fits), shares if sample.weights is None else shares * sample.weights)
        return
    for times, (start, end) in zip(members.T, pairwise(bounds), strict=True):
        step = math.ceil((end - start) / math.ceil((end - start) / longest))
        for rows in (slice(first, min(first + step, end)) for first in range(start, end, step)):
            weights = None if sample.weights is None else sample.weights[rows]
            yield Piece(rows, times, None if weights is None else np.broadcast_to(weights, (fits, len(weights))))


class Chord:
    """One fit to the training rows of each fold, if there are folds, and a last to all rows.

    The sample's rows must be sorted by fold. `scales` has a row for each fit, on which penalties are measured.
    A fit's curvature is held as its `heights` along the intercept, the weighted `middles` of its terms, and `roots`
    A with A A' the curvature along the scaled terms once the intercept is solved for.
    """

    def __init__(self, sample: Sample, family: Family, intercept: bool, folds: Folds | None, scales: Floats) -> None:
        self._family, self._intercept, self._scales = family, intercept, scales
        self._members = folds.members if folds else np.ones((1, 1))
        self._bounds = folds.bounds if folds else [0, len(sample)]
        self._prior = np.ones(len(sample)) if sample.weights is None else sample.weights
        self._totals = self._members @ np.add.reduceat(self._prior, self._bounds[:-1])
        self._pieces = list(_pieces(sample, self._members, self._bounds))
        some = sample.X[scattered(ROWS_TO_JUDGE_CENTRES, len(sample))]
        centres = some.mean(axis=0)
        self._centres = centres * (intercept & (np.abs(centres) > FAR_FROM_ZERO * some.std(axis=0)))
        self._columns = sample.X.T - self._centres[:, None] if self._centres.any() else sample.X.T
        self._y, self._offset = sample.y, sample.offset
        fits, terms = scales.shape
        self._roots = np.empty((fits, terms, min(terms, len(sample))))
        self._middles, self._heights = np.empty((fits, terms)), np.empty(fits)
        self._variances, self._measured = np.empty(terms), False
        # Fits whose curvature changed in the last approach, and is cheap enough to measure ahead of the next.
        self._shifting = np.zeros(fits, bool)

    def borrow_curvature(self, some: Sample, predictor: LinearPredictor) -> None:
        """Begin a lone fit with the curvature that some of its rows have, which is far cheaper than its own."""
        prior = np.ones(len(some)) if some.weights is None else some.weights
        with np.errstate(all="ignore"):
            weights = self._family.curvature(some.y, predictor.predict(some.X, some.offset)) * prior
        found = stacked([moments(some.columns, some.y, weights * (self._totals[0] / prior.sum()))])
        found.means[:, :-1] -= self._centres
        with suppress(np.linalg.LinAlgError):
            self._keep(found, np.arange(1))
            self._begin()

    def approach(self, start: Floats, penalty: Penalty | None, tolerance: float) -> Iterator[Approach]:
        """Step until every fit has settled or been given up. Without a penalty, all rows must be of full rank."""
        current = start.copy()
        current[:, 0] += current[:, 1:] @ self._centres
        fits, last, settled = np.arange(len(current)), np.full(len(current), np.inf), np.zeros(len(current), bool)
        slow = min(max(SLOW, SLOW_A_TERM * len(self._columns)), SLOWEST)
        patience, loss = 0 if penalty else STEPS_FOR_A_CURVATURE, 0.0
        for step in range(MOST_STEPS):
            try:
                with np.errstate(all="ignore"):
                    if not step and not len(fits := self._prepare(current, unique=penalty is None)):
                        yield Approach(start.copy(), settled, np.inf)
                        return
                    pulls, measured = self._pulls(current[fits], fits, len(current) == 1 and last[0] > SHORT)
                    loss = measured or loss
                    new, moved = self._step(current[fits], pulls, penalty, fits)
                    pace = moved / last[fits]
                    if (stale := (pace > slow) & (moved * np.minimum(pace, 1) ** patience > tolerance)).any():
                        self._measure_curvature(current, again := fits[stale])
                        self._shifting[again] = slow == SLOW
                        new[stale], moved[stale] = self._step(current[again], pulls[stale], penalty, again)
                    # Steps that shrink by a steady factor leave about that share of the last one still to go.
                    left = moved * np.minimum(1, 2 * moved / last[fits]) if step else moved
            except np.linalg.LinAlgError:
                self._measured = False
                yield Approach(start.copy(), np.zeros_like(settled), np.inf)
                return
            sound = moved < WILD
            current[fits[sound]], last[fits], settled[fits] = new[sound], moved, left <= tolerance
            found = current.copy()
            found[:, 0] -= found[:, 1:] @ self._centres
            yield Approach(found, settled.copy(), loss)
            if not len(fits := fits[sound & ~settled[fits]]):
                return

    def _prepare(self, current: Floats, unique: bool) -> Indices:
        """Have curvatures to start with. Gives the fits to try: if `unique`, those whose rows pin down each weight."""
        if not self._measured:
            self._first_curvature(current[-1])
            self._begin()
        elif self._shifting.any():
            self._measure_curvature(current, np.flatnonzero(self._shifting))
        self._shifting[:] = False
        if not unique or len(current) == 1:
            return np.arange(len(current))
        inflation = np.vecdot(self._inverses, self._inverses) * np.vecdot(self._roots[-1], self._roots[-1])
        return np.flatnonzero((inflation < LARGEST_INFLATION).all(axis=1))

    @cached_property
    def _inverses(self) -> Floats:
        """B with B B' the inverse of each curvature. Without a penalty, every step can use it as it stands."""
        return triangular_inverse(self._roots.mT)

    def _begin(self) -> None:
        """Steps are measured by the terms' spreads at the first curvature, which later ones must not shrink."""
        self._variances = np.vecdot(self._roots[-1], self._roots[-1]) * self._scales[-1] ** 2 / self._heights[-1]
        self._measured = True

    def _means(self, coefficients: Floats, rows: slice = slice(None)) -> Floats:
        eta = coefficients[..., 1:] @ self._columns[:, rows]
        eta += coefficients[..., :1]
        return self._family.link.mean(eta if self._offset is None else eta + self._offset[rows])

    def _pulls(self, coefficients: Floats, fits: Indices, with_loss: bool) -> tuple[Floats, float]:
        """Minus the gradient of each fit's half mean deviance, and a lone fit's loss if it is wanted, or else 0."""
        pulls, deviance = np.zeros_like(coefficients), 0.0
        # Fits that start alike have the same means, and one pass over the rows serves them all.
        distinct = coefficients[:1] if (coefficients == coefficients[0]).all() else coefficients
        for rows, times, shares in self._pieces:
            means = self._means(distinct, rows)
            each = self._family.pull(self._y[rows], means)
            each = each if shares is None else each * shares[fits]
            pulls[:, 0] += times[fits] * each.sum(axis=1)
            pulls[:, 1:] += times[fits, None] * (each @ self._columns[:, rows].T)
            if with_loss:
                deviance += np.vdot(self._family.deviances(self._y[rows], means), self._prior[rows])
        return pulls / self._totals[fits, None], float(deviance / self._totals[-1])

    def _step(self, current: Floats, pulls: Floats, penalty: Penalty | None, fits: Indices) -> tuple[Floats, Floats]:
        """The minimum of each fit's quadratic model, and how far that is beside the size of its predictor."""
        middles, scales = self._middles[fits], self._scales[fits]
        v = current[:, 1:] * scales
        tilt = (pulls[:, 1:] - middles * pulls[:, :1]) / scales
        roots = self._roots[fits] if penalty else self._inverses[fits]
        if penalty is None:
            v = v + np.matvec(roots, np.vecmat(tilt, roots))
        elif penalty.l1:
            v, _ = minimise(Quadratics(roots, np.vecmat(v, roots), np.nan_to_num(tilt)), penalty.l1, penalty.l2, v)
        else:
            v = v + newton_step(roots, penalty.l2, tilt - penalty.l2 * v)
        weights = v / scales
        change, lift = weights - current[:, 1:], self._intercept * pulls[:, 0] / self._heights[fits]
        new = np.column_stack([current[:, 0] + lift - np.vecdot(middles, change), weights])
        level = current[:, 0] + np.vecdot(middles, current[:, 1:])
        size = level**2 + current[:, 1:] ** 2 @ self._variances
        return new, np.sqrt((lift**2 + change**2 @ self._variances) / np.maximum(size, self._family.unbounded))

    def _first_curvature(self, coefficients: Floats) -> None:
        """With the same coefficients for every fit, one pass over the rows serves them all."""
        fits = np.arange(len(self._members))
        if len(self._columns) > len(self._y):
            self._measure_curvature(np.tile(coefficients, (len(fits), 1)), fits)
            return
        weights = self._family.curvature(self._y, self._means(coefficients)) * self._prior
        self._keep(pooled(moments_by_part(self._columns, self._y, weights, self._bounds), self._members), fits)

    def _measure_curvature(self, coefficients: Floats, fits: Indices) -> None:
        def working(fit: int) -> Floats:
            shares = self._members[fit].repeat(sizes) * self._prior
            return self._family.curvature(self._y, self._means(coefficients[fit])) * shares

        sizes = np.diff(self._bounds)
        if len(self._columns) <= len(self._y):
            self._keep(stacked([moments(self._columns, self._y, working(fit)) for fit in fits]), fits)
            return
        # With more terms than rows, the weighted rows are themselves the smallest root.
        weights = np.array([working(fit) / self._totals[fit] for fit in fits])
        self._heights[fits] = weights.sum(axis=1)
        self._middles[fits] = self._intercept * weights @ self._columns.T / self._heights[fits, None]
        for fit, own in zip(fits, np.sqrt(weights), strict=True):
            self._roots[fit] = (self._columns - self._middles[fit, :, None]) / self._scales[fit, :, None] * own

    def _keep(self, found: Moments, fits: Indices) -> None:
        middles, scatter = found.means[:, :-1], found.scatter[:, :-1, :-1]
        if not self._intercept:
            scatter = scatter + np.einsum("k,ki,kj->kij", found.weight, middles, middles)
        diagonal = np.einsum("kii->ki", scatter)
        diagonal += JITTER * diagonal + JITTER**2 * found.weight[:, None] * (middles**2 + (diagonal == 0))
        self._roots[fits] = np.linalg.cholesky(scatter / self._totals[fits, None, None]) / self._scales[fits, :, None]
        self._middles[fits], self._heights[fits] = middles * self._intercept, found.weight / self._totals[fits]
        vars(self).pop("_inverses", None)
