"""Permutation importance: how much worse any model predicts when one column is shuffled."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.fitted import Fitted
from tuilab.engine.table import Table
from tuilab.engine.verdict import error

if TYPE_CHECKING:
    from tuilab.engine.result import Result

# The inputs share this many predictions, within bounds for each: of few rows several times, or of a part of many rows.
PREDICTIONS, FEWEST_EACH, MOST_EACH, MOST_SHUFFLES = 200_000, 400, 20_000, 10
MOST_FOLDS = 500
# Shuffled copies are predicted together while their design matrix has no more values than this.
BATCH_VALUES = 4_000_000


def permutation_importance(result: "Result") -> dict[str, float]:
    """Each input's rise in RMSE, or in log loss for two classes, largest first.

    Each fold's model is judged on its held-out rows. Without fitted folds, the one fit is judged on its own rows.
    """
    problem, random = result.problem, np.random.default_rng(result.experiment.seed)
    inputs, parts = problem.blueprint.inputs, list(_parts(result))
    if not inputs:
        return {}
    times = min(max(PREDICTIONS / len(inputs), FEWEST_EACH), MOST_EACH) / sum(len(own) for _, own in parts)
    # Every row counts alike, whatever the size of its fold.
    times = min(math.floor(times), MOST_SHUFFLES) or times
    rows, predictions = [], []
    for fitted, own in parts:
        size = math.ceil(times * len(own))
        rows.append(np.resize(random.permutation(own), size))
        donors = random.integers(len(problem.table), size=size)
        predictions.append(_predictions(fitted, problem.table, rows[-1], donors))
    judged, (plain, *shuffled) = np.concatenate(rows), np.concatenate(predictions, axis=1)
    scores = problem.scores(plain, judged)

    def rise(predicted: Floats) -> float:
        # A shuffled row on which some term is undefined says nothing, so it keeps its prediction.
        return error(replace(scores, predicted=np.where(np.isnan(predicted), plain, predicted))) - error(scores)

    rises = {name: rise(each) for name, each in zip(inputs, shuffled, strict=True)}
    return dict(sorted(rises.items(), key=lambda item: -item[1]))


def is_held_out(result: "Result") -> bool:
    """Whether every fold has a model of its own. A leave-one-out formula fits none."""
    return result.crossed is not None and len(result.crossed.fits) == result.crossed.folds.count


def _parts(result: "Result") -> Iterator[tuple[Fitted, Indices]]:
    if result.crossed is None or not is_held_out(result):
        yield result.fitted, np.arange(result.rows_used)
        return
    folds = result.crossed.folds
    for fold in range(0, folds.count, math.ceil(folds.count / MOST_FOLDS)):
        yield result.crossed.fits[fold][0], folds.held_out(fold)


def _predictions(fitted: Fitted, table: Table, rows: Indices, donors: Indices) -> Floats:
    """(1 + inputs, rows): as they are, and then with each input in turn taken from the donor rows."""
    design, inputs = fitted.design, fitted.design.blueprint.inputs
    turns = [None, *inputs]
    batch = max(1, BATCH_VALUES // (len(rows) * (len(design.all_labels) + len(inputs))))
    found = []
    for start in range(0, len(turns), batch):
        places = {name: [donors if name == turn else rows for turn in turns[start : start + batch]] for name in inputs}
        copies = Table(tuple(table[name].take(np.concatenate(places[name])) for name in inputs))
        X, offset, usable = design.matrix(copies)
        with np.errstate(all="ignore"):
            found.append(np.where(usable, design.target.restored(fitted.predictor.predict(X, offset)), np.nan))
    return np.concatenate(found).reshape(len(turns), len(rows))
