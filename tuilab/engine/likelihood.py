"""Log-likelihoods with all their constants, so that AIC and BIC agree with R's."""

import math

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.families import Family
from tuilab.engine.sample import Sample


def log_likelihood(family: Family, sample: Sample, deviance: float) -> float | None:
    """That of the saturated model, less deviance/(2 dispersion). None for counts that are not whole.

    A free dispersion is taken as the mean deviance. Weights are precisions for the gaussian family, numbers of
    trials for the binomial, and frequencies for the others.
    """
    y, rows = sample.y, len(sample)
    weights = np.ones(rows) if sample.weights is None else sample.weights
    total = float(weights.sum())
    if family.name == "gaussian":
        return (float(np.log(weights).sum()) - rows * (math.log(2 * math.pi * deviance / rows) + 1)) / 2
    if family.name in ("gamma", "exponential"):
        shape = total / deviance if family.name == "gamma" else 1.0
        saturated = total * (shape * math.log(shape) - shape - math.lgamma(shape)) - float(weights @ np.log(y))
        return saturated - shape * deviance / 2
    if family.name == "poisson":
        return None if _fractional(y) else -float(weights @ _stirling_gap(y)) - deviance / 2
    if not _fractional(y):
        return -deviance / 2
    if _fractional(weights * y):
        return None
    gaps = _stirling_gap(weights) - _stirling_gap(weights * y) - _stirling_gap(weights * (1 - y))
    return float(gaps.sum()) - deviance / 2


def _fractional(counts: Floats) -> bool:
    return bool((np.abs(counts - np.round(counts)) > 1e-3).any())


def _stirling_gap(counts: Floats) -> Floats:
    """ln k! - (k ln k - k)."""
    distinct, place = np.unique(counts, return_inverse=True)
    return np.array([math.lgamma(k + 1) - k * math.log(k or 1) + k for k in distinct.tolist()])[place]
