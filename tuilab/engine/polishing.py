"""Iterative refinement of least-squares coefficients, where rounding would show in them."""

from typing import cast

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.design import Design
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.solvers.exact import inverse_root
from tuilab.engine.summary import Summary
from tuilab.engine.table import Table

ROUNDS = 3
# Extended precision has no fast matrix product, so larger designs keep their float64 answer.
MOST_VALUES = 200_000
# Refinement mends rounding. A correction that moves the fit by more than this share is something else.
LARGEST_CORRECTION = 1e-7


def polished(predictor: LinearPredictor, design: Design, table: Table, summary: Summary) -> LinearPredictor:
    """The predictor with w += (X'X)^-1 X'(y - X w), where X, w and the residuals are in extended precision.

    It matters for near-collinear or near-exact fits, and for `poly`, whose raw coefficients are small
    differences of the fitted ones. Where NumPy's longdouble is float64, less is gained.
    """
    delicate = summary.inverse is None or "poly" in design.blueprint.functions
    if not delicate or len(table) * len(summary.means) > MOST_VALUES:
        return predictor
    sample = design.sample(table, np.longdouble)
    X = np.array([np.ones(len(sample)), *sample.columns], np.longdouble).T
    prior = 1 if sample.weights is None else sample.weights
    root = inverse_root(summary, design.intercept)
    coefficients = predictor.coefficients.astype(np.longdouble)
    for _ in range(ROUNDS):
        pull = root.T @ ((prior * (sample.net_y - X @ coefficients)) @ X)
        if not np.linalg.norm(pull) <= LARGEST_CORRECTION * np.linalg.norm(summary.uncentred()[:, -1]):
            return predictor
        coefficients = coefficients + root @ pull
    return predictor._replace(intercept=coefficients[0], weights=cast(Floats, coefficients[1:]))
