"""What a user should be told about a penalised fit."""

from tuilab.engine.fits import Fit
from tuilab.engine.models.base import Review, Task
from tuilab.engine.models.linear_review import AT_THE_OPTIMUM, judge_descent, null_loss, unsolved
from tuilab.engine.penalties import Penalty
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.irls import solution
from tuilab.engine.text import brief

# A held-out loss that fell by this share over the last alphas tried has not levelled off.
STILL_FALLING = 0.01


def review_penalised(fit: Fit, optimum: Fit, penalty: Penalty, sample: Sample, task: Task) -> Review:
    """`optimum` is the exact solver's fit, which may be `fit` itself."""
    ending, weights = fit.ending, solution(fit).weights
    notices = []
    if optimum.ending.reason != "converged":
        notices.append(unsolved(optimum.ending, "Try a larger alpha, standardised terms or the family's usual link."))
    elif fit is not optimum:
        reached, least = (
            solution(each).loss(sample) / 2 + penalty.value(solution(each).weights) for each in (fit, optimum)
        )
        ending, _, notice = judge_descent(ending, reached, least, AT_THE_OPTIMUM * null_loss(sample, task), "objective")
        notices.append(notice)
    if len(weights) and not weights.any():
        advice = "No term helped on the inner folds." if fit.path else "Try a smaller alpha, or auto."
        notices.append(f"At alpha {brief(penalty.alpha)} every weight is 0, so the terms are not used. {advice}")
    elif fit.path and fit.path.held_out is not None and len(fit.path.alphas) > 1:
        before, last = fit.path.held_out[-2:]
        if fit.path.alpha == fit.path.alphas[-1] and last < (1 - STILL_FALLING) * before:
            notices.append(
                f"Alpha {brief(penalty.alpha)} is the smallest that was tried, and the inner error was still "
                "falling there. Try a smaller alpha, or the linear model."
            )
    return Review(ending, tuple(filter(None, notices)), "a penalty pulls the estimates towards 0")
