"""The user's own reading decisions: which of them apply, and the markers and column kinds that they name."""

import csv
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from tuilab.engine.errors import TuilabError, listed
from tuilab.engine.source import Source
from tuilab.engine.table import Column, Kind, Table
from tuilab.readers.report import Report
from tuilab.readers.spelling import tidy

KIND_SETTINGS: dict[str, Kind] = {
    "as_numbers": "numeric",
    "as_categories": "categorical",
    "as_dates": "date",
    "as_text": "text",
}
EVERYWHERE = ("missing_markers", *KIND_SETTINGS)
OF_CELLS = ("header_row", "decimal", "date_order", "keep_markers")
SETTINGS_OF = {
    "a generator": ("rows", "noise", "data_seed", *EVERYWHERE),
    "a bundled set": EVERYWHERE,
    "a text file": ("encoding", "separator", "uneven_rows", *OF_CELLS, *EVERYWHERE),
    "an ARFF file": ("encoding", *EVERYWHERE),
    "a workbook": ("sheet", *OF_CELLS, *EVERYWHERE),
}


def check_settings(source: Source, what: str) -> None:
    """Refuse a setting that would do nothing for this sort of data."""
    for name in source.changed():
        if name not in SETTINGS_OF[what]:
            takers = listed([sort for sort, names in SETTINGS_OF.items() if name in names], last="or")
            raise TuilabError(f"--{name.replace('_', '-')} is for {takers}, and this is {what}. Leave it out.")


def items(text: str) -> list[str]:
    """The parts of a list with commas, in which quotes protect a comma."""
    try:
        return [tidy(item) for line in csv.reader(text.splitlines(), skipinitialspace=True) for item in line if item]
    except csv.Error:
        raise TuilabError("A list of columns or markers has an item that is too long. Check its quotes.") from None


def chosen_kinds(source: Source, names: list[str]) -> dict[str, Kind]:
    """The kind that the user gave each column. In a name that no column has, * stands for any text."""
    kinds: dict[str, Kind] = {}
    for setting, kind in KIND_SETTINGS.items():
        given = getattr(source, setting)
        for item in [given] if given and given in names else items(given):
            for name in _matching(item, names):
                if kinds.setdefault(name, kind) != kind:
                    raise TuilabError(f"{name} is to be read both as {kinds[name]} and as {kind}. Choose one.")
    return kinds


def _matching(item: str, names: list[str]) -> list[str]:
    from fnmatch import fnmatchcase

    if item in names:
        return [item]
    pattern = item.replace("[", "[[]").replace("?", "[?]")
    empty = Table(tuple(Column(name, "numeric", np.empty(0)) for name in names), "the data")
    return [name for name in names if fnmatchcase(name, pattern)] or [empty[item].name]


def without_markers(column: Column, markers: Collection[str]) -> Column:
    """The column with the user's markers as gaps. Numbers match by value, so -999 covers -999.0."""
    if not markers or column.kind == "date":
        return column
    if column.coded:
        kept = np.array([level not in markers for level in column.levels], bool)
        codes = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)
        levels = tuple(level for level in column.levels if level not in markers)
        return replace(column, values=codes[column.values], levels=levels)
    from tuilab.readers.numerals import numeral

    numbers = [found.value(found.marks[0]) for found in map(numeral, markers) if found]
    return replace(column, values=np.where(np.isin(column.values, numbers), np.nan, column.values))


def overridden(table: Table, source: Source) -> Table:
    """A table whose kinds were declared, with the user's markers and kinds in their place."""
    kinds, markers, report = chosen_kinds(source, table.names), items(source.missing_markers), Report()
    columns = (without_markers(column, markers) for column in table.columns)
    converted = tuple(_converted(c, kinds[c.name], report) if c.name in kinds else c for c in columns)
    return replace(table, columns=converted, notices=table.notices + report.notices)


def _converted(column: Column, kind: Kind, report: Report) -> Column:
    from tuilab.readers.cells import Cells
    from tuilab.readers.kinds import Conventions, read_column

    if column.kind == "date" and kind in ("categorical", "text"):
        column = column.as_categories()
        moments = np.array(column.levels, float).astype(np.int64).astype("datetime64[s]")
        column = replace(column, levels=tuple(np.datetime_as_string(moments, unit="auto").tolist()))
    if kind in ("categorical", "text"):
        return replace(column.as_categories(), kind=kind, identifier=False)
    if column.kind in (kind, "date"):
        return replace(column, kind=kind, identifier=False)
    read = read_column(column.name, Cells.of(column), kind, Conventions(lines=(), mark="point", report=report))
    return replace(read, about=column.about)
