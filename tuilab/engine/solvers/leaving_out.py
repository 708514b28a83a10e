"""Squared loss with each row left out in turn, from the fit to all the rows."""

from collections.abc import Callable, Generator

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.families import Family
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.penalties import Penalty
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.exact import least_squares, leverages
from tuilab.engine.solvers.penalised import penalised_coefficients
from tuilab.engine.summary import PIECE_VALUES, Summary

# Taking a row out of a sum leaves 1 - leverage of it, and below this too few digits are left; such a row is refitted.
LEAST_SLACK = 1e-4


def least_squares_predictions(sample: Sample, intercept: bool) -> Floats:
    """y_i - residual_i / (1 - leverage_i), or NaN for a row to be refitted."""
    residuals = sample.y - least_squares(sample.summary, intercept, Family()).predict(sample.X, sample.offset)
    slack = 1 - leverages(sample.summary, intercept, sample.X) * (1 if sample.weights is None else sample.weights)
    return sample.y - residuals / np.where(slack > LEAST_SLACK, slack, np.nan)


def penalised_fits(
    sample: Sample, intercept: bool, penalty_for: Callable[[Summary], Penalty], whole: LinearPredictor
) -> Generator[None, None, Floats]:
    """The coefficients (rows, 1 + terms) without each row, or NaN for a row to be refitted. It yields between pieces.

    The others' scales and active terms differ from row to row, so no formula gives these. But their summary is
    known: if the centred rows are Q R, and z is the row's part of Q, its factor is (I - z z' / (1 + sqrt(1 - z'z))) R.
    """
    summary, prior = sample.summary, np.ones(len(sample)) if sample.weights is None else sample.weights
    centred = np.column_stack([sample.X, sample.net_y])
    centred -= summary.means
    centred *= summary.deviations > 0
    Q, R = np.linalg.qr(centred if sample.weights is None else centred * np.sqrt(prior)[:, None])
    # The others' mean moves away from the row, which takes that much more of the spread with it.
    left = np.maximum(1 - prior / summary.weight, LEAST_SLACK)
    slack = 1 - np.vecdot(Q, Q) / left
    sound = np.flatnonzero(np.minimum(slack, left) > LEAST_SLACK)
    found, step = np.full(centred.shape, np.nan), max(PIECE_VALUES // R.size, 1)
    for start in range(0, len(sound), step):
        rows = sound[start : start + step]
        z = Q[rows] / np.sqrt(left[rows, None])
        factors = R - z[:, :, None] * (z @ R / (1 + np.sqrt(slack[rows, None])))[:, None]
        weight = summary.weight - prior[rows]
        others = Summary(weight, summary.means - centred[rows] * (prior[rows] / weight)[:, None], factors)
        firm = intercept and summary.inverse is not None and slack[rows].min() > LEAST_SLACK**0.25
        coefficients, solved = penalised_coefficients(others, intercept, penalty_for(others), whole.weights, firm)
        found[rows[solved]] = coefficients[solved]
        yield
    return found
