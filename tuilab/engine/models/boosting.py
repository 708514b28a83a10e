"""Gradient boosting (Friedman, 2001), with each tree a Newton step on the deviance."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.errors import counted
from tuilab.engine.families import Family
from tuilab.engine.fits import Fit, State, Training, drained, itself, mapped
from tuilab.engine.folds import SOLVER_STREAM
from tuilab.engine.models.base import Task
from tuilab.engine.models.descending import set_aside
from tuilab.engine.sample import Sample
from tuilab.engine.settings import setting
from tuilab.engine.solvers.stopping import States, Stopping, drive
from tuilab.engine.text import brief
from tuilab.engine.trees.ground import Ground, Grown, check_trees
from tuilab.engine.trees.growing import Limits, grow
from tuilab.engine.trees.inputs import input_values
from tuilab.engine.trees.nodes import Nodes, joined
from tuilab.engine.trees.predictors import Ensemble

USUAL_RATE = 0.1
# The rate times the number of trees, which is what decides how closely the rows are fitted.
USUAL_DISTANCE, MOST_USUAL_TREES = 10, 2_000
# Early stopping ends a fit by itself, so its limit is this many times further off.
STRETCH = 10
# Added to the curvature of a binary target's leaf, so that a leaf of one class takes a finite step.
LEAF_RIDGE = 1.0
# An automatic depth gives a tree room for a leaf for so many rows, within these depths.
ROWS_A_LEAF, SHALLOWEST, DEEPEST = 40, 2, 8
USUAL_LEAF = 10
# However small the row share, a tree is given rows enough for so many leaves.
FEWEST_LEAVES = 8


@dataclass(frozen=True, kw_only=True)
class Boosting(Stopping, Grown):
    """Add up small trees, each fitted to the errors of those before it."""

    name = "boosting"
    step_name = "trees"
    memorises = True
    learning_rate: float | str = setting(
        "auto", "The share of each tree that is added. Auto is 0.1.", float, words=("auto",), above=0, at_most=1
    )
    row_share: float = setting(
        0.75, "The share of the rows, drawn at random, that each tree is grown on.", float, above=0, at_most=1
    )

    @property
    def rate(self) -> float:
        return USUAL_RATE if isinstance(self.learning_rate, str) else self.learning_rate

    def train(self, sample: Sample, task: Task) -> Training:
        random, aside = np.random.default_rng([task.seed, SOLVER_STREAM]), None
        usual = math.ceil(min(USUAL_DISTANCE / self.rate, MOST_USUAL_TREES))
        if not isinstance(self.early_stopping, str):
            sample, aside = set_aside(sample, self.early_stopping, task, random)
            usual *= STRETCH
        limits = self.limits(len(sample), task.family)
        check_trees(
            usual if isinstance(self.max_steps, str) else self.max_steps, len(sample), limits, "lower max steps"
        )
        stages = self._boost(Ground.of(sample, task), aside, limits, random)
        driving = drive(stages, itself, self, usual, aside, may_diverge=False)
        fit = yield from mapped(lambda progress: progress._replace(read=Stage.ensemble), driving)
        assert isinstance(fit.predictor, Stage)
        ending = fit.ending
        if ending.reason == "out of steps" and aside is None:
            ending = ending._replace(detail=f"grew all {counted(fit.steps, 'tree')}", on_purpose=True)
        return Fit(fit.predictor.ensemble(), ending, fit.steps, self.chosen_limits(limits))

    def _boost(self, ground: Ground, aside: Sample | None, limits: Limits, random: "np.random.Generator") -> States:
        """Step 0 is a constant, which is a tree of depth 0 added in full."""
        sample, family, rows = ground.sample, ground.family, len(ground.y)
        # Under squared loss the ground's target is already net of the offset.
        offset = np.zeros(rows) if family.squared or sample.offset is None else sample.offset
        start = float(family.link.predictor(np.array(ground.start))) - sample.mean(offset)
        base, total, aside_loss = start + offset, np.zeros(rows), math.nan
        if aside is not None:
            aside_values = input_values(ground.inputs, aside.columns, len(aside))
            aside_eta = np.full(len(aside), start) + (0 if aside.offset is None else aside.offset)
        size = max(round(self.row_share * rows), FEWEST_LEAVES * limits.min_leaf)
        trees = [_newton_tree(ground, family.mean(base), np.arange(rows), Limits(0, 1), 1.0)]
        while True:
            step, move = len(trees) - 1, trees[-1].total(ground.ranked.values)
            total += move
            mean = family.mean(base + total)
            loss = sample.mean(family.deviances(ground.y, mean))
            if aside is not None:
                aside_eta += trees[-1].total(aside_values)
                aside_loss = aside.mean(family.deviances(aside.y, family.mean(aside_eta)))
            moved = math.sqrt(move @ move / length) if step and (length := total @ total) else math.inf
            yield State(step, Stage(ground, start, trees, step, aside_loss), loss, loss, moved, self.rate)
            bag = np.sort(random.permutation(rows)[:size]) if size < rows else np.arange(rows)
            trees.append(_newton_tree(ground, mean, bag, limits, self.rate))

    def usual_limits(self, rows: int, family: Family) -> Limits:
        depth = min(max(round(math.log2(rows / ROWS_A_LEAF)), SHALLOWEST), DEEPEST)
        return Limits(depth, min(USUAL_LEAF, max(rows // FEWEST_LEAVES, 1)))

    def objective(self, family: Family) -> str:
        if family.squared:
            return "Σ(y − b − rate·Σ tree(x))² / n"
        return "binomial deviance(y, μ) / n,  logit(μ) = b + rate·Σ tree(x)"

    def describe(self, family: Family) -> str:
        return super().describe(family) + ("" if self.learning_rate == "auto" else f", rate {brief(self.rate)}")


class Stage(NamedTuple):
    """The fit after `step` trees, as the stopping rules see it. `trees` is only ever added to.

    Its loss on the rows set aside is kept up as trees are added, since predicting afresh at every step would take
    time in the square of their number.
    """

    ground: Ground
    start: float
    trees: list[Nodes]
    step: int
    aside_loss: float

    def ensemble(self) -> Ensemble:
        return Ensemble(joined(self.trees[: self.step + 1]), self.ground.inputs, self.ground.family, self.start)

    def predict(self, X: Floats, offset: Floats | None) -> Floats:
        return self.ensemble().predict(X, offset)

    def loss(self, sample: Sample) -> float:
        return self.aside_loss


def _newton_tree(ground: Ground, mean: Floats, rows: Indices, limits: Limits, rate: float) -> Nodes:
    """A tree fitted to the working residuals of these rows, with their working weights, times the rate."""
    if ground.family.squared:
        tree = drained(ground.grown([rows], limits, (ground.y - mean)[rows]))
        return tree._replace(value=rate * tree.value)
    working, residuals = ground.family.working(ground.y[rows], mean[rows])
    weights = working if ground.weights is None else working * ground.weights[rows]
    tree = drained(grow(ground.ranked, [rows], residuals, weights, limits))
    return tree._replace(value=rate * tree.value * tree.weight / (tree.weight + LEAF_RIDGE))
