"""A grid of settings, each point cross-validated."""

import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

from tuilab.contests.board import Board, Entry
from tuilab.contests.grid import points
from tuilab.contests.journal import Journal
from tuilab.contests.playing import UNVALIDATED, Boards, final, play, refuse_reading, workers_for
from tuilab.contests.scoring import Failure
from tuilab.engine import Experiment, KFold, Table, TuilabError
from tuilab.engine.errors import listed
from tuilab.engine.frames import as_table
from tuilab.engine.models.base import Model
from tuilab.engine.models.linear import Linear
from tuilab.engine.validation import Validation

# From a point's flat settings to its experiment and the table for that.
Opener = Callable[[Mapping[str, Any]], tuple[Experiment, Table]]


def sweep(
    data: Any,
    formula: str = "",
    model: Model | None = None,
    validation: Validation | None = None,
    *,
    over: Mapping[str, Iterable[Any]],
    nested: bool = False,
    jobs: int = 1,
    executor: Executor | None = None,
    resume: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Board:
    """Cross-validate (by default on 10 folds) each combination of the values in `over`, which may have any setting.

    The points run in `jobs` local processes, or on the `executor`. With `resume`, a folder, scores are kept there and
    not worked out twice. The other arguments are those of `fit`.
    """
    refuse_reading([*settings, *(over or ())])
    table = as_table(data)
    fixed = Experiment(None, formula, model or Linear(), validation or KFold()).to_settings() | settings

    def opened(point: Mapping[str, Any]) -> tuple[Experiment, Table]:
        return replace(Experiment.from_settings(point), data=None), table

    journal = None if resume is None else Journal(Path(resume).expanduser())
    return final(search({**fixed, "data": table.name}, over, opened, workers_for(jobs, executor), nested, journal))


def search(
    fixed: Mapping[str, Any],
    over: Mapping[str, Any],
    opened: Opener,
    workers: int | Executor = 1,
    nested: bool = False,
    journal: Journal | None = None,
) -> Boards:
    """The sweep as a stream of boards, from flat settings. A mistake that spoils every point is raised at once."""
    entries, tables = [], {}
    for swept, settings in points(fixed, over):
        try:
            _check(Experiment.from_settings(settings), nested)
        except TuilabError as error:
            entries.append(Entry(swept, None, Failure("refused", str(error))))
        else:
            experiment, table = opened(settings)
            entries.append(Entry(swept, experiment))
            tables[experiment.data] = table
    if not tables:
        assert isinstance(entries[0].outcome, Failure)
        raise TuilabError(entries[0].outcome.reason)
    data = listed(list(dict.fromkeys(table.name for table in tables.values())))
    return play(Board(data, "point", tuple(entries)), tables, workers, nested, journal)


def _check(experiment: Experiment, nested: bool) -> None:
    if experiment.validation is None:
        raise TuilabError(UNVALIDATED)
    if nested and experiment.learn_on_all_rows:
        raise TuilabError("A nested estimate must not leak, and learn on all rows is a leak. Switch one of them off.")
