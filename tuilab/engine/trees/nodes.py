"""Trees as flat arrays of nodes, and the way that rows take through them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats, Indices, Mask

# A (node, code) pair is one integer, with the code in so many low bits.
CODE_BITS = 24
# Rows are sent down about this many (row, tree) pairs at a time, which stay in the processor's cache.
PAIRS = 16_384
# Setting aside the rows that have reached a leaf costs as much as a step, so it is done only this often.
STEPS_BETWEEN_SWEEPS = 4
BYTES_A_NODE = 72


class Nodes(NamedTuple):
    """One or more trees. All fields but the last two have an entry for each node.

    A row goes to the second of its node's `children` if its `input` is above the `threshold`. Where that is NaN
    the input is categorical, and the row goes there if the pair of node and code is in the sorted `subsets`.
    Both children of a leaf are the leaf itself. `margin` is how far the threshold is from the training values on
    either side. `error` is the weighted deviance of the node's training rows, were it a leaf that gives `value`.
    """

    input: Indices
    threshold: Floats
    margin: Floats
    children: Indices
    value: Floats
    rows: Indices
    weight: Floats
    error: Floats
    roots: Indices
    subsets: Indices

    @property
    def splits(self) -> Mask:
        return self.children[:, 0] != self.children[:, 1]

    @property
    def parents(self) -> Indices:
        """A root is its own."""
        parents, splits = np.arange(len(self.value)), self.splits.nonzero()[0]
        parents[self.children[splits]] = splits[:, None]
        return parents

    @property
    def gains(self) -> Floats:
        return self.drops(self.error)

    def drops(self, losses: Floats) -> Floats:
        """How much less each node's children lose than it does; 0 for a leaf."""
        return np.where(self.splits, losses - losses[self.children[:, 0]] - losses[self.children[:, 1]], 0)

    def layers(self, splits: Mask) -> list[Indices]:
        """The nodes at each depth, going down through `splits` only. Siblings are next to each other."""
        layers, layer = [], self.roots
        while len(layer):
            layers.append(layer)
            layer = self.children[layer[splits[layer]]].ravel()
        return layers

    def keeping(self, splits: Mask) -> tuple["Nodes", Indices]:
        """The trees with no other splits than these, and the place that each of their nodes had."""
        kept = np.concatenate(self.layers(splits))
        places, own, splitting = np.full(len(splits), -1), np.arange(len(kept)), splits[kept]
        places[kept] = own
        owners, codes = np.divmod(self.subsets, 1 << CODE_BITS)
        subsets = (places[owners] << CODE_BITS | codes)[splits[owners] & (places[owners] >= 0)]
        nodes = Nodes(
            self.input[kept],
            np.where(splitting, self.threshold[kept], np.inf),
            self.margin[kept],
            np.where(splitting[:, None], places[self.children[kept]], own[:, None]),
            self.value[kept],
            self.rows[kept],
            self.weight[kept],
            self.error[kept],
            places[self.roots],
            np.sort(subsets),
        )
        return nodes, kept

    def first(self, trees: int) -> "Nodes":
        return self._replace(roots=self.roots[:trees]).keeping(self.splits)[0] if trees < len(self.roots) else self

    def step(self, values: Floats, rows: Indices, at: Indices) -> Indices:
        """The child of its node `at` that each of these rows of the (inputs, rows) `values` goes to."""
        x, threshold = values.take(self.input.take(at) * values.shape[1] + rows), self.threshold.take(at)
        second = x > threshold
        if len(self.subsets):
            asking = np.isnan(threshold).nonzero()[0]
            pairs = at.take(asking) << CODE_BITS | x.take(asking).astype(np.intp)
            second[asking] = self.subsets.take(self.subsets.searchsorted(pairs), mode="clip") == pairs
        return self.children.take(2 * at + second)

    def visits(self, values: Floats, rows: Indices, at: Indices) -> Iterator[tuple[Indices, Indices]]:
        """Depth by depth from the nodes `at`, the rows that get so far and the node that each is in."""
        splits = self.splits
        while len(rows):
            yield rows, at
            going = splits[at]
            rows = rows[going]
            at = self.step(values, rows, at[going])

    def leaves(self, values: Floats, rows: Indices, at: Indices) -> Indices:
        """The leaf that each row reaches from its node `at`."""
        ends, going = at.copy(), np.arange(len(at))
        while len(values) and len(going):
            for _ in range(STEPS_BETWEEN_SWEEPS):
                at = self.step(values, rows, at)
            ends[going] = at
            unfinished = (self.children.take(2 * at) != at).nonzero()[0]
            going, rows, at = going.take(unfinished), rows.take(unfinished), at.take(unfinished)
        return ends

    def total(self, values: Floats) -> Floats:
        """For each row, the sum over the trees of its leaf's value."""
        count = values.shape[1]
        total = np.zeros(count)
        for start in range(0, count, PAIRS):
            rows = np.arange(start, min(start + PAIRS, count))
            together = PAIRS // len(rows)
            for first in range(0, len(self.roots), together):
                roots = self.roots[first : first + together]
                leaves = self.leaves(values, np.concatenate([rows] * len(roots)), roots.repeat(len(rows)))
                total[start : start + PAIRS] += self.value.take(leaves).reshape(len(roots), -1).sum(axis=0)
        return total


def joined(groves: Sequence[Nodes]) -> Nodes:
    """All their trees, in order."""
    moved, first = [], 0
    for nodes in groves:
        subsets = nodes.subsets + (first << CODE_BITS)
        moved.append(nodes._replace(children=nodes.children + first, roots=nodes.roots + first, subsets=subsets))
        first += len(nodes.value)
    return Nodes(*map(np.concatenate, zip(*moved, strict=True)))
