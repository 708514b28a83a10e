"""Train and held-out error against one setting, the polynomial degree, or the number of training rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.degrees import degree_of, with_degree
from tuilab.engine.errors import TuilabError, nearest
from tuilab.engine.events import Finished, FoldDone, Started
from tuilab.engine.experiment import Experiment
from tuilab.engine.folds import Folds
from tuilab.engine.formula.terms import Formula
from tuilab.engine.frames import as_table
from tuilab.engine.ladders import COARSE, ladder
from tuilab.engine.metrics import Scores
from tuilab.engine.models.base import Model
from tuilab.engine.models.linear import Linear
from tuilab.engine.preparation import Problem, read_formula
from tuilab.engine.running import stream
from tuilab.engine.settings import Setting, Value, declared
from tuilab.engine.table import Table
from tuilab.engine.validation import KFold, Validation

DEGREE = Setting(
    1,
    "The degree of every poly(), or else of the powers or numeric columns.",
    int,
    at_least=1,
    at_most=30,
    name="degree",
)
ROWS = Setting(
    1.0, "The learning curve: how many of its training rows each fold uses.", float, above=0, at_most=1, name="learning"
)
USUAL_VALUES: dict[str, Sequence[Value]] = {"degree": range(1, 11), "learning": (0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0)}
# A learning curve refits each fold at each size, so of many folds it takes this many, evenly spaced.
MOST_FOLDS = 50


class Point(NamedTuple):
    """`value` is the setting's, or on a learning curve the number of training rows. A failure has no scores."""

    value: Value
    train: dict[str, float | None]
    validation: dict[str, float | None]
    failure: str = ""


def validation_curve(
    data: Any,
    formula: str,
    model: Model | None = None,
    validation: Validation | None = None,
    *,
    over: str,
    values: Sequence[Value] = (),
    **settings: Any,
) -> list[Point]:
    """The scores at each of the values of the setting `over`, or of `degree`, on the same folds (by default 10)."""
    experiment = Experiment(None, formula, model or Linear(), validation or KFold(), **settings)
    return list(trace(experiment, as_table(data), over, values))


def learning_curve(
    data: Any,
    formula: str,
    model: Model | None = None,
    validation: Validation | None = None,
    *,
    shares: Sequence[float] = (),
    **settings: Any,
) -> list[Point]:
    """The scores when each fold trains on a growing share of its training rows, and holds out the same rows."""
    return validation_curve(data, formula, model, validation, over=ROWS.name, values=shares, **settings)


def variables(experiment: Experiment, formula: Formula, table: Table) -> dict[str, Setting]:
    """What a curve of this experiment can run over, by name."""
    found = {ROWS.name: ROWS}
    if degree_of(formula, table):
        found[DEGREE.name] = DEGREE
    for owner in (experiment.model, experiment):
        for name, setting in declared(type(owner)).items():
            if setting.type is not str and name != "seed" and setting.applies(vars(owner)):
                found[name] = setting
    return dict(sorted(found.items(), key=lambda item: item[1].type not in (int, float)))


def trace(experiment: Experiment, table: Table, over: str, values: Sequence[Value] = ()) -> Iterator[Point]:
    """Each point as it is ready. A value at which the fit fails, as by diverging, does not stop the others."""
    if experiment.validation is None:
        raise TuilabError("A curve shows held-out error, so it needs a validation other than none.")
    started = next(stream(experiment, table))
    assert isinstance(started, Started) and started.folds
    formula = read_formula(experiment, table)
    known, over = variables(experiment, formula, table), over.replace("-", "_")
    if over not in known:
        reason = "No term is a column of numbers." if over == DEGREE.name else nearest(over, known)
        raise TuilabError(f"This experiment has no {over.replace('_', ' ')} to draw a curve over. {reason}")
    given = [known[over].parse(value) for value in np.ravel(np.array(values, object))]
    for value in given or _usual_values(known[over]):
        try:
            if over == ROWS.name:
                yield _on_fewer_rows(started.problem, started.folds, float(value))
            elif over == DEGREE.name:
                yield _point(value, replace(experiment, formula=str(with_degree(formula, table, int(value)))), table)
            else:
                yield _point(value, _with_setting(experiment, over, value), table)
        except TuilabError as error:
            rows = value if over != ROWS.name else round(float(value) * len(started.folds.training(0)))
            yield Point(rows, {}, {}, str(error))


def _point(value: Value, experiment: Experiment, table: Table) -> Point:
    result = next(event.result for event in stream(experiment, table, watched=False) if isinstance(event, Finished))
    assert result.validation
    return Point(value, result.train.to_dict(), result.validation.to_dict())


def _usual_values(setting: Setting) -> Sequence[Value]:
    if setting.name in USUAL_VALUES:
        return USUAL_VALUES[setting.name]
    if setting.type in (None, bool):
        return [word for word in setting.words if word != "auto"] or [False, True]
    return ladder(setting, COARSE)


def _with_setting(experiment: Experiment, name: str, value: Value) -> Experiment:
    if name in declared(type(experiment.model)):
        return replace(experiment, model=experiment.model.with_setting(name, value))
    return experiment.with_setting(name, value)


@dataclass(frozen=True)
class _Given(Validation):
    """One division of the rows, made beforehand."""

    division: Folds

    def folds(self, table: Table, classes: Floats | None, seed: int) -> Folds:
        return self.division


def _on_fewer_rows(problem: Problem, folds: Folds, share: float) -> Point:
    """Each size's training rows include those of the smaller sizes."""
    experiment = replace(problem.experiment, formula=str(problem.blueprint.formula), where="", exclude="")
    priority = np.random.default_rng(experiment.seed).permutation(len(problem.table))
    trained, tested = [], []
    for fold in np.linspace(0, folds.count - 1, min(folds.count, MOST_FOLDS)).astype(int).tolist():
        training, held_out = folds.training(fold), folds.held_out(fold)
        training = np.sort(training[np.argsort(priority[training])[: max(2, round(share * len(training)))]])
        rows = np.concatenate([held_out, training])
        labels = np.repeat([0, 1], [len(held_out), len(training)])
        keys = None if folds.keys is None else folds.keys[rows]
        one = replace(experiment, validation=_Given(Folds(labels, 1, "", keys=keys, forward=folds.forward)))
        events = stream(one, problem.table.take(rows), watched=False)
        own = next(event.problem for event in events if isinstance(event, Started))
        done = next(event for event in events if isinstance(event, FoldDone))
        tested.append(done.scores)
        trained.append(own.scores(done.fitted.predict(problem.table.take(training)), slice(len(held_out), None)))
    size = round(float(np.mean([len(each.actual) for each in trained])))
    # A deviance is a total, which over so many fits would count each row several times.
    train, validation = ({**Scores.joined(each).to_dict(), "deviance": None} for each in (trained, tested))
    return Point(size, train, validation)
