"""Running an experiment, as a stream of events or straight to its result."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from tuilab.engine.crossing import cross_validate, train
from tuilab.engine.errors import TuilabError
from tuilab.engine.events import Event, Finished, Started, Trial
from tuilab.engine.experiment import Experiment
from tuilab.engine.frames import as_table
from tuilab.engine.models import Linear, Model
from tuilab.engine.preparation import prepare
from tuilab.engine.result import Result
from tuilab.engine.settings import declared
from tuilab.engine.table import Table
from tuilab.engine.validation import Validation


def fit(
    data: Any, formula: str, model: Model | None = None, validation: Validation | None = None, **settings: Any
) -> Result:
    """Fit a model (by default `Linear()`) to a table, a dict of arrays or a data frame.

    `settings` are those of `Experiment`, such as `missing` and `seed`. A mistake raises `TuilabError`.
    """
    (last,) = deque(run(data, formula, model, validation, **settings), maxlen=1)
    assert isinstance(last, Finished)
    return last.result


def run(
    data: Any, formula: str, model: Model | None = None, validation: Validation | None = None, **settings: Any
) -> Iterator[Event]:
    """The same as `fit`, as a stream of events. Nothing is computed beyond the last event taken."""
    for name in settings.keys() - declared(Experiment).keys():
        raise TuilabError(
            f"There is no setting {name} here, only {', '.join(declared(Experiment))}. "
            "A model's settings go to the model, as in Linear(solver='gd')."
        )
    return stream(Experiment(None, formula, model or Linear(), validation, **settings), as_table(data))


def stream(experiment: Experiment, table: Table) -> Iterator[Event]:
    """The folds first, so that held-out error can be watched from the start, and then the fit to all rows."""
    problem = prepare(experiment, table)
    design = problem.blueprint.learn(problem.table)
    sample = design.sample(problem.table)
    if problem.family.name != "gaussian":
        problem.family.check(sample.y, design.target.label)
    folds = crossed = None
    if experiment.validation:
        folds = experiment.validation.folds(problem.table, sample.y if design.target.classes else None, experiment.seed)
    yield Started(problem, folds)
    everything = sample
    if folds:
        crossed, everything = yield from cross_validate(problem, design, sample, folds)
    final = yield from train(problem, Trial(None, design, everything, None))
    if "summary" in vars(everything):
        sample.summary = everything.summary
    yield Finished(Result(problem, design, sample, final, crossed))
