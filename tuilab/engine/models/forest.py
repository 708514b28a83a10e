"""Breiman's random forest: the mean of deep trees, each grown on a bootstrap sample."""

import math
from dataclasses import dataclass

import numpy as np

from tuilab.engine.errors import counted
from tuilab.engine.families import Family
from tuilab.engine.fits import BusyTraining, Ending, Fit, Progress, State, busy
from tuilab.engine.folds import SOLVER_STREAM
from tuilab.engine.models.base import Task
from tuilab.engine.sample import Sample
from tuilab.engine.settings import setting
from tuilab.engine.trees.ground import DEEP_ENOUGH, Ground, Grown, check_trees
from tuilab.engine.trees.growing import Draw, Limits, grow
from tuilab.engine.trees.nodes import Nodes, joined
from tuilab.engine.trees.predictors import Ensemble

# Trees are grown together until they have about this many rows between them, which shares NumPy's cost for each call.
ROWS_TOGETHER = 60_000
# The share of the rows that a bootstrap sample holds, 1 - 1/e.
IN_BAG = 0.632
# Leaves of one row follow the noise, and on many rows the leaves grow so that the forest's memory does not.
USUAL_LEAF, MOST_LEAVES = 2, 40_000


@dataclass(frozen=True, kw_only=True)
class Forest(Grown):
    """A random forest: the mean of many deep trees, each on resampled rows."""

    name = "forest"
    step_name = "trees"
    memorises = True
    trees: int = setting(
        100, "How many trees to average. More are steadier, and slower.", int, at_least=1, at_most=10**5
    )
    input_share: float = setting(
        0.5, "The share of the inputs, drawn at random, that each split tries.", float, above=0, at_most=1
    )

    def train(self, sample: Sample, task: Task) -> BusyTraining:
        self.refuse_binary_offset(sample, task)
        rows, limits = len(sample), self.limits(len(sample), task.family)
        check_trees(self.trees, math.ceil(IN_BAG * rows), limits, "grow fewer trees")
        ground, random = Ground.of(sample, task), np.random.default_rng([task.seed, SOLVER_STREAM])
        tried = math.ceil(self.input_share * len(ground.inputs))
        draw = Draw(tried, random) if tried < len(ground.inputs) else None
        together, total = max(ROWS_TOGETHER // rows, 1), np.zeros(rows)
        groves: list[Nodes] = []

        def read(count: int) -> Ensemble:
            whole, more = divmod(count, together)
            nodes = joined([*groves[:whole], groves[whole].first(more)] if more else groves[:whole])
            return Ensemble(nodes, ground.inputs, Family(task.family.name), *_blend(ground, count))

        for first in range(0, self.trees, together):
            draws = [np.bincount(random.integers(rows, size=rows)) for _ in range(min(together, self.trees - first))]
            bags = [times.nonzero()[0] for times in draws]
            weights = np.concatenate([times[bag] for times, bag in zip(draws, bags, strict=True)]).astype(float)
            taken = np.concatenate(bags)
            if ground.weights is not None:
                weights *= ground.weights[taken]
            growing = grow(ground.ranked, bags, ground.y[taken], weights, limits, draw)
            groves.append(grove := (yield from busy(f"growing tree {first + 1:,} of {self.trees:,}", growing)))
            for count, root in enumerate(grove.roots[:, None] if task.watched else (), first + 1):
                total += grove._replace(roots=root).total(ground.ranked.values)
                start, share = _blend(ground, count)
                loss = sample.mean(task.family.deviances(ground.y, start + share * total))
                yield Progress(State(count, count, loss, loss), read)
        ending = Ending("converged", f"grew {counted(self.trees, 'tree')}")
        return Fit(read(self.trees), ending, self.trees, self.chosen_limits(limits))

    def usual_limits(self, rows: int, family: Family) -> Limits:
        return Limits(DEEP_ENOUGH, max(min(USUAL_LEAF, rows // 8), math.ceil(rows / MOST_LEAVES)))

    def objective(self, family: Family) -> str:
        return "Σ(y − leaf mean)² / n in each tree, on its own resample; the trees are averaged"

    def describe(self, family: Family) -> str:
        return super().describe(family).replace(self.name, f"forest of {counted(self.trees, 'tree')}", 1)


def _blend(ground: Ground, trees: int) -> tuple[float, float]:
    """The start and each tree's share. With a binary target the overall share has a vote, so none is 0 or 1."""
    return (0.0, 1 / trees) if ground.family.squared else (ground.start / (trees + 1), 1 / (trees + 1))
