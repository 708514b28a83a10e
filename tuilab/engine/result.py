"""The result of an experiment. Whatever is not needed for the fit is worked out when first asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.crossed import Crossed
from tuilab.engine.design import Design
from tuilab.engine.errors import listed
from tuilab.engine.experiment import Experiment
from tuilab.engine.fits import Fit, LinearPredictor, StopReason
from tuilab.engine.fitted import Fitted
from tuilab.engine.inference import Coefficient, with_errors
from tuilab.engine.metrics import HeldOutScores, Scores
from tuilab.engine.models.base import Review, Task
from tuilab.engine.preparation import Problem
from tuilab.engine.sample import Sample


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The fit to all usable rows, with the held-out scores of the folds."""

    problem: Problem
    design: Design
    sample: Sample
    fit: Fit
    crossed: Crossed | None

    def __repr__(self) -> str:
        from tuilab.engine.report import as_text

        return as_text(self)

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
    def validation(self) -> HeldOutScores | None:
        return self.crossed.scores if self.crossed else None

    @cached_property
    def baseline(self) -> Scores:
        """The scores of predicting the training rows' mean, on the same folds if there are any."""
        if self.crossed:
            return self.crossed.baseline(self.problem)
        actual, weights = self.train.actual, self.train.weights
        return self.problem.scores(np.full(len(actual), np.average(actual, weights=weights)))

    @cached_property
    def estimates(self) -> dict[str, float]:
        """Each term's coefficient, in original units."""
        return self.fitted.estimates

    @cached_property
    def coefficients(self) -> tuple[Coefficient, ...]:
        """The estimates with standard errors, unless `review.withheld` gives a reason against them."""
        if isinstance(self.fit.predictor, LinearPredictor) and not self.review.withheld:
            return with_errors(self.estimates, self.fit.predictor, self.design, self.sample)
        return tuple(Coefficient(*named) for named in self.estimates.items())

    @cached_property
    def review(self) -> Review:
        task = Task(self.design, self.problem.family, self.experiment.seed)
        return self.experiment.model.review(self.fit, self.sample, task)

    @cached_property
    def notices(self) -> tuple[str, ...]:
        notices = [*self.problem.notices, *self.review.notices]
        if lone := [name for name, indicators in self.design.categories.items() if len(indicators.levels) == 1]:
            notices.append(f"Only one level of {listed(lone)} is left in the rows used, so it explains nothing.")
        if self.crossed:
            notices += self.crossed.all_notices(self.fitted, self.fit)
        return tuple(notices)

    def to_dict(self) -> dict[str, Any]:
        """Plain values, as `--json` prints them."""
        from tuilab.engine.report import as_plain

        return as_plain(self)
