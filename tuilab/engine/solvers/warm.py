"""Quick ways to a GLM's maximum likelihood on many rows, by starting near it."""

import math
from collections import deque

import numpy as np

from tuilab.engine.families import Family
from tuilab.engine.fits import Ending, Fit, LinearPredictor, State, Training, drained, itself
from tuilab.engine.sample import Partition, Sample, scattered
from tuilab.engine.solvers import irls
from tuilab.engine.solvers.chord import Chord
from tuilab.engine.solvers.stopping import States, Stopping, drive

# With fewer rows than this the plain method is quick, and its steps are the ones to watch.
MANY_ROWS = 5_000
# A pilot fit needs this many rows a term to be near the answer, and is worth it on a small share of the rows.
PILOT_ROWS_A_TERM = 40
LARGEST_PILOT = 0.25
PILOT_RULES = Stopping(tolerance=0.05, max_steps=10)
MOST_FOLDS_TOGETHER = 32
# How far from the optimum a fit may be left, as a share of its linear predictor.
TOLERANCE = 1e-8
SETTLED = Ending("converged", "steps became shorter than the tolerance")


def maximum_likelihood(sample: Sample, family: Family, intercept: bool) -> Training:
    """From a pilot fit to some of the rows if there are many, and else by IRLS from the null model."""
    pilot = _pilot(sample, family, intercept)
    if pilot is None:
        return irls.train(sample, intercept, irls.null_model(sample, family, intercept))
    return drive(_from_pilot(sample, intercept, pilot), itself, irls.RULES, irls.MOST_STEPS)


def fit_folds(partition: Partition, family: Family, intercept: bool) -> dict[int | None, Fit]:
    """The fit to all rows, under None, and those folds whose optimum is unique and is reached from it.

    A unique optimum owes nothing to where the search began, so the held-out rows leave no trace in it.
    """
    sample, folds = partition.sorted, partition.folds
    if len(sample) < MANY_ROWS or folds.count > MOST_FOLDS_TOGETHER or not family.convex:
        return {}
    whole = drained(maximum_likelihood(sample, family, intercept))
    fits: dict[int | None, Fit] = {None: whole}
    best = irls.solution(whole)
    if whole.ending.reason == "converged" and not best.dropped and len(best.weights) < len(sample):
        starts = np.tile(best.coefficients, (folds.count + 1, 1))
        chord = Chord(sample, family, intercept, folds, np.ones_like(starts[:, 1:]))
        ((steps, (found, settled, _)),) = deque(enumerate(chord.approach(starts, None, TOLERANCE), 1), 1)
        for fold in np.flatnonzero(settled[:-1]).tolist():
            fits[fold] = Fit(LinearPredictor(float(found[fold, 0]), found[fold, 1:], family), SETTLED, steps)
    return fits


def _pilot(sample: Sample, family: Family, intercept: bool) -> LinearPredictor | None:
    """A rough fit to a scattering of the rows. If that has a unique and finite optimum, so have all the rows."""
    size = max(PILOT_ROWS_A_TERM * (len(sample.columns) + 1), 10 * math.isqrt(len(sample)))
    if len(sample) < MANY_ROWS or size > LARGEST_PILOT * len(sample) or not family.convex:
        return None
    some = sample.take(scattered(size, len(sample)))
    rough = drained(irls.train(some, intercept, irls.null_model(some, family, intercept), rules=PILOT_RULES))
    return irls.solution(rough) if rough.ending.reason == "converged" and not irls.solution(rough).dropped else None


def _from_pilot(sample: Sample, intercept: bool, pilot: LinearPredictor) -> States:
    family, current, step, first_loss = pilot.family, pilot, 0, math.inf
    chord = Chord(sample, family, intercept, None, np.ones((1, len(pilot.weights))))
    for (found,), (settled,), loss in chord.approach(pilot.coefficients[None], None, TOLERANCE):
        if not loss < first_loss * (1 + irls.SAME_LOSS):
            break
        yield State(step, current, loss, loss / 2)
        first_loss = first_loss if step else loss
        current, step = LinearPredictor(float(found[0]), found[1:], family), step + 1
        if settled:
            # So short a step changes the loss by less than its rounding.
            yield State(step, current, loss, loss / 2)
            return SETTLED
    return (yield from irls.reweighted(sample, intercept, irls.null_model(sample, family, intercept), None, step))
