"""Least squares and generalised linear models."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tuilab.engine.families import DISTRIBUTIONS, LINKS, Family
from tuilab.engine.fits import SOLVED, Busy, BusyTraining, Fit, LinearPredictor, Training, busy, drained
from tuilab.engine.models.base import LeftOut, Model, Review, Task
from tuilab.engine.models.descending import descended
from tuilab.engine.models.linear_review import review_linear
from tuilab.engine.penalties import Penalty
from tuilab.engine.sample import Partition, Sample
from tuilab.engine.settings import setting
from tuilab.engine.solvers import irls, leaving_out, warm
from tuilab.engine.solvers.descent import GRADIENT_SOLVERS, Descent
from tuilab.engine.solvers.exact import least_squares
from tuilab.engine.solvers.penalised import penalised_least_squares
from tuilab.engine.solvers.stopping import DESCENDS
from tuilab.engine.solvers.surfaces import LinearSurface
from tuilab.engine.target import Target
from tuilab.engine.text import brief

LEAVING_OUT = "leaving out each row"


@dataclass(frozen=True, kw_only=True)
class Linear(Descent, Model):
    """Least squares, or a generalised linear model if a family is chosen."""

    name = "linear"
    surface: ClassVar[type[LinearSurface]] = LinearSurface
    solver: str = setting(
        "exact",
        "Exact solves at once; the others are gradient descent, to be watched.",
        words=("exact", *GRADIENT_SOLVERS),
    )
    family: str = setting(
        "auto",
        "The target's distribution. Auto is gaussian, or binomial for two classes.",
        words=("auto", *DISTRIBUTIONS),
    )
    link: str = setting(
        "auto",
        "The function of the mean that is linear. Auto is the family's usual one.",
        words=("auto", *LINKS),
    )
    standardise: bool = setting(True, "Scale the terms alike, so that their units do not matter.", bool, when=DESCENDS)

    def train(self, sample: Sample, task: Task) -> BusyTraining:
        return self._minimise(sample, task, None)

    def _minimise(
        self, sample: Sample, task: Task, penalty: Penalty | None, near: LinearPredictor | None = None
    ) -> Training:
        """`near` is a guess at the answer, from the same rows, that the exact solver may start from."""
        if self.solver == "exact":
            return self._solve(sample, task, penalty, near)
        return self._descend(sample, task, penalty)

    def _solve(
        self, sample: Sample, task: Task, penalty: Penalty | None = None, near: LinearPredictor | None = None
    ) -> Training:
        family, intercept = task.family, task.design.intercept
        if family.squared and penalty:
            start = near or LinearPredictor(0.0, np.zeros(len(penalty.scales)), family)
            predictor, solved = penalised_least_squares(sample.summary, intercept, penalty, start)
            return Fit(predictor, SOLVED if solved else irls.UNSETTLED)
        if family.squared:
            return Fit(least_squares(sample.summary, intercept, family), SOLVED)
        if penalty is None:
            return (yield from warm.maximum_likelihood(sample, family, intercept))
        return (yield from irls.train(sample, intercept, near or irls.null_model(sample, family, intercept), penalty))

    def _descend(self, sample: Sample, task: Task, penalty: Penalty | None) -> Training:
        def surface_over(rows: Sample) -> LinearSurface:
            scales = penalty.scales if penalty else task.scales(rows, self.standardise)
            return self.surface.over(rows, task.family, task.design.intercept, self.standardise, scales, penalty)

        return descended(self, sample, surface_over, task)

    def review(self, fit: Fit, sample: Sample, task: Task) -> Review:
        optimum = fit if self.solver == "exact" else drained(self._solve(sample, task))
        return review_linear(fit, optimum, sample, task)

    def family_for(self, target: Target) -> Family:
        return Family.of(super().family_for(target).name if self.family == "auto" else self.family, self.link)

    def objective(self, family: Family) -> str:
        if family.squared:
            return "Σ(y − b − x·w)² / 2n"
        return f"{family.name} deviance(y, μ) / 2n,  {family.link_name}(μ) = b + x·w"

    def describe(self, family: Family) -> str:
        kind = "" if family.squared else f" ({family.name}, {family.link_name})"
        rate = "" if isinstance(self.learning_rate, str) else f", rate {brief(self.learning_rate)}"
        return self.name + kind + ("" if self.solver == "exact" else f" by {self.solver}{rate}")

    @property
    def plain_and_exact(self) -> bool:
        """Whether this is the plain maximum likelihood, for which validation has shortcuts."""
        return self.solver == "exact"

    @property
    def ignores_basis(self) -> bool:
        return self.plain_and_exact

    def fit_together(self, partition: Partition, task: Task) -> Busy[dict[int | None, Fit]]:
        if task.family.squared or not self.plain_and_exact:
            return {}
        return (
            yield from busy("fitting the folds together", warm.fit_folds(partition, task.family, task.design.intercept))
        )

    def leave_one_out(self, sample: Sample, task: Task) -> Busy[LeftOut | None]:
        if not self.plain_and_exact or not task.family.squared:
            return None
        yield LEAVING_OUT
        return LeftOut(leaving_out.least_squares_predictions(sample, task.design.intercept), {})
