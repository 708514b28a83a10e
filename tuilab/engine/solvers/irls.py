"""Iteratively reweighted least squares: Fisher scoring or Newton's method for a generalised linear model."""

import numpy as np

from tuilab.engine.errors import TuilabError
from tuilab.engine.families import Family
from tuilab.engine.fits import Ending, Fit, LinearPredictor, State, Training, itself
from tuilab.engine.penalties import Penalty
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.exact import least_squares
from tuilab.engine.solvers.penalised import penalised_least_squares
from tuilab.engine.solvers.stopping import States, Stopping, drive
from tuilab.engine.summary import summarise

MOST_STEPS = 200
MOST_HALVINGS = 40
# A step that promises less than this share of the first loss gains nothing that matters...
NO_GAIN = 1e-11
# ...so if it still moves some row's logit or log-mean this far, that row is on its way to infinity.
RUNAWAY = 0.1
# Each of Newton's steps moves such a row by about 1.
LONG_STEP = 0.5
# Losses closer than this share differ by rounding.
SAME_LOSS = 1e-13
BLUR = 4e-16
# Working weights beyond this come from a mean that is all but impossible.
HEAVIEST = 1e100
# Steps below this share of the linear predictor that fail to shrink so many times are made of rounding.
TREMOR, MOST_TREMORS = 1e-5, 3
# Fisher scoring converges so fast that it runs until the linear predictor has all but stopped changing.
RULES = Stopping(tolerance=1e-10)
UNSETTLED = Ending("stalled", "rounding hides which weights should be 0")


def train(
    sample: Sample, intercept: bool, start: LinearPredictor, penalty: Penalty | None = None, rules: Stopping = RULES
) -> Training:
    return drive(reweighted(sample, intercept, start, penalty), itself, rules, MOST_STEPS)


def solution(fit: Fit) -> LinearPredictor:
    """The predictor of a fit that is known to be linear."""
    assert isinstance(fit.predictor, LinearPredictor)
    return fit.predictor


def null_model(sample: Sample, family: Family, intercept: bool) -> LinearPredictor:
    """A start with every mean possible: the target's mean on all rows, as nearly as the terms can give it."""
    level = sample.mean(sample.y)
    if family.name != "gaussian" and not 0 < level < (1 if family.name == "binomial" else np.inf):
        # One class, or no counts at all, on these rows.
        level = abs(level - 0.5 / len(sample))
    elif family.unbounded and level <= 0 < sample.y.max():
        # A gaussian target may be negative, though under the log link its mean may not.
        level = sample.mean(np.maximum(sample.y, 0))
    with np.errstate(all="ignore"):
        eta = float(family.link.predictor(np.asarray(level)))
    offset = np.zeros(len(sample)) if sample.offset is None else sample.offset
    starts = []
    if np.isfinite(eta) and intercept:
        # Where a link allows only some predictors, the extreme offset decides which intercepts are possible.
        shifts = sample.mean(offset), float(offset.min()), float(offset.max())
        starts = [LinearPredictor(eta - shift, np.zeros(len(sample.columns)), family) for shift in shifts]
    elif np.isfinite(eta):
        starts = [least_squares(summarise(sample.columns, eta - offset, sample.weights), False, family)]
    for start in starts:
        if np.isfinite(start.loss(sample)):
            return start
    raise TuilabError(
        f"The {family.link_name} link has no starting point at which every mean is possible for the "
        f"{family.name} family on these rows. Use the default link{'' if intercept else ', or keep the intercept'}."
    )


def reweighted(
    sample: Sample, intercept: bool, start: LinearPredictor, penalty: Penalty | None = None, first_step: int = 0
) -> States:
    """Each step solves the weighted least squares of z = eta + (y - mu)/mu' on X, halved until the objective falls.

    A penalty is carried into each least squares as it stands.
    """
    family, X, y = start.family, sample.X, sample.y
    offset = 0.0 if sample.offset is None else sample.offset
    cost = penalty.value if penalty else lambda weights: 0.0
    # A penalty holds back every weight but the intercept, which runs away only from a constant target.
    can_run_away = family.unbounded and (penalty is None or y.min() == y.max())
    current, eta = start, start.linear(X, sample.offset)
    mean = family.mean(eta)
    first_loss = loss = sample.mean(family.deviances(y, mean))
    objective = loss / 2 + cost(current.weights)
    yield State(first_step, current, loss, objective)
    moved, tremors = np.inf, 0
    for step in range(first_step + 1, MOST_STEPS + 1):
        working, residuals = family.working(y, mean)
        if family.convex and not family.canonical:
            # Steps by the expected curvature can circle a skewed target's optimum for ever, and Newton's do not.
            working = family.curvature(y, mean)
            residuals = family.pull(y, mean) / working
        weights = working if sample.weights is None else working * sample.weights
        if not (0 < weights.sum() < HEAVIEST and np.isfinite(residuals).all()):
            return Ending("stalled", "some means reached the edge of what the family allows")
        summary = summarise(sample.columns, eta - offset + residuals, weights)
        if penalty is None:
            aim = least_squares(summary, intercept, family)
        else:
            # The summary's mean square divides by the working weights, and the objective by the rows' own.
            relative = penalty.at(penalty.alpha / sample.mean(working))
            aim, solved = penalised_least_squares(summary, intercept, relative, current)
            if not solved:
                return UNSETTLED
        change = aim.linear(X, sample.offset) - eta
        spent = sample.mean(working * change**2) <= NO_GAIN * first_loss
        reach = float(np.abs(change).max())
        if spent and reach > RUNAWAY and can_run_away:
            return Ending("stalled", "some weights grow without bound", separated=True)
        # A mean next to 1 has few digits left of its distance from 1, which blurs the loss of a row that it gets wrong.
        blur = BLUR * sample.mean(np.abs(residuals * mean)) if family.link_name == "logit" else 0.0
        ceiling = objective + SAME_LOSS * max(first_loss / 2, objective) + blur
        for halvings in range(MOST_HALVINGS):
            share = 0.5**halvings
            mean = family.mean(eta + share * change)
            loss = sample.mean(family.deviances(y, mean))
            reached = current.weights + share * (aim.weights - current.weights)
            if (trial := loss / 2 + cost(reached)) <= ceiling:
                break
        else:
            return Ending("converged" if spent else "stalled", "no step lowers the loss")
        constant = current.intercept + share * (aim.intercept - current.intercept)
        current, eta, objective = aim._replace(intercept=constant, weights=reached), eta + share * change, trial
        last, moved = moved, reach / max(float(np.abs(eta).max()), family.unbounded, 1e-300)
        # Beside huge predictors a runaway row's step is slight, and no loose tolerance is to take it for arrival.
        yield State(step, current, loss, objective, max(moved, RUNAWAY * (can_run_away and reach > LONG_STEP)))
        tremors += spent and last <= moved < TREMOR
        if tremors == MOST_TREMORS:
            return Ending("converged", "steps became no more than rounding")
    return Ending("out of steps", f"the limit is {MOST_STEPS}")
