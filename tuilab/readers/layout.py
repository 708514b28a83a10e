"""Decide what separates the cells of a text file, and split its lines into rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from tuilab.engine.errors import TuilabError, listed
from tuilab.readers.blocks import Block
from tuilab.readers.spelling import is_value, tidy

# In order of preference. `space` is any run of blanks. `aligned` is two or more, so that a cell can hold
# one; it and `none` split at the ASCII unit separator.
SEPARATORS = {
    "tab": "\t",
    "semicolon": ";",
    "bar": "|",
    "comma": ",",
    "space": " ",
    "aligned": "\x1f",
    "none": "\x1f",
}
SIGN_OF_WRONG_SPLIT = re.compile(r'[\t;|]|^"|"$|,\S|,$|\d +[-+]?\d|  ')
LINES_TO_JUDGE = 40


class Row(NamedTuple):
    line: int
    cells: list[str]


def separator_named(given: str) -> str:
    """The name of a separator that was typed, or the character itself if it has no name."""
    character = "\t" if given == "\\t" else given
    if given in SEPARATORS or (len(character) == 1 and character not in '"\r\n'):
        return next((name for name, known in SEPARATORS.items() if known == character), given)
    raise TuilabError(
        f"The separator must be one character, {listed(list(SEPARATORS), most=9, last='or')}, not {given!r}."
    )


def find_separator(sample: str) -> str:
    """The separator that splits the sample into the most even rows of the cleanest cells."""
    lines = [line for line in sample.split("\n") if line.strip() and not line.startswith(("#", "```"))]
    if not lines:
        lines = sample.split("\n")
    if _is_one_column_of_values(lines):
        return "none"
    text = "\n".join(lines[:1] + lines[1:][-LINES_TO_JUDGE:]) + "\n"
    candidates = [name for name, character in SEPARATORS.items() if character in text and name != "none"]
    if "  " in text or "\t" in text:
        candidates += ["space", "aligned"]
    if candidates == ["comma"] and all("," in line for line in lines):
        return "comma"
    scores = {name: _score(text, name) for name in candidates}
    best = max(scores, key=scores.__getitem__, default="none")
    return best if scores.get(best) else "none"


def _is_one_column_of_values(lines: list[str]) -> bool:
    """One name above cells such as 1,5 or 2024-01-31 09:30, which only seem to hold a separator."""
    name, *cells = (line.strip() for line in lines)
    if re.search(r"[\t;|,]", name) or not all(is_value(cell) and cell.count(",") < 2 for cell in cells):
        return False
    return " " not in name or (bool(cells) and not any(" " in cell for cell in cells))


def _score(text: str, separator: str) -> float:
    try:
        rows = [row.cells for row in split(Block(1, text), separator)[0]]
    except TuilabError:
        return 0
    width = usual_width(rows)
    even = [row for row in rows if len(row) == width]
    cells = [tidy(cell) for row in even[-10:] for cell in row]
    if width < 2 or len(even) < 0.3 * len(rows):
        return 0
    if separator == "space" and '"' not in text and not any(map(is_value, cells)) and len(even) < len(rows):
        return 0
    clean = sum(is_value(cell) or not SIGN_OF_WRONG_SPLIT.search(cell) for cell in cells)
    divided = sum(len(row) > 1 for row in rows)
    score = (len(even) + divided) / len(rows) + clean / len(cells) + 0.25 * (len(rows[0]) == width)
    # Blanks occur inside ordinary cells, so they must split clearly better than any other separator.
    return score - 0.2 * (separator in ("space", "aligned"))


def usual_width(rows: Iterable[list[str]]) -> int:
    """The row length that accounts for most cells."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width] * min(width, 4), -width), default=0)


def split(block: Block, separator: str) -> tuple[list[Row], Block | None]:
    """The rows of a block, and the lines of its last row if a quote is still open there."""
    lines = io.StringIO(_with_plain_blanks(block.text, separator)).readlines()
    delimiter = SEPARATORS.get(separator, separator)
    # Only an open quote keeps the added blank line from coming back as an empty row.
    reader = csv.reader([*lines, "\n"], delimiter=delimiter, skipinitialspace=True)
    rows: list[Row] = []
    start = 0
    try:
        for cells in reader:
            end = reader.line_num
            if end > len(lines):
                return rows, Block(block.line + start, "".join(lines[start:])) if cells else None
            if end > start + 1:
                # A stray quote pairs up with some later one, and seldom at the end of a cell.
                next(csv.reader(lines[start:end], delimiter=delimiter, skipinitialspace=True, strict=True))
            rows.append(Row(block.line + start, cells))
            start = end
    except csv.Error:
        if '"' not in lines[start]:
            raise TuilabError(
                f"Line {block.line + start} has a cell longer than the limit of {csv.field_size_limit():,} "
                "characters. Shorten it, or check --separator."
            ) from None
    raise unclosed_quote(block.line + start)


def unclosed_quote(line: int) -> TuilabError:
    return TuilabError(f"A quote that opens on line {line} is not closed. Close it, or remove it.")


def _with_plain_blanks(text: str, separator: str) -> str:
    if separator not in ("space", "aligned"):
        return text
    text = "\n".join(line.strip() for line in text.split("\n"))
    return text.replace("\t", " ") if separator == "space" else re.sub(r"[ \t]{2,}|\t", "\x1f", text)
