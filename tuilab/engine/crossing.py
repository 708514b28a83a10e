"""Cross-validation: each fold learns from its training rows alone, sharing work only where that is the same."""

from collections.abc import Generator

import numpy as np

from tuilab.engine.arrays import Floats, Mask
from tuilab.engine.crossed import Crossed
from tuilab.engine.design import Design
from tuilab.engine.errors import TuilabError, counted, listed
from tuilab.engine.events import Event, FoldDone, Step, Trial
from tuilab.engine.fits import Fit
from tuilab.engine.fitted import Fitted
from tuilab.engine.metrics import HeldOutScores
from tuilab.engine.models.base import Task
from tuilab.engine.preparation import Problem
from tuilab.engine.sample import Partition, Sample
from tuilab.engine.validation import Folds


def train(problem: Problem, trial: Trial) -> Generator[Step, None, Fit]:
    experiment = problem.experiment
    training = experiment.model.train(trial.training, Task(trial.design, problem.family, experiment.seed))
    while True:
        try:
            progress = next(training)
        except StopIteration as end:
            return end.value
        yield Step(trial, progress)


def cross_validate(
    problem: Problem, design: Design, sample: Sample, folds: Folds
) -> Generator[Event, None, tuple[Crossed, Sample]]:
    """Fit and score every fold. Also gives back `sample`, with any summary that the folds have paid for."""
    relearn, notices = _folds_that_learn_otherwise(problem, design, folds)
    partition = None if relearn.all() else Partition(sample, folds)
    rows = folds.order[: folds.bounds[folds.count]]
    predicted = np.full(len(rows), np.nan)
    pooled = problem.scores(predicted, rows)
    pending = np.ones(folds.count, bool)
    if partition and folds.count == len(sample):
        shortcut = _leave_one_out(problem, design, sample)
        if shortcut is not None:
            predicted[:] = shortcut[rows]
            pending = relearn | np.isnan(predicted)
    fits: dict[int, tuple[Fitted, Fit]] = {}
    for fold in np.flatnonzero(pending).tolist():
        if partition is None or relearn[fold]:
            trial = _relearned(problem, folds, fold)
        else:
            trial = Trial(fold, design, partition.training(fold), partition.held_out(fold))
        fit = yield from train(problem, trial)
        assert trial.held_out is not None
        span = slice(folds.bounds[fold], folds.bounds[fold + 1])
        predicted[span] = trial.design.target.restored(fit.predictor.predict(trial.held_out.X, trial.held_out.offset))
        fits[fold] = Fitted(trial.design, fit.predictor), fit
        yield FoldDone(trial, fit, pooled.take(span))
    scores = HeldOutScores(
        pooled.actual,
        predicted,
        pooled.weights,
        pooled.family,
        problem.rows[rows],
        folds.bounds[: folds.count + 1],
        folds.description,
    )
    return Crossed(folds, scores, fits, notices), partition.everything() if partition and fits else sample


def _leave_one_out(problem: Problem, design: Design, sample: Sample) -> Floats | None:
    task = Task(design, problem.family, problem.experiment.seed)
    predicted = problem.experiment.model.leave_one_out(sample, task)
    return None if predicted is None else design.target.restored(predicted)


def _relearned(problem: Problem, folds: Folds, fold: int) -> Trial:
    training = problem.table.take(folds.training(fold))
    design = problem.blueprint.learn(training)
    try:
        return Trial(fold, design, design.sample(training), design.sample(problem.table.take(folds.held_out(fold))))
    except TuilabError as error:
        raise TuilabError(f"In fold {fold + 1}, scaled by its own training rows: {error}") from None


def _folds_that_learn_otherwise(problem: Problem, design: Design, folds: Folds) -> tuple[Mask, tuple[str, ...]]:
    """Which folds would learn a design that predicts otherwise than the one learned from all rows."""
    blueprint, table = problem.blueprint, problem.table
    learns = {"scale", "spline"} if problem.experiment.model.ignores_basis else {"scale", "spline", "poly"}
    imputes = blueprint.impute and any(column.missing for column in table.columns)
    relearn = np.full(folds.count, imputes or bool(learns & blueprint.functions))
    unseen = []
    for name, indicators in design.categories.items():
        # A level is unseen by a fold if all its rows lie in that fold.
        codes = indicators.codes(table)
        home = np.zeros(len(indicators.levels), np.intp)
        home[codes] = folds.labels
        strays = np.bincount(codes, folds.labels != home[codes], len(home))
        confined = np.flatnonzero((strays == 0) & (home < folds.count))
        relearn[home[confined]] = True
        unseen += [f"{name}={indicators.levels[level]}" for level in confined]
    if not unseen:
        return relearn, ()
    return relearn, (
        f"When held out, {counted(len(unseen), 'level')} had no training rows and so counted as the commonest "
        f"level: {listed(unseen)}. Merge rare levels if that matters.",
    )
