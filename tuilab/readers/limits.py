"""How much one file may hold. docs/data.md states the same figures."""

from tuilab.engine.errors import TuilabError

MOST_BYTES = 2_000_000_000
# A workbook is unpacked whole, and takes several times its size in memory.
MOST_WORKBOOK_BYTES = 500_000_000
MOST_LINE_CHARACTERS = 16_000_000
MOST_COLUMNS = 50_000
MOST_ROWS = 20_000_000
MOST_CELLS = 200_000_000


def check_size(size: int, most: int) -> None:
    if size > most:
        raise TuilabError(
            f"It holds more than the limit of {most / 1e6:,.12g} MB. Keep fewer rows or columns in the file."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, most, noun in (
        (columns, MOST_COLUMNS, "columns"),
        (rows, MOST_ROWS, "rows"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most:
            raise TuilabError(f"It has more than the limit of {most:,} {noun}. Keep fewer in the file.")
