"""Decide, from the first rows, where a table starts and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import accumulate, count, pairwise

from tuilab.engine.errors import TuilabError
from tuilab.engine.table import Kind
from tuilab.readers import limits
from tuilab.readers.layout import Row, usual_width
from tuilab.readers.report import Report, quoted
from tuilab.readers.spelling import is_value, is_word, tidy

SAMPLE_ROWS = 100
NO_ROWS = "It has no data rows. Check that it was saved in full."
DECORATION = re.compile(r"```.*|~~~.*|(?=.*[-=]{3})[-=:+| ]*+")
DATE = re.compile(r"\d+[-/]\d")
BRACKETED = re.compile(r"[(\[].*[)\]]")
ORANGE_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["c", "continuous"], "numeric"),
    **dict.fromkeys(["d", "discrete"], "categorical"),
    **dict.fromkeys(["s", "string"], "text"),
    **dict.fromkeys(["t", "time"], "date"),
}
ORANGE_ROLES = {"", "class", "meta", "ignore", "weight"}


@dataclass(frozen=True)
class Header:
    """`names` has an empty one for each unnamed column, and the data starts at line `first_line`.

    `written` is the row of names as the file has it, if it has one. `kinds` and `roles` are what the file
    declares, by position.
    """

    names: list[str]
    first_line: int
    written: Row | None = None
    kinds: dict[int, Kind] = field(default_factory=dict)
    roles: dict[int, str] = field(default_factory=dict)


def is_filler(cells: list[str], width: int) -> bool:
    """Whether a row is empty, a comment, a code fence or a ruled line."""
    text = " ".join(cells).strip()
    if text.startswith("#"):
        return cells[0].lstrip().startswith("# ") or len(cells) != width
    return not text or (len(cells) != width and DECORATION.fullmatch(text) is not None)


def find_header(sample: list[Row], header_row: int | str, report: Report) -> Header:
    limits.check_shape(0, max((len(row.cells) for row in sample), default=0))
    # The lowest rows are the least likely to be a preamble.
    width = usual_width([cells for _, cells in sample if any(cells) and not cells[0].startswith("#")][-30:])
    width = width or usual_width(row.cells for row in sample)
    rows = [row for row in sample if not is_filler(row.cells, width)]
    rows = [row for row in rows if not DECORATION.fullmatch(" ".join(row.cells))]
    if not rows:
        raise TuilabError(NO_ROWS)
    valued = _columns_of_values(rows, width)
    written: Row | None = None
    if isinstance(header_row, int):
        written = _given_row(sample, header_row)
    elif header_row == "auto":
        written = _names_row(rows, width, valued) or _commented_names(sample, rows[0].line, width)
    report.reading["header_row"] = str(written.line) if written else "none"
    first_line = written.line if written else rows[_first_full(rows, width)].line
    above = [_tidied(row) for row in rows if row.line < first_line]
    below = [row for row in rows if row.line > first_line]
    if above and not isinstance(header_row, int):
        lines = f"Lines {above[0].line} to {above[-1].line} are" if above[1:] else f"Line {above[0].line} is"
        report.say(
            "skipped lines",
            f"{lines} above the table and not read as data: {quoted(' '.join(above[0].cells))}. "
            "If the column names are there, set --header-row.",
        )
    if written is None:
        if header_row == "auto":
            report.say(
                "no header",
                f"No header was found, so line {first_line} is data and the columns are named column_1, "
                f"column_2 and so on. If it holds the names, set --header-row {first_line}.",
            )
        return Header([""] * width, first_line)
    if not below:
        raise TuilabError(NO_ROWS)
    numbers = [cell for cell in written.cells if is_value(cell)]
    if header_row == "auto" and 2 * len(numbers) >= width and not _is_a_scale(numbers):
        report.say(
            "numbers as names",
            f"Line {written.line} was taken as the header, though it has numbers such as {numbers[0]}. "
            "If it is data, set --header-row none.",
        )
    names = _with_groups(written, above[-1]) if above else written.cells
    first_line = below[0].line
    if width == 1:
        # A lone column may begin with gaps, which are empty lines.
        line, cells = [row for row in sample if row.line < first_line and "".join(row.cells).strip()][-1]
        first_line = line + 1 + "".join(cells).count("\n")
    header = Header(_with_row_labels(names, below, width, report), first_line, written)
    return _past_description(header, below, valued, report)


def _tidied(row: Row) -> Row:
    return Row(row.line, [" ".join(tidy(cell).split()) for cell in row.cells])


def _columns_of_values(rows: list[Row], width: int) -> list[int]:
    """The positions at which the sample's lower rows hold mostly numbers or dates."""
    even = [row.cells for row in rows if len(row.cells) == width]
    lower = even[len(even) // 2 :][-8:]
    # Values outvote words, and win a tie, so that one stray word in a short file does not decide.
    votes = (
        sum(1.1 if is_value(text) else -is_word(text) for text in map(tidy, cells))
        for cells in zip(*lower, strict=True)
    )
    return [position for position, vote in enumerate(votes) if vote > 0]


def _holds_values(row: Row, width: int, valued: list[int]) -> bool:
    return len(row.cells) == width and any(is_value(tidy(row.cells[position])) for position in valued)


def _first_full(rows: list[Row], width: int) -> int:
    """The index of the first row that is as long as the table's rows and more than a title."""
    for index, (_, cells) in enumerate(rows):
        filled = [cell for cell in cells if cell.strip()]
        if len(cells) == width and (len(filled) > 1 or width == 1 or not is_word(filled[0].strip())):
            return index
    return 0


def _given_row(sample: list[Row], line: int) -> Row:
    for row in sample:
        if row.line == line and "".join(row.cells).strip():
            return _uncommented(_tidied(row))
    raise TuilabError(f"Line {line} holds no names. Give --header-row the line that does, or none.")


def _names_row(rows: list[Row], width: int, valued: list[int]) -> Row | None:
    if not valued:
        return _names_over_words(rows, width)
    # A line of export details can hold a number, so the data starts where several rows in a row do.
    start = next(
        (i for i in range(len(rows)) if all(_holds_values(row, width, valued) for row in rows[i : i + 3])),
        len(rows),
    )
    upper = rows[: start + 1]
    named = [row for row in map(_tidied, upper) if _could_be_names(row, width, valued, rows[-1])]
    if len(named) > 1 and _holds_values(named[-1], width, valued) and _names_in(named[-2]) >= width - 1:
        named.pop()  # The first data row, with a stray word in it.
    if not named:
        return None
    most = max(map(_names_in, named))
    best, *equals = (row for row in named if _names_in(row) == most)
    for row in equals:
        # Of equals, a later one is a row of units or a repeat, unless what came before stands apart.
        apart = not any(other.line == row.line - 1 for other in upper) or best.cells[0].endswith(":")
        if apart and row.cells != best.cells:
            best = row
    return _uncommented(best)


def _could_be_names(row: Row, width: int, valued: list[int], data: Row) -> bool:
    cells = row.cells
    if len(cells) != width:
        # One name may be lacking, over row labels. Other lengths are for the row check to report.
        all_words = all(map(is_word, filter(None, cells))) and not cells[0].startswith("%")
        return all_words and len(cells) >= min(2, width - 1)
    over_values = [cells[position] for position in valued]
    if words := list(filter(is_word, over_values)):
        # Beside numbers, a word such as 20+ or 5kg is more likely one of them.
        return not any(map(is_value, over_values)) or not all(word[0].isdigit() for word in words)
    if not any(map(is_value, over_values)):
        # Names such as Na, or names over the other columns only.
        return sum(map(bool, cells)) > 1 and any(cell.isalpha() for cell in over_values)
    return _is_a_scale(over_values) and not _is_a_scale([data.cells[p] for p in valued if p < len(data.cells)])


def _is_a_scale(cells: list[str]) -> bool:
    """Numbers as names: dates, years, wavelengths in even steps, or the 0, 1, 2 that pandas writes."""
    if len(cells) > 1 and all(map(DATE.match, cells)):
        return True
    unnamed_first = cells[:1] == [""]
    cells = cells[unnamed_first:]
    if not cells or not all(cell.isdecimal() and len(cell) < 6 for cell in cells):
        return False
    numbers = list(map(int, cells))
    steps = {after - before for before, after in pairwise(numbers)}
    years = len(numbers) > 1 and all(1900 <= number <= 2100 for number in numbers) and min(steps) > 0
    counts = numbers == list(range(len(numbers))) and (unnamed_first or len(numbers) > 2)
    return years or counts or (len(numbers) > 4 and len(steps) == 1 and min(steps) > 0)


def _names_in(row: Row) -> int:
    """How many cells could be names. A row of groups repeats itself, and units come in brackets."""
    return sum(
        cell != before and cell not in ("", "-") and not BRACKETED.fullmatch(cell)
        for before, cell in pairwise(["", *row.cells])
    )


def _names_over_words(rows: list[Row], width: int) -> Row | None:
    """With no numbers to go by, the first row holds names unless its words come again below it."""
    index = _first_full(rows, width)
    if index and len(rows[index - 1].cells) == width - 1 > 1:
        return _tidied(rows[index - 1])
    first = rows[index]
    below = [row.cells for row in rows[index + 1 :] if len(row.cells) == width and row.cells != first.cells]
    again = sum(bool(name) and any(cells[i : i + 1] == [name] for cells in below) for i, name in enumerate(first.cells))
    return None if 2 * again >= width else _uncommented(_tidied(first))


def _commented_names(sample: list[Row], first_line: int, width: int) -> Row | None:
    """Names in the comment just above the data, as numpy.savetxt writes them."""
    for row in sample:
        if row.line == first_line - 1 and row.cells and row.cells[0].startswith("#"):
            names = _uncommented(_tidied(row), alone=len(row.cells) == width + 1)
            if len(names.cells) == width and any(map(is_word, names.cells)):
                return names
    return None


def _uncommented(row: Row, alone: bool = False) -> Row:
    first, *rest = row.cells
    if first == "#" and alone:
        return Row(row.line, rest)
    return Row(row.line, [re.sub(r"^#+ ?(?!of )(?=\w)", "", first), *rest])


def _with_groups(names: Row, above: Row) -> list[str]:
    """Names that are empty or repeated, completed from a row of group names just above them."""
    if above.line != names.line - 1 or len(above.cells) != len(names.cells) or not any(above.cells[1:]):
        return names.cells
    times = Counter(names.cells)
    groups: Iterable[str] = accumulate(above.cells, lambda group, cell: cell or group)
    return [
        f"{group} {name}".strip() if name and times[name] > 1 else name or over
        for name, over, group in zip(names.cells, above.cells, groups, strict=True)
    ]


def _with_row_labels(names: list[str], below: list[Row], width: int, report: Report) -> list[str]:
    """R leaves out the name over its row labels. Rows that merely end in a separator look much the same."""
    longer = [row.cells for row in below if len(row.cells) == len(names) + 1 == width]
    distinct = len({cells[0] for cells in longer}) == len(longer)
    if distinct and 2 * sum(bool(cells[-1].strip()) for cells in longer) > len(below):
        report.say("row labels", "The header is one name short, so the first column is taken as row labels, as in R.")
        return ["", *names]
    return names


def _past_description(header: Header, below: list[Row], valued: list[int], report: Report) -> Header:
    """The header with the rows under the names that describe the columns: Orange's two, or units."""
    line, cells = _tidied(below[0])
    over_values = [cells[position] for position in valued if position < len(cells)]
    describes = any(map(is_word, over_values)) or set(cells) == {"-"}
    if any(map(is_value, over_values)) or not describes or len(cells) != len(header.names):
        return header
    if {"c", "d", "continuous", "discrete"} & set(cells) and all(c in ORANGE_KINDS or " " in c for c in cells):
        kinds: dict[int, Kind] = {i: ORANGE_KINDS.get(cell, "categorical") for i, cell in enumerate(cells)}
        if below[1:] and set(below[1].cells) <= ORANGE_ROLES:
            return replace(header, first_line=below[1].line + 1, kinds=kinds, roles=dict(enumerate(below[1].cells)))
        return replace(header, first_line=line + 1, kinds=kinds)
    # A label that comes again further down belongs to a data row, or to a repeat of the header.
    labels = [(i, cell) for i, cell in enumerate(cells) if i not in valued and is_word(cell)]
    if cells == header.names or any(row.cells[i : i + 1] == [cell] for row in below[1:] for i, cell in labels):
        return header
    report.say(
        "skipped lines",
        f"Line {line} has no numbers where the rows below do, so it was skipped as a row of units: "
        f"{quoted(', '.join(filter(None, cells)))}.",
    )
    return replace(header, first_line=line + 1)


def distinct_names(names: list[str], report: Report) -> list[str]:
    """A name for every column, each different from all the others."""
    taken, seen, result = set(names), set(), []
    suffixes = {name: count(2) for name in taken}
    for position, name in enumerate(names, 1):
        new = name
        if not name or name in seen:
            stem = new = name or f"column_{position}"
            while new in taken:
                new = f"{stem}_{next(suffixes[name])}"
            if name:
                report.say("repeated names", f"The name {name} is repeated, so column {position} is called {new}.")
        taken.add(new)
        seen.add(name)
        result.append(new)
    return result
