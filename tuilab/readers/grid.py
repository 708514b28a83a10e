"""Gather the rows under a header, from text or a worksheet, and make a Table of them."""

from array import array
from dataclasses import replace

import numpy as np

from tuilab.engine.arrays import Indices
from tuilab.engine.errors import TuilabError, counted
from tuilab.engine.roles import with_role
from tuilab.engine.source import Source
from tuilab.engine.table import Column, Table
from tuilab.readers import limits
from tuilab.readers.cautions import point_out
from tuilab.readers.cells import Cells, Gatherer
from tuilab.readers.header import NO_ROWS, Header, distinct_names, is_filler
from tuilab.readers.kinds import Conventions, read_column
from tuilab.readers.layout import Row
from tuilab.readers.numerals import numeral, shown_mark
from tuilab.readers.overrides import chosen_kinds, items, without_markers
from tuilab.readers.report import Report, quoted
from tuilab.readers.spelling import is_gap, is_value, is_word, tidy

# This many numbers with a decimal mark settle which mark a table uses.
NUMERALS_TO_JUDGE = 40


class Grid:
    """The body of a table while it is read. `known_mark` is a decimal mark that the format fixes."""

    def __init__(
        self, header: Header, sample: list[Row], source: Source, report: Report, known_mark: str | None = None
    ) -> None:
        self.header, self.source, self.report = header, source, report
        self.width = len(header.names)
        self.names = distinct_names(header.names, report)
        self.kinds = {self.names[i]: kind for i, kind in header.kinds.items()} | chosen_kinds(source, self.names)
        self.lines = array("i")
        self.written = header.written.cells if header.written else []
        self.worded = [j for j, name in enumerate(header.names) if not is_value(name)]
        self.odd_starts = {"", *self.written[:1]}
        rows = [cells for line, cells in sample if line >= header.first_line and len(cells) >= self.width]
        columns = list(zip(*rows, strict=False))[: self.width] or [()] * self.width
        self.mark = (known_mark or _mark_in(rows)) if source.decimal == "auto" else source.decimal
        # Semicolons are what spreadsheets write where the comma is taken by decimals.
        mark = self.mark or ("comma" if report.reading.get("separator") == "semicolon" else "point")
        report.reading["decimal"] = mark
        self.gatherers = [
            Gatherer(self.kinds.get(name) in ("categorical", "text") or _has_words(cells, mark), mark)
            for name, cells in zip(self.names, columns, strict=True)
        ]

    def may_be_no_data(self, first_cell: str) -> bool:
        """A quick test that passes every empty row, comment and repeated header, and few others."""
        return first_cell.strip(" \t\ufeff") in self.odd_starts or first_cell[0] == "#"

    def is_no_data(self, cells: list[str]) -> bool:
        return is_filler(cells, self.width) or [tidy(cell) for cell in cells] == self.written

    def add_rows(self, rows: list[Row]) -> None:
        kept = []
        for row in rows:
            if len(row.cells) == self.width and not self.may_be_no_data(row.cells[0]):
                kept.append(row)
            elif self.width == 1 and not "".join(row.cells).strip():
                # Spreadsheets write a lone column's gap so. Skipping it would shift every later prediction up a row.
                self.report.say("empty lines", f"Line {row.line} is empty, which in a file of one column is a gap.")
                kept.append(Row(row.line, [""]))
            elif not self.is_no_data(row.cells):
                kept += self._evened(row)
            elif not is_filler(row.cells, self.width):
                self.report.say("repeated headers", f"Line {row.line} repeats the header and was skipped.")
            elif len(row.cells) == self.width and any(map(is_value, row.cells)):
                self.report.say("rows that are comments", f"Line {row.line} starts with #, so it was skipped.")
        if kept:
            self.add_lines(np.array([row.line for row in kept]))
            for gatherer, texts in zip(self.gatherers, zip(*(row.cells for row in kept), strict=True), strict=True):
                gatherer.add(texts)

    def add_lines(self, lines: Indices) -> None:
        limits.check_shape(len(self.lines) + len(lines), self.width)
        self.lines.frombytes(lines.astype(np.intc).tobytes())

    def _evened(self, row: Row) -> list[Row]:
        """The row at the table's width, if that loses no cell and invents none under a name."""
        line, cells = row
        lacking = self.header.names[len(cells) :]
        too_long = bool("".join(cells[self.width :]).strip())
        too_short = any(lacking) or bool(lacking and not self.written)
        if not too_long and (not too_short or self.source.uneven_rows == "pad"):
            return [Row(line, cells[: self.width] + [""] * len(lacking))]
        others = "the header has" if self.written else "the other rows have"
        fault = f"Line {line} has {counted(len(cells), 'field')} and {others} {self.width}"
        if self.source.uneven_rows == "skip":
            self.report.say("uneven rows", f"{fault}, so it was skipped.")
            return []
        remedy = "put quotes round a cell that holds the separator" if too_long else "fill it with --uneven-rows pad"
        raise TuilabError(f"{fault}. Correct the line, {remedy}, or leave it out with --uneven-rows skip.")

    def end_of_data(self, rows: list[Row]) -> int:
        """Where the notes under the table start, if these are the last rows of the file."""
        end = len(rows)
        for index in reversed(range(len(rows))):
            cells = rows[index].cells
            filled = [cell for cell in map(tidy, cells) if cell]
            if is_filler(cells, self.width):
                end = index
            elif (
                self.width == 1
                or not is_word(filled[0] if filled else "")
                or (len(filled) > 1 and len(cells) == self.width)
            ):
                break
            elif len(cells) == 1 and end == index + 1:
                end = index
        return end

    def skip_notes(self, rows: list[Row]) -> None:
        if notes := [row for row in rows if not is_filler(row.cells, self.width)]:
            self.report.say(
                "skipped lines",
                f"The text under the table, from line {notes[0].line}, was skipped: "
                f"{quoted(' '.join(notes[0].cells))}.",
            )

    def table(self, name: str) -> Table:
        if not self.lines:
            raise TuilabError(NO_ROWS)
        cells = [gatherer.finish() for gatherer in self.gatherers]
        self.gatherers.clear()
        markers = items(self.source.missing_markers)
        conventions = Conventions(
            self.lines,
            self.mark,
            mark_given=self.source.decimal != "auto",
            date_order=self.source.date_order,
            markers=frozenset(markers),
            kept=frozenset(items(self.source.keep_markers)),
            na_marks_gaps=any(map(_has_na_among_numbers, cells)),
            report=self.report,
        )
        columns: list[Column] = []
        for position, called in enumerate(self.names):
            column = read_column(called, cells.pop(0), self.kinds.get(called), conventions)
            if self.header.names[position] or column.missing < len(self.lines):
                columns.append(self._with_role(without_markers(column, markers), position))
        if not columns:
            raise TuilabError(NO_ROWS)
        point_out(columns, self.lines[-1], self.report)
        target = next((self.names[i] for i, role in self.header.roles.items() if role == "class"), "")
        reading = tuple(self.report.reading.items())
        return Table(tuple(columns), name, self.report.notices, reading, target=target)

    def _with_role(self, column: Column, position: int) -> Column:
        if self.header.roles.get(position) in ("meta", "ignore", "weight"):
            return replace(column, identifier=True)
        if column.name in self.kinds:
            return column
        if self.header.names[position] or position:
            return with_role(column)
        # An unnamed first column holds row labels if they differ; with no header at all, only if they count.
        values = column.values
        if self.written and column.coded:
            labels_rows = len(column.levels) == len(values) > 1
        else:
            counts_up = values[0] in (0, 1) and bool((values[1:] == values[:-1] + 1).all())
            named_as_labels = with_role(replace(column, name="")).identifier
            labels_rows = (
                named_as_labels
                if self.written
                else counts_up and self.width > 2 and len(values) >= 10 and not column.coded
            )
        return replace(column, identifier=True) if labels_rows and column.kind != "text" else column


def _mark_in(rows: list[list[str]]) -> str | None:
    telling = []
    for cells in rows:
        found = (numeral(tidy(cell)) for cell in cells if "." in cell or "," in cell)
        telling += [number for number in found if number and len(number.marks) == 1]
        if len(telling) >= NUMERALS_TO_JUDGE:
            break
    return shown_mark(telling)


def _has_words(cells: tuple[str, ...], mark: str) -> bool:
    """Whether a sample of a column has more than the odd cell that is no plain number."""
    words = 0
    for cell in cells:
        try:
            float(cell if mark == "point" else cell.replace(",", "."))
            words += cell[0] == "0" and cell[1:2].isdigit()
        except ValueError:
            words += not is_gap(cell.strip())
    return words > 0.05 * len(cells)


def _has_na_among_numbers(cells: Cells) -> bool:
    return len(cells.spellings) < 20 and "NA" in map(tidy, cells.spellings) and not np.isnan(cells.numbers).all()
