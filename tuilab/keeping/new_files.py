"""A new file read as the training file was, since a few rows may not show how they are written."""

import csv
import io
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tuilab.engine.errors import TuilabError, listed
from tuilab.engine.result import Result
from tuilab.engine.settings import Value
from tuilab.engine.table import Table
from tuilab.keeping.inputs import Input, as_read
from tuilab.readers import load
from tuilab.readers.blocks import BLOCK_BYTES
from tuilab.readers.files import Progress
from tuilab.readers.limits import MOST_BYTES
from tuilab.readers.overrides import EVERYWHERE, KIND_SETTINGS, SETTINGS_OF, items
from tuilab.readers.spelling import MARKERS

# The reading settings that say how a user's files are written. A file that contradicts the layout is read without it.
LAYOUT = ("encoding", "separator", "header_row", "decimal")
CARRIED = (*LAYOUT, "date_order", "missing_markers", "keep_markers")
DATE_ORDERS = ("dmy", "mdy", "ymd")
SORTS = {".arff": "an ARFF file"} | dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "a workbook")
NOT_NUMBERS = re.compile("is not a number|are not numbers")
ABOUT_FITTING = re.compile(r"\. in a formula|distort a fit|A fit that uses it|of mostly missing columns")
COMMA = "Numbers were read with a decimal comma, as in training. If that is wrong, set --decimal point."


def carried_reading(result: Result) -> dict[str, Value]:
    """The user's own reading settings, and what the training file showed that a few new rows may not."""
    source, detected = result.experiment.data, dict(result.problem.table.reading)
    given = {name: value for name, value in (source.changed() if source else {}).items() if name in CARRIED}
    unusual = [("header_row", "none"), ("decimal", "comma"), *(("date_order", order) for order in DATE_ORDERS)]
    if detected.get("separator") == "semicolon":
        unusual.append(("decimal", "point"))
    return {name: value for name, value in detected.items() if (name, value) in unusual} | given


def read_rows(
    data: str,
    inputs: Sequence[Input],
    carried: Mapping[str, Value],
    given: Mapping[str, Any],
    progress: Progress | None,
    as_written: Sequence[str] = (),
) -> Table:
    """A file, bundled set or standard input. The `given` reading settings replace those carried from training.

    The other columns named in `as_written` are read as text.
    """
    sort = SORTS.get(Path(data.lower().removesuffix(".gz")).suffix, "a text file")
    usable = SETTINGS_OF[sort] if data == "-" or os.path.exists(os.path.expanduser(data)) else EVERYWHERE
    carried = {name: value for name, value in carried.items() if name in usable and name not in given}
    lists = {name: _joined(parts) for name, parts in _lists(inputs, carried, as_written).items() if name in usable}
    settings = {**carried, **lists, **given}
    try:
        if layout := carried.keys() & set(LAYOUT):
            with _rereadable(data) as path:
                table = _by_either(path, settings, layout, inputs, progress)
        else:
            table = load(data, progress=progress, **settings)
    except TuilabError as error:
        flags = [f"--{name.replace('_', '-')} {value}" for name, value in carried.items()]
        lines = [line.removesuffix(" Leave its kind alone.") for line in error.args]
        lines += [f"The model needs {listed([each.name for each in inputs], most=12)}."] * bool(inputs)
        lines += [f"As in training, it was read with {listed(flags)}. Set another value to change that."] * bool(flags)
        raise TuilabError(*lines) from None
    return replace(table, notices=tuple(notice for notice in table.notices if not ABOUT_FITTING.search(notice)))


def _lists(inputs: Sequence[Input], carried: Mapping[str, Value], as_written: Sequence[str]) -> dict[str, list[str]]:
    """The settings that list markers or columns."""
    levels = {level for each in inputs for level in each.levels}
    # Whether NA is a level or a gap was settled by the training rows.
    markers = {"keep_markers": sorted(MARKERS & levels), "missing_markers": sorted({"NA"} - levels)}
    lists = {name: [*items(str(carried.get(name, ""))), *more] for name, more in markers.items()}
    for setting, kind in KIND_SETTINGS.items():
        lists[setting] = [as_read(each.name) for each in inputs if each.kind == kind]
    own = {as_read(each.name).casefold() for each in inputs}
    lists["as_text"] += [name for name in as_written if name.casefold() not in own]
    return lists


def _by_either(
    path: str, settings: Mapping[str, Any], layout: set[str], inputs: Sequence[Input], progress: Progress | None
) -> Table:
    """Read with training's `layout` settings, unless the file then makes less sense than without them."""

    def read(dropped: set[str]) -> Table:
        return load(path, progress=progress, **{name: each for name, each in settings.items() if name not in dropped})

    def gaps(table: Table) -> int:
        return sum(table[as_read(each.name)].missing for each in inputs)

    def marked(dropped: set[str]) -> Table:
        table = read(dropped)
        if "decimal" not in layout - dropped:
            return table
        if any(map(NOT_NUMBERS.search, table.notices)) and gaps(other := read(dropped | {"decimal"})) < gaps(table):
            return other
        return replace(table, notices=table.notices + (COMMA,) * (settings["decimal"] == "comma"))

    try:
        return marked(set())
    except TuilabError:
        # As little as possible is given up: one setting if that will do, and otherwise all.
        for dropped in [*({name} for name in LAYOUT if name in layout), *[layout] * (len(layout) > 1)]:
            with suppress(TuilabError):
                return marked(dropped)
        raise


@contextmanager
def _rereadable(data: str) -> Iterator[str]:
    """The path of the data or, since a pipe can be read only once, of a copy of it."""
    path = Path(os.path.expanduser(data))
    if not (sys.stdin and not sys.stdin.isatty() if data == "-" else path.is_fifo()):
        yield data
        return
    try:
        with tempfile.TemporaryDirectory() as folder, sys.stdin.buffer if data == "-" else path.open("rb") as pipe:
            copy = Path(folder, "standard input" if data == "-" else path.name)
            with copy.open("wb") as file:
                # One block too many is enough for the reader to refuse it.
                while file.tell() <= MOST_BYTES and (block := pipe.read(BLOCK_BYTES)):
                    file.write(block)
            yield str(copy)
    except OSError as error:
        raise TuilabError(f"Cannot keep a copy of what was piped in: {error.strerror}. Give a file instead.") from None


def _joined(parts: Iterable[str]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="").writerow(parts)
    return text.getvalue()
