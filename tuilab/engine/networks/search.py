"""The search for the width and the number of radial units with the least held-out error."""

import math
from collections.abc import Callable

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.errors import counted
from tuilab.engine.fits import Busy
from tuilab.engine.networks.judging import Judge, Verdict
from tuilab.engine.networks.units import Units
from tuilab.engine.networks.widths import by_neighbours

# Widths are the rows' radius times whole powers of this...
RUNG = 1.5
# ...up to this one. Wider units differ only by rounding from the polynomials that these already are.
WIDEST_RUNG = 5
NARROWEST_RUNG = -30
# Another width, or twice the centres, is better only if it lowers the held-out error by this share.
WIDTH_GAIN, COUNT_GAIN = 0.003, 0.01
FEWEST_CENTRES = 4
# Fine detail shows no gain until there are enough centres for it, so this many are always tried.
ALWAYS_TRIED = 64


def radius_of(points: Floats) -> float:
    """The root mean square distance of centred points from the origin, or 1 if they all coincide."""
    return float(np.einsum("ij,ij->", points, points) / len(points)) ** 0.5 or 1.0


def best_width(judge: Judge, kernel: str, centres: Floats, near: Verdict | None) -> Busy[Verdict]:
    """One width for all units. Start at the centres' spacing or at the width of `near`, and go downhill."""
    radius = radius_of(judge.points.X)
    tried: dict[int, Verdict] = {}

    def loss_at(rung: int) -> float:
        if rung not in tried:
            units = Units(kernel, centres, np.full(len(centres), radius * RUNG**rung))
            tried[rung] = judge.verdict(units, min(tried.values(), key=_loss, default=near))
        return tried[rung].loss

    def rung_of(width: float) -> int:
        return min(max(round(math.log(width / radius, RUNG)), NARROWEST_RUNG), WIDEST_RUNG)

    starts = [] if near is None else [rung_of(near.units.widths[0])]
    if near is None or len(centres) <= ALWAYS_TRIED:
        starts.append(rung_of(float(np.median(by_neighbours(centres, 2, radius)))))
    rung = min(starts, key=loss_at)
    doing = f"trying widths for {counted(len(centres), 'centre')}"
    for way in (-1, 1):
        yield doing
        while NARROWEST_RUNG <= rung + way <= WIDEST_RUNG and loss_at(rung + way) < (1 - WIDTH_GAIN) * loss_at(rung):
            rung += way
            yield doing
    return tried[rung]


def best_count(verdict_at: Callable[[int, Verdict | None], Busy[Verdict]], most: int) -> Busy[Verdict]:
    """Double the centres, up to `most`, for as long as that helps. `verdict_at` also gets the verdict before."""
    count = min(FEWEST_CENTRES, most)
    best = last = yield from verdict_at(count, None)
    while count < most and len(last.units.widths) == count and (best is last or count < ALWAYS_TRIED):
        count = min(2 * count, most)
        last = yield from verdict_at(count, last)
        if last.loss < (1 - COUNT_GAIN) * best.loss:
            best = last
    return best


def _loss(verdict: Verdict) -> float:
    return verdict.loss
