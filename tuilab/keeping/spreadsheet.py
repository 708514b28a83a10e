"""CSV in which numbers keep every digit, and text is never taken for a formula."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuilab.engine.text import literal

# What a spreadsheet would work out, unless it is a plain number.
FORMULA = re.compile(r"(?![-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\Z)\s*[-=+@－＝＋＠]")
ROWS_AT_ONCE = 20_000


def as_csv(columns: Mapping[str, NDArray[Any]]) -> str:
    """A header, then a line for each row. A number that is not finite is an empty cell."""
    pieces = [",".join(map(_cell, columns))]
    for start in range(0, max(map(len, columns.values())), ROWS_AT_ONCE):
        cells = (_cells(column[start : start + ROWS_AT_ONCE]) for column in columns.values())
        pieces.append("\n".join(map(",".join, zip(*cells, strict=True))))
    return "\n".join([*pieces, ""])


def _cells(column: NDArray[Any]) -> list[str]:
    values = column.tolist()
    if column.dtype.kind not in "if":
        return list(map({text: _cell(text) for text in set(values)}.__getitem__, values))
    cells = list(map(repr, values))
    if (column == np.round(column)).any():
        cells = [cell.removesuffix(".0") for cell in cells]
    for row in np.flatnonzero(~np.isfinite(column)).tolist():
        cells[row] = ""
    return cells


def _cell(text: str) -> str:
    # Where semicolons part the cells, a spreadsheet starts a new one after each, in spite of quotes.
    text = ";".join("'" * bool(FORMULA.match(part.lstrip('"'))) + part for part in literal(text).split(";"))
    return '"' + text.replace('"', '""') + '"' if re.search('[,;"]', text) else text
