"""Taking rows a piece at a time, so that a network's outputs on all of them are never held at once."""

from collections.abc import Callable, Iterator

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.fits import LinearPredictor

# A piece has about this many outputs, which stay in the processor's cache.
PIECE_OUTPUTS = 60_000


def pieces(rows: int, units: int) -> Iterator[slice]:
    """With many units, pieces are long enough to outweigh the work done on each one's square of the units."""
    step = max(PIECE_OUTPUTS // units, 4 * units)
    return (slice(start, start + step) for start in range(0, rows, step))


def predicted(output: LinearPredictor, hidden: Callable[[Floats], Floats], X: Floats, offset: Floats | None) -> Floats:
    """A network's means, where `hidden` turns rows of X into the outputs (rows, units) of its units."""
    means = np.empty(len(X))
    for rows in pieces(len(X), len(output.weights)):
        means[rows] = output.predict(hidden(X[rows]), None if offset is None else offset[rows])
    return means
