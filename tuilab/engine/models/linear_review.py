"""What a user should be told about a linear fit, and whether its standard errors would mean anything."""

import numpy as np

from tuilab.engine.errors import counted, listed
from tuilab.engine.fits import Fit, LinearPredictor
from tuilab.engine.models.base import Review, Task
from tuilab.engine.sample import Sample
from tuilab.engine.text import brief

# Losses are compared with that of the mean. Below this share, residuals are rounding.
EXACT_FIT = 1e-24
# A descent this close to the least loss has its weights right to about four digits.
AT_THE_OPTIMUM = 1e-9


def review_linear(fit: Fit, optimum: Fit, sample: Sample, task: Task) -> Review:
    """`optimum` is the exact solver's fit, which may be `fit` itself."""
    best = optimum.predictor
    assert isinstance(best, LinearPredictor)
    rank = len(best.weights) - len(best.dropped) + task.design.intercept
    least = best.loss(sample)
    mean = sample.mean(sample.y)
    null = sample.mean(task.family.deviances(sample.y, np.full(len(sample), mean)))
    findings: list[tuple[str, str]] = []
    if rank >= len(sample):
        findings.append((_interpolation(len(best.weights), len(sample)), "the fit passes through every row"))
    elif best.dropped:
        findings.append((_dependence(best, sample, task), "" if fit is optimum else "some terms are dependent"))
    if optimum.ending.separated:
        findings.append((_separation(best, sample, task), "no finite estimate exists"))
    elif optimum.ending.reason != "converged":
        notice = (
            f"The solver did not reach the optimum ({optimum.ending.reason}: {optimum.ending.detail}), so the "
            "coefficients are not to be trusted. Try the family's usual link, or fewer terms."
        )
        findings.append((notice, "the solver did not reach the optimum"))
    elif rank < len(sample) and least <= EXACT_FIT * null + task.family.squared * (1e-15 * mean) ** 2:
        notice = "The fit is exact: the terms determine the target. Check that it was not computed from them."
        findings.append((notice, "the fit is exact"))
    ending = fit.ending
    if fit is not optimum:
        reached = fit.predictor.loss(sample)
        short = reached - least > AT_THE_OPTIMUM * null
        if short and not optimum.ending.separated:
            notice = "" if ending.on_purpose else _shortfall(reached, least, task)
            findings.append((notice, "the descent stopped short of the optimum"))
        if ending.reason in ("converged", "stalled") and not ending.on_purpose:
            # A rule sees only that the descent has come to rest, not whether it rests at the optimum.
            ending = ending._replace(reason="stalled" if short or optimum.ending.separated else "converged")
    notices = tuple(notice for notice, _ in findings if notice)
    return Review(ending, notices, next((reason for _, reason in findings if reason), ""))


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
    certain = task.family.distribution.variance(mean) < 1e-7 * sample.mean(sample.y)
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


def _shortfall(reached: float, least: float, task: Task) -> str:
    excess = f"{brief(100 * (reached / least - 1), 2)}% above" if reached < 11 * least else "far above"
    return (
        f"Gradient descent ended {excess} the least possible {task.family.loss_name} ({brief(least)}), so its "
        "weights are not the exact ones. Allow more steps, or try the momentum or exact solver."
    )
