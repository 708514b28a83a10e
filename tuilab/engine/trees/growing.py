"""Growing trees greedily (Breiman, Friedman, Olshen and Stone's CART), a whole depth of all of them at a time."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.fits import Busy
from tuilab.engine.trees.nodes import CODE_BITS, Nodes
from tuilab.engine.trees.splitting import Frontier, Ranked, Splits, best_splits

Search = Callable[[Ranked, Frontier, int, Indices | None], Splits]


class Limits(NamedTuple):
    """A root has depth 0, and `min_leaf` counts rows, whatever their weights."""

    max_depth: int
    min_leaf: int


class Draw(NamedTuple):
    """Each node is to try only `size` inputs, drawn at random."""

    size: int
    random: "np.random.Generator"

    def tried(self, inputs: int, nodes: int) -> Indices:
        return self.random.random((nodes, inputs)).argsort(axis=1)[:, : self.size].T


def grow(
    ranked: Ranked,
    bags: Sequence[Indices],
    y: Floats,
    weights: Floats | None,
    limits: Limits,
    draw: Draw | None = None,
    search: Search = best_splits,
) -> Busy[Nodes]:
    """A tree for each bag of rows, whose nodes give the mean of y. `y` and `weights` are the bags', end to end."""
    rows, sizes = np.concatenate(bags), np.array([len(bag) for bag in bags])
    layers: list[tuple[Floats, Indices, Floats, Floats]] = []
    cuts, subsets, first = [np.empty((6, 0), np.intp)], [np.empty(0, np.intp)], 0
    while True:
        value, weight, error, pulls = _means(y, weights, sizes)
        layers.append((value, sizes, weight, error))
        divisible = (sizes >= 2 * limits.min_leaf) & (error > 0)
        if len(layers) > limits.max_depth or not len(ranked.codes) or not (opened := int(np.count_nonzero(divisible))):
            break
        yield f"growing, at depth {len(layers)}"
        parents, first = divisible.nonzero()[0] + first, first + len(sizes)
        frontier = Frontier(sizes, rows, weights, pulls)
        if opened < len(sizes):
            places = divisible.repeat(sizes).nonzero()[0]
            frontier, y = frontier.take(divisible, places), y.take(places)
        sizes, rows, weights, _ = frontier
        # By Cauchy and Schwarz, this is at least the sum of the pulls' sizes.
        frontier.pulls[:] /= (np.sqrt(weight) * np.sqrt(error))[divisible].repeat(sizes)
        tried = draw.tried(len(ranked.codes), opened) if draw else None
        found, inputs, below, above, second = search(ranked, frontier, limits.min_leaf, tried)
        if not (made := np.count_nonzero(found)):
            break
        beyond = np.add.reduceat(second, sizes.cumsum() - sizes, dtype=np.intp)
        if ranked.codes.any() and (by_level := found & (ranked.codes[inputs] > 0)).any():
            # The levels of the smaller side are listed, so that one which the node never saw joins the larger.
            swapped = by_level & (2 * beyond > sizes)
            second ^= swapped.repeat(sizes)
            beyond = np.where(swapped, sizes - beyond, beyond)
            listed = (second & by_level.repeat(sizes)).nonzero()[0]
            node = np.arange(opened).repeat(sizes)[listed]
            subsets.append(parents[node] << CODE_BITS | ranked.ranks[inputs[node], rows[listed]])
        going = found.repeat(sizes)
        order = np.concatenate([(going > second).nonzero()[0], (going & second).nonzero()[0]])
        rows, y, weights = rows.take(order), y.take(order), None if weights is None else weights.take(order)
        sizes = np.concatenate([(sizes - beyond)[found], beyond[found]])
        children = np.arange(first, first + 2 * made).reshape(2, made)
        cuts.append(np.concatenate([np.array([parents, inputs, below, above]).compress(found, axis=1), children]))
    return _assembled(ranked, len(bags), layers, np.concatenate(cuts, axis=1), np.concatenate(subsets))


def _means(y: Floats, weights: Floats | None, sizes: Indices) -> tuple[Floats, Floats, Floats, Floats]:
    """Each node's mean, weight and squared error, and each row's weighted residual."""
    starts = sizes.cumsum() - sizes
    # Measured from one of its own values, a target with a large offset keeps its digits, and a constant one is 0.
    origin = y.take(starts)
    y = y - origin.repeat(sizes)
    weight = sizes.astype(float) if weights is None else np.add.reduceat(weights, starts)
    mean = np.add.reduceat(y if weights is None else y * weights, starts) / weight
    y -= mean.repeat(sizes)
    pulls = y if weights is None else y * weights
    return origin + mean, weight, np.add.reduceat(pulls * y, starts), pulls


def _assembled(
    ranked: Ranked, trees: int, layers: list[tuple[Floats, Indices, Floats, Floats]], cuts: Indices, subsets: Indices
) -> Nodes:
    """`cuts` has a column for each split: its node, its input, the rows below and above it, and its children."""
    value, rows, weight, error = map(np.concatenate, zip(*layers, strict=True))
    count, (parents, inputs) = len(value), cuts[:2]
    used, threshold, margin = np.zeros(count, np.intp), np.full(count, np.inf), np.zeros(count)
    children = np.arange(count).repeat(2).reshape(count, 2)
    low, high = ranked.values[inputs, cuts[2:4]]
    middle = low / 2 + high / 2
    # Between neighbouring floats the middle may round to the upper one, which must stay above the threshold.
    middle = np.where(middle < high, middle, low)
    threshold[parents] = np.where(ranked.codes[inputs], np.nan, middle)
    used[parents], margin[parents], children[parents] = inputs, middle - low, cuts[4:].T
    subsets = np.unique(subsets) if len(subsets) else subsets
    return Nodes(used, threshold, margin, children, value, rows, weight, error, np.arange(trees), subsets)
