"""Least absolute deviations: the linear model for the median."""

from dataclasses import dataclass
from typing import ClassVar

from tuilab.engine.errors import TuilabError
from tuilab.engine.families import Family
from tuilab.engine.fits import Fit, LinearPredictor, Training, drained, itself
from tuilab.engine.models.base import NO_LIKELIHOOD, Review, Task
from tuilab.engine.models.linear import Linear
from tuilab.engine.models.linear_review import judge_descent, rank_notice, unsolved
from tuilab.engine.penalties import Penalty
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.irls import solution
from tuilab.engine.solvers.least_absolute import AbsoluteSurface, least_absolute
from tuilab.engine.solvers.stopping import Stopping, drive
from tuilab.engine.solvers.surfaces import LinearSurface
from tuilab.engine.target import Target

# The solver ends by its duality gap. This limit is only a guard, and allows for several stages.
MOST_STEPS = 2_000
# Subgradient steps zigzag about the kinks, so a descent has arrived if it is within this share of the least loss.
NEAR_ENOUGH = 1e-4


@dataclass(frozen=True, kw_only=True)
class LAD(Linear):
    """Least absolute deviations: fit the median, which outliers hardly move."""

    name = "lad"
    surface: ClassVar[type[LinearSurface]] = AbsoluteSurface

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.family not in ("auto", "gaussian") or self.link not in ("auto", "identity"):
            raise TuilabError(
                "Model lad has its own loss, the absolute error, so it takes only the gaussian family and the "
                "identity link. Put family and link back to auto, or use model linear."
            )

    def _solve(
        self, sample: Sample, task: Task, penalty: Penalty | None = None, near: LinearPredictor | None = None
    ) -> Training:
        states = least_absolute(sample, task.design.intercept, task.family)
        return drive(states, itself, Stopping(), MOST_STEPS, may_diverge=False)

    def review(self, fit: Fit, sample: Sample, task: Task) -> Review:
        optimum = fit if self.solver == "exact" else drained(self._solve(sample, task))
        ending, (notice, trusted) = fit.ending, rank_notice(solution(optimum), sample, task)
        notices = [notice]
        if optimum.ending.reason != "converged":
            notices.append(unsolved(optimum.ending, "Try fewer terms."))
        elif fit is not optimum:
            reached, least = fit.predictor.loss(sample), optimum.predictor.loss(sample)
            slack = NEAR_ENOUGH * max(least, NEAR_ENOUGH * float(sample.summary.deviations[-1]))
            ending, _, notice = judge_descent(ending, reached, least, slack, self.loss_name(task.family))
            notices.append(notice)
        return Review(ending, tuple(filter(None, notices)), NO_LIKELIHOOD, trusted)

    def family_for(self, target: Target) -> Family:
        return Family()

    def objective(self, family: Family) -> str:
        return "Σ|y − b − x·w| / n"

    def loss_name(self, family: Family) -> str:
        return "MAE"

    @property
    def plain_and_exact(self) -> bool:
        return False
