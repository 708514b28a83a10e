"""Charts of a fitted model over its rows, at any stage of training."""

from dataclasses import dataclass, replace

import numpy as np

from tuilab.charts.chart import Axis, Chart, Series, extent, jittered
from tuilab.charts.columns import as_numbers, axis_of, positions
from tuilab.engine.arrays import Floats, Indices, Mask
from tuilab.engine.fitted import Fitted
from tuilab.engine.imputation import typical
from tuilab.engine.preparation import Problem
from tuilab.engine.table import Column, Table
from tuilab.engine.target import Target

# More rows than this only fill in the cloud, and each must be predicted again for every frame.
MOST_ROWS = 3_000
CURVE_POINTS = 160


@dataclass(frozen=True, eq=False)
class Backdrop:
    """The rows that a fit is drawn over: all, or a fixed random part of `total`. `rows` are their places."""

    table: Table
    actual: Floats
    target: Target
    inputs: list[str]
    rows: Indices
    total: int

    @classmethod
    def of(cls, problem: Problem) -> "Backdrop":
        total = len(problem.table)
        rows = np.sort(np.random.default_rng(0).choice(total, min(total, MOST_ROWS), replace=False))
        actual = problem.scores(np.empty(0), rows).actual
        return cls(problem.table.take(rows), actual, problem.blueprint.target, problem.blueprint.inputs, rows, total)

    @property
    def views(self) -> list[str | None]:
        """The columns that the fit can be drawn along, with None for predicted against actual; the best first."""
        return [*self.inputs, None] if len(self.inputs) == 1 else [None, *self.inputs]

    def chart(self, fitted: Fitted | None, along: str | None, held_out: Mask | None = None) -> Chart:
        chart = self._against_actual(fitted) if along is None else self._along(fitted, self.table[along])
        if held_out is not None:
            chart = replace(chart, series=tuple(part for each in chart.series for part in _split(each, held_out)))
        if len(self.rows) < self.total:
            chart = replace(chart, note=f"{len(self.rows):,} of {self.total:,} rows")
        return chart

    def _against_actual(self, fitted: Fitted | None) -> Chart:
        predicted = fitted.predict(self.table) if fitted else np.full(len(self.actual), np.nan)
        if self.target.classes:
            title = f"P({self.target.classes[-1]}) by actual {self.target.name}"
            dots = Series(jittered(self.actual), predicted)
            return Chart(title, (dots,), Axis(levels=self.target.classes), Axis(limits=(0, 1)))
        limits = extent(self.actual)
        diagonal = Series(np.array(limits), np.array(limits), "line", "muted")
        title = f"predicted by actual {self.target.name}"
        return Chart(title, (diagonal, Series(self.actual, predicted)), Axis(limits=limits), Axis(limits=limits))

    def _along(self, fitted: Fitted | None, column: Column) -> Chart:
        """With several inputs, each dot is the curve plus the row's residual, so the others do not blur it."""
        name = f"P({self.target.classes[-1]})" if self.target.classes else self.target.name
        heights = self.actual + (jittered(self.actual) - self.actual) / 5 * bool(self.target.classes)
        up = Axis(limits=extent(heights))
        series = [Series(positions(column), heights)]
        if fitted:
            grid = self.grid(fitted, column.name)
            x, y = grid[column.name].values.astype(float), fitted.predict(grid)
            if len(self.inputs) > 1 and not self.target.classes:
                heights = np.interp(as_numbers(column), x, y) + self.actual - fitted.predict(self.table)
                series = [Series(positions(column), heights, label="fit + residual")]
            series.append(Series(x, y, "points" if column.name in fitted.design.categories else "line", "fit", "fit"))
        return Chart(f"{name} by {column.name}", tuple(series), axis_of(column), up)

    def grid(self, fitted: Fitted, name: str) -> Table:
        """Rows that run along one column, with each other input at its mean or commonest level."""
        column, categories = self.table[name], fitted.design.categories
        present = column.values[~column.gaps]
        low, high = extent(present) or (0.0, 1.0)
        values = np.unique(present) if name in categories else np.linspace(low, high, CURVE_POINTS)
        others = [self._held(self.table[o], o in categories, len(values)) for o in self.inputs if o != name]
        return Table((replace(column, values=values), *others))

    @staticmethod
    def _held(column: Column, as_category: bool, rows: int) -> Column:
        value = typical(column, as_category)
        return replace(column, values=np.full(rows, column.levels.index(value) if isinstance(value, str) else value))


def _split(series: Series, held_out: Mask) -> list[Series]:
    if series.mark != "dots":
        return [series]
    x, y = series.x, series.y
    return [Series(x[~held_out], y[~held_out]), Series(x[held_out], y[held_out], "dots", "held", "held out")]
