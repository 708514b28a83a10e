"""An axis with its limits settled: where values fall on it, and its round ticks."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tuilab.charts.chart import Axis, extent
from tuilab.engine.arrays import Floats
from tuilab.engine.text import brief, literal, shortened

MARGIN = 0.03
MOST_GROWTH = 0.2
# Calendar units for ticks, each with its length in seconds.
DATE_UNITS = {"Y": 31_556_952, "M": 2_629_746, "D": 86_400, "m": 60, "s": 1}
Ticks = tuple[tuple[float, str], ...]


@dataclass(frozen=True)
class Ruler:
    """`low` and `high` are on the axis's scale, so logarithms for a log axis."""

    axis: Axis
    low: float
    high: float

    @classmethod
    def over(cls, axis: Axis, values: list[Floats], from_zero: bool = False) -> "Ruler":
        if axis.levels:
            return cls(axis, -0.5, len(axis.levels) - 0.5)
        arrays = [np.array(axis.limits)] if axis.limits else values
        low, high = extent(*(_scaled(axis, array) for array in arrays)) or (0.0, 1.0)
        if from_zero:
            return cls(axis, 0.0, high or 1.0)
        margin = MARGIN * high - MARGIN * low
        if margin <= 1e-15 * abs(high):
            margin = abs(high) / 10 or 1.0
        largest = np.finfo(float).max / 2
        return cls(axis, max(low - margin, -largest), min(high + margin, largest))

    def place(self, values: Floats) -> Floats:
        """0 at the low end and 1 at the high; NaN for a value that this scale cannot show."""
        with np.errstate(all="ignore"):
            scaled = _scaled(self.axis, values)
            return np.where(np.isfinite(scaled), (scaled - self.low) / (self.high - self.low), np.nan)

    def evened(self, cells: int, most: int) -> tuple["Ruler", int]:
        """Widened a little, or with fewer ticks, if that puts them a whole number of cells apart."""
        if levels := len(self.axis.levels):
            each = max(cells // levels, 1)
            # With an even number of cells to a level, its middle would fall between two.
            low = -0.5 - (each % 2 == 0) / 2 / each
            return replace(self, low=low, high=low + max(cells / each, levels)), cells
        for fewer in range(most, max(most - 3, 2), -1) if self.axis.scale == "linear" and self.axis.stretches else ():
            ticks = round_numbers(self.low, self.high, fewer, self.axis.whole)
            if len(ticks) < 3:
                break
            apart = (ticks[1] - ticks[0]) / (self.high - self.low) * cells
            if 0 <= (growth := apart / max(int(apart), 1) - 1) < MOST_GROWTH:
                wider = replace(self, high=self.high + growth * (self.high - self.low))
                return wider, fewer + int(ticks[-1] + ticks[1] - ticks[0] <= wider.high)
        return self, most

    def ticks(self, most: int, cells: int) -> Ticks:
        """At most `most` places with their labels. Names of levels are cut to `cells`."""
        if self.axis.levels:
            stride = math.ceil(len(self.axis.levels) / most)
            values = [float(code) for code in range(0, len(self.axis.levels), stride)]
            labels = [shortened(literal(level), cells) for level in self.axis.levels[::stride]]
        elif self.axis.scale == "date":
            values, labels = _dates(self.low, self.high, most)
        else:
            values = self._numbers(most)
            labels = _distinct_labels(values)
        places = self.place(np.array(values)).tolist()
        return tuple((place, label) for place, label in zip(places, labels, strict=True) if 0 <= place <= 1)

    def _numbers(self, most: int) -> list[float]:
        if self.axis.scale == "linear":
            return round_numbers(self.low, self.high, most, self.axis.whole)
        powers = [10**power for power in round_numbers(max(self.low, -300), min(self.high, 300), most, whole=True)]
        if self.axis.scale == "log1p":
            return [0.0, *powers[1:]]
        return powers if len(powers) > 1 else round_numbers(10**self.low, 10**self.high, most)


def round_numbers(low: float, high: float, most: int, whole: bool = False) -> list[float]:
    """The multiples of the smallest step of 1, 2, 2.5 or 5 times a power of ten of which at most `most` fit."""
    power = 10.0 ** math.floor(math.log10(max((high - low) / (most + 1), 1e-300)))
    found: list[float] = []
    for step in (factor * max(power, float(whole)) for factor in (1, 2, 2.5, 5, 10, 20, 50)):
        if step % 1 == 0 or not whole:
            multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
            if len(multiples) < 2 and found:
                return [found[0], found[-1]]
            found = [multiple * step for multiple in multiples]
            if len(found) <= most:
                break
    return found


def _scaled(axis: Axis, values: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.log10(values + (axis.scale == "log1p")) if axis.scale.startswith("log") else values


def _distinct_labels(values: list[float]) -> list[str]:
    """With the fewest digits that are true to each value."""
    slack = 1e-3 * min(np.diff(values), default=math.inf)
    for digits in range(3, 17):
        labels = [brief(value, digits) for value in values]
        if all(
            abs(float(label) - value) <= max(slack, 1e-15 * abs(value))
            for label, value in zip(labels, values, strict=True)
        ):
            break
    return labels


def _dates(low: float, high: float, most: int) -> tuple[list[float], list[str]]:
    unit = next((unit for unit, seconds in DATE_UNITS.items() if high - low > 2.5 * seconds), "s")
    counts = round_numbers(low / DATE_UNITS[unit], high / DATE_UNITS[unit], most, whole=True)
    dates = np.array(counts, dtype=np.int64).astype(f"datetime64[{unit}]")
    labels = [str(date).rpartition("T")[2] for date in dates]
    return dates.astype("datetime64[s]").astype(float).tolist(), labels
