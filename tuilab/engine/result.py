"""The result of an experiment. Whatever is not needed for the fit is worked out when first asked for."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tuilab.engine import report
from tuilab.engine.arrays import Floats
from tuilab.engine.crossed import Crossed
from tuilab.engine.design import Design
from tuilab.engine.errors import TuilabError, listed
from tuilab.engine.experiment import Experiment
from tuilab.engine.fits import Fit, LinearPredictor, Path, StopReason
from tuilab.engine.fitted import Fitted
from tuilab.engine.giveaways import giveaways
from tuilab.engine.inference import Coefficient, Inference
from tuilab.engine.metrics import HeldOutScores, Scores, WorstRow
from tuilab.engine.models.base import Review, Task
from tuilab.engine.polishing import polished
from tuilab.engine.preparation import Problem
from tuilab.engine.sample import Sample
from tuilab.engine.text import brief

WORST_ROWS = 10
# Among fewer rows than this, one may well have half of the error by chance.
MANY_ROWS = 50


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The fit to all usable rows, with the held-out scores of the folds."""

    problem: Problem
    design: Design
    sample: Sample
    fit: Fit
    crossed: Crossed | None

    def __repr__(self) -> str:
        return self.report()

    def _repr_html_(self) -> str:
        return report.as_html(self)

    @property
    def experiment(self) -> Experiment:
        return self.problem.experiment

    @property
    def rows_used(self) -> int:
        return len(self.sample)

    @property
    def stop_reason(self) -> StopReason:
        return self.review.ending.reason

    @property
    def fitted(self) -> Fitted:
        return Fitted(self.design, self.fit.predictor)

    def predict(self, data: Any) -> Floats:
        """See `Fitted.predict`."""
        return self.fitted.predict(data)

    @cached_property
    def train(self) -> Scores:
        predicted = self.fit.predictor.predict(self.sample.X, self.sample.offset)
        return self.problem.scores(self.design.target.restored(predicted))

    @property
    def validation(self) -> HeldOutScores | Any:
        """None without a validation. The caller knows which, so, as with `re.Match.group`, the type asks no check."""
        return self.crossed.scores if self.crossed else None

    @cached_property
    def baseline(self) -> Scores:
        """The scores of predicting the training rows' mean, on the same folds if there are any.

        With an offset, the baseline has it too, or the terms would get the credit for it.
        """
        if self.problem.blueprint.formula.offsets:
            with suppress(TuilabError):
                return self._offset_alone()
        if self.crossed:
            return self.crossed.baseline(self.problem)
        actual, weights = self.train.actual, self.train.weights
        return self.problem.scores(np.full(len(actual), np.average(actual, weights=weights)))

    def _offset_alone(self) -> Scores:
        from tuilab.engine.models.linear import Linear
        from tuilab.engine.running import finished

        problem = self.problem
        formula = replace(problem.blueprint.formula, terms=(), intercept=True)
        model = Linear(family=problem.family.name, link=problem.family.link_name)
        given = {name: getattr(self.experiment, name) for name in ("seed", "missing", "undefined", "validation")}
        alone = finished(Experiment(None, str(formula), model, **given), problem.table)
        return alone.validation or alone.train

    @cached_property
    def worst_rows(self) -> list[WorstRow]:
        """By held-out error if there is validation, and otherwise by training error."""
        if self.validation:
            return self.validation.worst(self.validation.rows, WORST_ROWS)
        return self.train.worst(self.problem.rows, WORST_ROWS)

    @cached_property
    def estimates(self) -> dict[str, float]:
        """Each term's coefficient, in original units."""
        predictor = self.fit.predictor
        if isinstance(predictor, LinearPredictor) and predictor.family.squared and self.experiment.model.ignores_basis:
            predictor = polished(predictor, self.design, self.problem.table, self.sample.summary)
        return {term: float(value) for term, value in Fitted(self.design, predictor).estimates.items()}

    @cached_property
    def inference(self) -> Inference | None:
        """Standard errors, intervals and diagnostics; None if `review.withheld` gives a reason against them."""
        if self.review.withheld or not isinstance(self.fit.predictor, LinearPredictor):
            return None
        weights = self.experiment.weights and self.problem.table[self.experiment.weights].name
        return Inference(self.estimates, self.fit.predictor, self.sample, self.task, weights)

    @cached_property
    def coefficients(self) -> tuple[Coefficient, ...]:
        if self.inference:
            return self.inference.coefficients()
        return tuple(Coefficient(*named) for named in self.estimates.items())

    @cached_property
    def path(self) -> Path | None:
        """A penalised model's coefficients at each alpha, with the inner folds' error if they chose it."""
        return self.experiment.model.path(self.fit, self.sample, self.task)

    @property
    def task(self) -> Task:
        return Task(self.design, self.problem.family, self.experiment.seed)

    @cached_property
    def review(self) -> Review:
        return self.experiment.model.review(self.fit, self.sample, self.task)

    @cached_property
    def notices(self) -> tuple[str, ...]:
        # The review comes first, since it may summarise the rows.
        reviewed = self.review.notices
        notices = [*self.problem.notices, *giveaways(self.sample, self.design.labels), *reviewed]
        if lone := [name for name, indicators in self.design.categories.items() if len(indicators.levels) == 1]:
            notices.append(f"Only one level of {listed(lone)} is left in the rows used, so it explains nothing.")
        if self.crossed:
            notices += self.crossed.all_notices(self.fitted, self.fit)
        if self.validation and self.train.deviance is not None and self.validation.deviance is None:
            notices.append(
                f"Some held-out predictions are impossible for the {self.problem.family.name} family, so there is no "
                "held-out deviance. The family's usual link prevents that."
            )
        if self.validation and len(self.validation.rows) >= MANY_ROWS:
            notices += [_carried_by(worst) for worst in self.worst_rows[:1] if worst.share > 0.5]
        return tuple(notices)

    def report(self, details: bool = False) -> str:
        """What `tuilab fit` prints."""
        return report.as_text(self, details)

    def to_dict(self, details: bool = False) -> dict[str, Any]:
        """Plain values, as `--json` prints them."""
        return report.as_plain(self, details)


def _carried_by(worst: WorstRow) -> str:
    return (
        f"Row {worst.row + 1:,} alone has {worst.share:.1%} of the held-out squared error: it is "
        f"{brief(worst.actual)} and was predicted as {brief(worst.predicted)}. Check that row, and see the median "
        "error for how the others fare."
    )
