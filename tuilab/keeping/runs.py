"""What is remembered of a run besides its model, and how two runs differ."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np

from tuilab.catalogue import descriptions
from tuilab.engine import Experiment, Result, TuilabError
from tuilab.engine.arrays import Floats
from tuilab.engine.metrics import HeldOutScores
from tuilab.engine.preparation import Problem, prepare
from tuilab.engine.report import strict
from tuilab.engine.text import shown
from tuilab.readers import load

if TYPE_CHECKING:
    from tuilab.charts.reel import Reel

MOST_CURVE_POINTS, MOST_FOLDS = 100, 1_000
Scores = dict[str, float | None]


class Curve(NamedTuple):
    """The loss along the first fit. `held_out` is NaN where it was not measured."""

    loss_name: str
    step_name: str
    steps: Floats
    train: Floats
    held_out: Floats

    @classmethod
    def of(cls, reel: "Reel") -> Self | None:
        if not reel.opening or not reel.steps:
            return None
        kept = np.linspace(0, reel.steps - 1, min(reel.steps, MOST_CURVE_POINTS)).round().astype(int).tolist()
        points = [(frame.step, frame.loss, frame.held_out_loss) for frame in map(reel.frames.__getitem__, kept)]
        return cls(reel.opening.loss_name, reel.opening.step_name, *np.array(points, float).T)


class Basis(NamedTuple):
    """What scores were measured on: the target's scale, and hashes of its rows and of the folds, if there were any."""

    target: str
    rows: str
    folds: str


class Difference(NamedTuple):
    """A setting's value in each of two runs, as a user would type it; `-` where it does not apply."""

    setting: str
    first: str
    second: str


@dataclass(frozen=True, eq=False)
class Run:
    """`fold_rmse` is empty without validation or with very many folds. A run has an `id` once it is in a store."""

    name: str
    time: datetime
    experiment: Experiment
    data_hash: str
    rows_used: int
    stop_reason: str
    train: Scores
    validation: Scores | None
    baseline: Scores
    basis: Basis
    fold_rmse: Floats = field(repr=False)
    curve: Curve | None = field(default=None, repr=False)
    id: str = ""

    @classmethod
    def of(cls, result: Result, name: str = "") -> Self:
        problem, held_out = result.problem, result.validation
        folds = result.crossed and result.crossed.folds
        basis = Basis(
            result.design.target.name,
            _hash([problem.rows, result.train.actual, result.train.weights]),
            _hash([folds.labels, [folds.count, folds.forward]]) if folds else "",
        )
        return cls(
            name.strip() or f"{result.experiment.model.name} on {problem.table.name}",
            datetime.now(UTC),
            anchored(result.experiment),
            _data_hash(problem),
            result.rows_used,
            result.stop_reason,
            strict(result.train.to_dict()),
            strict(held_out and held_out.to_dict()),
            strict(result.baseline.to_dict()),
            basis,
            _fold_rmse(held_out),
        )


def anchored(experiment: Experiment) -> Experiment:
    """With the path of its data file made absolute, so that it runs from any folder."""
    source = experiment.data
    if source is None or source.name == "-":
        return experiment
    path = Path(os.path.expanduser(source.name))
    if not os.path.isfile(path) and _is_built_in(source.name):
        return experiment
    return replace(experiment, data=replace(source, name=str(path.absolute())))


def differences(first: Run, second: Run) -> list[Difference]:
    """The settings that differ. One that only one run has is told only if it was set."""
    one, other = (run.experiment.to_settings(complete=True) for run in (first, second))
    chosen = first.experiment.to_settings() | second.experiment.to_settings()
    found = [
        Difference(name.replace("_", " "), *(shown(each[name]) if name in each else "-" for each in (one, other)))
        for name in one | other
        if one.get(name) != other.get(name) and (name in chosen or (name in one and name in other))
    ]
    same_columns = {"data", "formula", "missing", "where", "exclude"}.isdisjoint(each.setting for each in found)
    if same_columns and first.data_hash != second.data_hash:
        found.append(Difference("rows' hash", first.data_hash[:8], second.data_hash[:8]))
    return found


def why_incomparable(first: Run, second: Run) -> str:
    """Why their held-out scores must not be ranked together, or nothing if they may be."""
    one, other = first.basis, second.basis
    if one.target != other.target:
        return f"One predicts {one.target} and the other {other.target}."
    if one.rows != other.rows:
        return "They were scored on different rows."
    if not one.folds or not other.folds:
        return f"{'One was not' if one.folds or other.folds else 'Neither was'} validated."
    return "They were scored on different folds." if one.folds != other.folds else ""


def data_state(run: Run) -> Literal["same", "changed", "missing", "unknown"]:
    """Whether the run's data still gives the rows that it was fitted to. This reads the data.

    It is unknown for data that came from Python or through a pipe.
    """
    source = run.experiment.data
    if source is None or source.name == "-":
        return "unknown"
    if not os.path.isfile(source.name) and not _is_built_in(source.name):
        return "missing"
    try:
        return "same" if _data_hash(prepare(run.experiment, load(source))) == run.data_hash else "changed"
    except TuilabError:
        return "changed"


def _is_built_in(name: str) -> bool:
    return name.casefold() in descriptions()


def _fold_rmse(held_out: HeldOutScores | None) -> Floats:
    few = held_out and len(held_out.bounds) <= MOST_FOLDS + 1
    return np.array([fold.rmse for fold in held_out.folds] if held_out and few else [], float)


def _data_hash(problem: Problem) -> str:
    """Of the columns that the fit used, on the rows that it used, in the order of their names."""
    columns = sorted(problem.table.columns, key=lambda column: column.name)
    layout = [problem.rows_given, *([column.name, column.levels] for column in columns)]
    return _hash([layout, problem.rows, problem.table.weights, *(column.values for column in columns)])


def _hash(parts: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            # NaN and zero can each be written in more than one way.
            digest.update(np.where(np.isnan(part), np.nan, part + 0.0).astype("<f8").data)
        else:
            digest.update(json.dumps(part).encode())
    return digest.hexdigest()
