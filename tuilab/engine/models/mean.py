"""The baseline that any model should beat."""

from dataclasses import dataclass

import numpy as np

from tuilab.engine.errors import TuilabError
from tuilab.engine.families import Family
from tuilab.engine.fits import SOLVED, Fit, LinearPredictor, Training
from tuilab.engine.models.base import Model, Review, Task
from tuilab.engine.sample import Sample


@dataclass(frozen=True, kw_only=True)
class Mean(Model):
    """Predict the training rows' mean for every row, whatever its terms."""

    name = "mean"

    def train(self, sample: Sample, task: Task) -> Training:
        yield from ()
        if task.design.offsets:
            raise TuilabError("The mean takes no offset. Remove it, or use model linear with no other term.")
        means = sample.summary.means
        predictor = LinearPredictor(float(means[-1]), np.zeros(len(means) - 1), Family(task.family.name))
        return Fit(predictor, SOLVED)

    def objective(self, family: Family) -> str:
        return "Σ(y − b)² / 2n"

    def review(self, fit: Fit, sample: Sample, task: Task) -> Review:
        return Review(fit.ending, withheld="the mean uses no terms")
