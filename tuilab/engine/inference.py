"""Coefficients with their standard errors, for a linear model at its maximum likelihood."""

from typing import NamedTuple

import numpy as np

from tuilab.engine.design import INTERCEPT, Design
from tuilab.engine.distributions import two_sided_p
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.exact import inverse_root
from tuilab.engine.summary import summarise


class Coefficient(NamedTuple):
    """In original units. `statistic` is t, or z where the family fixes the dispersion."""

    term: str
    estimate: float
    std_error: float | None = None
    statistic: float | None = None
    p_value: float | None = None


def with_errors(
    estimates: dict[str, float], predictor: LinearPredictor, design: Design, sample: Sample
) -> tuple[Coefficient, ...]:
    """The covariance is dispersion * (X'WX)^-1, with W the working weights at the estimate."""
    family = predictor.family
    if family.squared:
        summary = sample.summary
        pearson = predictor.loss(sample) * summary.weight
    else:
        working, residuals = family.working(sample.y, predictor.predict(sample.X, sample.offset))
        weights = working if sample.weights is None else working * sample.weights
        summary = summarise(sample.columns, residuals, weights)
        pearson = float(weights @ residuals**2)
    root = design.in_original_units(inverse_root(summary, design.intercept))
    df = len(sample) - root.shape[1] if family.distribution.free_dispersion else None
    lengths = np.hypot.reduce(root, axis=1, initial=0.0) * (pearson / df if df else 1.0) ** 0.5
    errors = dict(zip([INTERCEPT, *design.labels], lengths.tolist(), strict=True))
    return tuple(
        Coefficient(term, estimate, error, estimate / error, two_sided_p(estimate / error, df))
        if (error := errors[term])
        else Coefficient(term, estimate)
        for term, estimate in estimates.items()
    )
