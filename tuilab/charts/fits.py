"""Charts of a model over its rows, at any stage of training."""

from dataclasses import replace

import numpy as np

from tuilab.charts.backdrop import Backdrop, Snapshot
from tuilab.charts.chart import Axis, Chart, Series, Shading, extent, jittered
from tuilab.charts.columns import as_numbers, axis_of, positions
from tuilab.engine.arrays import Floats, Mask
from tuilab.engine.text import brief

# The units of a network are drawn in a strip below the rows, this share of their height.
BUMP_HEIGHT = 0.25
MOST_WHOLE_BUMPS = 6
# Up to so many rows are drawn large and over the fit, where single dots would be lost.
FEW_ROWS = 20
# A view is an input's name, or one of these.
AGAINST_ACTUAL, HEAT_MAP = 0, 1


def views(backdrop: Backdrop) -> list[str | int]:
    """The most telling first."""
    if len(backdrop.inputs) == 1:
        return [*backdrop.grids, AGAINST_ACTUAL]
    if backdrop.plane:
        return [HEAT_MAP, AGAINST_ACTUAL, *backdrop.grids]
    return [AGAINST_ACTUAL, *backdrop.grids]


def fit_chart(backdrop: Backdrop, snapshot: Snapshot, view: str | int, held_out: Mask | None = None) -> Chart:
    if isinstance(view, str):
        chart = _along(backdrop, snapshot, view, held_out)
    elif view == HEAT_MAP:
        chart = _heat_map(backdrop, snapshot)
    else:
        chart = _against_actual(backdrop, snapshot, held_out)
    part = f"{len(backdrop.rows):,} of {backdrop.total:,} rows" if len(backdrop.rows) < backdrop.total else ""
    return replace(chart, note=chart.note or part)


def with_lines(chart: Chart, *lines: Series) -> Chart:
    """More lines behind a fit along a column. They hide no rows, and the fit hides none that are drawn large."""
    large = [each for each in chart.series if each.mark in ("points", "crosses")]
    return replace(chart, series=(*lines, *(each for each in chart.series if each not in large), *large))


def _against_actual(backdrop: Backdrop, snapshot: Snapshot, held_out: Mask | None) -> Chart:
    actual, target = backdrop.actual, backdrop.target
    if target.classes:
        dots = _rows(jittered(actual), snapshot.predicted, held_out)
        up = Axis(limits=(0, 1), stretches=False)
        return Chart(f"{_predicted(backdrop)} by actual {target.name}", dots, Axis(levels=target.classes), up)
    limits = extent(actual)
    series = Series(np.array(limits), np.array(limits), "line", "muted"), *_rows(actual, snapshot.predicted, held_out)
    return Chart(f"predicted by actual {target.name}", series, Axis(limits=limits), Axis(limits=limits))


def _along(backdrop: Backdrop, snapshot: Snapshot, name: str, held_out: Mask | None) -> Chart:
    """With several inputs, each dot is the curve plus the row's residual, so that the others do not blur it."""
    column, actual, binary = backdrop.table[name], backdrop.actual, bool(backdrop.target.classes)
    x, y = backdrop.grids[name].astype(float), snapshot.curves[name]
    heights, label = actual + (jittered(actual) - actual) / 5 * binary, ""
    low, high = extent(heights) or (0.0, 1.0)
    if len(backdrop.inputs) > 1 and not binary and len(x):
        heights, label = np.interp(as_numbers(column), x, y) + actual - snapshot.predicted, "fit + residual"
    series = [*_rows(positions(column), heights, held_out, label)]
    if len(actual) <= FEW_ROWS and name not in backdrop.discrete:
        series = [replace(each, mark="crosses" if each.ink == "held" else "points") for each in series]
    if snapshot.bumps is not None and name not in backdrop.discrete:
        strip = BUMP_HEIGHT * (high - low)
        low -= strip
        sizes = np.abs(snapshot.bumps)
        shapes = sizes / np.maximum(sizes.max(axis=0), np.finfo(float).tiny)
        if shapes.shape[1] > MOST_WHOLE_BUMPS:
            # Many whole bumps merge into a block, so only their crests are drawn.
            shapes[shapes < np.sort(shapes, axis=1)[:, -2:-1]] = np.nan
        series.append(Series(np.repeat(x, sizes.shape[1]), (low + strip * shapes).ravel(), "dots", "muted"))
    if snapshot.centres and name in snapshot.centres:
        places = snapshot.centres[name]
        series.append(Series(places, np.full(len(places), low), "pins", "good", "centres"))
    series.append(Series(x, y, "points" if name in backdrop.discrete else "line", "fit", "fit"))
    across = replace(axis_of(column), limits=extent(x)) if name not in backdrop.discrete else axis_of(column)
    if binary:
        # A straight line through two classes leaves the range of a probability, and should be seen to.
        low, high = extent(np.array([low, high]), np.clip(y, -1, 2)) or (low, high)
    up = Axis(limits=(low, high), stretches=not binary)
    return with_lines(Chart(f"{_predicted(backdrop)} by {name}", tuple(series), across, up))


def _heat_map(backdrop: Backdrop, snapshot: Snapshot) -> Chart:
    """The predictions as shades, under the rows, which are coloured by which half of the scale they are in."""
    assert snapshot.plane is not None
    first, second = (backdrop.table[name] for name in backdrop.inputs)
    low, high = np.quantile(backdrop.actual, [0.02, 0.98]).tolist()
    low, high = (low, high) if low < high else extent(backdrop.actual) or (0.0, 1.0)
    middle = (low + high) / 2
    above = backdrop.actual > middle
    labels = backdrop.target.classes or (f"to {brief(middle, 3)}", "above")
    series = [
        Series(first.values[~above], second.values[~above], "dots", "train", labels[0]),
        Series(first.values[above], second.values[above], "dots", "held", labels[1]),
    ]
    if snapshot.centres and len(snapshot.centres) == 2:
        series.append(Series(snapshot.centres[first.name], snapshot.centres[second.name], "pins", "good", "centres"))
    across, up = (
        replace(axis_of(column), limits=extent(side), stretches=False)
        for column, side in zip((first, second), backdrop.plane, strict=True)
    )
    title = f"{_predicted(backdrop)} over {second.name} by {first.name}"
    return Chart(title, tuple(series), across, up, shading=Shading((snapshot.plane - low) / (high - low or 1)))


def _rows(x: Floats, y: Floats, held_out: Mask | None, label: str = "") -> tuple[Series, ...]:
    if held_out is None:
        return (Series(x, y, label=label),)
    return Series(x[~held_out], y[~held_out], label=label), Series(x[held_out], y[held_out], "dots", "held", "held out")


def _predicted(backdrop: Backdrop) -> str:
    target = backdrop.target
    return f"P({target.classes[-1]})" if target.classes else target.name
