"""A model tree: a regression tree with a linear model in each leaf, after Quinlan's M5."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tuilab.engine.arrays import Indices
from tuilab.engine.errors import TuilabError
from tuilab.engine.families import Family
from tuilab.engine.fits import Busy, BusyTraining, Fit
from tuilab.engine.folds import USUAL_FOLDS
from tuilab.engine.models.base import Review, Task
from tuilab.engine.models.tree import Tree, Variant
from tuilab.engine.sample import Sample
from tuilab.engine.settings import setting
from tuilab.engine.text import shown
from tuilab.engine.trees.bends import best_bends
from tuilab.engine.trees.ground import DEEP_ENOUGH, Ground, check_memory, most_nodes
from tuilab.engine.trees.growing import Limits
from tuilab.engine.trees.inputs import inputs_of
from tuilab.engine.trees.linear_leaves import ROOT_SMOOTHING, linear_columns, with_linear_models
from tuilab.engine.trees.predictors import ConstantTree

# A little, for a target with little noise, and so much that a small leaf hardly departs from its parent. Among more
# values, the inner folds choose by chance as often as not.
SMOOTHINGS = (2.0, 24.0)
# No smoothing at all is risky, so it is chosen only if it halves the inner error, as for a target without noise.
UNSMOOTHED_HANDICAP = 2.0
LEAST_USUAL_LEAF = 8
MOST_TERMS = 500
# Splits are chosen on the target less this share of one linear fit. With none taken off they are spent on trends that
# the leaves would fit anyway, and with all of it they chase that fit's largest errors.
TREND_SHARE = 0.5


@dataclass(frozen=True, kw_only=True)
class ModelTree(Tree):
    """A tree with a linear model in each leaf."""

    name = "model-tree"
    smoothing: float | str = setting(
        "auto",
        "Rows that a parent's model counts as in a leaf. Auto cross-validates it.",
        float,
        words=("auto", "off"),
        at_least=0,
        at_most=1e12,
    )

    def train(self, sample: Sample, task: Task) -> BusyTraining:
        if (terms := len(linear_columns(inputs_of(task.design)))) > MOST_TERMS:
            raise TuilabError(
                f"A model tree solves a linear model in every node, which is too slow with {terms:,} terms; the limit "
                f"is {MOST_TERMS:,}. Use fewer terms, set select to lasso, or use model forest or boosting."
            )
        nodes = most_nodes(len(sample), self.limits(len(sample), task.family)) * (USUAL_FOLDS + 1)
        # Each node has three arrays of terms, and one more for each smoothing.
        values = nodes * terms * (3 + len(self._smoothings(task.family)))
        advice = "Raise min leaf, use fewer terms, or use model tree, whose leaves are constants."
        check_memory(8 * values, f"Linear models of {terms:,} terms in every node", advice)
        return super().train(sample, task)

    def _smoothings(self, family: Family) -> tuple[float, ...]:
        if self.smoothing == "auto":
            return (*SMOOTHINGS, 0.0) if family.squared else SMOOTHINGS
        return (0.0 if isinstance(self.smoothing, str) else self.smoothing,)

    def _variants(self, family: Family) -> list[Variant]:
        if self.smoothing != "auto":
            return [Variant()]
        return [
            Variant((("smoothing", each),), 1 if each else UNSMOOTHED_HANDICAP) for each in self._smoothings(family)
        ]

    def _grown(self, ground: Ground, bags: Sequence[Indices], limits: Limits) -> Busy[Sequence[ConstantTree]]:
        if ground.family.squared and ground.ranked.codes.tolist() == [0]:
            nodes = yield from ground.grown(bags, limits, search=best_bends)
        else:
            roots, rows = (yield from ground.grown(bags, Limits(0, 1))), np.concatenate(bags)
            (line,) = yield from with_linear_models(roots, ground, bags, [ROOT_SMOOTHING])
            predicted = line.outputs(ground.sample.X, rows, roots.roots.repeat(roots.rows))
            nodes = yield from ground.grown(bags, limits, ground.y[rows] - TREND_SHARE * predicted)
        return (yield from with_linear_models(nodes, ground, bags, self._smoothings(ground.family)))

    def usual_limits(self, rows: int, family: Family) -> Limits:
        """A line reaches further than a constant, so leaves grow with the rows. A class tells less than a number."""
        leaf = max(LEAST_USUAL_LEAF, math.isqrt(rows) // 3) * (1 if family.squared else 2)
        return Limits(DEEP_ENOUGH, min(leaf, max(rows // 4, 2)))

    def objective(self, family: Family) -> str:
        loss = "Σ(y − b − x·w)² / n" if family.squared else "binomial deviance(y, logistic(b + x·w)) / n"
        return self._with_pruning(loss) + ",  b and w by leaf"

    def describe(self, family: Family) -> str:
        return super().describe(family) + ("" if self.smoothing == "auto" else f", smoothing {shown(self.smoothing)}")

    def review(self, fit: Fit, sample: Sample, task: Task) -> Review:
        return super().review(fit, sample, task)._replace(withheld="the leaves were chosen by looking at the target")
