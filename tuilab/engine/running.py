"""Running an experiment, as a stream of events or straight to its result."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tuilab.engine.crossing import cross_validate, train
from tuilab.engine.errors import TuilabError
from tuilab.engine.events import Event, Finished, Started, Trial
from tuilab.engine.experiment import Experiment
from tuilab.engine.frames import as_table
from tuilab.engine.models.base import Model, Task
from tuilab.engine.models.linear import Linear
from tuilab.engine.preparation import prepare
from tuilab.engine.result import Result
from tuilab.engine.selection import selected, selection_notices
from tuilab.engine.settings import declared
from tuilab.engine.table import Table
from tuilab.engine.validation import Validation


def fit(
    data: Any, formula: str, model: Model | None = None, validation: Validation | None = None, **settings: Any
) -> Result:
    """Fit a model (by default `Linear()`) to a table, a dict of arrays or a data frame.

    `settings` are those of `Experiment`, such as `missing` and `seed`. A mistake raises `TuilabError`.
    """
    return finished(_experiment(formula, model, validation, settings), as_table(data))


def finished(experiment: Experiment, table: Table) -> Result:
    (last,) = deque(stream(experiment, table, watched=False), maxlen=1)
    assert isinstance(last, Finished)
    return last.result


def run(
    data: Any, formula: str, model: Model | None = None, validation: Validation | None = None, **settings: Any
) -> Iterator[Event]:
    """The same as `fit`, as a stream of events. Nothing is computed beyond the last event taken."""
    return stream(_experiment(formula, model, validation, settings), as_table(data))


def _experiment(
    formula: str, model: Model | None, validation: Validation | None, settings: dict[str, Any]
) -> Experiment:
    for name in settings.keys() - declared(Experiment).keys():
        raise TuilabError(
            f"There is no setting {name} here, only {', '.join(declared(Experiment))}. "
            "A model's settings go to the model, as in Linear(solver='gd')."
        )
    return Experiment(None, formula, model or Linear(), validation, **settings)


def stream(experiment: Experiment, table: Table, watched: bool = True) -> Iterator[Event]:
    """The folds first, so that held-out error can be watched from the start, and then the fit to all rows.

    Unless `watched`, steps that are only for show are left out. The result is the same.
    """
    problem = prepare(experiment, table)
    design = problem.blueprint.learn(problem.table)
    sample = design.sample(problem.table)
    if problem.family.name != "gaussian":
        problem.family.check(sample.y, design.target.label)
    folds = crossed = final = None
    if experiment.validation:
        folds = experiment.validation.folds(problem.table, sample.y if design.target.classes else None, experiment.seed)
    yield Started(problem, folds)
    task = Task(design, problem.family, experiment.seed, watched=watched)
    if folds:
        task = task._replace(keys=folds.keys, forward=folds.forward)
    chosen = yield from selected(Trial(None, design, sample, None), task, experiment)
    if folds:
        if experiment.learn_on_all_rows:
            design, sample = chosen.design, chosen.training
        crossed, final = yield from cross_validate(problem, sample, folds, task._replace(design=design))
    if final is None or watched:
        final = yield from train(problem, chosen, task)
    if notices := selection_notices(chosen.design, experiment):
        problem = replace(problem, notices=(*problem.notices, *notices))
    yield Finished(Result(problem, chosen.design, chosen.training, final, crossed))
