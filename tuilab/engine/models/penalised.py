"""Ridge, lasso and elastic net: the linear model with a penalty on the size of its weights."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from tuilab.engine.families import Family
from tuilab.engine.fits import SOLVED, Busy, BusyTraining, Fit, LinearPredictor, Path, Progress, busy, drained
from tuilab.engine.models.base import LeftOut, Review, Task
from tuilab.engine.models.linear import LEAVING_OUT, Linear
from tuilab.engine.models.penalised_review import review_penalised
from tuilab.engine.penalties import Penalty
from tuilab.engine.sample import Sample
from tuilab.engine.settings import Condition, setting
from tuilab.engine.solvers import irls, leaving_out
from tuilab.engine.summary import Summary
from tuilab.engine.text import brief
from tuilab.engine.tuning import Trace, trace

# With more terms than this, a path that is only for show would cost more than the fit.
MOST_TERMS_TO_SHOW = 200
# About so many leave-one-out fits are kept, to show how the weights vary.
MOST_FITS_KEPT = 2_000


@dataclass(frozen=True, kw_only=True)
class Penalised(Linear):
    """Minimises deviance/2n + alpha (r |v|_1 + (1 - r)/2 |v|^2), with v the weights of the standardised terms."""

    alpha: float | str = setting(
        "auto",
        "The strength of the penalty. Auto picks it by inner cross-validation.",
        float,
        words=("auto",),
        at_least=0,
        at_most=1e100,
    )
    alpha_rule: str = setting(
        "minimum",
        "Take the least inner error, or the largest alpha within one SE of it.",
        words=("minimum", "one-se"),
        when=Condition.on("alpha", "auto"),
    )
    standardise: bool = setting(True, "Scale the terms alike, so that their units do not matter.", bool)

    @property
    def l1_share(self) -> float:
        """r in the objective."""
        raise NotImplementedError

    def train(self, sample: Sample, task: Task) -> BusyTraining:
        if isinstance(self.alpha, str):
            return (yield from self._tune_and_train(sample, task))
        brief_enough = task.family.squared and len(task.design.labels) <= MOST_TERMS_TO_SHOW
        if task.watched and self.solver == "exact" and self.alpha and brief_enough:
            # The solution takes no steps, so the way there from the largest alpha is shown in their place.
            yield from self._trace(sample, task, self.alpha, onward=False)
        return (yield from self._minimise(sample, task, self._penalty(self.alpha, sample, task)))

    def _tune_and_train(self, sample: Sample, task: Task) -> BusyTraining:
        tracing = self._trace(sample, task)
        traced = yield from (tracing if self.solver == "exact" else busy("choosing alpha", tracing))
        place = traced.best(one_standard_error=self.alpha_rule == "one-se")
        alpha, near = float(traced.alphas[place]), traced.coefficients[place]
        penalty = self._penalty(alpha, sample, task)
        training = self._minimise(sample, task, penalty, LinearPredictor(float(near[0]), near[1:], task.family))
        fit = yield from (busy("solving at that alpha", training) if self.solver == "exact" else training)
        return fit._replace(chosen=(("alpha", alpha),), path=self._path(traced, alpha, sample, task))

    def leave_one_out(self, sample: Sample, task: Task) -> Busy[LeftOut | None]:
        alpha = self.alpha
        if isinstance(alpha, str) or not alpha or self.solver != "exact" or not task.family.squared:
            return (yield from super().leave_one_out(sample, task))

        def penalty_for(others: Summary) -> Penalty:
            return Penalty(alpha, self.l1_share, task.scales(others, self.standardise))

        whole = irls.solution(drained(self._solve(sample, task, penalty_for(sample.summary))))
        found = yield from busy(
            LEAVING_OUT, leaving_out.penalised_fits(sample, task.design.intercept, penalty_for, whole)
        )
        predicted = found[:, 0] + np.vecdot(sample.X, found[:, 1:]) + (0 if sample.offset is None else sample.offset)
        rows = np.flatnonzero(np.isfinite(predicted))[:: 1 + len(sample) // MOST_FITS_KEPT]
        each = zip(rows.tolist(), found[rows, 0].tolist(), found[rows, 1:], strict=True)
        return LeftOut(predicted, {row: Fit(LinearPredictor(b, w, task.family), SOLVED) for row, b, w in each})

    def path(self, fit: Fit, sample: Sample, task: Task) -> Path:
        alpha = self._alpha_of(fit)
        return fit.path or self._path(drained(self._trace(sample, task, alpha)), alpha, sample, task)

    def _alpha_of(self, fit: Fit) -> float:
        return dict(fit.chosen)["alpha"] if isinstance(self.alpha, str) else self.alpha

    def _trace(
        self, sample: Sample, task: Task, given: float | None = None, onward: bool = True
    ) -> Generator[Progress, None, Trace]:
        return trace(sample, task, self.l1_share, self.standardise, given, onward)

    def _path(self, traced: Trace, alpha: float, sample: Sample, task: Task) -> Path:
        standardised = traced.coefficients[:, 1:] * task.scales(sample, standardise=True)
        original = task.design.in_original_units(traced.coefficients.T).T
        return Path(traced.alphas, standardised, original, alpha, traced.held_out, traced.errors)

    def _penalty(self, alpha: float, sample: Sample, task: Task) -> Penalty | None:
        return Penalty(alpha, self.l1_share, task.scales(sample, self.standardise)) if alpha else None

    def review(self, fit: Fit, sample: Sample, task: Task) -> Review:
        penalty = self._penalty(self._alpha_of(fit), sample, task)
        if penalty is None:
            return super().review(fit, sample, task)
        optimum = fit if self.solver == "exact" else drained(self._solve(sample, task, penalty))
        return review_penalised(fit, optimum, penalty, sample, task)

    def objective(self, family: Family) -> str:
        r = self.l1_share
        size = {0.0: "α Σv²/2", 1.0: "α Σ|v|"}.get(r) or f"α ({brief(r)} Σ|v| + {brief(1 - r)} Σv²/2)"
        loss, comma, link = super().objective(family).partition(",  ")
        return f"{loss} + {size}{comma}{link},  v = {'w·sd(x)' if self.standardise else 'w'}"

    def describe(self, family: Family) -> str:
        alpha = "" if isinstance(self.alpha, str) else f", alpha {brief(self.alpha)}"
        return super().describe(family) + alpha

    @property
    def plain_and_exact(self) -> bool:
        return self.alpha == 0 and self.solver == "exact"


@dataclass(frozen=True, kw_only=True)
class Ridge(Penalised):
    """Shrink all weights towards zero, by a penalty on their squares (L2)."""

    name = "ridge"

    @property
    def l1_share(self) -> float:
        return 0.0


@dataclass(frozen=True, kw_only=True)
class Lasso(Penalised):
    """Set weak weights to exactly zero, by a penalty on their sizes (L1)."""

    name = "lasso"

    @property
    def l1_share(self) -> float:
        return 1.0


@dataclass(frozen=True, kw_only=True)
class ElasticNet(Penalised):
    """Mix lasso and ridge: exact zeros, with correlated terms kept together."""

    name = "elastic-net"
    l1_ratio: float = setting(
        0.5, "The lasso's share of the penalty: 0 is ridge and 1 is lasso.", float, at_least=0, at_most=1
    )

    @property
    def l1_share(self) -> float:
        return self.l1_ratio
