"""Rules that take the units' widths from the distances between their centres."""

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.networks.units import squared_distances

# Centres closer than this share of their distance from the origin differ by the rounding of the squares.
COINCIDENT = 1e-7


def by_spread(centres: Floats, lone: float) -> Floats:
    """d_max / sqrt(2K) for all. In each rule, a centre with no other apart from it has the width `lone`."""
    distances = _distances(centres)
    widest = distances.max(initial=0, where=distances < np.inf)
    return np.full(len(centres), widest / (2 * len(centres)) ** 0.5 or lone)


def by_neighbours(centres: Floats, neighbours: int, lone: float) -> Floats:
    """The mean distance from each centre to its nearest others, or to all of them if there are fewer."""
    nearest = np.sort(_distances(centres), axis=1)[:, :neighbours]
    found = np.count_nonzero(nearest < np.inf, axis=1)
    return np.where(found > 0, nearest.sum(axis=1, where=nearest < np.inf) / np.maximum(found, 1), lone)


def _distances(centres: Floats) -> Floats:
    """Between each pair, and infinite where they coincide, so that a centre and its copies are no neighbours."""
    squares = squared_distances(centres, centres)
    return np.sqrt(np.where(squares > COINCIDENT**2 * np.vecdot(centres, centres)[:, None], squares, np.inf))
