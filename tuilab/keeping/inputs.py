"""The columns that a model needs, and new rows read so that those columns have the kinds they had in training."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tuilab.engine.errors import TuilabError, listed, nearest
from tuilab.engine.imputation import typical
from tuilab.engine.result import Result
from tuilab.engine.settings import Value
from tuilab.engine.source import Source
from tuilab.engine.table import Column, Kind, Table
from tuilab.engine.text import brief, shown
from tuilab.readers import load
from tuilab.readers.cells import Cells
from tuilab.readers.files import Progress
from tuilab.readers.kinds import Conventions, read_column
from tuilab.readers.overrides import EVERYWHERE, KIND_SETTINGS, SETTINGS_OF, items, without_markers
from tuilab.readers.spelling import MARKERS, is_gap, tidy

# The reading settings that say how a user's files are written, and so hold for new files too.
CARRIED = ("encoding", "separator", "header_row", "decimal", "date_order", "missing_markers", "keep_markers")
SORTS = {".arff": "an ARFF file"} | dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "a workbook")
NOUNS = {"numeric": "a number", "date": "a date"}


class Input(NamedTuple):
    """A column as the training rows had it. `typical` is its mean or commonest level, as a user would type it.

    Numbers and dates have their `span`, least and greatest. Labels, and numbers used as a factor, have `levels`.
    """

    name: str
    kind: Kind
    typical: str
    span: tuple[float, float] | None
    levels: tuple[str, ...]

    @property
    def hint(self) -> str:
        """The values that training saw, in a few words."""
        if self.levels or not self.span:
            return listed(self.levels, last="or")
        return " to ".join(_typed(end, self.kind) for end in self.span)


def model_inputs(result: Result) -> tuple[Input, ...]:
    found, categories = [], result.design.categories
    for name in result.design.blueprint.inputs:
        column, levels = result.problem.table[name], categories[name].levels if name in categories else ()
        present = column.values[~column.gaps]
        span = None if column.coded or not len(present) else (float(present.min()), float(present.max()))
        usual = typical(column, bool(levels))
        if not isinstance(usual, str):
            usual = shown(usual) if levels and column.kind == "numeric" else _typed(usual, column.kind)
        found.append(Input(name, column.kind, usual, span, levels))
    return tuple(found)


def carried_reading(result: Result) -> dict[str, Value]:
    """The user's own reading settings, and what the training file showed that a few new rows may not."""
    source, detected = result.experiment.data, dict(result.problem.table.reading)
    given = {name: value for name, value in (source.changed() if source else {}).items() if name in CARRIED}
    learned: dict[str, Value] = {"header_row": "none"} if detected.get("header_row") == "none" else {}
    return learned | {name: detected[name] for name in detected.keys() & {"date_order"}} | given


def read_rows(
    data: str,
    inputs: Sequence[Input],
    carried: Mapping[str, Value],
    given: Mapping[str, Any],
    progress: Progress | None,
) -> Table:
    """A file, bundled set or standard input. The `given` reading settings replace those carried from training."""
    sort = SORTS.get(Path(data.lower().removesuffix(".gz")).suffix, "a text file")
    usable = SETTINGS_OF[sort] if data == "-" or os.path.exists(os.path.expanduser(data)) else EVERYWHERE
    carried = {name: value for name, value in carried.items() if name in usable and name not in given}
    levels = {level for each in inputs for level in each.levels}
    # Whether NA is a level or a gap was settled by the training rows.
    markers = {"keep_markers": sorted(MARKERS & levels), "missing_markers": sorted({"NA"} - levels)}
    lists = {name: [*items(str(carried.get(name, ""))), *more] for name, more in markers.items()}
    for setting, kind in KIND_SETTINGS.items():
        lists[setting] = [_as_read(each.name) for each in inputs if each.kind == kind]
    settings: dict[str, Any] = carried | {name: _joined(parts) for name, parts in lists.items() if name in usable}
    try:
        return load(data, progress=progress, **(settings | dict(given)))
    except TuilabError as error:
        flags = [f"--{name.replace('_', '-')} {value}" for name, value in carried.items()]
        lines = [line.removesuffix(" Leave its kind alone.") for line in error.args]
        lines += [f"The model needs {listed([each.name for each in inputs], most=12)}."] * bool(inputs)
        lines += [f"As in training, it was read with {listed(flags)}. Set another value to change that."] * bool(flags)
        raise TuilabError(*lines) from None


def conformed(table: Table, inputs: Sequence[Input], reading: Mapping[str, Value]) -> Table:
    """The table with each input under its own name, and numbers and dates that came as text read as in training."""
    known = {name.casefold() for name in table.names}
    if absent := [each.name for each in inputs if not {each.name.casefold(), _as_read(each.name).casefold()} & known]:
        raise TuilabError(
            f"The model needs {listed(absent)}, missing from {table.name}. {nearest(absent[0], table.names)}"
        )
    source = Source("", **{name: value for name, value in reading.items() if name in CARRIED})  # type: ignore[arg-type]
    markers, columns = items(source.missing_markers), {column.name: column for column in table.columns}
    marked = source.decimal != "auto"
    conventions = Conventions((), source.decimal if marked else None, marked, source.date_order, frozenset(markers))
    for name, kind, *_ in inputs:
        column = replace(table[name if name.casefold() in known else _as_read(name)], name=name)
        if column.coded and kind in NOUNS:
            column = _read_as(column, kind, conventions)
        columns[name] = without_markers(column, markers)
    return replace(table, columns=tuple(columns.values()), notices=table.notices + conventions.report.notices)


def typed_row(cells: Mapping[str, str], inputs: Sequence[Input]) -> Table:
    """One row of text, as from a form. An empty cell is a gap."""
    levels = {each.name: each.levels for each in inputs}
    columns = []
    for name, cell in (cells or {"": ""}).items():
        text = cell if cell in levels.get(name, ()) else tidy(cell)
        gap = text in MARKERS and text not in levels.get(name, ())
        columns.append(Column(name, "categorical", np.array([-1 if gap else 0]), () if gap else (text,)))
    return Table(tuple(columns), "the row")


def _read_as(column: Column, kind: Kind, conventions: Conventions) -> Column:
    rows = np.flatnonzero(~column.gaps)
    if not (words := [level for level in column.levels if not is_gap(level) and level not in conventions.markers]):
        return Column(column.name, kind, np.full(len(column.values), np.nan))
    cells = Cells(np.full(len(column.values), np.nan), rows, column.values[rows], list(column.levels))
    try:
        return read_column(column.name, cells, kind, conventions)
    except TuilabError:
        example = " such as 2024-01-31" * (kind == "date")
        raise TuilabError(f"{column.name} must be {NOUNS[kind]}{example}, not {words[0]!r}.") from None


def _typed(value: float, kind: Kind) -> str:
    if kind == "date":
        return str(np.datetime_as_string(np.datetime64(round(value), "s"), unit="auto"))
    return brief(value)


def _as_read(name: str) -> str:
    """A name from a data frame may have spaces that reading a file's header takes away."""
    return " ".join(tidy(name).split())


def _joined(parts: Iterable[str]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="").writerow(parts)
    return text.getvalue()
