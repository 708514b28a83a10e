"""A linear model in every node of a tree, each one its parent's model corrected by a ridge fit to the node's rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.design import Design
from tuilab.engine.families import Family
from tuilab.engine.fits import Busy
from tuilab.engine.summary import PIECE_VALUES, ROUNDING
from tuilab.engine.trees.ground import Ground, check_size
from tuilab.engine.trees.inputs import Inputs
from tuilab.engine.trees.nodes import Nodes
from tuilab.engine.trees.predictors import ConstantTree
from tuilab.engine.trees.wording import equation, separating, statement

# A node may predict beyond the targets of its training rows by this share of their range, and no further.
OVERSHOOT = 0.1
# The least smoothing, in rows. Some is needed to solve a leaf of fewer rows than terms, or one of a single class.
LEAST_SMOOTHING = {"gaussian": 1e-3, "binomial": 0.25}
# The root has no parent worth leaning on, so it is smoothed by no more than this.
ROOT_SMOOTHING = 2.0
# A logistic root starts from nothing, and any other node from its parent, which is near.
ROOT_STEPS, NEWTON_STEPS = 8, 2
# A Newton step moves the log-odds by at most this, as a root mean square, which keeps it from overshooting.
LONGEST_NEWTON_STEP = 3.0
# An equation is printed to within this share of the range of the predictions.
PRINTED_SHARE = 1e-4
# A category with more levels than this is split on, but has no slopes: a leaf has few rows of each level, and
# solving takes time in the cube of the terms.
MOST_LEVELS = 40


@dataclass(frozen=True, eq=False)
class LinearTree(ConstantTree):
    """In a node, link(mean) = value + (x - centre)·slopes, kept within its two `bounds`, for the `columns` of X.

    `covariations` are the sums of products of each term with the target, about the node's means, and `flat_errors`
    the deviances that the nodes would have without slopes.
    """

    columns: Indices
    slopes: Floats
    covariations: Floats
    flat_errors: Floats
    bounds: Floats
    centres: Floats

    def outputs(self, X: Floats, rows: Indices, at: Indices) -> Floats:
        eta, piece = self.nodes.value[at], PIECE_VALUES // max(len(self.columns), 1) + 1
        for start in range(0, len(rows), piece):
            part = slice(start, start + piece)
            eta[part] += np.vecdot(X[rows[part, None], self.columns] - self.centres[at[part]], self.slopes[at[part]])
        return self.family.mean(np.clip(eta, *self.bounds[at].T))

    def _of_nodes(self, kept: Indices) -> Self:
        names = "slopes", "covariations", "flat_errors", "bounds", "centres"
        return replace(self, **{name: getattr(self, name)[kept] for name in names})

    def _credits(self) -> Floats:
        """A split is credited with parting the means. A leaf's terms share its gain by slope × covariance (Pratt)."""
        nodes, leaves = self.nodes, ~self.nodes.splits
        parts = (self.slopes * self.covariations)[leaves]
        wholes, gains = parts.sum(axis=1), np.maximum(self.flat_errors - nodes.error, 0)[leaves]
        by_term = np.zeros(self.inputs[-1].stop if self.inputs else 0)
        by_term[self.columns] = np.divide(gains, wholes, out=np.zeros_like(gains), where=wholes > 0) @ parts
        by_split = np.bincount(nodes.input[~leaves], nodes.drops(self.flat_errors)[~leaves], len(self.inputs))
        return by_split + np.array([by_term[each.start : each.stop].sum() for each in self.inputs])

    def _outcome(self, node: int, design: Design) -> str:
        centre, slopes, (low, high) = self.centres[node], self.slopes[node], self.bounds[node]
        margin = PRINTED_SHARE * float(np.ptp(self.bounds[0]))
        weights, reach = np.zeros((2, len(design.labels)))
        weights[self.columns], reach[self.columns] = slopes, centre
        right = equation(np.array([self.nodes.value[node] - centre @ slopes, *weights]), reach, margin, design)
        if self.family.squared and slopes.any():
            right += f", kept within {separating(low, 10 * margin)} to {separating(high, 10 * margin)}"
        return statement(design, right, log_odds=True)


class Batch(NamedTuple):
    """Some `nodes` of one depth, and node after node, their rows with targets and weights."""

    nodes: Indices
    sizes: Indices
    starts: Indices
    rows: Indices
    y: Floats
    weights: Floats

    def spread(self, by_node: Floats) -> Floats:
        return by_node.repeat(self.sizes, axis=0)

    def sums(self, by_row: Floats) -> Floats:
        return np.add.reduceat(by_row, self.starts)

    def products(self, A: Floats, B: Floats) -> Floats:
        """A'B over each node's rows."""
        return np.array([A[start:end].T @ B[start:end] for start, end in pairwise([*self.starts.tolist(), len(A)])])


def linear_columns(inputs: Inputs) -> Indices:
    """The columns of X that have slopes."""
    return np.array([j for each in inputs if each.codes <= MOST_LEVELS for j in range(each.start, each.stop)], np.intp)


def with_linear_models(
    nodes: Nodes, ground: Ground, bags: Sequence[Indices], smoothings: Sequence[float]
) -> Busy[list[LinearTree]]:
    """Fit the nodes of the trees grown on these bags, from the roots down, under each smoothing.

    A node minimises its deviance + smoothing × |its coefficients - its parent's|^2, with the terms centred in the
    node. Each is scaled by the geometric mean of its spreads there and in the parent: by its own alone, a term that
    barely varies could take a wild slope, and by the parent's, a narrow node could hardly change its slope.
    """
    family, count, columns = ground.family, len(nodes.value), linear_columns(ground.inputs)
    X, terms, parents = np.ascontiguousarray(ground.sample.X[:, columns]), len(columns), nodes.parents
    check_size(X, "A term")
    centres, spreads, covariations = np.zeros((3, count, terms))
    bounds, flat_errors, errors = np.zeros((count, 2)), np.zeros(count), np.zeros((len(smoothings), count))
    # For each smoothing and node, the value at its centre and then the slopes.
    lines = np.zeros((len(smoothings), count, 1 + terms))
    lines[:, :, 0] = family.link.predictor(np.array(ground.start))
    penalties = np.maximum(smoothings, LEAST_SMOOTHING[family.name])
    for depth, batch in _batches(nodes, ground, bags, terms):
        yield f"fitting linear models, at depth {depth}"
        own, above, weight = batch.nodes, parents[batch.nodes], nodes.weight[batch.nodes]
        A, centres[own] = _centred(X, batch, weight)
        gram = batch.products(A, A * batch.weights[:, None])
        spreads[own] = np.sqrt(gram.diagonal(axis1=1, axis2=2)[:, 1:] / weight[:, None])
        # A term that does not vary in a node has the unit 0, and keeps its parent's slope.
        units, varies = np.ones((len(own), 1 + terms)), spreads[own] > ROUNDING * np.abs(centres[own])
        units[:, 1:] = varies / np.where(varies, np.sqrt(spreads[above] * spreads[own]), 1)
        mean = batch.sums(batch.y * batch.weights) / weight
        covariations[own] = batch.products((batch.y - batch.spread(mean)) * batch.weights, A)[:, 1:]
        bounds[own] = _bounds(batch, ground)
        flat = np.clip(mean, *family.mean(bounds[own]).T)
        flat_errors[own], limits = batch.sums(ground.losses(batch.rows, batch.spread(flat))), batch.spread(bounds[own])
        for k, penalty in enumerate(penalties if depth else np.minimum(penalties, ROOT_SMOOTHING)):
            line = lines[k, above]
            line[:, 0] += np.vecdot(centres[own] - centres[above], line[:, 1:])
            if family.squared:
                # The terms are centred, so the value is solved apart from the slopes, and an offset costs no digits.
                line[:, 0] += (mean - line[:, 0]) * weight / (weight + penalty)
                pull = covariations[own] - np.matvec(gram[:, 1:, 1:], line[:, 1:])
                line[:, 1:] += _solved(gram[:, 1:, 1:], pull, units[:, 1:], penalty)
            else:
                line = _logistic(A, gram, batch, family, line, units, penalty, NEWTON_STEPS if depth else ROOT_STEPS)
            lines[k, own], eta = line, np.clip(np.vecdot(A, batch.spread(line)), *limits.T)
            errors[k, own] = batch.sums(ground.losses(batch.rows, family.mean(eta)))
    shared = covariations, flat_errors, bounds, centres
    return [
        LinearTree(nodes._replace(value=line[:, 0], error=error), ground.inputs, family, columns, line[:, 1:], *shared)
        for line, error in zip(lines, errors, strict=True)
    ]


def _centred(X: Floats, batch: Batch, weight: Floats) -> tuple[Floats, Floats]:
    """[1, X - its node's centre] for the batch's rows, and those centres."""
    A, origin = np.ones((len(batch.rows), 1 + X.shape[1])), X[batch.rows[batch.starts]]
    # Measured from a value of its own, a term that is constant in a node is exactly 0.
    shifted = X.take(batch.rows, axis=0) - batch.spread(origin)
    drift = batch.products(batch.weights, shifted) / weight[:, None]
    np.subtract(shifted, batch.spread(drift), out=A[:, 1:])
    return A, origin + drift


def _batches(nodes: Nodes, ground: Ground, bags: Sequence[Indices], terms: int) -> Iterator[tuple[int, Batch]]:
    """Every node, with its depth, after its parent."""
    roots = nodes.roots.repeat([len(bag) for bag in bags])
    for depth, (rows, at) in enumerate(nodes.visits(ground.ranked.values, np.concatenate(bags), roots)):
        rows, layer = rows[at.argsort(kind="stable")], np.flatnonzero(np.bincount(at))
        bounds = np.concatenate([[0], nodes.rows[layer].cumsum()])
        values = (bounds[:-1] + np.arange(len(layer)) * terms) * terms
        firsts = np.flatnonzero(np.diff(values // (4 * PIECE_VALUES), prepend=-1)).tolist()
        for first, end in pairwise([*firsts, len(layer)]):
            own, taken = layer[first:end], rows[bounds[first] : bounds[end]]
            weights = np.ones(len(taken)) if ground.weights is None else ground.weights[taken]
            yield depth, Batch(own, nodes.rows[own], bounds[first:end] - bounds[first], taken, ground.y[taken], weights)


def _solved(curvature: Floats, pull: Floats, units: Floats, penalty: float) -> Floats:
    """For each node, the d with (curvature + penalty / units^2) d = pull, which is 0 where the unit is."""
    scaled = curvature * units[:, None] * units[:, :, None] + penalty * np.eye(units.shape[1])
    return np.linalg.solve(scaled, (pull * units)[:, :, None])[:, :, 0] * units


def _logistic(
    A: Floats, gram: Floats, batch: Batch, family: Family, parent: Floats, units: Floats, smoothing: float, steps: int
) -> Floats:
    """Newton steps from the parents' coefficients. A row tells at most 1/4 as much as in least squares."""
    coefficients, penalty = parent.copy(), smoothing / 4
    stiffness = penalty * np.where(units > 0, units, 1) ** -2.0
    for _ in range(steps):
        mean = family.mean(np.vecdot(A, batch.spread(coefficients)))
        pull = batch.products(family.pull(batch.y, mean) * batch.weights, A) - stiffness * (coefficients - parent)
        curvature = batch.products(A, A * (family.curvature(batch.y, mean) * batch.weights)[:, None])
        step = _solved(curvature, pull, units, penalty)
        length = np.sqrt(np.abs(np.vecdot(step, np.matvec(gram, step))) / gram[:, 0, 0])
        coefficients += step / np.maximum(length / LONGEST_NEWTON_STEP, 1)[:, None]
    return coefficients


def _bounds(batch: Batch, ground: Ground) -> Floats:
    if not ground.family.squared:
        # No probability is nearer to 0 or 1 than Laplace's rule would make it if all the rows were of one class.
        return np.log(len(ground.y) + 1) * np.array([-1, 1])
    low, high = np.minimum.reduceat(batch.y, batch.starts), np.maximum.reduceat(batch.y, batch.starts)
    return np.column_stack([low - OVERSHOOT * (high - low), high + OVERSHOOT * (high - low)])
