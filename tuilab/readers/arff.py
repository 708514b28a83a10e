"""Read ARFF as Weka does: quoting, sparse rows, dates, row weights and the declared order of levels."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.errors import TuilabError, counted, nearest
from tuilab.engine.roles import with_role
from tuilab.engine.source import Source
from tuilab.engine.table import Column, Kind, Table
from tuilab.readers import limits
from tuilab.readers.blocks import Block
from tuilab.readers.cautions import point_out
from tuilab.readers.cells import Cells, Gatherer
from tuilab.readers.overrides import overridden
from tuilab.readers.report import Report, quoted
from tuilab.readers.spelling import composed

# Commas and blanks only separate. A lone quote is matched so that it can be reported.
TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[{}'"]|[^\s,{}%'"]+""", re.ASCII)
NEEDS_TOKENS = re.compile(r"""['"%{}]|[^ -~\t]""")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
NUMERIC_TYPE = re.compile(r"(?:numeric|real|integer)(?:$|[\[(])")
# Only so many cells are held as text at once, however few lines of a sparse file they take.
CELLS_AT_ONCE = 50_000

Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    pattern: str = "yyyy-MM-dd'T'HH:mm:ss"

    @property
    def omitted(self) -> str:
        """The token that a sparse row means by leaving this attribute out."""
        if self.levels:
            return "'" + self.levels[0].replace("\\", "\\\\") + "'"
        return "0" if self.kind == "numeric" else "?"


def read_arff(blocks: Iterator[Block], name: str, source: Source) -> Table:
    text = _tokenised(blocks)
    attributes, outputs = _read_header(text)
    gatherers = [Gatherer(verbatim=attribute.kind != "numeric") for attribute in attributes]
    omitted = [attribute.omitted for attribute in attributes]
    lines: list[int] = []
    weights: dict[int, float] = {}
    for batch in _batches(text, len(attributes)):
        rows = []
        for line, tokens in batch:
            if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
                weights[len(lines)] = _weight(tokens[-2], line)
                del tokens[-3:]
            rows.append(_sparse(tokens, omitted, line) if tokens[0] == "{" else _dense(tokens, len(omitted), line))
            lines.append(line)
        for gatherer, cells in zip(gatherers, zip(*rows, strict=True), strict=True):
            gatherer.add(cells)
    if not lines:
        raise TuilabError("It has no data rows after @data. Check that it was saved in full.")
    report = Report()
    columns = [_column(a, g.finish(), lines, report) for a, g in zip(attributes, gatherers, strict=True)]
    table = Table(tuple(columns), name, reading=(("encoding", source.encoding),))
    table = overridden(replace(table, target=table[outputs[0]].name if outputs else columns[-1].name), source)
    point_out(table.columns, lines[-1], report)
    row_weights = _row_weights(weights, len(lines), report)
    return replace(table, weights=row_weights, notices=table.notices + report.notices)


def _tokenised(blocks: Iterator[Block]) -> Iterator[Line]:
    """The tokens of each line that has any. Quotes stay on, since '?' is a level and ? is a gap."""
    for block in blocks:
        for line, text in enumerate(block.text.split("\n"), block.line):
            if not NEEDS_TOKENS.search(text):
                tokens = text.replace(",", " ").split()
            else:
                tokens = [token for token in TOKEN.findall(text) if token[0] != "%"]
                if "'" in tokens or '"' in tokens:
                    raise TuilabError(f"A quote that opens on line {line} is not closed. Close it, or remove it.")
            if tokens and not tokens[0].startswith("```"):
                yield line, tokens


def _batches(text: Iterator[Line], width: int) -> Iterator[list[Line]]:
    """A few rows at a time. Sparse rows are counted well ahead, so that too many are refused early."""
    rows, size = 0, max(100, CELLS_AT_ONCE // width)
    while True:
        ahead, tokens = [], 0
        for line in text:
            ahead.append(line)
            tokens += len(line[1])
            if tokens >= CELLS_AT_ONCE and len(ahead) >= size:
                break
        if not ahead:
            return
        rows += len(ahead)
        limits.check_shape(rows, width)
        yield from (ahead[start : start + size] for start in range(0, len(ahead), size))


def _unquoted(token: str) -> str:
    if token[0] in "'\"":
        token = re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return composed(token)


def _read_header(text: Iterator[Line]) -> tuple[list[Attribute], list[str]]:
    """The attributes, and the outputs that a KEEL file names."""
    attributes: dict[str, Attribute] = {}
    outputs: list[str] = []
    for line, (keyword, *rest) in text:
        match keyword.lower():
            case "@attribute":
                attribute = _attribute(rest, line, text)
                if attributes.setdefault(attribute.name, attribute) is not attribute:
                    raise TuilabError(f"Line {line} declares {attribute.name} a second time. Rename one of them.")
                limits.check_shape(0, len(attributes))
            case "@output" | "@outputs":
                outputs = list(map(_unquoted, rest))
            case "@data" if attributes:
                return list(attributes.values()), outputs
            case "@relation" | "@input" | "@inputs":
                pass
            case _:
                expected = "@attribute or @data" if attributes else "@attribute"
                raise TuilabError(f"Line {line} starts with {quoted(keyword)} where {expected} should be. Correct it.")
    raise TuilabError("It has no @data line, so no rows. Check that it was saved in full.")


def _attribute(tokens: list[str], line: int, following: Iterator[Line]) -> Attribute:
    if len(tokens) < 2:
        raise TuilabError(f"The attribute on line {line} needs a name and a type, as in @attribute age numeric.")
    name, declared, rest = _unquoted(tokens[0]), tokens[1].lower(), tokens[2:]
    if not name:
        raise TuilabError(f"The attribute on line {line} has an empty name. Give it one.")
    if declared == "{":
        while "}" not in rest:
            more = next(following, (0, ["@"]))[1]
            if more[0].startswith("@"):
                raise TuilabError(f"The levels of {name} on line {line} have no closing brace. Add one.")
            rest += more
        levels = tuple(map(_unquoted, rest[: rest.index("}")]))
        if twice := [level for level, times in Counter(levels).items() if times > 1]:
            raise TuilabError(f"{name} on line {line} declares the level {twice[0]} twice. Remove one.")
        return Attribute(name, "categorical", levels)
    if NUMERIC_TYPE.match(declared):
        return Attribute(name, "numeric")
    if declared == "string":
        return Attribute(name, "text")
    if declared == "date":
        return Attribute(name, "date", pattern=_unquoted(rest[0])) if rest else Attribute(name, "date")
    if declared == "relational":
        raise TuilabError(
            f"{name} on line {line} is relational: it holds a table in each cell, which a regression cannot "
            "use. Flatten the file in Weka first."
        )
    raise TuilabError(
        f"{name} on line {line} has the unknown type {quoted(tokens[1])}. Use numeric, string, date or levels "
        "in braces, and put quotes round a name with spaces."
    )


def _dense(tokens: list[str], width: int, line: int) -> list[str]:
    if len(tokens) != width:
        raise TuilabError(
            f"Line {line} has {counted(len(tokens), 'value')} and the header declares {width}. "
            "Write ? for a gap, and put quotes round a value with spaces."
        )
    return tokens


def _sparse(tokens: list[str], omitted: list[str], line: int) -> list[str]:
    indices, values = tokens[1:-1:2], tokens[2:-1:2]
    positions = [int(index) for index in indices if index.isdecimal() and len(index) < 9]
    well_formed = tokens[-1] == "}" and len(indices) == len(values) == len(set(positions))
    if not well_formed or max(positions, default=0) >= len(omitted):
        raise TuilabError(
            f"The sparse row on line {line} must be pairs of a position and a value in braces, "
            f"with each position once and from 0 to {len(omitted) - 1}."
        )
    row = omitted.copy()
    for position, value in zip(positions, values, strict=True):
        row[position] = value
    return row


def _weight(token: str, line: int) -> float:
    weight = _number(token)
    if weight is None or not 0 <= weight < np.inf:
        raise TuilabError(f"The weight {quoted(token)} on line {line} must be a number of at least 0.")
    return weight


def _row_weights(given: dict[int, float], rows: int, report: Report) -> Floats | None:
    if not given:
        return None
    report.say("weights", f"The file gives a weight to {counted(len(given), 'row')}; any other row has weight 1.")
    weights = np.ones(rows)
    weights[list(given)] = list(given.values())
    return weights


def _number(text: str) -> float | None:
    try:
        return None if "_" in text else float(text)
    except ValueError:
        return None


def _column(attribute: Attribute, cells: Cells, lines: list[int], report: Report) -> Column:
    name, kind, levels = attribute.name, attribute.kind, attribute.levels
    # KEEL writes <null> for a gap.
    texts = {code: _unquoted(token) for code, token in enumerate(cells.spellings) if token not in ("?", "<null>")}
    if kind == "text":
        levels = tuple(dict.fromkeys(texts.values()))
    read: Callable[[str], float | None] = _number
    if kind == "date":
        from tuilab.readers.java_dates import seconds_in

        read = partial(seconds_in, attribute.pattern)
    elif kind != "numeric":
        read = {level: code for code, level in enumerate(levels)}.get
    values = np.full(len(cells.spellings), np.nan)
    for code, text in texts.items():
        if (value := read(text)) is None:
            raise TuilabError(
                f"{quoted(text)} on line {lines[cells.first_row(code)]} is not {_wanted(attribute, text)}"
            )
        values[code] = value
    if infinite := cells.counts[np.isinf(values)].sum():
        report.say("infinite values", f"{name} has {counted(infinite, 'infinite value')}, read as missing.")
        values[np.isinf(values)] = np.nan
    if kind in ("numeric", "date"):
        return with_role(Column(name, kind, cells.with_values(values)))
    column = Column(name, kind, np.nan_to_num(values, nan=-1).astype(np.intp)[cells.codes], levels)
    # Declared levels stay categories even if they name the rows.
    return replace(column, identifier=with_role(column).kind != kind)


def _wanted(attribute: Attribute, text: str) -> str:
    if attribute.kind == "numeric":
        return f"a number, as {attribute.name} is declared to be. Correct it, or write ? for a gap."
    if attribute.kind == "date":
        return f"a date in the pattern of {attribute.name}, {attribute.pattern}. Correct one or the other."
    return f"a declared level of {attribute.name}. {nearest(text, attribute.levels)}"
