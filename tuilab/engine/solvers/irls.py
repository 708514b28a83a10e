"""Iteratively reweighted least squares: Fisher scoring for a generalised linear model."""

import numpy as np

from tuilab.engine.errors import TuilabError
from tuilab.engine.families import Family
from tuilab.engine.fits import Ending, LinearPredictor, State
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.exact import least_squares
from tuilab.engine.solvers.stopping import States
from tuilab.engine.summary import summarise

MOST_STEPS = 200
MOST_HALVINGS = 40
# A step that promises less than this share of the first loss gains nothing that matters...
NO_GAIN = 1e-11
# ...so if it still moves some row's logit or log-mean this far, that row is on its way to infinity.
RUNAWAY = 0.1
# Losses closer than this share differ by rounding.
SAME_LOSS = 1e-13


def null_model(sample: Sample, family: Family, intercept: bool) -> LinearPredictor:
    """A start with every mean possible: the target's mean on all rows, as nearly as the terms can give it."""
    level = sample.mean(sample.y)
    if family.name != "gaussian" and not 0 < level < (1 if family.name == "binomial" else np.inf):
        # One class, or no counts at all, on these rows.
        level = abs(level - 0.5 / len(sample))
    with np.errstate(all="ignore"):
        eta = float(family.link.predictor(np.asarray(level)))
    if not np.isfinite(eta):
        start = None
    elif intercept:
        shift = 0.0 if sample.offset is None else sample.mean(sample.offset)
        start = LinearPredictor(eta - shift, np.zeros(len(sample.columns)), family)
    else:
        wanted = eta - (np.zeros(len(sample)) if sample.offset is None else sample.offset)
        start = least_squares(summarise(sample.columns, wanted, sample.weights), False, family)
    if start is None or not np.isfinite(start.loss(sample)):
        raise TuilabError(
            f"The {family.link_name} link has no starting point at which every mean is possible for the "
            f"{family.name} family on these rows. Use the default link, or keep the intercept."
        )
    return start


def reweighted(sample: Sample, intercept: bool, start: LinearPredictor) -> States:
    """Each step solves the weighted least squares of z = eta + (y - mu)/mu' on X, halved until the loss falls."""
    family, X, y = start.family, sample.X, sample.y
    offset = 0.0 if sample.offset is None else sample.offset
    current, eta = start, start.linear(X, sample.offset)
    mean = family.mean(eta)
    first_loss = loss = sample.mean(family.deviances(y, mean))
    yield State(0, current, loss, loss / 2)
    for step in range(1, MOST_STEPS + 1):
        working, residuals = family.working(y, mean)
        weights = working if sample.weights is None else working * sample.weights
        aim = least_squares(summarise(sample.columns, eta - offset + residuals, weights), intercept, family)
        change = aim.linear(X, sample.offset) - eta
        spent = sample.mean(working * change**2) <= NO_GAIN * first_loss
        reach = float(np.abs(change).max())
        if spent and reach > RUNAWAY and family.link_name in ("logit", "log"):
            return Ending("stalled", "some weights grow without bound", separated=True)
        for halvings in range(MOST_HALVINGS):
            share = 0.5**halvings
            mean = family.mean(eta + share * change)
            trial = sample.mean(family.deviances(y, mean))
            if trial <= loss + SAME_LOSS * first_loss:
                break
        else:
            return Ending("converged" if spent else "stalled", "no step lowers the loss")
        current = aim._replace(
            intercept=current.intercept + share * (aim.intercept - current.intercept),
            weights=current.weights + share * (aim.weights - current.weights),
        )
        eta, loss = eta + share * change, trial
        size = max(float(np.abs(eta).max()), float(family.link_name in ("logit", "log")))
        yield State(step, current, loss, loss / 2, reach / size)
    return Ending("out of steps", f"the limit is {MOST_STEPS}")
