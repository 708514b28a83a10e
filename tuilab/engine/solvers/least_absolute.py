"""Least absolute deviations as a linear programme, by a primal-dual interior-point method.

It follows Portnoy and Koenker (1997), including their way of setting aside most rows of a large sample.
"""

import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.families import Family
from tuilab.engine.fits import Ending, LinearPredictor, State
from tuilab.engine.sample import Sample, scattered
from tuilab.engine.solvers.active_set import damped_solve
from tuilab.engine.solvers.exact import inverse_root, least_squares, whitened
from tuilab.engine.solvers.stopping import States
from tuilab.engine.solvers.surfaces import LinearSurface

MOST_STEPS = 150
# The duality gap bounds how far the loss is above its least. For each row it is closed to this share of the median
# residual, which no outlier can inflate...
GAP = 1e-11
# ...or to this share of the target's usual size, below which residuals are rounding.
ROUNDING = 1e-14
# A rough fit closes it this far.
ROUGH_GAP = 1e-3
# Each step goes this share of the way to the nearest bound.
NEARLY = 0.9995
# Rows are set aside only if those left are at most this share of all.
LARGEST_BAND = 0.3


class MedianPredictor(LinearPredictor):
    """A linear predictor whose loss is the mean absolute error."""

    def loss(self, sample: Sample) -> float:
        return sample.mean(np.abs(sample.y - self.linear(sample.X, sample.offset)))


@dataclass(frozen=True, eq=False)
class AbsoluteSurface(LinearSurface):
    """The mean absolute error, whose subgradient takes only the sign of each residual."""

    smooth: ClassVar[bool] = False

    @staticmethod
    def _level(sample: Sample, family: Family, standardise: bool) -> float:
        return float(np.median(sample.net_y)) * standardise

    @property
    def unit(self) -> float:
        return self.sample.mean(np.abs(self.sample.net_y - self.level)) or 1.0

    def read(self, v: Floats) -> LinearPredictor:
        return MedianPredictor(*super().read(v))

    def objective(self, loss: float, v: Floats) -> float:
        return loss

    def curvatures(self, batch: int) -> tuple[float, float]:
        """A sign is a residual over its size, so from afar the loss curves like squared loss over that size."""
        most, least = super().curvatures(batch)
        return most / self.unit, least / self.unit

    def _loss(self, y: Floats, mean: Floats) -> float:
        return self.sample.mean(np.abs(y - mean))

    def _pull(self, y: Floats, mean: Floats) -> Floats:
        return np.sign(y - mean)


def least_absolute(sample: Sample, intercept: bool, family: Family) -> States:
    """From least squares to the least sum of |y - b - X w|. Dependent terms get weight 0, as they do there."""
    summary = sample.summary
    dropped = least_squares(summary, intercept, family).dropped
    # The work is done on terms made orthonormal, and on the target less its median.
    root = inverse_root(summary, intercept) * summary.weight**0.5
    Z = whitened(sample.X, summary.means[:-1] * intercept, root[1:])
    Z[len(Z) - intercept :] = 1
    level = float(np.median(sample.net_y)) * intercept
    y = sample.net_y - level
    weights = np.ones(len(y)) if sample.weights is None else sample.weights
    floor = ROUNDING * float(np.median(np.abs(y[y != 0]))) if y.any() else 0.0
    path, step = _in_stages(Z, y, weights / weights.mean(), floor), 0
    while True:
        try:
            v = next(path)
        except StopIteration as end:
            closed = Ending("converged", "the duality gap closed")
            return closed if end.value else Ending("stalled", "the duality gap did not close")
        coefficients, loss = root @ v, sample.mean(np.abs(y - v @ Z))
        predictor = MedianPredictor(level + float(coefficients[0]), coefficients[1:], family, dropped)
        yield State(step, predictor, loss, loss)
        step += 1


def _in_stages(Z: Floats, y: Floats, weights: Floats, floor: float) -> Generator[Floats, None, bool]:
    """Solve for a band of rows about a rough fit, with those above it merged into one row and those below it too.

    Merging can only lower the loss, and leaves it unchanged if the merged rows all stay on their side. Then the
    optimum of the few rows is that of all.
    """
    v = Z @ (weights * y) / len(y)
    yield v
    size = round(((len(Z) + 1) * len(y)) ** (2 / 3))
    if size <= LARGEST_BAND * len(y):
        some = scattered(size, len(y))
        v, _ = yield from _interior(Z[:, some], y[some], weights[some], v, floor, ROUGH_GAP)
        residuals = y - v @ Z
        distances = np.abs(residuals) / (np.sqrt(np.einsum("ij,ij->j", Z, Z)) + ROUNDING)
        near, sides = np.zeros(len(y), bool), np.array([residuals > 0, residuals <= 0])
        while size <= 2 * LARGEST_BAND * len(y):
            near[np.argpartition(distances, size)[:size]] = True
            shares = (sides & ~near) * weights
            totals = shares.sum(axis=1)
            shares, totals = shares[totals > 0] / totals[totals > 0, None], totals[totals > 0]
            few = np.hstack([Z[:, near], Z @ shares.T]), np.append(y[near], shares @ y)
            v, closed = yield from _interior(*few, np.append(weights[near], totals), v, floor, GAP)
            strays = ~near & ((y - v @ Z) * np.where(sides[0], 1, -1) < -floor)
            if closed and not strays.any():
                return True
            near |= strays & (strays.sum() < size)
            size += size // 4
    return (yield from _interior(Z, y, weights, v, floor, GAP))[1]


def _interior(
    Z: Floats, y: Floats, weights: Floats, v: Floats, floor: float, gap: float
) -> Generator[Floats, None, tuple[Floats, bool]]:
    """Minimise sum w |y - v Z| together with its dual: maximise y.d over |d| <= w with Z d = 0.

    The residual is parts[0] - parts[1], and the room that d has to its bounds is room = (w - d, w + d). At the
    optimum parts * room = 0; each of Mehrotra's steps is Newton's towards a smaller product, and then corrected.
    """
    signs = np.array([[1.0], [-1.0]])
    residuals = y - v @ Z
    parts = np.maximum(signs * residuals, 0) + np.abs(residuals).mean() + floor
    room = np.array([weights, weights])
    for _ in range(MOST_STEPS):
        products = parts * room
        sizes = np.abs(residuals)
        if not len(Z) or sizes.max() <= floor or products.sum() <= len(y) * (gap * _middle(sizes) + floor):
            return v, True
        firmness = 1 / (parts / room).sum(axis=0)
        rooted, imbalance = (Z * np.sqrt(firmness))[None], Z @ (room[1] - room[0]) / 2
        curvature = rooted @ rooted.mT
        aim = np.zeros_like(parts)
        for correcting in (False, True):
            wanted = residuals - (aim[0] / room[0] - aim[1] / room[1])
            move = damped_solve(curvature.copy(), 0.0, (Z @ (firmness * wanted) + imbalance)[None])[0]
            d_room = -signs * (firmness * (wanted - move @ Z))
            d_parts = (aim - parts * d_room) / room - parts
            primal, dual = _share(parts, d_parts), _share(room, d_room)
            if not correcting:
                hoped = np.vdot(parts + primal * d_parts, room + dual * d_room) / products.sum()
                aim = hoped**3 * products.mean() - d_parts * d_room
        if not math.isfinite(move.sum()):
            break
        v, parts, room = v + primal * move, parts + primal * d_parts, room + dual * d_room
        residuals = y - v @ Z
        yield v
    return v, False


def _middle(values: Floats) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def _share(values: Floats, step: Floats) -> float:
    """How much of the step keeps all values above 0."""
    return NEARLY / max(NEARLY, -float((step / values).min()))
