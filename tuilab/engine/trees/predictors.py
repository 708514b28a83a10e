"""What the tree models give: one tree with a constant in each leaf, or the sum of many."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tuilab.engine.arrays import Floats, Indices, Mask
from tuilab.engine.design import Design
from tuilab.engine.explanations import Branch
from tuilab.engine.families import Family
from tuilab.engine.sample import Sample
from tuilab.engine.text import brief
from tuilab.engine.trees.inputs import Inputs, input_values
from tuilab.engine.trees.nodes import Nodes
from tuilab.engine.trees.wording import Reading, separating, shares, statement

# An outcome is printed to within this share of the target's standard deviation.
PRINTED_SHARE = 1e-3


@dataclass(frozen=True, eq=False)
class Trees:
    nodes: Nodes
    inputs: Inputs
    family: Family

    def predict(self, X: Floats, offset: Floats | None) -> Floats:
        raise NotImplementedError

    def loss(self, sample: Sample) -> float:
        return sample.mean(self.family.deviances(sample.y, self.predict(sample.X, sample.offset)))

    def importances(self, design: Design) -> dict[str, float]:
        return shares(self.inputs, self._credits(), design)

    def _credits(self) -> Floats:
        """The error that each input removes."""
        splits = self.nodes.splits
        return np.bincount(self.nodes.input[splits], self.nodes.gains[splits], len(self.inputs)).astype(float)


@dataclass(frozen=True, eq=False)
class Ensemble(Trees):
    """link(mean) = start + share × the sum of the trees + offset."""

    start: float
    share: float = 1.0

    def predict(self, X: Floats, offset: Floats | None) -> Floats:
        eta = self.start + self.share * self.nodes.total(input_values(self.inputs, X.T, len(X)))
        return self.family.mean(eta if offset is None else eta + offset)


@dataclass(frozen=True, eq=False)
class ConstantTree(Trees):
    """Each node predicts its `value`, which for a binary target is a probability."""

    def predict(self, X: Floats, offset: Floats | None) -> Floats:
        rows = np.arange(len(X))
        leaves = self.nodes.leaves(input_values(self.inputs, X.T, len(X)), rows, np.zeros_like(rows))
        predicted = self.outputs(X, rows, leaves)
        return predicted if offset is None else predicted + offset

    def outputs(self, X: Floats, rows: Indices, at: Indices) -> Floats:
        """What each of these rows of X is given by its node `at`."""
        return self.nodes.value[at]

    def keeping(self, splits: Mask) -> Self:
        nodes, kept = self.nodes.keeping(splits)
        return replace(self._of_nodes(kept), nodes=nodes)

    def _of_nodes(self, kept: Indices) -> Self:
        """With whatever else is held for each node cut down to those kept."""
        return self

    def branches(self, design: Design, most: int) -> list[Branch]:
        return self._reading(design).branches(most)

    def rules(self, design: Design, most: int) -> list[Branch]:
        return self._reading(design).rules(most)

    def _reading(self, design: Design) -> Reading:
        return Reading(self.nodes, self.inputs, design, lambda node: self._outcome(node, design))

    def _outcome(self, node: int, design: Design) -> str:
        value = float(self.nodes.value[node])
        margin = PRINTED_SHARE * float(self.nodes.error[0] / self.nodes.weight[0]) ** 0.5
        return statement(design, separating(value, margin) if self.family.squared else brief(value))
