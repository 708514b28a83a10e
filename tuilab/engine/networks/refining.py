"""Alternating refinement: move the centres with the widths fixed, then the widths with the centres fixed."""

from collections.abc import Iterator

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.families import Family
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.networks.output import output_weights
from tuilab.engine.networks.units import KERNELS, Units, squared_distances
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.irls import solution

# In one step, no centre moves further than this share of its width, and no width changes by a larger share.
LONGEST_STRIDE = 0.25
MOST_HALVINGS = 8


def refined(
    units: Units, points: Sample, family: Family, intercept: bool, alpha: float, rounds: int
) -> Iterator[Units]:
    """The units after each step down the gradient of the objective, with the output weights solved afresh."""

    def solved(units: Units) -> tuple[LinearPredictor, float]:
        output = solution(output_weights(units, points, family, intercept, alpha))
        means = output.predict(units.outputs(points.X).T, points.offset)
        return output, (
            points.mean(family.deviances(points.y, means)) + alpha * float(output.weights @ output.weights)
        ) / 2

    output, objective = solved(units)
    strides = [LONGEST_STRIDE, LONGEST_STRIDE]
    for _ in range(rounds):
        before = objective
        for part, move in enumerate((_with_centres_moved, _with_widths_moved)):
            gradient = gradients(units, output, points)[part]
            for _ in range(MOST_HALVINGS if gradient.any() else 0):
                trial = move(units, gradient, strides[part])
                weights, reached = solved(trial)
                if reached < objective:
                    units, output, objective = trial, weights, reached
                    strides[part] = min(1.5 * strides[part], LONGEST_STRIDE)
                    yield units
                    break
                strides[part] /= 2
        if objective == before:
            return


def gradients(units: Units, output: LinearPredictor, points: Sample) -> tuple[Floats, Floats]:
    """Of deviance/2n, in the centres (units, terms) and in the logarithms of the widths (units).

    At the best output weights, these are also the gradients with the weights following along.
    """
    kernel, X = KERNELS[units.kernel], points.X
    shapes, heights = units.shapes(X), output.weights * units.peaks
    means = output._replace(weights=heights).predict(shapes.T, points.offset)
    weights = np.ones(len(X)) if points.weights is None else points.weights
    errors = output.family.pull(points.y, means) * weights / -weights.sum()
    # The slope in each t = |x - c|²/σ², whose own slopes are 2(c - x)/σ² in c and -2t in log σ.
    slopes = kernel.slope(shapes) * errors * heights[:, None]
    in_centres = 2 * (units.centres * slopes.sum(axis=1)[:, None] - slopes @ X) / units.widths[:, None] ** 2
    t = squared_distances(units.centres, X, units.widths**-2)
    return in_centres, -2 * np.vecdot(slopes, t) - kernel.power * heights * (shapes @ errors)


def _with_centres_moved(units: Units, gradient: Floats, stride: float) -> Units:
    direction = gradient * units.widths[:, None]
    direction /= np.abs(direction).max()
    direction /= np.linalg.norm(direction, axis=1).max()
    return units._replace(centres=units.centres - stride * units.widths[:, None] * direction)


def _with_widths_moved(units: Units, gradient: Floats, stride: float) -> Units:
    return units._replace(widths=units.widths * np.exp(-stride * gradient / np.abs(gradient).max()))
