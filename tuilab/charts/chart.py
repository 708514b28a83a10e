"""A chart as plain data: what to draw, with no size and no colours."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tuilab.engine.arrays import Floats, Indices

Mark = Literal["dots", "line", "marked line", "bars", "points", "crosses", "pins"]
# Each series names the part it plays, and whoever shows the chart gives that a colour.
Ink = Literal["plain", "muted", "rows", "fit", "train", "held", "good"]
KEYS: dict[Mark, str] = {
    "dots": "·",
    "line": "━",
    "marked line": "+",
    "bars": "█",
    "points": "●",
    "crosses": "+",
    "pins": "▲",
}

# Finer than any terminal's dots, so thinning to this grid changes no picture.
FINEST_GRID = 512
PIECE = 2**15


@dataclass(frozen=True, eq=False)
class Series:
    """For bars, `x` holds the edges, one more than the heights. A line's `tag` marks it where colour cannot."""

    x: Floats
    y: Floats
    mark: Mark = "dots"
    ink: Ink = "rows"
    label: str = ""
    tag: str = ""

    @property
    def key(self) -> str:
        """The character that stands for the series in a legend."""
        return self.tag or ("─" if self.mark == "line" and self.ink == "muted" else KEYS[self.mark])


@dataclass(frozen=True, eq=False)
class Shading:
    """A grid of values from 0 to 1 behind the series, spread over the axes' limits with its first row lowest."""

    values: Floats


@dataclass(frozen=True)
class Axis:
    """Limits are taken from the data unless given. With `levels`, the values 0, 1, ... stand for those.

    `whole` asks for whole ticks. An axis that `stretches` may be widened to space its ticks evenly.
    """

    scale: Literal["linear", "log", "log1p", "date"] = "linear"
    limits: tuple[float, float] | None = None
    levels: tuple[str, ...] = ()
    whole: bool = False
    stretches: bool = True


@dataclass(frozen=True, eq=False)
class Chart:
    """`name` stands for the chart in a list, where the title would be too long."""

    title: str
    series: tuple[Series, ...] = ()
    x: Axis = Axis()
    y: Axis = Axis()
    note: str = ""
    name: str = ""
    shading: Shading | None = None

    @property
    def legend(self) -> list[tuple[str, Ink]]:
        """Faint series come last, and are the first to go for lack of room."""
        named = sorted((series for series in self.series if series.label), key=lambda series: series.ink == "muted")
        return [(f"{series.key} {series.label}", series.ink) for series in named]

    def in_colour(self, colour: bool) -> "Chart":
        """With colour, without tags; and without it, with crosses for held-out dots."""

        def adapted(series: Series) -> Series:
            if colour:
                return replace(series, tag="")
            return replace(series, mark="crosses") if (series.mark, series.ink) == ("dots", "held") else series

        return replace(self, series=tuple(map(adapted, self.series)))


def extent(*arrays: Floats) -> tuple[float, float] | None:
    """The least and greatest finite value, if there is any."""
    ends = []
    for array in (array for array in arrays if array.size):
        low, high = float(array.min()), float(array.max())
        if math.isfinite(low) and math.isfinite(high):
            ends += [low, high]
        else:
            ends += extent(array[np.isfinite(array)]) or []
    return (min(ends), max(ends)) if ends else None


def scatter(x: Floats, y: Floats, ink: Ink = "rows", label: str = "") -> Series:
    """Dots, less those that would fall on another at any size."""
    if len(x) > 4 * FINEST_GRID:
        if not (shown := np.isfinite(x) & np.isfinite(y)).all():
            x, y = x[shown], y[shown]
        owner, across, up = np.full(FINEST_GRID**2, -1, np.int32), extent(x), extent(y)
        for piece in pieces(len(x)):
            cells = _cell(x[piece], across) * FINEST_GRID + _cell(y[piece], up)
            owner[cells] = np.arange(piece.start, piece.start + len(cells), dtype=np.int32)
        owner = owner[owner >= 0]
        x, y = x[owner], y[owner]
    return Series(x, y, "dots", ink, label)


def pieces(rows: int) -> Iterator[slice]:
    """Runs of rows that are short enough to be worked on within the processor's cache."""
    return (slice(start, start + PIECE) for start in range(0, rows, PIECE))


def jittered(codes: Floats) -> Floats:
    """Level numbers spread evenly sideways, so that the rows of one level do not hide each other."""
    golden_ratio = (1 + 5**0.5) / 2
    return codes + 0.5 * (np.arange(len(codes)) * golden_ratio % 1 - 0.5)


def _cell(values: Floats, limits: tuple[float, float] | None) -> Indices:
    # Halved, so that the span of huge values is finite.
    low, high = np.array(limits) / 2
    return ((values / 2 - low) / (high - low or 1) * (FINEST_GRID - 1)).astype(np.intp)
