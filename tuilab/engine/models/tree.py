"""A regression tree, pruned by cross-validation within the training rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.errors import counted
from tuilab.engine.families import Family
from tuilab.engine.fits import Busy, BusyTraining, Ending, Fit, Progress, State, busy
from tuilab.engine.models.base import Review, Task
from tuilab.engine.sample import Sample
from tuilab.engine.settings import setting
from tuilab.engine.text import brief
from tuilab.engine.trees.ground import DEEP_ENOUGH, Ground, Grown
from tuilab.engine.trees.growing import Limits
from tuilab.engine.trees.predictors import ConstantTree
from tuilab.engine.trees.pruning import best_first, candidates, held_out_losses, surviving

# The same as rpart's. Smaller leaves are mostly pruned away, and those that are not are noisy.
USUAL_LEAF = 7
# A node's probability counts so many rows more at the overall share, as Laplace's rule does, and is never 0 or 1.
PRIOR_ROWS = 2
# Once this many rows have been held out, more inner folds would hardly change the choice.
ENOUGH_HELD_OUT = 10_000
UNSPLIT = "no split was possible"


class Variant(NamedTuple):
    """Values of other settings for the inner folds to choose from. Their loss is multiplied by the `handicap`."""

    chosen: tuple[tuple[str, float], ...] = ()
    handicap: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Tree(Grown):
    """Split the rows again and again, and predict the mean of each leaf."""

    name = "tree"
    step_name = "splits"
    pruning: float | str = setting(
        "auto",
        "The training loss that a leaf must save. Auto cross-validates it.",
        float,
        words=("auto", "off"),
        at_least=0,
        at_most=1e300,
    )

    def train(self, sample: Sample, task: Task) -> BusyTraining:
        self.refuse_binary_offset(sample, task)
        ground, limits = Ground.of(sample, task), self.limits(len(sample), task.family)
        variants = self._variants(task.family)
        trees = yield from self._grown(ground, [np.arange(len(sample))], limits)
        nodes, place, alpha = trees[0].nodes, 0, self.pruning
        if (alpha == "auto" or len(variants) > 1) and nodes.splits[0]:
            place, alpha = yield from busy("trying inner folds", self._tuned(trees, ground, limits, task))
        tree = trees[place] if isinstance(alpha, str) else trees[place].keeping(surviving(trees[place].nodes, alpha))
        if task.watched:
            yield from _split_by_split(tree, 0.0 if isinstance(alpha, str) else alpha)
        chosen = (*self.chosen_limits(limits), *variants[place].chosen)
        if self.pruning == "auto" and not isinstance(alpha, str):
            chosen = (*chosen, ("pruning", alpha))
        grown, kept = int(nodes.splits.sum()), int(tree.nodes.splits.sum())
        detail = f"kept {kept:,} of {counted(grown, 'split')}" if kept < grown else f"made {counted(kept, 'split')}"
        return Fit(tree, Ending("converged", detail if grown else UNSPLIT), kept, chosen)

    def _variants(self, family: Family) -> list[Variant]:
        return [Variant()]

    def _grown(self, ground: Ground, bags: Sequence[Indices], limits: Limits) -> Busy[Sequence[ConstantTree]]:
        """A tree for each bag of rows, with what each node predicts and loses under each variant."""
        nodes = yield from ground.grown(bags, limits)
        if not ground.family.squared:
            shares = nodes.value
            value = (nodes.weight * shares + PRIOR_ROWS * ground.start) / (nodes.weight + PRIOR_ROWS)
            error = -2 * nodes.weight * (shares * np.log(value) + (1 - shares) * np.log1p(-value))
            nodes = nodes._replace(value=value, error=error)
        return [ConstantTree(nodes, ground.inputs, ground.family)]

    def _tuned(
        self, trees: Sequence[ConstantTree], ground: Ground, limits: Limits, task: Task
    ) -> Busy[tuple[int, float | str]]:
        """The variant and the pruning with the least loss on the inner folds. Of equals, the smallest tree."""
        folds = task.inner_folds(ground.sample)
        # In time order, the last folds train on the most rows.
        used = range(folds.count)[-math.ceil(ENOUGH_HELD_OUT * folds.count / folds.bounds[folds.count]) :]
        bags, held = [folds.training(fold) for fold in used], [folds.held_out(fold) for fold in used]
        scored: list[tuple[float, int, float | str]] = []
        inner_trees = yield from self._grown(ground, bags, limits)
        for place, (tree, inner) in enumerate(zip(trees, inner_trees, strict=True)):
            losses = _node_losses(inner, ground, held) * self._variants(task.family)[place].handicap
            if self.pruning == "off":
                scored.append((losses[~inner.nodes.splits].sum(), place, self.pruning))
                continue
            alphas = candidates(tree.nodes) if self.pruning == "auto" else np.array([self.pruning])
            totals = held_out_losses(inner.nodes, losses, alphas)[::-1]
            scored.append((totals.min(), place, float(alphas[::-1][totals.argmin()])))
        return min(scored)[1:]

    def usual_limits(self, rows: int, family: Family) -> Limits:
        return Limits(DEEP_ENOUGH, min(USUAL_LEAF, max(rows // 4, 1)))

    def objective(self, family: Family) -> str:
        return self._with_pruning("Σ(y − leaf mean)² / n" if family.squared else "binomial deviance(y, leaf share) / n")

    def _with_pruning(self, loss: str) -> str:
        return loss if self.pruning == "off" else f"{loss} + pruning·leaves"

    def describe(self, family: Family) -> str:
        if isinstance(self.pruning, str):
            return super().describe(family) + ", unpruned" * (self.pruning == "off")
        return f"{super().describe(family)}, pruning {brief(self.pruning)}"

    def review(self, fit: Fit, sample: Sample, task: Task) -> Review:
        review = super().review(fit, sample, task)
        if fit.steps:
            return review
        why = "no split was worth keeping. To see splits anyway, set pruning to off."
        if fit.ending.detail == UNSPLIT:
            why = "no term parts the rows into two leaves. Lower min leaf, or add terms."
        return review._replace(notices=(f"The tree is a single leaf, since {why}",))


def _node_losses(trees: ConstantTree, ground: Ground, held: list[Indices]) -> Floats:
    """Each node's loss, were it a leaf, on those of its tree's `held` rows that pass through it."""
    nodes = trees.nodes
    losses, roots = np.zeros(len(nodes.value)), nodes.roots.repeat([len(rows) for rows in held])
    for rows, at in nodes.visits(ground.ranked.values, np.concatenate(held), roots):
        np.add.at(losses, at, ground.losses(rows, trees.outputs(ground.sample.X, rows, at)))
    return losses


def _split_by_split(tree: ConstantTree, alpha: float) -> Iterator[Progress]:
    nodes = tree.nodes
    order = best_first(nodes)
    leaves = nodes.error[~nodes.splits].sum()
    # Added up from the finished tree, the small losses of the last steps keep their digits.
    losses = np.cumsum([leaves, *nodes.gains[order[::-1]]])[::-1] / nodes.weight[0]
    read = partial(_first_splits, tree, order)
    for step, loss in enumerate(losses.tolist()):
        yield Progress(State(step, step, loss, loss + alpha * (step + 1)), read)


def _first_splits(tree: ConstantTree, order: list[int], count: int) -> ConstantTree:
    splits = np.zeros(len(tree.nodes.value), bool)
    splits[order[:count]] = True
    return tree.keeping(splits)
