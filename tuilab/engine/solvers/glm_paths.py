"""Penalised GLMs along a path of alphas, for the training rows of every fold together."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.fits import LinearPredictor, drained
from tuilab.engine.folds import Folds
from tuilab.engine.penalties import Penalty
from tuilab.engine.sample import Sample
from tuilab.engine.solvers import irls
from tuilab.engine.solvers.chord import Chord
from tuilab.engine.solvers.stopping import Stopping

# A path is for comparing alphas and for drawing. The fit at the chosen alpha is solved again, in full.
PATH_TOLERANCE = 1e-3
CAREFUL_RULES = Stopping(tolerance=PATH_TOLERANCE, max_steps=15)


def glm_paths(
    sample: Sample,
    folds: Folds | None,
    null: LinearPredictor,
    intercept: bool,
    penalty: Penalty,
    alphas: Floats,
    stage: int,
) -> Iterator[Floats]:
    """Coefficients (fits, alphas, 1 + terms) at falling alphas, `stage` alphas at a time.

    The sample is sorted by fold. The fits are one for each fold and one to all rows, each with a row of scales.
    The path ends early if most fits are pressed against the edge of the means that the link allows.
    """
    chord = Chord(sample, null.family, intercept, folds, penalty.scales)
    latest = earlier = np.tile(null.coefficients, (len(penalty.scales), 1))
    for first in range(0, len(alphas), stage):
        found = []
        for place, alpha in enumerate(alphas[first : first + stage].tolist(), first):
            guess = _continued(earlier, latest) if place > 1 else latest
            ((coefficients, settled, _),) = deque(chord.approach(guess, penalty.at(alpha), PATH_TOLERANCE), maxlen=1)
            for fit in np.flatnonzero(~settled).tolist():
                rows = sample.take(np.flatnonzero(folds.trains(fit)[folds.order])) if folds else sample
                start = null._replace(intercept=float(latest[fit, 0]), weights=latest[fit, 1:])
                own = Penalty(alpha, penalty.l1_ratio, penalty.scales[fit])
                careful = drained(irls.train(rows, intercept, start, own, CAREFUL_RULES))
                coefficients[fit] = irls.solution(careful).coefficients
                settled[fit] = careful.ending.reason == "converged" or null.family.convex
            earlier, latest = latest, coefficients
            found.append(latest)
            if 2 * settled.sum() < len(settled):
                yield np.stack(found, axis=1)
                return
        yield np.stack(found, axis=1)


def _continued(earlier: Floats, latest: Floats) -> Floats:
    """A guess at the next point of a path: most of the last move again, with no weight passing through zero."""
    guess = latest + 0.9 * (latest - earlier)
    guess[:, 1:] *= guess[:, 1:] * latest[:, 1:] > 0
    return guess
