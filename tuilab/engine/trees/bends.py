"""Splits for a model tree of one numeric input: where straight lines, not constants, fit the sides best."""

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.trees.splitting import Frontier, Ranked, Splits

# The best single cut of a zigzag is in the middle of a piece, so pairs of cuts are tried too, among this many places.
PAIRED_CUTS = 24
# Below this share of a node's own spread, the x of a run of rows is constant but for rounding.
FLAT = 1e-12


def best_bends(ranked: Ranked, frontier: Frontier, min_leaf: int, tried: Indices | None = None) -> Splits:
    count, ends = len(frontier.sizes), frontier.sizes.cumsum().tolist()
    found, second = np.zeros(count, bool), np.zeros(len(frontier.rows), bool)
    below, above = np.zeros((2, count), np.intp)
    weights = np.ones(len(frontier.rows)) if frontier.weights is None else frontier.weights
    for node, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
        places = start + ranked.ranks[0, frontier.rows[start:end]].argsort(kind="stable")
        rows = frontier.rows[places]
        if cut := _best_cut(ranked.values[0, rows], frontier.pulls[places], weights[places], min_leaf):
            found[node], below[node], above[node], second[places[cut:]] = True, rows[cut - 1], rows[cut], True
    return Splits(found, np.zeros(count, np.intp), below, above, second)


def _best_cut(x: Floats, pulls: Floats, weights: Floats, min_leaf: int) -> int:
    """How many of the rows, which are in order of x, go to the first side; 0 if they cannot be parted."""
    rows = len(x)
    cuts = np.flatnonzero(x[1:] > x[:-1]) + 1
    if not len(cuts := cuts[(cuts >= min_leaf) & (cuts <= rows - min_leaf)]):
        return 0
    x = (x - x[rows // 2]) / (x[-1] - x[0])
    sums = np.zeros((5, rows + 1))
    np.cumsum([weights, weights * x, weights * x * x, pulls, pulls * x], axis=1, out=sums[:, 1:])

    def explained(start: Indices | int, end: Indices | int) -> Floats:
        """The sum of squares that a line removes from each run of rows; none for a run too short to be a leaf."""
        w, wx, wxx, wy, wxy = (each[end] - each[start] for each in sums)
        with np.errstate(all="ignore"):
            spread, covariation = wxx - wx * wx / w, wxy - wx * wy / w
            gain = wy * wy / w + np.where(spread > FLAT * sums[2, -1], covariation**2 / spread, 0)
        return np.where((np.subtract(end, start) >= min_leaf) & (w > 0), gain, -np.inf)

    def best_within(start: int, end: int) -> int:
        return int(cuts[(explained(start, cuts) + explained(cuts, end)).argmax()])

    some = cuts[np.linspace(0, len(cuts) - 1, min(len(cuts), PAIRED_CUTS)).astype(np.intp)]
    pairs = explained(0, some)[:, None] + explained(some[:, None], some) + explained(some, rows)
    if pairs.max() == -np.inf:
        return best_within(0, rows)
    first = best_within(0, int(some[pairs.argmax() % len(some)]))
    both = np.array([first, best_within(first, rows)])
    return int(both[(explained(0, both) + explained(both, rows)).argmax()])
