"""Tables made from Python values: a dict of arrays or lists, or a pandas or polars frame."""

import math
from collections.abc import Hashable, Mapping
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from numbers import Number
from typing import Any

import numpy as np

from tuilab.engine.errors import TuilabError, listed
from tuilab.engine.roles import with_role
from tuilab.engine.table import Column, Table

# The types of polars that NumPy lacks, or would spread over several columns.
BEYOND_NUMPY = ("Int128", "UInt128", "Struct", "Array")


def as_table(data: Any) -> Table:
    """`data` as a Table. NumPy arrays of float64 are shared, not copied. Single values make one row."""
    if isinstance(data, Table):
        return data
    if type(data).__name__ == "LazyFrame":
        raise TuilabError("The data is a lazy frame, which has no rows yet. Give its collect().")
    names = data.keys() if hasattr(data, "keys") else getattr(data, "columns", None)
    if names is None:
        raise TuilabError(
            f"The data must be a table, a dict of arrays or a data frame, not {type(data).__name__}. "
            "To read a file or a bundled set, use tuilab.load."
        )
    if len(set(map(str, names))) < len(names):
        raise TuilabError("Two columns of the data have the same name. Rename one.")
    if isinstance(data, Mapping):
        _check_aligned(data)
    columns = tuple(with_role(_column(str(name), data[name])) for name in names)
    lengths = {len(column.values): column.name for column in columns}
    if len(lengths) > 1:
        sizes = [f"{name} has {length:,}" for length, name in lengths.items()]
        raise TuilabError(f"The columns must have the same number of rows, but {listed(sizes)}.")
    if not any(lengths):
        raise TuilabError("The data has no rows.")
    return Table(columns)


def _check_aligned(data: Mapping[Any, Any]) -> None:
    """pandas pairs the rows of series by label, and a table pairs them by place."""
    labelled = [(name, given.index) for name, given in data.items() if hasattr(given, "iloc")]
    for (first, labels), (second, others) in pairwise(labelled):
        if not labels.equals(others):
            raise TuilabError(
                f"The series {first} and {second} have different indexes, so their rows may not pair up. "
                "Give pandas.DataFrame(data) to pair them by index, or each one's to_numpy() to pair them by place."
            )


def _column(name: str, given: Any) -> Column:
    if type(given) is np.ndarray and given.ndim == 1 and given.dtype.kind == "f":
        return _numeric(name, given)
    if isinstance(given, np.ndarray) and hasattr(given, "mask"):
        given = given.tolist()
    dtype = getattr(given, "dtype", None)
    # The categories of polars' Categorical are shared among columns, in the order that the process met them.
    declared = None if type(dtype).__name__ == "Categorical" else getattr(dtype, "categories", None)
    # NumPy would round whole-number categories to make room for a gap.
    if type(dtype).__name__ in BEYOND_NUMPY or (declared is not None and np.asarray(declared).dtype.kind in "iu"):
        values = np.fromiter(given.to_list(), object)
    elif isinstance(given, list | tuple):
        # A list that mixes words with NaN would otherwise turn the NaN into a word.
        values = np.array(given, dtype=object)
    else:
        values = np.atleast_1d(given)
        # A pandas frame is often edited in place, while a result made from it is still being read.
        values = np.array(values, copy=True if hasattr(given, "iloc") else None)
    if values.ndim != 1:
        raise TuilabError(f"The column {name} must be one-dimensional, but its shape is {values.shape}.")
    if declared is None and values.dtype.kind in "fiub":
        return _numeric(name, values)
    if values.dtype.kind in "Mm":
        origin = np.datetime64(0, "s") if values.dtype.kind == "M" else np.timedelta64(0, "s")
        elapsed = (values - origin) / np.timedelta64(1, "s")
        return Column(name, "date" if values.dtype.kind == "M" else "numeric", elapsed)
    cells = list(map(_cell, values.tolist()))
    present = [cell for cell in dict.fromkeys(cells) if not _is_gap(cell)]
    if declared is None and (column := _from_objects(name, cells, present)):
        return column
    levels = list(map(_cell, declared)) if declared is not None else sorted(present, key=str)
    labels = {label: code for code, label in enumerate(dict.fromkeys(map(_spelled, levels)))}
    codes = {level: labels[_spelled(level)] for level in levels}
    return Column(name, "categorical", np.array([codes.get(cell, -1) for cell in cells], int), tuple(labels))


def _cell(given: Any) -> Hashable:
    """What holds other values counts as its text."""
    return given if isinstance(given, Hashable) and type(given) is not tuple else str(given)


def _from_objects(name: str, cells: list[Any], present: list[Any]) -> Column | None:
    """A column of Python's numbers, dates or durations, if that is all it holds."""
    if present and all(isinstance(cell, timedelta) for cell in present):
        lengths = {cell: cell.total_seconds() for cell in present}
        return _numeric(name, np.array([lengths.get(cell, math.nan) for cell in cells]))
    dated = bool(present) and all(isinstance(cell, date) for cell in present)
    if not dated and not all(isinstance(cell, Number | np.bool_) and not isinstance(cell, complex) for cell in present):
        return None
    try:
        numbers = {cell: seconds(cell) if dated else float(cell) for cell in present}
    except OverflowError:
        raise TuilabError(f"The column {name} has a number beyond about 1e308, which cannot be held.") from None
    values = np.array([numbers.get(cell, math.nan) for cell in cells])
    return Column(name, "date", values) if dated else _numeric(name, values)


def seconds(moment: date) -> float:
    """Since 1970. A moment that names no time zone is in UTC."""
    moment = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _spelled(level: Any) -> str:
    return str(level).removesuffix(".0") if isinstance(level, float) else str(level)


def _numeric(name: str, values: Any) -> Column:
    """As float64, with infinities as gaps."""
    values = values.astype(np.float64, copy=False)
    # A finite sum of squares shows in one quick pass that there is nothing to mend and nothing to count.
    if not math.isfinite(np.vdot(values, values)):
        return Column(name, "numeric", np.where(np.isinf(values), np.nan, values))
    column = Column(name, "numeric", values)
    vars(column)["missing"] = 0
    return column


def _is_gap(cell: Any) -> bool:
    # pandas' NA refuses to be compared, and NaN and NaT differ from themselves.
    return cell is None or type(cell).__name__ == "NAType" or cell != cell
