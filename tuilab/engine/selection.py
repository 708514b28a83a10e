"""Keeping only the terms to which a lasso or elastic net, fitted on the training rows, gives weight."""

from collections.abc import Generator

import numpy as np

from tuilab.engine.design import Design
from tuilab.engine.errors import listed
from tuilab.engine.events import Trial, Working
from tuilab.engine.experiment import Experiment
from tuilab.engine.fits import mapped
from tuilab.engine.models.base import Task
from tuilab.engine.solvers.irls import solution

MOST_TERMS_TO_NAME = 20


def selected(trial: Trial, task: Task, experiment: Experiment) -> Generator[Working, None, Trial]:
    """The trial on the terms that pass the threshold. One that needs no selection is given back as it is."""
    if experiment.select == "off" or trial.design.kept is not None:
        return trial
    from tuilab.engine.models.penalised import ElasticNet

    selector = ElasticNet(
        alpha=experiment.select_alpha,
        l1_ratio=1.0 if experiment.select == "lasso" else experiment.select_l1_ratio,
        standardise=experiment.select_standardise,
        alpha_rule=experiment.select_alpha_rule,
    )
    training = selector.train(trial.training, task._replace(watched=False))
    fit = yield from mapped(lambda step: Working(trial.fold, "selecting terms"), training)
    sizes = np.abs(solution(fit).weights) * task.scales(trial.training, selector.standardise)
    kept = tuple(np.flatnonzero(sizes > experiment.select_threshold).tolist())
    held_out = None if trial.held_out is None else trial.held_out.with_terms(kept)
    return Trial(trial.fold, trial.design.keeping(kept), trial.training.with_terms(kept), held_out)


def selection_notices(design: Design, experiment: Experiment) -> list[str]:
    if design.kept is None:
        return []
    start = f"Selection by {experiment.select.replace('-', ' ')} kept"
    if not design.kept:
        return [f"{start} no term. Try a smaller select alpha or select threshold."]
    names = listed(design.labels, most=MOST_TERMS_TO_NAME)
    return [f"{start} {len(design.kept):,} of {len(design.all_labels):,} terms: {names}."]
