"""Read delimited text: through NumPy's C reader where a block is regular, and row by row where it is not."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from tuilab.engine.errors import TuilabError
from tuilab.engine.source import Source
from tuilab.engine.table import Table
from tuilab.readers import limits
from tuilab.readers.blocks import Block
from tuilab.readers.cells import LARGEST_PLAIN
from tuilab.readers.grid import Grid
from tuilab.readers.header import SAMPLE_ROWS, find_header
from tuilab.readers.layout import SEPARATORS, Row, find_separator, separator_named, split, unclosed_quote
from tuilab.readers.report import Report

SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
# Comments and empty lines do not count towards the sample, however many there are.
SAMPLE = re.compile(rf"(?:(?:#.*\n|\n)*+.*\n){{0,{SAMPLE_ROWS}}}")


def read_delimited(blocks: Iterator[Block], name: str, source: Source) -> Table:
    report = Report()
    report.reading["encoding"] = source.encoding
    first = _opening(blocks, source.header_row if isinstance(source.header_row, int) else 1)
    separator = source.separator
    if declared := SEPARATOR_LINE.match(first.text):
        first = _from_line(first, first.line + 1)
        separator = declared[1] if separator == "auto" else separator
    text = sampled[0] if (sampled := SAMPLE.match(first.text)) else ""
    separator = find_separator(text) if separator == "auto" else separator_named(separator)
    report.reading["separator"] = separator
    sample, unfinished = split(Block(first.line, text), separator)
    if unfinished and len(sample) < 3:
        sample, unfinished = split(first, separator)
        if unfinished and len(sample) < 3:
            raise unclosed_quote(unfinished.line)
    header = find_header(sample[: 100 * SAMPLE_ROWS], source.header_row, report)
    grid = Grid(header, sample, source, report)
    _read_body(chain([_from_line(first, header.first_line)], blocks), separator, grid)
    return grid.table(name)


def _opening(blocks: Iterator[Block], line: int) -> Block:
    """The text from a line on, with enough rows to judge the layout by."""
    texts, lines, size = [], 0, 0
    for block in blocks:
        text = _from_line(block, line).text
        texts.append(text)
        lines += text.count("\n")
        size += len(text)
        if lines > SAMPLE_ROWS or size > limits.MOST_LINE_CHARACTERS:
            break
    if not lines:
        raise TuilabError(f"It has no line {line}. Give --header-row the line that holds the names.")
    return Block(line, "".join(texts))


def _from_line(block: Block, line: int) -> Block:
    skipped = max(0, line - block.line)
    return Block(block.line + skipped, block.text.split("\n", skipped)[-1])


def _read_body(blocks: Iterator[Block], separator: str, grid: Grid) -> None:
    unfinished: Block | None = None
    notes: list[Row] = []
    for block in blocks:
        if unfinished:
            block, unfinished = Block(unfinished.line, unfinished.text + block.text), None
        if notes or not _read_regular(block, separator, grid):
            rows, unfinished = split(block, separator)
            _check_spans(rows, SEPARATORS.get(separator, separator), grid)
            # What looks like notes under the table waits, in case more rows follow.
            rows = notes + rows
            end = grid.end_of_data(rows)
            grid.add_rows(rows[:end])
            notes = rows[end:]
            if len(notes) > SAMPLE_ROWS:
                grid.add_rows(notes)
                notes = []
    if unfinished:
        raise unclosed_quote(unfinished.line)
    grid.skip_notes(notes)


def _check_spans(rows: list[Row], delimiter: str, grid: Grid) -> None:
    """Two stray quotes can join whole rows into one cell that is valid in form."""
    if not rows or grid.width < 2:
        return
    following = [row.line for row in rows[1:]] + [0]
    for (line, cells), next_line in zip(rows, following, strict=True):
        if next_line != line + 1:
            lines = delimiter.join(cells).split("\n")
            if len(lines) > 1 and all(text.count(delimiter) == grid.width - 1 for text in lines):
                grid.report.say(
                    "quotes that span rows",
                    f"Quotes join lines {line} to {line + len(lines) - 1} into one row, though each looks "
                    "like a row of its own. If they are separate rows, remove the quotes.",
                )


def _read_regular(block: Block, separator: str, grid: Grid) -> bool:
    """Add a block that has one data row on each line. If it has anything else, add nothing and say so."""
    text = block.text
    spaced = separator == "space"
    # NumPy does not take a quote after a space as opening a cell.
    if not text.strip() or separator == "aligned" or ('"' in text and not spaced and ' "' in text):
        return False
    delimiter = SEPARATORS.get(separator, separator)
    lines = text.split("\n")
    # With a copy of the first line at the end, a quote left open shows as a row too few.
    lines[-1] = lines[0]
    if not lines[0].strip():
        return False
    padded = _has_leading_zeros(text, delimiter)
    as_floats = [gatherer.all_plain and not padded for gatherer in grid.gatherers]
    spare = int(not spaced and lines[0].endswith(delimiter) and lines[0].count(delimiter) == grid.width)
    fields = np.dtype([("", float if plain else object) for plain in as_floats + [False] * spare])
    try:
        rows = np.loadtxt(lines, fields, comments=None, delimiter=None if spaced else delimiter, quotechar='"', ndmin=1)
    except (ValueError, TypeError):
        return False
    if len(rows) != len(lines):
        return False
    columns: list[Any] = [rows[field][:-1] for field in fields.names or ()]
    if spare and columns.pop().any():
        return False
    columns = [np.ascontiguousarray(c) if plain else c.tolist() for c, plain in zip(columns, as_floats, strict=True)]
    if not all(np.abs(c).max() < LARGEST_PLAIN for c, plain in zip(columns, as_floats, strict=True) if plain):
        return False
    if not as_floats[0] and (not any(as_floats) or "#" in text):
        doubtful = (row for row, cell in enumerate(columns[0]) if grid.may_be_no_data(cell))
        if any(grid.is_no_data([str(cell) for cell in rows[row].item()[: grid.width]]) for row in doubtful):
            return False
    grid.add_lines(list(range(block.line, block.line + len(rows) - 1)))
    for gatherer, column, plain in zip(grid.gatherers, columns, as_floats, strict=True):
        if plain:
            gatherer.add_numbers(column)
        else:
            gatherer.add(column)
    return True


def _has_leading_zeros(text: str, delimiter: str) -> bool:
    """Whether a cell may start like 007, which NumPy would read as 7."""
    data = np.frombuffer(b"\n" + text.encode(errors="replace"), np.uint8)
    before, zero, after = data[:-2], data[1:-1], data[2:]
    # Line feed, tab, space and quote are the bytes up to the quote.
    starts = (before <= ord('"')) | (before == delimiter.encode(errors="replace")[-1])
    return bool((starts & (zero == ord("0")) & (after - ord("0") < 10)).any())
