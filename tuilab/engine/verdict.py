"""What the scores show, in a sentence."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.distributions import f_tail
from tuilab.engine.metrics import Scores
from tuilab.engine.sample import scattered
from tuilab.engine.text import brief

if TYPE_CHECKING:
    from tuilab.engine.result import Result

# Errors are compared as shares of the baseline's. A smaller gain than this is none to speak of.
LEAST_GAIN = 0.02
# Overfit: the held-out error is this many times the training error, and the gap is this much of the baseline's.
OVERFIT_RATIO, OVERFIT_GAP = 1.25, 0.05
# Underfit: bins along some input explain this share of the held-out errors, by more than this chance would.
BINS, LEAST_PATTERN, CHANCE = 8, 0.08, 1e-3
MOST_ROWS, MOST_INPUTS = 2_000, 30
# These fit their training rows closely by design, and predict no worse for it.
ENSEMBLES = ("forest", "boosting")


class Verdict(NamedTuple):
    word: str
    reason: str

    def __str__(self) -> str:
        return f"{self.word.capitalize()}: {self.reason}"


def verdict(result: "Result") -> Verdict:
    if result.validation is None:
        return Verdict("not validated", "training scores flatter a fit. Validate it to see how it does on new rows.")
    if not result.review.trusted:
        return Verdict("unreliable", "rounding decided this fit, so its scores mean little.")
    name = "log loss" if result.train.binary else "RMSE"
    train, held_out, baseline = map(_error, (result.train, result.validation, result.baseline))
    gain = 1 - held_out / baseline if baseline else 0.0
    apart = held_out > OVERFIT_RATIO * train and held_out - train > OVERFIT_GAP * baseline
    better = f"held-out {name} is {min(gain, 0.99):.0%} below the baseline's"
    ensemble = result.experiment.model.name in ENSEMBLES
    if apart and not (ensemble and gain >= LEAST_GAIN):
        worse = "" if gain >= LEAST_GAIN else ", and no better than the mean"
        return Verdict(
            f"overfit{worse}",
            f"{name} is {brief(train, 3)} on training rows but {brief(held_out, 3)} on held-out ones. "
            "Try a simpler model, a penalty or more rows.",
        )
    pattern = _pattern(result)
    if not gain >= LEAST_GAIN:
        advice = f"The errors follow {pattern}: try a curve of it." if pattern else "Try other terms or another model."
        return Verdict("no better than the mean", f"held-out {name} is {brief(held_out, 3)}. {advice}")
    if pattern:
        return Verdict(
            "underfit", f"{better}, but the errors still follow a pattern along {pattern}. Try a more flexible fit."
        )
    gap = "; a far lower training error is usual for this model" if apart else ", with little sign of overfitting"
    return Verdict("better than the mean", f"{better}{gap}.")


def _error(scores: Scores) -> float:
    return scores.rmse if scores.log_loss is None else scores.log_loss


def _pattern(result: "Result") -> str:
    """The input, or the prediction, along which the mean held-out error varies most, if that is beyond chance."""
    assert result.crossed
    scores, folds, table = result.crossed.scores, result.crossed.folds, result.problem.table
    count = len(scores.actual) // len(folds.rounds)
    some = scattered(MOST_ROWS, count) if count > MOST_ROWS else np.arange(count)
    errors, rows = scores.residuals[some], folds.order[some]
    if len(errors) < 4 * BINS or not np.isfinite(errors).all() or scores.rmse < 1e-8 * np.abs(scores.actual).max():
        return ""
    inputs = [table[name] for name in result.problem.blueprint.inputs[:MOST_INPUTS] if not table[name].coded]
    shares = {column.name: _explained(errors, column.values[rows]) for column in inputs}
    shares.setdefault("the prediction", _explained(errors, scores.predicted[some]) * (len(inputs) > 1))
    name, share = max(shares.items(), key=lambda item: item[1])
    f = share / max(1 - share, 1e-12) * (len(errors) - BINS) / (BINS - 1)
    return name if share >= LEAST_PATTERN and f_tail(f, BINS - 1, len(errors) - BINS) < CHANCE / len(shares) else ""


def _explained(errors: Floats, along: Floats) -> float:
    """The share of the errors' variance that lies between bins of about equal counts."""
    bins = np.searchsorted(np.sort(along)[len(along) * np.arange(1, BINS) // BINS], along)
    errors = errors - errors.mean()
    errors = errors / (np.abs(errors).max() or 1)
    between = np.bincount(bins, errors) ** 2 / np.maximum(np.bincount(bins), 1)
    return float(between.sum() / (errors @ errors or 1))
