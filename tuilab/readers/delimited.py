"""Read delimited text: as arrays where a block is regular, and row by row where it is not."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, pairwise

import numpy as np

from tuilab.engine.arrays import Floats, Mask
from tuilab.engine.errors import TuilabError
from tuilab.engine.source import Source
from tuilab.engine.table import Table
from tuilab.readers import limits
from tuilab.readers.ahead import worked_ahead
from tuilab.readers.blocks import BLOCK_BYTES, Block, joined
from tuilab.readers.decimals import plain_decimals
from tuilab.readers.fields import Fields, regular_fields
from tuilab.readers.grid import Grid
from tuilab.readers.header import SAMPLE_ROWS, find_header
from tuilab.readers.layout import SEPARATORS, Row, find_separator, separator_named, split, unclosed_quote
from tuilab.readers.report import Report

SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
# A wide table needs longer blocks, or the work for each column would outweigh the work for its cells.
CHARACTERS_A_COLUMN = 200
SPARE_ROOM = 1.1
COMMENT = re.compile(r'^[ "]*#[ \t]', re.MULTILINE)
# Comments and empty lines do not count towards the sample, however many there are.
SAMPLE = re.compile(rf"(?:(?:#.*\n|\n)*+(?:.*\n)?){{0,{SAMPLE_ROWS}}}")


def read_delimited(blocks: Iterator[Block], size: int, name: str, source: Source) -> Table:
    """`size` is the number of bytes that the blocks come from."""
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
    header = find_header([row for row in sample if row.cells], source.header_row, report)
    grid = Grid(header, sample, source, report)
    # Lines to come are taken to be about as long as the first. Room that is never written to costs no memory.
    expected = int(SPARE_ROOM * size * first.text.count("\n") / max(len(first.text), 1))
    for gatherer in grid.gatherers:
        gatherer.reserve(min(expected, size // grid.width, limits.MOST_CELLS // grid.width))
    _read_body(chain([_from_line(first, header.first_line)], blocks), separator, grid)
    return grid.table(name)


def _opening(blocks: Iterator[Block], line: int) -> Block:
    """The text from a line on, with enough rows to judge the layout by."""
    texts, lines, size = [], 0, 0
    for block in blocks:
        text = _from_line(block, line).text
        texts.append(text)
        lines += text.count("\n") - text.count("\n#")
        size += len(text)
        if lines > SAMPLE_ROWS or size > limits.MOST_LINE_CHARACTERS:
            break
    if not size:
        raise TuilabError(f"It has no line {line}. Give --header-row the line that holds the names.")
    return Block(line, "".join(texts))


def _from_line(block: Block, line: int) -> Block:
    skipped = max(0, line - block.line)
    return Block(block.line + skipped, block.text.split("\n", skipped)[-1])


def _read_body(blocks: Iterator[Block], separator: str, grid: Grid) -> None:
    # Once it has freed an array this large, glibc keeps each block's working memory for the next block
    # instead of returning it to the system. That saves a third of the time on a large file.
    np.empty(16 * BLOCK_BYTES, np.uint8)
    unfinished: Block | None = None
    notes: list[Row] = []
    parse = partial(_parsed, separator=separator, grid=grid)
    for block, parsed in worked_ahead(parse, joined(blocks, CHARACTERS_A_COLUMN * grid.width)):
        if unfinished:
            block, unfinished = Block(unfinished.line, unfinished.text + block.text), None
            parsed = parse(block)
        if block.text.isspace():
            continue
        if notes or not (parsed and _add_regular(block, *parsed, separator, grid)):
            rows, unfinished = split(block, separator)
            _check_spans(rows, separator, grid)
            # What looks like notes under the table waits, in case more rows follow.
            rows = notes + rows
            end = grid.end_of_data(rows)
            grid.add_rows(rows[:end])
            notes = rows[end:]
            if len(notes) > SAMPLE_ROWS:
                # Empty lines at the end wait on, since in a lone column they are gaps only if a value follows.
                end = max((place for place, row in enumerate(notes, 1) if row.cells), default=0)
                grid.add_rows(notes[:end])
                notes = notes[end:]
    if unfinished:
        raise unclosed_quote(unfinished.line)
    grid.skip_notes(notes)


def _check_spans(rows: Iterable[Row], separator: str, grid: Grid) -> None:
    """Two stray quotes can join whole rows into one cell that is valid in form."""
    delimiter = SEPARATORS.get(separator, separator)
    for line, cells in rows:
        lines = delimiter.join(cells).split("\n")
        if len(lines) > 1 and all(text.count(delimiter) == grid.width - 1 > 0 for text in lines):
            grid.report.say(
                "quotes that span rows",
                f"Quotes join lines {line} to {line + len(lines) - 1} into one row, though each looks like a row "
                "of its own. If they are separate rows, remove the quotes.",
            )


def _parsed(block: Block, separator: str, grid: Grid) -> tuple[Fields, Floats] | None:
    """The cells and their plain numbers, if every row is as long as the header. This changes nothing."""
    if separator == "aligned" or ("#" in block.text and COMMENT.search(block.text)):
        return None
    fields = regular_fields(block.text, SEPARATORS.get(separator, separator), grid.width)
    if fields is None:
        return None
    numbers = np.full(fields.starts.shape, np.nan)
    if numeric := [j for j, gatherer in enumerate(grid.gatherers) if not gatherer.verbatim]:
        mark = "," if grid.gatherers[0].mark == "comma" else "."
        parsed = plain_decimals(fields.data, fields.starts[numeric].ravel(), fields.ends[numeric].ravel(), mark)
        numbers[numeric] = parsed.reshape(len(numeric), -1)
    return fields, numbers


def _add_regular(block: Block, fields: Fields, numbers: Floats, separator: str, grid: Grid) -> bool:
    """Add a block of data rows. If it has anything else, add nothing and say so."""
    spelled = np.isnan(numbers)
    if _has_other_rows(fields, spelled, grid):
        return False
    lines = block.line + fields.lines[:-1]
    grid.add_lines(lines)
    if len(tall := np.flatnonzero(np.diff(fields.lines) > 1)):
        _check_spans(map(Row, lines[tall].tolist(), fields.rows(tall)), separator, grid)
    texts = fields.texts(spelled)
    stops = np.count_nonzero(spelled, axis=1).cumsum().tolist() if texts else [0] * grid.width
    for gatherer, column, (start, stop) in zip(grid.gatherers, numbers, pairwise([0, *stops]), strict=True):
        gatherer.add(texts[start:stop], column)
    return True


def _has_other_rows(fields: Fields, spelled: Mask, grid: Grid) -> bool:
    """Whether a row is empty or repeats the header. Such a row has no number under a name that is a word."""
    rows = np.flatnonzero(spelled[grid.worded].all(axis=0))
    if not len(rows):
        return False
    chosen = np.zeros_like(spelled)
    chosen[0, rows] = True
    rows = rows[list(map(grid.may_be_no_data, fields.texts(chosen)))]
    return any(map(grid.is_no_data, fields.rows(rows)))
