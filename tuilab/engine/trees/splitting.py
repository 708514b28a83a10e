"""The exact search for the best split, of many nodes at once.

With residuals r about a node's mean, a split that sends the weight L one way and R the other removes the squared
error (L + R) (sum of w r on one side)^2 / (L R). One sort of integers that pack (node, rank, place) puts every node's
rows in the order of an input, and one running sum then scores every split.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuilab.engine.arrays import Floats, Indices, Mask

Ranks = NDArray[np.int32]

# About this many (row, input) pairs are scored at a time, so that their several arrays stay in the processor's cache.
PIECE_VALUES = 32_768
# However many the inputs, nodes are searched together until they have this many rows.
FEWEST_ROWS = 256
# Running sums are of integers: they are exact, so no node's rounding reaches the next, and splits that part the rows
# alike tie exactly. A node's weighted residuals and its weights are scaled to these totals.
PULL_UNITS, WEIGHT_UNITS = 2.0**60, 2.0**46


class Ranked(NamedTuple):
    """(inputs, rows) `values`, and the `ranks` that stand for them: equal for equal values, and a category's codes.

    `codes` is each input's number of codes, or 0. `tied` says whether any input repeats a value.
    """

    values: Floats
    ranks: Ranks
    codes: Indices
    tied: bool

    @classmethod
    def of(cls, values: Floats, codes: list[int]) -> "Ranked":
        ranks, tied = np.zeros(values.shape, np.int32), any(codes)
        for x, own, categorical in zip(values, ranks, codes, strict=True):
            if categorical:
                own[:] = x
                continue
            order = x.argsort()
            rising = x.take(order)
            steps = rising[1:] != rising[:-1]
            own[order[1:]] = steps.cumsum(dtype=np.int32)
            tied = tied or not steps.all()
        return cls(values, ranks, np.array(codes, np.intp), tied)


class Frontier(NamedTuple):
    """Nodes to be split: the `sizes` of each, and node after node, their rows with weights and weighted residuals.

    The `pulls` of a node are scaled so that their sizes add up to at most 1.
    """

    sizes: Indices
    rows: Indices
    weights: Floats | None
    pulls: Floats

    def take(self, nodes: Mask | slice, places: Indices | slice) -> "Frontier":
        weights = None if self.weights is None else self.weights[places]
        return Frontier(self.sizes[nodes], self.rows[places], weights, self.pulls[places])


class Splits(NamedTuple):
    """For each node, whether a split was `found`, its input and the rows on either side of the cut.

    `second` says of each of the frontier's rows whether it is beyond the cut.
    """

    found: Mask
    input: Indices
    below: Indices
    above: Indices
    second: Mask


def best_splits(ranked: Ranked, frontier: Frontier, min_leaf: int, tried: Indices | None = None) -> Splits:
    """Among all inputs, or those `tried`, (some, nodes). A node that none of those can split tries them all."""
    sizes = frontier.sizes
    span = max(PIECE_VALUES // len(ranked.ranks if tried is None else tried), FEWEST_ROWS)
    if len(frontier.rows) <= span:
        splits = _search(ranked, frontier, min_leaf, tried)
    else:
        bounds = np.concatenate([[0], sizes.cumsum()])
        firsts = np.flatnonzero(np.diff(bounds[:-1] // span, prepend=-1) | (sizes > span)).tolist()
        parts = []
        for first, end in zip(firsts, [*firsts[1:], len(sizes)], strict=True):
            block = frontier.take(slice(first, end), slice(bounds[first], bounds[end]))
            parts.append(_search(ranked, block, min_leaf, None if tried is None else tried[:, first:end]))
        splits = Splits(*map(np.concatenate, zip(*parts, strict=True)))
    if tried is not None and (stuck := ~splits.found).any():
        places = stuck.repeat(sizes).nonzero()[0]
        again = best_splits(ranked, frontier.take(stuck, places), min_leaf)
        for field, retried, where in zip(splits, again, (stuck, stuck, stuck, stuck, places), strict=True):
            field[where] = retried  # type: ignore[index]
    return splits


def _search(ranked: Ranked, frontier: Frontier, min_leaf: int, tried: Indices | None) -> Splits:
    sizes, rows = frontier.sizes, frontier.rows
    count, places, nodes = len(rows), np.arange(len(rows)), np.arange(len(sizes))
    starts, node = sizes.cumsum() - sizes, nodes.repeat(sizes)
    if tried is None:
        ranks = ranked.ranks.take(rows, axis=1)
    else:
        ranks = ranked.ranks.take((tried * ranked.ranks.shape[1]).repeat(sizes, axis=1) + rows)
    highest = ranked.ranks.shape[1]
    if ranked.codes.any():
        codes = ranked.codes[:, None].repeat(len(sizes), axis=1) if tried is None else ranked.codes[tried]
        _rank_levels(ranks, codes, frontier)
        highest = max(highest, ranks.size)

    pulls = (frontier.pulls * PULL_UNITS).astype(np.intp)
    pulls[starts] -= np.add.reduceat(pulls, starts)
    before = places - (starts - 1).take(node)
    after = sizes.take(node) - before
    worth = (np.minimum(before, after) >= min_leaf).astype(float)
    if frontier.weights is None:
        # Every input has the same weight on each side of a place, so only the best input there need be weighed.
        worth /= np.sqrt(before * np.maximum(after, 1))
    else:
        weighing = _Weighing.of(frontier.weights, starts, node)

    place_bits = count.bit_length()
    tags = node << (place_bits + highest.bit_length()) | places
    piece = max(2 * PIECE_VALUES // count, 1)
    for first in range(0, len(ranks), piece):
        keys = np.left_shift(ranks[first : first + piece], place_bits, dtype=np.intp)
        keys |= tags
        keys.sort()
        order = keys & ((1 << place_bits) - 1)
        sums = pulls.take(order, mode="wrap")
        sums.cumsum(axis=1, out=sums)
        scores = np.abs(sums, out=sums) if frontier.weights is None else weighing.scores(sums, order)
        # A split that gains nothing is still a split: it may open the way to good ones, as in XOR.
        scores += 1
        if ranked.tied:
            keys >>= place_bits
            flat = keys.ravel()
            scores.ravel()[:-1] *= flat[:-1] != flat[1:]
        gains = scores.max(axis=0) * worth
        peaks = np.maximum.reduceat(gains, starts)
        hits = (gains == peaks.take(node)).nonzero()[0]
        cuts = hits.take(hits.searchsorted(starts))
        winners = scores.take(cuts, axis=1).argmax(axis=0)
        cuts += winners * count
        found = winners + first, order.take(cuts), order.take(cuts + 1)
        if not first:
            best, chosen = peaks, found
        else:
            chosen = tuple(np.where(peaks > best, found, chosen))
            best = np.maximum(best, peaks)

    winners, below, above = chosen
    own = ranks.take((winners * count).take(node) + places)
    second = own > own.take(below).take(node)
    inputs = winners if tried is None else tried[winners, nodes]
    return Splits(best > 0, inputs, rows.take(below), rows.take(above), second)


class _Weighing(NamedTuple):
    """Each place's weight in whole units, and the running totals at which its node begins and ends."""

    units: Indices
    begins: Indices
    ends: Indices

    @classmethod
    def of(cls, weights: Floats, starts: Indices, node: Indices) -> "_Weighing":
        units = (weights * (WEIGHT_UNITS / np.add.reduceat(weights, starts)).take(node)).astype(np.intp) + 1
        totals = np.add.reduceat(units, starts)
        ends = totals.cumsum()
        # One unit more keeps the far side of a node's last place, where no cut is made, from weighing nothing.
        return cls(units, (ends - totals).take(node), (ends + 1).take(node))

    def scores(self, sums: Indices, order: Indices) -> Floats:
        running = self.units.take(order, mode="wrap")
        running.cumsum(axis=1, out=running)
        sides = (running - self.begins).astype(float)
        sides *= np.subtract(self.ends, running, out=running)
        scores = sums.astype(float)
        scores *= scores
        scores /= sides
        return scores


def _rank_levels(ranks: Ranks, codes: Indices, frontier: Frontier) -> None:
    """Replace each code by the rank of its level's mean in the node. `codes` is how many each (input, node) has.

    Of all the ways to part the levels in two, the best is a cut in that order (Fisher, 1958).
    """
    sizes, count = frontier.sizes, len(frontier.rows)
    entries = (codes > 0).repeat(sizes, axis=1).ravel().nonzero()[0]
    ends = codes.cumsum().reshape(codes.shape)
    cells = (ends - codes).repeat(sizes, axis=1).take(entries) + ranks.take(entries)
    if ends[-1, -1] > 8 * len(cells):
        cells = np.unique(cells, return_inverse=True)[1]
    places = entries % count
    weights = np.bincount(cells, None if frontier.weights is None else frontier.weights.take(places))
    seen = weights.nonzero()[0]
    means = np.bincount(cells, frontier.pulls.take(places)).take(seen) / weights.take(seen)
    standing = np.empty(len(weights), np.int32)
    standing[seen.take(means.argsort(kind="stable"))] = np.arange(len(seen))
    ranks.put(entries, standing.take(cells))
