"""A validation or learning curve, as a chart and as a table."""

from collections.abc import Sequence

import numpy as np

from tuilab.charts.chart import Axis, Chart, Series, extent
from tuilab.engine.arrays import Floats
from tuilab.engine.curves import ROWS, Point
from tuilab.engine.metrics import METRICS
from tuilab.engine.settings import Value
from tuilab.engine.text import number, shown

# Values that span more than this factor go on a log axis.
WIDEST_LINEAR = 40


def curve_chart(points: Sequence[Point], over: str, now: Value | None = None) -> Chart:
    """With a rule at the value `now`, if that is one of the points."""
    metric, values = _metric(points), [point.value for point in points]
    if any(isinstance(value, str | bool) for value in values):
        x, across = np.arange(float(len(points))), Axis(levels=tuple(map(shown, values)))
    else:
        x = np.array(values, float)
        across = fitting_axis(x, whole=all(isinstance(value, int) for value in values))
    order = np.argsort(x)
    train, held_out = np.array([(p.train.get(metric), p.validation.get(metric)) for p in points], float)[order].T
    series = [
        Series(x[order], train, "points", "train", "train"),
        Series(x[order], held_out, "crosses", "held", "held out"),
    ]
    lines = [] if across.levels else [Series(each.x, each.y, "line", each.ink) for each in series]
    if len(points) > 1 and now in values and (heights := extent(train, held_out)):
        lines.insert(0, Series(np.full(2, x[values.index(now)]), np.array(heights), "line", "muted"))
    failed = sum(bool(point.failure) for point in points)
    note = f"{failed} failed" if failed else ""
    # The best seed is only the luckiest.
    if len(points) > 1 and np.isfinite(held_out).any() and over not in ("seed", "data_seed"):
        note = (
            f"best {'at' if now is None else 'tried:'} {shown(values[order[np.nanargmin(held_out)]])}  {note}".strip()
        )
    return Chart(f"{METRICS[metric]} by {_label(over)}", (*lines, *series), across, fitting_axis(train, held_out), note)


def curve_table(points: Sequence[Point], over: str) -> list[list[str]]:
    metric = _metric(points)
    rows = [[_label(over), f"train {METRICS[metric]}", "held out", "median error"]]
    for value, train, held_out, _ in points:
        rows.append(
            [shown(value), *map(number, (train.get(metric), held_out.get(metric), held_out.get("median_error")))]
        )
    return rows


def fitting_axis(*values: Floats, whole: bool = False) -> Axis:
    low, high = extent(*values) or (0.0, 0.0)
    return Axis("log" if 0 < WIDEST_LINEAR * low < high else "linear", whole=whole)


def _metric(points: Sequence[Point]) -> str:
    return "log_loss" if any(point.train.get("log_loss") is not None for point in points) else "rmse"


def _label(over: str) -> str:
    return "training rows" if over == ROWS.name else over.replace("_", " ").replace("-", " ")
