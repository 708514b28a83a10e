"""Cost-complexity pruning: the subtree with the least mean deviance + alpha × leaves, and the choice of alpha."""

import heapq

import numpy as np

from tuilab.engine.arrays import Floats, Indices, Mask
from tuilab.engine.trees.nodes import Nodes

MOST_ALPHAS = 60


def survival(nodes: Nodes, alphas: Floats) -> Indices:
    """For each node, under how many of the rising `alphas` it is still split.

    From the leaves up, a split is worth its gain - alpha, plus whatever its children's splits are worth above 0.
    """
    splits, gains = nodes.splits, nodes.gains
    layers = nodes.layers(splits)
    parents = [layer[splits[layer]] for layer in layers[:-1]]
    whole = nodes.weight.copy()
    for above in parents:
        whole[nodes.children[above]] = whole[above, None]
    counts, worth = np.zeros(len(splits), np.intp), np.empty((0, len(alphas)))
    for above, layer in zip(parents[::-1], layers[:0:-1], strict=True):
        own = (gains[above] / whole[above])[:, None] - alphas
        inner = splits[layer].nonzero()[0]
        for side in (inner % 2 == 0, inner % 2 == 1):
            own[inner[side] // 2] += worth[side]
        worth = np.maximum(own, 0)
        counts[above] = np.count_nonzero(worth, axis=1)
    for above in parents:
        below = nodes.children[above]
        counts[below] = np.minimum(counts[below], counts[above, None])
    return counts


def surviving(nodes: Nodes, alpha: float) -> Mask:
    return survival(nodes, np.array([alpha])) > 0


def candidates(nodes: Nodes) -> Floats:
    """Rising alphas for one tree, from none to one that leaves the root alone, thinning out as the tree grows.

    They lie between the gains of its splits, and are rounded so that the one that is printed is the one used.
    """
    gains = np.sort(nodes.gains)[::-1] / nodes.weight[0]
    if not len(gains := gains[gains > 0]):
        return np.zeros(1)
    roots = np.sqrt([4 * gains[0], *gains, gains[-1] / 4])
    sizes = np.geomspace(1, len(gains) + 1, MOST_ALPHAS).round().astype(np.intp)
    return np.unique([0.0, *(float(f"{alpha:.3g}") for alpha in roots[sizes - 1] * roots[sizes])])


def held_out_losses(nodes: Nodes, losses: Floats, alphas: Floats) -> Floats:
    """The trees' total loss under each alpha, given each node's loss on held-out rows were it a leaf."""
    saved = np.bincount(survival(nodes, alphas), nodes.drops(losses), len(alphas) + 1)
    return losses[nodes.roots].sum() - saved[:0:-1].cumsum()[::-1]


def best_first(nodes: Nodes) -> list[int]:
    """One tree's splits, taking each time the one that gains most of those whose parent is made."""
    gains, children, splits = nodes.gains.tolist(), nodes.children.tolist(), nodes.splits.tolist()
    order, waiting = [], [(0.0, 0)] if splits[0] else []
    while waiting:
        order.append(node := heapq.heappop(waiting)[1])
        for child in children[node]:
            if splits[child]:
                heapq.heappush(waiting, (-gains[child], child))
    return order
