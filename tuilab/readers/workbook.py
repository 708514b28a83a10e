"""Read one sheet of an xlsx, xls or ods workbook, through the same decisions as delimited text."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import BinaryIO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from tuilab.engine.errors import TuilabError, listed, nearest
from tuilab.engine.source import Source
from tuilab.engine.table import Table
from tuilab.readers import limits
from tuilab.readers.grid import Grid
from tuilab.readers.header import NO_ROWS, SAMPLE_ROWS, find_header
from tuilab.readers.layout import Row
from tuilab.readers.report import Report

EXTENSIONS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
DIMENSION = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')


def read_workbook(stream: BinaryIO, name: str, source: Source) -> Table:
    report = Report()
    with _failures_explained():
        _check_archive(stream)
        stream.seek(0)
        sheet = _chosen_sheet(CalamineWorkbook.from_filelike(stream), source.sheet, report)
        limits.check_shape(sheet.total_height, sheet.total_width)
        cells: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    if not name.lower().endswith(EXTENSIONS) and "." in name:
        report.say("names", f"In spite of its name, {name} is an Excel or OpenDocument workbook, and was read as one.")
    report.reading["sheet"] = sheet.name
    mark = "," if source.decimal == "comma" else "."
    first = source.header_row if isinstance(source.header_row, int) else 1
    rows = [Row(line, [_text(cell, mark) for cell in row]) for line, row in enumerate(cells, 1) if line >= first]
    sample = [row for row in rows if any(row.cells)][:SAMPLE_ROWS]
    header = find_header(sample, source.header_row, report)
    # A sheet's own numbers are spelled here with one mark, which text cells must not outvote.
    grid = Grid(header, sample, source, report, known_mark="point")
    body = [row for row in rows if row.line >= header.first_line]
    end = grid.end_of_data(body)
    grid.add_rows(body[:end])
    grid.skip_notes(body[end:])
    return grid.table(name)


@contextmanager
def _failures_explained() -> Iterator[None]:
    damaged = TuilabError("It is a damaged workbook, or no workbook at all. Open it and save it again, or as CSV.")
    try:
        yield
    except PasswordError:
        raise TuilabError("The workbook has a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError, OverflowError):
        raise damaged from None
    except BaseException as error:
        # A panic in the Rust library arrives as a class that cannot be imported.
        if type(error).__name__ == "PanicException":
            raise damaged from None
        raise


def _check_archive(stream: BinaryIO) -> None:
    """Apply the limits before the library unpacks anything: it ends the process if memory runs out."""
    if stream.read(2) != b"PK":
        return
    with zipfile.ZipFile(stream) as archive:
        names = archive.namelist()
        if "content.xml" not in names and not any(name.startswith("xl/") for name in names):
            raise TuilabError(f"It is a zip archive of {listed(names, most=3)}, not a workbook. Unpack it first.")
        limits.check_size(sum(member.file_size for member in archive.infolist()), limits.MOST_WORKBOOK_BYTES)
        for name in names:
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as member:
                    if extent := DIMENSION.search(member.read(4096)):
                        columns = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(extent[1])))
                        limits.check_shape(int(extent[2]), columns)


def _chosen_sheet(workbook: CalamineWorkbook, given: str, report: Report) -> CalamineSheet:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if given:
        known = {str(number): name for number, name in enumerate(names, 1)}
        known |= {name.strip().casefold(): name for name in names}
        if (name := known.get(given.strip().casefold())) is None:
            raise TuilabError(f"It has no sheet {given}. {nearest(given, names)}")
        return workbook.get_sheet_by_name(name, load_merged_cells=False)
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    filled = []
    for name in visible:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height > 1:
            filled.append(sheet)
            # One column of lines is more likely a cover or notes than the data.
            if sheet.width > 1:
                break
    if not filled:
        raise TuilabError(NO_ROWS)
    sheet = filled[-1] if filled[-1].width > 1 else filled[0]
    if others := [name for name in visible if name != sheet.name]:
        report.say("sheets", f"The sheet {sheet.name} was read. To read {listed(others, last='or')}, set --sheet.")
    return sheet


def _text(cell: object, mark: str) -> str:
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    return cell.value if isinstance(cell, CellError) else str(cell)
