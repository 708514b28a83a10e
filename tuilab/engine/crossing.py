"""Cross-validation: each fold learns from its training rows alone, sharing work only where that is the same."""

from collections.abc import Generator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from tuilab.engine.arrays import Mask
from tuilab.engine.crossed import Crossed
from tuilab.engine.design import Design
from tuilab.engine.errors import TuilabError, counted, listed
from tuilab.engine.events import Event, FoldDone, Step, Trial, Working
from tuilab.engine.fits import Fit, drained, mapped
from tuilab.engine.fitted import Fitted
from tuilab.engine.folds import Folds
from tuilab.engine.metrics import HeldOutScores, Scores
from tuilab.engine.models.base import Task
from tuilab.engine.preparation import Problem
from tuilab.engine.sample import Partition, Sample
from tuilab.engine.selection import selected
from tuilab.engine.solvers.exact import least_squares

LEAK = (
    "Scaling, imputation, knots and selection were learned on all rows, the held-out ones included, so the "
    "held-out scores are flattered. Switch learn on all rows off to see by how much."
)


def train(problem: Problem, trial: Trial, task: Task) -> Generator[Step | Working, None, Fit]:
    training = problem.experiment.model.train(trial.training, task._replace(design=trial.design))
    return mapped(lambda step: Working(trial.fold, step) if isinstance(step, str) else Step(trial, step), training)


def cross_validate(
    problem: Problem, sample: Sample, folds: Folds, task: Task
) -> Generator[Event, None, tuple[Crossed, Fit | None]]:
    """Fit and score every fold. Also gives back the fit to all rows, if the folds have paid for it."""
    rows = folds.order[: folds.bounds[folds.count]]
    scores = problem.scores(np.full(len(rows), np.nan), rows)
    if (repeats := len(folds.rounds)) > 1:
        # A row is held out once in each repeat, and a total over the rows is to count it once in all.
        scores = replace(scores, weights=(np.ones(len(rows)) if scores.weights is None else scores.weights) / repeats)
    notices = []
    if problem.experiment.learn_on_all_rows:
        task = task._replace(scaling=sample.summary)
        notices.append(LEAK)
    fits: dict[int, tuple[Fitted, Fit]] = {}
    unseen: list[str] = []
    final = None
    for turn, division in enumerate(folds.rounds):
        first = turn * division.count
        own = scores.take(slice(folds.bounds[first], folds.bounds[first + division.count]))
        relearn, levels = _folds_that_learn_otherwise(problem, task.design, division)
        unseen += [level for level in levels if level not in unseen]
        final = yield from _one_round(problem, sample, division, task, relearn, first, own, fits)
    if unseen:
        notices.append(
            f"When held out, {counted(len(unseen), 'level')} had no training rows and so counted as the commonest "
            f"level: {listed(unseen)}. Merge rare levels if that matters."
        )
    places = problem.rows[rows], folds.bounds[: folds.count + 1], folds.description
    held_out = HeldOutScores(scores.actual, scores.predicted, scores.weights, scores.family, *places)
    return Crossed(folds, held_out, fits, tuple(notices)), final


def _one_round(
    problem: Problem,
    sample: Sample,
    folds: Folds,
    task: Task,
    relearn: Mask,
    first: int,
    scores: Scores,
    fits: dict[int, tuple[Fitted, Fit]],
) -> Generator[Event, None, Fit | None]:
    """Fill in `scores` and `fits` for one division of the rows, whose folds are numbered from `first`."""
    experiment, design = problem.experiment, task.design
    partition = None if relearn.all() else Partition(sample, folds)
    shares_powers = "poly" in problem.blueprint.functions and not experiment.learn_on_all_rows
    dependent = cache(lambda: Fitted(design, least_squares(sample.summary, design.intercept, task.family)).dropped)
    pending = np.ones(folds.count, bool)
    ready: dict[int | None, Fit] = {}
    if partition and (experiment.select == "off" or design.kept is not None):
        model, told = experiment.model, partial(mapped, partial(Working, None))
        if folds.count == len(sample) and (left_out := (yield from told(model.leave_one_out(sample, task)))):
            scores.predicted[:] = design.target.restored(left_out.predicted)[folds.order]
            pending = relearn | np.isnan(scores.predicted)
            places = (first + folds.labels[list(left_out.fits)]).tolist()
            fits |= {k: (Fitted(design, f.predictor), f) for k, f in zip(places, left_out.fits.values(), strict=True)}
        ready = yield from told(model.fit_together(partition, task))
    for fold in np.flatnonzero(pending).tolist():
        fit = None
        if partition is None or relearn[fold]:
            trial = Trial(first + fold, *_relearned(problem, folds, fold))
        else:
            trial = Trial(first + fold, design, partition.training(fold), partition.held_out(fold))
            fit = ready.get(fold)
        if fit is None:
            keys = None if folds.keys is None else folds.keys[folds.trains(fold)]
            own = task._replace(design=trial.design, keys=keys, watched=task.watched and not fits)
            trial = yield from selected(trial, own, experiment)
            fit = yield from train(problem, trial, own)
        dropped = shares_powers and trial.design is design and Fitted(design, fit.predictor).dropped
        if dropped and dropped != dependent():
            # Powers about the centre of all rows can run out of digits on rows to one side, where their own would not.
            trial = Trial(first + fold, *_relearned(problem, folds, fold))
            fit = drained(train(problem, trial, task._replace(watched=False)))
        assert trial.held_out is not None
        span = slice(folds.bounds[fold], folds.bounds[fold + 1])
        predicted = fit.predictor.predict(trial.held_out.X, trial.held_out.offset)
        scores.predicted[span] = trial.design.target.restored(predicted)
        fits[first + fold] = Fitted(trial.design, fit.predictor), fit._replace(path=None) if fit.path else fit
        yield FoldDone(trial, fit, scores.take(span))
    return ready.get(None)


def _relearned(problem: Problem, folds: Folds, fold: int) -> tuple[Design, Sample, Sample]:
    training = problem.table.take(folds.training(fold))
    design = problem.blueprint.learn(training)
    try:
        return design, design.sample(training), design.sample(problem.table.take(folds.held_out(fold)))
    except TuilabError as error:
        raise TuilabError(f"In fold {fold + 1}, scaled by its own training rows: {error}") from None


def _folds_that_learn_otherwise(problem: Problem, design: Design, folds: Folds) -> tuple[Mask, list[str]]:
    """Which folds would learn a design that predicts otherwise than that of all rows, and the levels they lack."""
    experiment, blueprint, table = problem.experiment, problem.blueprint, problem.table
    if experiment.learn_on_all_rows:
        return np.zeros(folds.count, bool), []
    any_basis = experiment.model.ignores_basis and experiment.select == "off"
    learns = {"scale", "spline"} if any_basis else {"scale", "spline", "poly"}
    imputes = blueprint.impute and any(column.missing for column in table.columns)
    relearn = np.full(folds.count, imputes or bool(learns & blueprint.functions))
    unseen = []
    for name, indicators in design.categories.items():
        lacking, levels = folds.lacking(indicators.codes(table))
        relearn |= lacking
        unseen += [f"{name}={indicators.levels[level]}" for level in levels]
    return relearn, unseen
