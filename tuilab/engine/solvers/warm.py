"""Quick ways to a GLM's maximum likelihood on many rows, by starting near it."""

import math
from collections.abc import Generator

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
USUAL_PILOT, LARGEST_PILOT = 0.1, 0.25
# The processor fetches this many neighbouring values at once, so a pilot's rows come in such runs.
RUN = 8
ROUGH_RULES = Stopping(tolerance=0.05, max_steps=15)
MOST_FOLDS_TOGETHER = 32
# How far from the optimum a fit may be left, as a share of its linear predictor.
TOLERANCE = 1e-8
SETTLED = Ending("converged", "steps became shorter than the tolerance")


def maximum_likelihood(sample: Sample, family: Family, intercept: bool, rough: bool = False) -> Training:
    """From a rough fit to a scattering of the rows if there are many, and else by IRLS from the null model.

    If those rows have a unique and finite optimum, so have all the rows.
    """
    rules = ROUGH_RULES if rough else irls.RULES
    size = max(PILOT_ROWS_A_TERM * (len(sample.columns) + 1), round(USUAL_PILOT * len(sample)))
    if len(sample) >= MANY_ROWS and size <= LARGEST_PILOT * len(sample) and family.convex:
        some = sample.take((RUN * scattered(size // RUN, len(sample) // RUN)[:, None] + np.arange(RUN)).ravel())
        pilot = drained(maximum_likelihood(some, family, intercept, rough=True))
        if pilot.ending.reason == "converged" and not irls.solution(pilot).dropped:
            tolerance = max(TOLERANCE, rules.tolerance / 10)
            states = _from_pilot(sample, some, intercept, irls.solution(pilot), tolerance)
            return drive(states, itself, rules, irls.MOST_STEPS)
    return irls.train(sample, intercept, irls.null_model(sample, family, intercept), rules=rules)


def fit_folds(partition: Partition, family: Family, intercept: bool) -> Generator[object, None, dict[int | None, Fit]]:
    """Those fits, of the folds and under None of all rows, whose optimum is unique and is reached from near it.

    A unique optimum owes nothing to where the search began, so the held-out rows leave no trace in it.
    """
    sample, folds = partition.sorted, partition.folds
    if len(sample) < MANY_ROWS or folds.count > MOST_FOLDS_TOGETHER or not family.convex:
        return {}
    # The folds' optima are about as far from that of all the rows as a rough fit is, so it serves as well to start.
    rough = yield from maximum_likelihood(sample, family, intercept, rough=True)
    near = irls.solution(rough)
    if rough.ending.reason != "converged" or near.dropped or len(near.weights) >= len(sample):
        return {}
    starts = np.tile(near.coefficients, (folds.count + 1, 1))
    chord = Chord(sample, family, intercept, folds, np.ones_like(starts[:, 1:]))
    for steps, (found, settled, _) in enumerate(chord.approach(starts, None, TOLERANCE), rough.steps + 1):  # noqa: B007
        yield steps
    each = zip([*range(folds.count), None], found, settled, strict=True)
    return {fold: Fit(LinearPredictor(float(w[0]), w[1:], family), SETTLED, steps) for fold, w, done in each if done}


def _from_pilot(sample: Sample, some: Sample, intercept: bool, pilot: LinearPredictor, tolerance: float) -> States:
    family, current, step, first_loss = pilot.family, pilot, 0, math.inf
    chord = Chord(sample, family, intercept, None, np.ones((1, len(pilot.weights))))
    chord.borrow_curvature(some, pilot)
    for (found,), (settled,), loss in chord.approach(pilot.coefficients[None], None, tolerance):
        if not loss < first_loss * (1 + irls.SAME_LOSS):
            break
        yield State(step, current, loss, loss / 2)
        first_loss = first_loss if step else loss
        current, step = LinearPredictor(float(found[0]), found[1:], family), step + 1
        if settled:
            # Unless the fit is rough, so short a step changes the loss by less than its rounding.
            yield State(step, current, loss, loss / 2)
            return SETTLED
    return (yield from irls.reweighted(sample, intercept, irls.null_model(sample, family, intercept), None, step))
