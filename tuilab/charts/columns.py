"""Charts of a table's columns."""

import numpy as np

from tuilab.charts.chart import Axis, Chart, Series, extent, jittered, pieces, scatter
from tuilab.charts.rulers import round_numbers
from tuilab.engine.arrays import Floats
from tuilab.engine.correlation import correlate
from tuilab.engine.table import Column

MOST_BINS = 30
# The share of its slot that a level's bar fills.
BAR_WIDTH = 0.7


def axis_of(column: Column) -> Axis:
    return Axis("date" if column.kind == "date" else "linear", levels=column.levels)


def as_numbers(column: Column) -> Floats:
    """The values, or the levels' numbers, with NaN for gaps."""
    return np.where(column.gaps, np.nan, column.values) if column.coded else column.values


def positions(column: Column) -> Floats:
    """Where each row is drawn."""
    return jittered(as_numbers(column)) if column.coded else column.values


def has_order(column: Column) -> bool:
    """Whether a correlation with it means anything: it holds numbers, or just two levels."""
    return not column.coded or len(column.levels) == 2


def histogram(column: Column) -> Chart:
    if column.coded:
        edges = (np.arange(len(column.levels))[:, None] + [-BAR_WIDTH / 2, BAR_WIDTH / 2]).ravel()
        counts = np.column_stack([column.counts, np.zeros(len(column.levels))]).ravel()[:-1]
        title = "rows of each level"
    elif limits := extent(column.values):
        edges = _bin_edges(*limits, rows=len(column.values))
        counts = np.zeros(len(edges) - 1)
        for piece in pieces(len(column.values)):
            values = column.values[piece]
            # Rounding must not tip a value that lies on an edge into the bin below.
            places = (values[~np.isnan(values)] / 2 - edges[0] / 2) / (edges[1] / 2 - edges[0] / 2) + 1e-9
            counts += np.bincount(np.clip(places, 0, len(counts) - 1).astype(np.intp), minlength=len(counts))
        title = "histogram"
    else:
        return Chart("histogram", note="no values")
    return Chart(title, (Series(edges, counts, "bars"),), axis_of(column), Axis(whole=True))


def against(column: Column, target: Column, noted: bool = True) -> Chart:
    """The target by a column, and if `noted`, how they are related."""
    dots, note = scatter(positions(column), positions(target)), relation(column, target) if noted else ""
    return Chart(f"{target.name} by {column.name}", (dots,), axis_of(column), axis_of(target), note)


def relation(column: Column, target: Column) -> str:
    note = ""
    if has_order(column) and has_order(target):
        found = correlate(as_numbers(column), as_numbers(target))
        if found.pearson is not None:
            note = f"Pearson {found.pearson:.3f}  Spearman {found.spearman:.3f}"
    if left_out := np.count_nonzero(column.gaps | target.gaps):
        note += f"  {left_out:,} left out"
    return note.strip()


def _bin_edges(low: float, high: float, rows: int) -> Floats:
    """Round numbers from at or below `low` to above `high`."""
    inner = (
        round_numbers(low, high, int(np.clip(rows**0.5, 5, MOST_BINS)))
        if high / 2 - low / 2 > 1e-15 * abs(high)
        else []
    )
    if len(inner) < 2:
        margin = abs(high) / 100 or 0.5
        return np.array([low - margin, high + margin])
    step = inner[1] - inner[0]
    return np.array([*[inner[0] - step] * (low < inner[0]), *inner, inner[-1] + step])
