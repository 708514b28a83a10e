"""The sheets of the data's rows, columns and correlations, and of forms."""

from collections.abc import Sequence

import numpy as np

from tuilab.engine import Column, Table, sections
from tuilab.engine.arrays import Floats, Indices, Mask
from tuilab.engine.metrics import WorstRow
from tuilab.engine.profile import date_text
from tuilab.engine.text import shortened, shown
from tuilab.lab.draft import Entry
from tuilab.lab.sheet import WIDEST_COLUMN, Cell, Row, Sheet, column_widths

ROWS_MEASURED = 60
STRONG, WEAK = 0.7, 0.3


def rows_of(table: Table, shown: Indices, struck: Mask) -> Sheet:
    """The rows at the places `shown`, with a mark on those that are `struck` out."""

    def row(place: int) -> Row:
        index = int(shown[place])
        cells = [_cell(column, index) for column in table.columns]
        if struck[index]:
            return [Cell(f"× {index + 1:,}", "error"), *(Cell(cell.text, "muted") for cell in cells)]
        return [Cell(f"  {index + 1:,}", "muted"), *cells]

    header = ["row", *table.names]
    measured = np.linspace(0, len(shown) - 1, min(len(shown), ROWS_MEASURED)).astype(int).tolist()
    widths = column_widths([[shortened(name, 18) for name in header], *map(row, measured)], WIDEST_COLUMN)
    left = [place for place, column in enumerate(table.columns, 1) if column.coded]
    # A number that the measured rows did not foresee should still be whole.
    widths[1:] = [each + 2 * (not column.coded) for each, column in zip(widths[1:], table.columns, strict=True)]
    return Sheet(header, len(shown), row, widths, left)


def worst_sheet(worst: Sequence[WorstRow], table: Table, inputs: Sequence[str]) -> Sheet:
    header, *rows = sections.worst(list(worst))
    columns = [table[name] for name in inputs]
    full: list[Row] = [[*row, *(_cell(c, each.row) for c in columns)] for row, each in zip(rows, worst, strict=True)]
    left = [place for place, column in enumerate(columns, len(header)) if column.coded]
    return Sheet.of([*header, *inputs], full, left)


def _cell(column: Column, index: int) -> Cell:
    value = column.values[index].item()
    if value < 0 if column.coded else np.isnan(value):
        return Cell("?", "muted")
    if column.coded:
        return Cell(column.levels[value])
    return Cell(date_text(value) if column.kind == "date" else f"{value:.12g}")


def columns_of(table: Table, target: str) -> Sheet:
    kinds = {"numeric": "num", "categorical": "cat", "text": "text", "date": "date"}
    rows = [
        [
            Cell(column.name, "fit" if column.name == target else "plain"),
            Cell("target", "fit")
            if column.name == target
            else Cell("id" if column.identifier else kinds[column.kind], "muted"),
            Cell(f"{column.missing:,}" if column.missing else "", "warning"),
        ]
        for column in table.columns
    ]
    return Sheet.of(["column", "kind", "gaps"], rows, left=(0, 1), widest=60)


def correlation_sheet(names: list[str], matrix: Floats) -> Sheet:
    def cell(r: float) -> Cell:
        ink = "muted" if not abs(r) >= WEAK else "plain" if abs(r) < STRONG else "train" if r > 0 else "held"
        return Cell("-" if np.isnan(r) else f"{r:.2f}", ink)

    rows: list[Row] = [[name, *map(cell, row)] for name, row in zip(names, matrix.tolist(), strict=True)]
    sheet = Sheet.of(["", *names], rows)
    return Sheet(sheet.header, sheet.count, sheet.row, [sheet.widths[0], *(min(w, 12) for w in sheet.widths[1:])])


def form_sheet(entries: Sequence[Entry]) -> Sheet:
    def row(entry: Entry, opens_section: bool) -> Row:
        setting, value = entry.setting, entry.value
        ink = "error" if entry.error else "plain" if value == setting.default else "train"
        choices = " ".join(setting.words) if setting.type is None else ""
        section = Cell(entry.section * opens_section, "header")
        return [section, setting.label, Cell(shown(value), ink), Cell(choices, "muted")]

    rows = [row(entry, not i or entry.section != entries[i - 1].section) for i, entry in enumerate(entries)]
    section, label, value, choices = Sheet.of([], rows, widest=100).widths
    widths = [section, max(label, 14), min(max(value, 13), 24), choices]
    return Sheet([], len(rows), rows.__getitem__, widths, range(4), elastic=True)
