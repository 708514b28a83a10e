"""A chart as rows of text. The only module that uses plotext, which draws the frame and the lines.

Dots and bars are set with NumPy, which takes the same time for any number of rows.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuilab.charts.chart import KEYS, Chart, Series
from tuilab.charts.plain import BRAILLE, Look
from tuilab.charts.rulers import Ruler, Ticks
from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.text import literal
from tuilab.engine.text import width as cells

Row = tuple[tuple[str, str], ...]  # stretches of text, each with its ink, and then its shade if it has one
Glyphs = NDArray[np.uint32]  # code points, with 0 for an empty cell

BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]], np.uint32)
EIGHTHS = np.array([0, *map(ord, "▁▂▃▄▅▆▇█")], np.uint32)
# A line is followed this many canvases beyond the edge. plotext takes memory for all of its length.
FURTHEST = 3
CELLS_BETWEEN_MARKS = 5
# From low to high, where there is no colour to shade with.
SHADES = " .:░▒▓█"
SMALLEST = (12, 4)
FULL = Look()


class Drawing(NamedTuple):
    """`left_out` counts the points that could not be placed: gaps, infinities, or not positive on a log axis."""

    rows: list[Row]
    left_out: int = 0


def draw(chart: Chart, width: int, height: int, look: Look = FULL) -> Drawing:
    chart = chart.in_colour(look.colour)
    if width < SMALLEST[0] or height < SMALLEST[1] or not chart.series:
        return Drawing([])
    across = Ruler.over(chart.x, [series.x for series in chart.series])
    up = Ruler.over(chart.y, [series.y for series in chart.series], chart.series[0].mark == "bars")
    rows = height - 2
    up, most = up.evened(rows, min(7, max(2, (rows + 1) // 2)))
    up_ticks = up.ticks(most, max(9, width // 4))
    margin = max((cells(label) for _, label in up_ticks), default=0) + 1
    columns = width - margin
    if columns < 2:
        return Drawing([])
    across_ticks = _ticks_that_fit(across, columns)
    glyphs, inks, left_out = np.zeros((rows, columns), np.uint32), np.full((rows, columns), -1), 0
    for index, series in enumerate(chart.series):
        x, y = across.place(series.x), up.place(series.y)
        if series.mark != "bars":
            left_out += int(np.count_nonzero(np.isnan(x) | np.isnan(y)))
        layer = _layer(series, x, y, rows, columns)
        if _is_line(series):
            layer = _set_apart(series, layer, look)
        # Lines that share a cell both show. A cell has one colour, so dots or a faint line would be taken for another.
        lines = np.array(
            [_is_line(each) and _is_line(series) and each.ink != "muted" for each in chart.series] + [False]
        )
        blends = _is_braille(layer) & _is_braille(glyphs) & lines[inks]
        glyphs = np.where(layer > 0, layer | glyphs * blends, glyphs)
        # Where two lines run together, the marked one shows by its marks and leaves the other its colour.
        inks[(layer > 0) & ~(blends & (series.mark == "marked line"))] = index
    *sides, base, labels = _frame(across_ticks, up_ticks, width, height)
    drawn: list[Row] = [
        ((side.rstrip(), "muted"), *_runs(chart, row, owners, shades))
        for side, row, owners, shades in zip(
            sides, glyphs, inks, _shades(chart, across, up, rows, columns), strict=True
        )
    ]
    if not look.shades:
        drawn = [tuple(_unshaded(*run) for run in row) for row in drawn]
    return Drawing([*drawn, ((base, "muted"),), ((labels, "muted"),)], left_out)


def as_text(chart: Chart, width: int, height: int, unicode: bool = True) -> str:
    """The chart without colour, under its title and legend."""
    keys = [f"low [{SHADES}] high"] if chart.shading else [key for key, _ in chart.in_colour(False).legend]
    heading = "   ".join(filter(None, [chart.title, *keys, chart.note]))
    drawing = draw(chart, width, height, Look(unicode, colour=False, shades=False))
    rows = ("".join(text for text, _ in row).rstrip() for row in drawing.rows)
    return "\n".join([literal(heading), *rows])


def _unshaded(text: str, ink: str) -> tuple[str, str]:
    ink, _, shade = ink.partition(" shade")
    return text.replace(" ", SHADES[int(shade)]) if shade else text, ink


def _set_apart(series: Series, layer: Glyphs, look: Look) -> Glyphs:
    """A line's cells, with its marks; and where colour or braille is lacking, made unlike dots and other lines."""
    if not look.unicode:
        layer = np.where(layer > 0, ord("─" if series.ink in ("muted", "held") else "━"), 0).astype(np.uint32)
    elif series.ink == "muted" and not look.colour:
        layer = layer * (np.indices(layer.shape).sum(axis=0) % 2 == 0)
    if series.mark == "marked line" or series.tag:
        layer, marked = layer.copy(), np.arange(CELLS_BETWEEN_MARKS // 2, layer.shape[1], CELLS_BETWEEN_MARKS)
        marked = marked[layer[:, marked].any(axis=0)]
        layer[(layer[:, marked] > 0).argmax(axis=0), marked] = ord(series.key)
    return layer


def _shades(chart: Chart, across: Ruler, up: Ruler, rows: int, columns: int) -> Indices:
    """Each cell's shade, from the nearest point of the grid, or -1 for none."""
    if chart.shading is None:
        return np.full((rows, columns), -1)
    nearest = []
    for ruler, count, points in zip((up, across), (rows, columns), chart.shading.values.shape, strict=True):
        low, high = ruler.place(np.array(ruler.axis.limits))
        places = np.linspace(low, high, points)
        nearest.append(np.abs(places - (np.arange(count)[:, None] + 0.5) / count).argmin(axis=1))
    values = chart.shading.values[np.ix_(nearest[0][::-1], nearest[1])]
    return np.nan_to_num(np.clip(values * len(SHADES), 0, len(SHADES) - 1), nan=-1).astype(np.intp)


def _ticks_that_fit(ruler: Ruler, columns: int) -> Ticks:
    for most in range(max(2, min(len(ruler.axis.levels) or 8, columns // 3)), 1, -1):
        ticks = ruler.ticks(most, max(columns // most - 1, 3))
        room = [cells(label) + (1 if ruler.axis.levels else 4) for _, label in ticks]
        if max(room, default=0) * len(ticks) <= columns:
            break
    return ticks


def _layer(series: Series, x: Floats, y: Floats, rows: int, columns: int) -> Glyphs:
    """The series alone, from places between 0 and 1."""
    if series.mark == "bars":
        bar = np.searchsorted(x, (np.arange(columns) + 0.5) / columns) - 1
        heights = np.append(y, 0)[np.where(bar < len(y), bar, -1)]
        eighths = np.ceil(heights * rows * 8).astype(int) - 8 * np.arange(rows)[::-1, None]
        return EIGHTHS[np.clip(eighths, 0, 8)]
    if _is_line(series):
        return _line(x.tobytes(), y.tobytes(), rows, columns)
    inside = (x >= 0) & (x <= 1) & (y >= 0) & (y <= 1)
    dots = np.zeros((4 * rows, 2 * columns), np.uint32)
    down = np.minimum((1 - y[inside]) * 4 * rows, 4 * rows - 1).astype(int)
    dots[down, np.minimum(x[inside] * 2 * columns, 2 * columns - 1).astype(int)] = 1
    bits = np.einsum("rdca,da->rc", dots.reshape(rows, 4, columns, 2), BRAILLE_BITS)
    return np.where(bits > 0, BRAILLE + bits if series.mark == "dots" else ord(KEYS[series.mark]), 0).astype(np.uint32)


@lru_cache(maxsize=32)
def _line(x_bytes: bytes, y_bytes: bytes, rows: int, columns: int) -> Glyphs:
    figure = _figure(columns, rows, (), ())
    figure.axes(False)
    for x, y in _safe_stretches(np.frombuffer(x_bytes), np.frombuffer(y_bytes)):
        figure.draw(figure.signal(x, y, marker="braille").lines())
    text = "".join(figure.build().string(colorless=True).splitlines())
    glyphs = np.frombuffer(text.encode("utf-32-le"), np.uint32).reshape(rows, columns)
    return np.where(glyphs > BRAILLE, glyphs, 0).astype(np.uint32)


def _safe_stretches(x: Floats, y: Floats) -> Iterator[tuple[list[float], list[float]]]:
    """The guard on every number that plotext is given: a NaN in a line would abort the process."""
    x, y = np.clip([x, y], -FURTHEST, 1 + FURTHEST)
    usable = ~np.isnan(x + y)
    for stretch in np.split(np.arange(len(x)), np.flatnonzero(np.diff(usable)) + 1):
        if len(stretch) and usable[stretch[0]]:
            yield x[stretch].tolist(), y[stretch].tolist()


@lru_cache(maxsize=32)
def _frame(across: Ticks, up: Ticks, width: int, height: int) -> list[str]:
    figure = _figure(width, height, across or ((0.0, " "),), up)
    figure.axes(False, axis="x", side=1)
    figure.axes(False, axis="y", side=1)
    return figure.build().string(colorless=True).splitlines()


def _figure(width: int, height: int, across: Ticks, up: Ticks) -> Any:
    """plotext's one figure, cleared, with both axes running from 0 to 1."""
    import plotext

    plotext.terminal.limit(False, False)
    figure = plotext.figure
    figure.clear()
    figure.plot_size(width, height)
    for name, ticks in (("x", across), ("y", up)):
        ruler = figure.ruler(name)
        ruler.lim(0, 1)
        ruler.alignment(lim="edge")
        ruler.ticks([place for place, _ in ticks], [label for _, label in ticks])
    return figure


def _runs(chart: Chart, glyphs: Glyphs, owners: Indices, shades: Indices) -> Iterator[tuple[str, str]]:
    """A row of cells as stretches of one ink. Blanks join the stretch before them, which keeps output short."""
    text = np.where(glyphs > 0, glyphs, ord(" ")).astype("<u4").tobytes().decode("utf-32-le")
    latest = np.maximum.accumulate(np.where(owners >= 0, np.arange(len(owners)), 0))
    start = 0
    for (owner, shade), stretch in groupby(zip(owners[latest].tolist(), shades.tolist(), strict=True)):
        end = start + len(list(stretch))
        ink = chart.series[owner].ink if owner >= 0 else "muted"
        yield text[start:end], f"{ink} shade{shade}" if shade >= 0 else ink
        start = end


def _is_line(series: Series) -> bool:
    return series.mark.endswith("line")


def _is_braille(glyphs: Glyphs) -> NDArray[np.bool_]:
    return glyphs >> 8 == BRAILLE >> 8
