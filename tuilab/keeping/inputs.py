"""The columns that a model needs, and a table brought to the kinds that they had in training."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tuilab.engine.errors import TuilabError, listed, nearest
from tuilab.engine.imputation import typical
from tuilab.engine.result import Result
from tuilab.engine.settings import Value
from tuilab.engine.source import Source
from tuilab.engine.table import Column, Kind, Table
from tuilab.engine.text import brief, shown
from tuilab.readers.cells import Cells
from tuilab.readers.kinds import Conventions, read_column
from tuilab.readers.overrides import items, without_markers
from tuilab.readers.spelling import MARKERS, is_gap, tidy

NOUNS = {"numeric": "a number", "date": "a date"}

DAY = 86_400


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
        return " to ".join(as_typed(end, self.kind) for end in self.span)


def model_inputs(result: Result) -> tuple[Input, ...]:
    found, categories = [], result.design.categories
    for name in result.design.blueprint.inputs:
        column, levels = result.problem.table[name], categories[name].levels if name in categories else ()
        present = column.values[~column.gaps]
        span = None if column.coded or not len(present) else (float(present.min()), float(present.max()))
        usual = typical(column, bool(levels))
        if not isinstance(usual, str):
            if column.kind == "date" and not (present % DAY).any():
                usual = round(usual / DAY) * DAY
            usual = shown(usual) if levels and column.kind == "numeric" else as_typed(usual, column.kind)
        found.append(Input(name, column.kind, usual, span, levels))
    return tuple(found)


def conformed(table: Table, inputs: Sequence[Input], reading: Mapping[str, Value]) -> Table:
    """The table with each input under its own name, and numbers and dates that came as text read as in training."""
    known = {name.casefold() for name in table.names}
    if absent := [each.name for each in inputs if not {each.name.casefold(), as_read(each.name).casefold()} & known]:
        raise TuilabError(
            f"The model needs {listed(absent)}, missing from {table.name}. {nearest(absent[0], table.names)}"
        )
    source = Source("", **reading)  # type: ignore[arg-type]
    markers, columns = items(source.missing_markers), {column.name: column for column in table.columns}
    usual_mark = None if source.decimal == "auto" else source.decimal
    conventions = Conventions((), usual_mark, date_order=source.date_order, markers=frozenset(markers))
    for name, kind, *_ in inputs:
        column = replace(table[name if name.casefold() in known else as_read(name)], name=name)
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
    if not (words := [level for level in column.levels if not is_gap(level) and level not in conventions.markers]):
        return Column(column.name, kind, np.full(len(column.values), np.nan))
    try:
        return read_column(column.name, Cells.of(column), kind, conventions)
    except TuilabError:
        example = " such as 2024-01-31" * (kind == "date")
        raise TuilabError(f"{column.name} must be {NOUNS[kind]}{example}, not {words[0]!r}.") from None


def as_typed(value: float, kind: Kind) -> str:
    if kind == "date":
        return str(np.datetime_as_string(np.datetime64(round(value), "s"), unit="auto"))
    return brief(value)


def as_read(name: str) -> str:
    """A name from a data frame may have spaces that reading a file's header takes away."""
    return " ".join(tidy(name).split())
