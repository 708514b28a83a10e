"""What a user should be told about a linear fit, and whether its standard errors would mean anything."""

import numpy as np

from tuilab.engine.errors import counted, listed
from tuilab.engine.fits import Ending, Fit, LinearPredictor
from tuilab.engine.models.base import Review, Task
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.exact import condition_number
from tuilab.engine.solvers.irls import solution
from tuilab.engine.text import brief

# Losses are compared with that of the mean. Below this share, residuals are rounding.
EXACT_FIT = 1e-24
# A descent this close to the least loss has its weights right to about four digits.
AT_THE_OPTIMUM = 1e-9
# Terms that truly repeat others leave the rest well conditioned. Past the first figure they were dropped only
# because the digits ran out; past the second, few digits are left even if none was dropped.
FADING, FADED = 1e7, 1e13
# A row whose variance is below this share of the target's mean is predicted with certainty.
CERTAIN = 1e-7
# Overdispersion is named if it is both this large and this many standard errors above 1.
NOTABLE_DISPERSION, SURE_OF_DISPERSION = 1.5, 3
ON_FALLING_SHORT = "Allow more steps, or try the momentum or exact solver."


def review_linear(fit: Fit, optimum: Fit, sample: Sample, task: Task, advice: str = ON_FALLING_SHORT) -> Review:
    """`optimum` is the exact solver's fit, which may be `fit` itself. The `advice` is for one that falls short."""
    best = solution(optimum)
    rank = len(best.weights) - len(best.dropped) + task.design.intercept
    least, null = best.loss(sample), null_loss(sample, task)
    findings = []
    if task.design.kept is not None:
        findings.append(("", "the terms were selected on the same rows"))
    notice, trusted = rank_notice(best, sample, task)
    if rank >= len(sample):
        findings.append((notice, "the fit passes through every row"))
    elif not trusted:
        findings.append((notice, "the design is numerically rank deficient"))
    elif best.dropped:
        findings.append((notice, "" if fit is optimum else "some terms are dependent"))
    if optimum.ending.separated:
        findings.append((_separation(best, sample, task), "no finite estimate exists"))
    elif optimum.ending.reason != "converged":
        notice = unsolved(optimum.ending, "Try the family's usual link, or fewer terms.")
        findings.append((notice, "the solver did not reach the optimum"))
    elif edge := _at_the_edge(best, sample):
        findings.append((edge, "the fit is at the edge of what the link allows"))
    elif rank < len(sample) and least <= EXACT_FIT * null + task.family.squared * (1e-15 * sample.mean(sample.y)) ** 2:
        notice = "The fit is exact: the terms determine the target. Check that it was not computed from them."
        findings.append((notice, "the fit is exact"))
    elif rank < len(sample) and task.design.kept is None:
        findings.append((_overdispersion(best, len(sample) - rank, sample), ""))
    ending = fit.ending
    if fit is not optimum and optimum.ending.separated:
        ending = _at_rest(ending, at_the_optimum=False)
    elif fit is not optimum:
        reached, slack = fit.predictor.loss(sample), AT_THE_OPTIMUM * null
        ending, short, notice = judge_descent(ending, reached, least, slack, task.family.loss_name, advice)
        findings.append((notice, "the descent stopped short of the optimum" * short))
    notices = tuple(notice for notice, _ in findings if notice)
    return Review(ending, notices, next((reason for _, reason in findings if reason), ""), trusted)


def null_loss(sample: Sample, task: Task) -> float:
    return sample.mean(task.family.deviances(sample.y, np.full(len(sample), sample.mean(sample.y))))


def judge_descent(
    ending: Ending, reached: float, least: float, slack: float, name: str, advice: str = ON_FALLING_SHORT
) -> tuple[Ending, bool, str]:
    """How a descent really ended, whether it fell short of the least possible loss, and any notice of that."""
    short = reached - least > slack
    return (
        _at_rest(ending, not short),
        short,
        f"{_shortfall(reached, least, name)} {advice}" if short and not ending.on_purpose else "",
    )


def unsolved(ending: Ending, advice: str) -> str:
    return (
        f"The solver did not reach the optimum ({ending.reason}: {ending.detail}), so the coefficients are not "
        f"to be trusted. {advice}"
    )


def rank_notice(best: LinearPredictor, sample: Sample, task: Task) -> tuple[str, bool]:
    """What to say if the rows do not determine every weight, and whether the fit's scores can be trusted."""
    if len(best.weights) - len(best.dropped) + task.design.intercept >= len(sample):
        return _interpolation(len(best.weights), len(sample)), True
    condition = condition_number(sample.summary, task.design.intercept)
    if condition < (FADING if best.dropped else FADED):
        return _dependence(best, sample, task) if best.dropped else "", True
    lost = f", and {counted(len(best.dropped), 'term')} of {len(best.weights):,} got weight 0" * bool(best.dropped)
    return (
        f"The design is numerically rank deficient: its terms are too alike for 16 digits to tell apart (condition "
        f"number {condition:.0e}){lost}. This is not the fit that was asked for, and neither its weights nor its "
        "held-out scores are to be trusted. Use fewer powers, poly(), a spline or a penalty."
    ), False


def _at_rest(ending: Ending, at_the_optimum: bool) -> Ending:
    """A rule sees only that a descent has come to rest, not whether it rests at the optimum."""
    if ending.reason in ("converged", "stalled") and not ending.on_purpose:
        return ending._replace(reason="converged" if at_the_optimum else "stalled")
    return ending


def _at_the_edge(best: LinearPredictor, sample: Sample) -> str:
    """A link that can give impossible means may have its optimum where some mean is only just possible."""
    family = best.family
    if family.convex or family.name not in ("binomial", "poisson"):
        return ""
    variances = family.distribution.variance(best.predict(sample.X, sample.offset))
    if not (pressed := int(np.count_nonzero(variances < CERTAIN * sample.mean(sample.y)))):
        return ""
    return (
        f"The {family.link_name} link presses the mean of {counted(pressed, 'row')} against the limit of what the "
        f"{family.name} family allows, so the fit is held there by force. Use the family's usual link."
    )


def _overdispersion(best: LinearPredictor, freedom: int, sample: Sample) -> str:
    family = best.family
    # A 0/1 target has no variance but that which its mean gives it.
    if family.distribution.free_dispersion or (family.name == "binomial" and not (sample.y % 1).any()):
        return ""
    working, residuals = family.working(sample.y, best.predict(sample.X, sample.offset))
    dispersion = float(np.sum(working * residuals**2 * (1 if sample.weights is None else sample.weights))) / freedom
    if not dispersion > max(NOTABLE_DISPERSION, 1 + SURE_OF_DISPERSION * (2 / freedom) ** 0.5):
        return ""
    other = "use the gamma family" if family.name == "exponential" else "add terms that explain the spread"
    return (
        f"Overdispersion: the target varies {brief(dispersion, 3)} times as much as the {family.name} family allows, "
        f"so the usual standard errors and p-values are too small. Multiply those errors by "
        f"{brief(dispersion**0.5, 2)}, use robust (HC3) ones, or {other}."
    )


def _interpolation(terms: int, rows: int) -> str:
    return (
        f"With {counted(terms, 'term')} and only {counted(rows, 'row')}, the fit interpolates: it passes through "
        "every row and says little about new ones. Use fewer terms or a penalty."
    )


def _dependence(best: LinearPredictor, sample: Sample, task: Task) -> str:
    labels = task.design.labels
    names = [labels[j] + " (constant)" * bool(np.ptp(sample.columns[j]) == 0) for j in best.dropped]
    return (
        f"The design is rank deficient: to within rounding, earlier terms determine {listed(names)}. "
        "The exact solver gives such a term weight 0, so the other weights depend on the order of the terms. "
        "Remove what is redundant."
    )


def _separation(best: LinearPredictor, sample: Sample, task: Task) -> str:
    mean = best.predict(sample.X, sample.offset)
    certain = task.family.distribution.variance(mean) < CERTAIN * sample.mean(sample.y)
    flags = [
        label
        for label, column in zip(task.design.labels, sample.columns, strict=True)
        if not certain.all() and column.any() and certain[column != 0].all()
    ]
    return (
        f"Separation: the terms predict {counted(int(certain.sum()), 'row')} of {len(sample):,} perfectly"
        f"{f' (all those with {listed(flags)})' if flags else ''}, so some weights have no finite estimate. "
        "Use a ridge penalty, fewer terms, or merge rare levels."
    )


def _shortfall(reached: float, least: float, name: str) -> str:
    excess = f"{brief(100 * (reached / least - 1), 2)}% above" if reached < 11 * least else "far above"
    return (
        f"Gradient descent ended {excess} the least possible {name} ({brief(least)}), so its "
        "weights are not the exact ones."
    )
