"""What the scores show, in a sentence. These are rules of thumb, which docs/command-line.md states."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.distributions import f_tail
from tuilab.engine.metrics import Scores, WorstRow
from tuilab.engine.sample import scattered
from tuilab.engine.text import brief

if TYPE_CHECKING:
    from tuilab.engine.result import Result

# Errors are compared as shares of the baseline's. A smaller gain than this is hardly one.
LEAST_GAIN = 0.02
# Twice the log likelihood ratio of the held-out rows, which a useless model passes about once in 50 times at most.
LEAST_EVIDENCE = 4.0
# Overfit: the held-out error is this many times the training error, and the gap is this much of the baseline's.
OVERFIT_RATIO, OVERFIT_GAP = 1.25, 0.05
# Underfit: bins along some input explain this share of the held-out errors, by more than this chance would,
# and this share of the baseline's.
BINS, LEAST_PATTERN, CHANCE, LEAST_LEFT = 8, 0.08, 1e-3, 1e-3
# A fit that gains less than this is blamed on a row that has most of the error, among so many rows or more.
SPOILT_GAIN, ENOUGH_ROWS = 0.2, 50
MOST_ROWS, MOST_INPUTS = 2_000, 30
NO_BETTER = "no better than the mean"


class Verdict(NamedTuple):
    word: str
    reason: str

    def __str__(self) -> str:
        return f"{self.word.capitalize()}: {self.reason}"


def verdict(result: "Result") -> Verdict:
    """Whether the fit beats the mean on held-out rows, and whether it seems overfit or underfit."""
    if result.crossed is None:
        return Verdict("not validated", "training scores flatter a fit. Validate it to see how it does on new rows.")
    if not result.review.trusted:
        return Verdict("unreliable", "rounding decided this fit, so its scores mean little.")
    if result.experiment.learn_on_all_rows:
        return Verdict("unreliable", "held-out rows helped to prepare the terms, so their scores are flattered.")
    scores, binary = result.crossed.scores, result.train.binary
    name, rows = error_name(result), len(scores.actual) // len(result.crossed.folds.rounds)
    train, held_out, baseline = map(error, (result.train, scores, result.baseline))
    gain = 1 - held_out / baseline if baseline else 0.0
    evidence = 2 * rows * (baseline - held_out if binary else -math.log(max(1 - gain, 1e-9)))
    gains = gain > 0 and evidence >= LEAST_EVIDENCE
    # The log of an RMSE on few rows has a standard error of 1/sqrt(2 rows), and the gap must be two of those.
    usual = max(train * max(OVERFIT_RATIO, math.exp(math.sqrt(2 / rows))), train + OVERFIT_GAP * baseline)
    apart = not held_out <= usual
    if apart and not (result.experiment.model.memorises and gains):
        return _overfit(result, usual, "" if gain > 0 else f", and {NO_BETTER}")
    percent = "over 99%" if gain > 0.99 else f"{brief(100 * gain, 2)}%"
    better = f"held-out {name} is {percent} below the baseline's"
    level = f"held-out {name} is {brief(held_out, 3)} and the baseline's is {brief(baseline, 3)}"
    if gain < SPOILT_GAIN and rows >= ENOUGH_ROWS and (worst := _spoiler(result)):
        advice = "Check that row, and if it is wrong, exclude it."
        return Verdict(
            "thrown by one row", f"row {worst.row + 1:,} has {worst.share:.0%} of the squared error. {advice}"
        )
    # Where predictions are noise, the errors mirror them, and that is no pattern.
    if pattern := _pattern(result, rows, by_prediction=gains):
        advice = "more steps" if result.stop_reason == "out of steps" else "a more flexible fit"
        word, told = ("underfit", f"{better}, but") if gains else (f"underfit, and {NO_BETTER}", f"{level};")
        return Verdict(word, f"{told} the errors follow a pattern along {pattern}. Try {advice}.")
    if not gains and gain >= LEAST_GAIN:
        return Verdict("not clearly better than the mean", f"{better}, which on so few rows could be chance.")
    if not gains:
        return Verdict(NO_BETTER, f"{level}. Try other terms or another model.")
    if gain < LEAST_GAIN:
        return Verdict("barely better than the mean", f"{better}. Try other terms or another model.")
    gap = "; a far lower training error is usual for this model" if apart else ", with little sign of overfitting"
    return Verdict("better than the mean", f"{better}{gap}.")


def error(scores: Scores) -> float:
    """The RMSE or, for two classes, the log loss."""
    return scores.rmse if scores.log_loss is None else scores.log_loss


def error_name(result: "Result") -> str:
    return "log loss" if result.train.binary else "RMSE"


def _spoiler(result: "Result") -> WorstRow | None:
    """The row with most of the squared error, if one has, and if that error is what the fit is judged by."""
    return None if result.train.binary else next((row for row in result.worst_rows if 0.5 < row.share <= 1), None)


def _overfit(result: "Result", usual: float, besides: str) -> Verdict:
    """For a held-out error above the `usual` one, which overfitting is not the only cause of."""
    assert result.crossed
    train, held_out = error(result.train), error(result.crossed.scores)
    gap = f"{error_name(result)} is {brief(train, 3)} on training rows but {brief(held_out, 3)} on"
    if (worst := _spoiler(result)) and held_out * math.sqrt(1 - worst.share) <= usual:
        advice = f"mostly through row {worst.row + 1:,}. Check that row, or try a simpler model."
        return Verdict("thrown by one row", f"{gap} held-out ones, {advice}")
    if result.crossed.folds.forward:
        return Verdict(f"overfit or drifting{besides}", f"{gap} later ones. Try a simpler model, or recent rows alone.")
    advice = "more rows or another model" if result.fit.chosen else "a simpler model, a penalty or more rows"
    return Verdict(f"overfit{besides}", f"{gap} held-out ones. Try {advice}.")


def _pattern(result: "Result", count: int, by_prediction: bool) -> str:
    """The input, or the prediction, along which the mean held-out error varies most, if that is beyond chance."""
    assert result.crossed
    some = scattered(MOST_ROWS, count) if count > MOST_ROWS else np.arange(count)
    scores, rows, table = result.crossed.scores.take(some), result.crossed.folds.order[some], result.problem.table
    if len(some) < 4 * BINS or not 0 < scores.mse < math.inf:
        return ""
    inputs = [table[name] for name in result.problem.blueprint.inputs[:MOST_INPUTS]]
    bins = {
        column.name: column.values[rows] + 1 if column.coded else _binned(column.values[rows])
        for column in inputs
        if len(column.levels) <= BINS
    }
    if by_prediction and len(inputs) > 1:
        bins.setdefault("the prediction", _binned(scores.predicted))
    if not bins:
        return ""
    name, share = max(((name, _explained(scores, each)) for name, each in bins.items()), key=lambda item: item[1])
    if share < LEAST_PATTERN or share * scores.mse < LEAST_LEFT * result.baseline.mse:
        return ""
    groups = np.count_nonzero(np.bincount(bins[name]))
    f = share / max(1 - share, 1e-12) * (len(some) - groups) / (groups - 1)
    return name if f_tail(f, int(groups - 1), int(len(some) - groups)) < CHANCE / len(bins) else ""


def _binned(values: Floats) -> Indices:
    """Each value's bin, of about equal counts."""
    return np.searchsorted(np.sort(values)[len(values) * np.arange(1, BINS) // BINS], values)


def _explained(scores: Scores, bins: Indices) -> float:
    """The share of the errors' weighted variance that lies between the bins."""
    weights = np.ones(len(bins)) if scores.weights is None else scores.weights / scores.weights.max()
    errors = (scores.residuals - np.average(scores.residuals, weights=weights)) / scores.rmse
    sums, sizes = np.bincount(bins, weights * errors), np.bincount(bins, weights)
    between = sums[sizes > 0] ** 2 / sizes[sizes > 0]
    return float(between.sum() / (weights @ errors**2 or 1)) if len(between) > 1 else 0.0
