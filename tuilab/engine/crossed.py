"""What cross-validation found."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from tuilab.engine.errors import listed
from tuilab.engine.fits import Fit
from tuilab.engine.fitted import Fitted
from tuilab.engine.folds import Folds
from tuilab.engine.metrics import HeldOutScores, Scores
from tuilab.engine.preparation import Problem


class Crossed(NamedTuple):
    """`fits` has each fold that was fitted, by number."""

    folds: Folds
    scores: HeldOutScores
    fits: dict[int, tuple[Fitted, Fit]]
    notices: tuple[str, ...]

    def baseline(self, problem: Problem) -> Scores:
        """The scores of predicting the mean of each fold's training rows."""
        folds, everything = self.folds, problem.scores(np.empty(0))
        weights = np.ones(len(everything.actual)) if everything.weights is None else everything.weights
        overall = np.average(everything.actual, weights=weights)
        excess = weights * (everything.actual - overall)
        means = np.concatenate([each.training_sums(excess) / each.training_sums(weights) for each in folds.rounds])
        predicted = overall + np.repeat(means, np.diff(self.scores.bounds))
        return Scores(self.scores.actual, predicted, self.scores.weights, self.scores.family)

    @property
    def times_kept(self) -> Counter[str]:
        """In how many folds each term was used."""
        return Counter(label for fitted, _ in self.fits.values() for label in fitted.design.labels)

    def all_notices(self, fitted: Fitted, final: Fit) -> list[str]:
        """Those of the folds' making, and of trouble in a fold that the fit to all rows did not have."""
        endings = Counter(
            "met separation" if fit.ending.separated else f"ended {fit.ending.reason}"
            for _, fit in self.fits.values()
            if fit.ending.reason in ("out of steps", "stalled") and fit.ending.reason != final.ending.reason
        )
        notices = [
            f"{times:,} of {self.folds.count:,} folds {what}, which may have changed the held-out scores."
            for what, times in endings.items()
        ]
        lost = {term: None for each, _ in self.fits.values() for term in each.dropped}
        if terms := [term for term in lost if term not in fitted.dropped]:
            notices.append(
                f"Some folds could not estimate {listed(terms)} (constant or dependent on their training rows), "
                "and used weight 0."
            )
        if fitted.design.kept is not None and (
            unsteady := [term for term, times in self.times_kept.items() if times < len(self.fits)]
        ):
            notices.append(f"Each fold made its own selection, and they disagree about {listed(unsteady)}.")
        return [*self.folds.notices, *self.notices, *notices]
