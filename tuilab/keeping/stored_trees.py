"""How a saved file holds trees. Only what predicts is kept, which is a fifth of what training leaves in a node."""

from typing import Any

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.design import Design
from tuilab.engine.families import Family
from tuilab.engine.trees.inputs import inputs_of
from tuilab.engine.trees.linear_leaves import LinearTree
from tuilab.engine.trees.nodes import CODE_BITS, Nodes
from tuilab.engine.trees.predictors import ConstantTree, Ensemble, Trees
from tuilab.keeping.plain import Part, plain_array

TREE_KINDS = ("tree", "linear-leaf tree", "sum of trees")
LEAF = -1


def plain_trees(trees: Trees) -> dict[str, Any]:
    nodes, splits = trees.nodes, trees.nodes.splits
    owners, codes = np.divmod(nodes.subsets, 1 << CODE_BITS)
    arrays = {
        "roots": nodes.roots,
        "inputs": np.where(splits, nodes.input, LEAF),
        "children": nodes.children[splits],
        "thresholds": nodes.threshold[splits & ~np.isnan(nodes.threshold)],
        "subsets": np.column_stack([owners, codes])[splits[owners]],
        "values": nodes.value[~splits],
    }
    own: dict[str, Any] = {"kind": "tree"}
    if isinstance(trees, Ensemble):
        own = {"kind": "sum of trees", "start": float(trees.start), "share": float(trees.share)}
    elif isinstance(trees, LinearTree):
        own = {"kind": "linear-leaf tree"}
        arrays["terms"] = trees.columns
        arrays |= {"slopes": trees.slopes[~splits], "centres": trees.centres[~splits], "bounds": trees.bounds[~splits]}
    return own | {name: plain_array(values) for name, values in arrays.items()}


def read_trees(part: Part, design: Design, family: Family) -> Trees:
    kind, inputs = part["kind"].word(TREE_KINDS), inputs_of(design)
    nodes = _read_nodes(part, [each.categorical for each in inputs])
    if kind == "sum of trees":
        return Ensemble(nodes, inputs, family, part["start"].number(), part["share"].number())
    part["roots"].check(nodes.roots.tolist() == [0], "is not the first node alone")
    if kind == "tree":
        return ConstantTree(nodes, inputs, family)
    columns, leaves = part["terms"].indices(-1, below=len(design.labels)), ~nodes.splits

    def by_node(name: str, width: int) -> Floats:
        held = part[name].floats(int(leaves.sum()), width, finite=name != "bounds")
        values = np.zeros((len(leaves), width))
        values[leaves] = held
        return values

    slopes, centres, bounds = by_node("slopes", len(columns)), by_node("centres", len(columns)), by_node("bounds", 2)
    return LinearTree(nodes, inputs, family, columns, slopes, np.zeros(slopes.shape), nodes.error, bounds, centres)


def _read_nodes(part: Part, categorical: list[bool]) -> Nodes:
    asked = part["inputs"].indices(-1, least=LEAF, below=len(categorical))
    count, splits = len(asked), asked != LEAF
    roots = part["roots"].indices(-1, below=count)
    children = np.arange(count).repeat(2).reshape(count, 2)
    children[splits] = part["children"].indices(int(splits.sum()), 2, below=count)
    # With at most one way into each node, no row can go round in a circle.
    ways_in = np.bincount(np.concatenate([roots, children[splits].ravel()]))
    part["children"].check(len(roots) and ways_in.max() == 1, "does not make trees")
    by_level = np.array([*categorical, False])[asked]
    threshold, value, unkept = np.where(by_level, np.nan, np.inf), np.zeros(count), np.zeros(count)
    threshold[splits & ~by_level] = part["thresholds"].floats(int((splits & ~by_level).sum()))
    value[~splits] = part["values"].floats(int((~splits).sum()))
    owners, codes = part["subsets"].indices(-1, 2, below=max(count, 1 << CODE_BITS)).T
    part["subsets"].check((owners < count).all() and (codes < 1 << CODE_BITS).all(), "is out of range")
    subsets = np.sort(owners << CODE_BITS | codes)
    rows = np.zeros(count, np.intp)
    return Nodes(np.maximum(asked, 0), threshold, unkept, children, value, rows, unkept, unkept, roots, subsets)
