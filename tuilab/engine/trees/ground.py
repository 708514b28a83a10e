"""What the tree models share: their limits, the rows as the grower reads them, and their refusals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.errors import TuilabError
from tuilab.engine.families import Family
from tuilab.engine.fits import Busy, Fit
from tuilab.engine.models.base import Model, Review, Task
from tuilab.engine.sample import Sample
from tuilab.engine.settings import setting
from tuilab.engine.trees.growing import Limits, Search, grow
from tuilab.engine.trees.inputs import Inputs, input_values, inputs_of
from tuilab.engine.trees.nodes import BYTES_A_NODE, Nodes
from tuilab.engine.trees.splitting import Ranked, best_splits

# Ordinary data never needs this depth. On a target that alternates, each split would peel off one leaf, and without
# a limit that takes time in the square of the rows.
DEEP_ENOUGH = 60
LARGEST_VALUE = 1e150
LARGEST_MODEL_BYTES = 4 * 2**30


class Ground(NamedTuple):
    """Training rows, ready to grow trees on. The `weights` have mean 1, so that a weight counts rows."""

    sample: Sample
    inputs: Inputs
    ranked: Ranked
    y: Floats
    weights: Floats | None
    family: Family

    @classmethod
    def of(cls, sample: Sample, task: Task) -> "Ground":
        """`y` is the target, less the offset if the loss is squared."""
        y = sample.net_y if task.family.squared else sample.y
        check_size(y, "The target")
        inputs = inputs_of(task.design)
        ranked = Ranked.of(input_values(inputs, sample.columns, len(sample)), [each.codes for each in inputs])
        weights = None if sample.weights is None else sample.weights / sample.weights.mean()
        return cls(sample, inputs, ranked, y, weights, task.family)

    @property
    def start(self) -> float:
        """The mean of y; for a binary target, with half a row more of each class, so that it is never 0 or 1."""
        mean, rows = self.sample.mean(self.y), len(self.y)
        return mean if self.family.squared else (rows * mean + 0.5) / (rows + 1)

    def grown(
        self, bags: Sequence[Indices], limits: Limits, residuals: Floats | None = None, search: Search = best_splits
    ) -> Busy[Nodes]:
        """A tree for each bag of rows, fitted to y or to the bags' `residuals`, end to end."""
        rows = np.concatenate(bags)
        weights = None if self.weights is None else self.weights[rows]
        return grow(self.ranked, bags, self.y[rows] if residuals is None else residuals, weights, limits, search=search)

    def losses(self, rows: Indices, predicted: Floats) -> Floats:
        """The weighted deviance of each of these rows."""
        deviances = self.family.deviances(self.y[rows], predicted)
        return deviances if self.weights is None else deviances * self.weights[rows]


@dataclass(frozen=True, kw_only=True)
class Grown(Model):
    """A model made of trees."""

    max_depth: int | str = setting(
        "auto",
        "The most splits from root to leaf. Auto is 60; in boosting, 2 to 8.",
        int,
        words=("auto",),
        at_least=1,
    )
    min_leaf: int | str = setting(
        "auto", "The fewest rows in a leaf. Auto suits the model and the rows.", int, words=("auto",), at_least=1
    )

    def usual_limits(self, rows: int, family: Family) -> Limits:
        raise NotImplementedError

    def limits(self, rows: int, family: Family) -> Limits:
        usual = self.usual_limits(rows, family)
        return Limits(
            usual.max_depth if isinstance(self.max_depth, str) else self.max_depth,
            usual.min_leaf if isinstance(self.min_leaf, str) else self.min_leaf,
        )

    def chosen_limits(self, limits: Limits) -> tuple[tuple[str, float], ...]:
        """Those that auto fitted to the rows."""
        named = [each for each in limits._asdict().items() if each != ("max_depth", DEEP_ENOUGH)]
        return tuple((name, value) for name, value in named if getattr(self, name) == "auto")

    def describe(self, family: Family) -> str:
        given = ((self.max_depth, "depth {}"), (self.min_leaf, "leaves of {}+"))
        return ", ".join([self.name, *(words.format(value) for value, words in given if value != "auto")])

    def review(self, fit: Fit, sample: Sample, task: Task) -> Review:
        return Review(fit.ending, withheld="a model made of trees has no coefficients")

    def refuse_binary_offset(self, sample: Sample, task: Task) -> None:
        if sample.offset is not None and not task.family.squared:
            raise TuilabError(
                f"Model {self.name} cannot take an offset with a binary target, since its splits are not made on "
                "the log-odds. Use model boosting or linear, or make the offset a term."
            )


def check_size(values: Floats, subject: str) -> None:
    if np.abs(values).max(initial=0) > LARGEST_VALUE:
        raise TuilabError(
            f"{subject} has values beyond 1e150, whose squares cannot be held. Divide it by a constant, or take its "
            "logarithm."
        )


def most_nodes(rows: int, limits: Limits) -> int:
    return 2 * min(max(rows // limits.min_leaf, 1), 1 << min(limits.max_depth, rows.bit_length())) - 1


def check_trees(trees: int, rows: int, limits: Limits, remedy: str) -> None:
    """Refuse an ensemble that might not fit in memory. Its nodes count twice, since joining trees copies them."""
    size = 2 * trees * most_nodes(rows, limits) * BYTES_A_NODE
    check_memory(size, f"{trees:,} such trees", f"Raise min leaf, lower max depth, or {remedy}.")


def check_memory(size: int, what: str, advice: str) -> None:
    if size > LARGEST_MODEL_BYTES:
        raise TuilabError(
            f"{what} could take {size / 2**30:,.1f} GiB, and the limit is {LARGEST_MODEL_BYTES // 2**30} GiB. {advice}"
        )
