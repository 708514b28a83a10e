import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tuilab
from tuilab.charts import columns
from tuilab.charts.chart import Axis, Chart, Series, scatter
from tuilab.charts.drawing import as_text, draw
from tuilab.charts.rulers import Ruler
from tuilab.engine import Column
from tuilab.engine.text import width

INPUTS = Path(__file__).parents[1] / "inputs"
AWKWARD = json.loads((INPUTS / "expected.json").read_text())["files"]["plot_awkward_values.csv"]["plots"]


def lines(chart, width=40, height=10):
    return ["".join(text for text, _ in row) for row in draw(chart, width, height).rows]


def labels(low, high, most=6, **axis):
    return [label for _, label in Ruler.over(Axis(**axis), [np.array([low, high], float)]).ticks(most, 9)]


def cells_with(chart, ink):
    rows = [
        [each for text, each in row for character in text if each == ink and character != " "]
        for row in draw(chart, 40, 10).rows
    ]
    return [len(row) for row in rows]


@pytest.mark.parametrize(
    ("low", "high", "axis", "expected"),
    [
        (9, 46.6, {}, ["10", "20", "30", "40"]),
        (-0.013, 0.021, {}, ["-0.01", "0", "0.01", "0.02"]),
        (1_700_000_000, 1_700_000_083, {}, [str(1_700_000_000 + 20 * k) for k in range(5)]),
        (0.8, 2000, {"scale": "log"}, ["1", "10", "100", "1000"]),
        (0, 2500, {"scale": "log1p"}, ["0", "10", "100", "1000"]),
        (0, 2, {"whole": True}, ["0", "1", "2"]),
        (1.5e9, 1.62e9, {"scale": "date"}, ["2018", "2019", "2020", "2021"]),
    ],
)
def test_ticks_are_round_and_distinct(low, high, axis, expected):
    assert labels(low, high, **axis) == expected


def test_a_dot_and_a_line_through_the_same_place_share_a_row():
    x, y = np.array([0.0, 1.0]), np.array([3.0, 3.0])
    up = Axis(limits=(0, 10))
    dots = cells_with(Chart("", (Series(x, y),), y=up), "rows")
    line = cells_with(Chart("", (Series(x, y, "line", "fit"),), y=up), "fit")
    assert np.flatnonzero(dots).tolist() == np.flatnonzero(line).tolist() == [5]
    assert dots[5] == 2 and line[5] > 30


@pytest.mark.parametrize("mark", ["dots", "line"])
@pytest.mark.parametrize("case", AWKWARD, ids=lambda case: case["y"])
def test_points_that_cannot_be_placed_are_counted(case, mark):
    table = tuilab.load(INPUTS / "plot_awkward_values.csv")
    chart = Chart(
        "", (Series(table[case["x"]].values, table[case["y"]].values, mark),), y=Axis(case.get("y_scale", "linear"))
    )
    assert draw(chart, 60, 14).left_out == case["left_out"]
    assert sum(cells_with(chart, "rows")) >= case["drawn"] - 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_a_diverging_line_neither_aborts_nor_exhausts_memory():
    script = """
import os, resource
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
import numpy as np
from tuilab.charts.chart import Axis, Chart, Series
from tuilab.charts.drawing import draw
y = np.array([1, 2, np.nan, 1e300, -1e300, np.inf, 0, -1, 3])
for scale in ("linear", "log"):
    for limits in (None, (1, 3)):
        print(len(draw(Chart("", (Series(np.arange(9.0), y, "line"),), y=Axis(scale, limits)), 80, 20).rows))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split() == ["20"] * 4


def test_any_values_draw_within_any_size():
    rng = np.random.default_rng(0)
    for _ in range(150):
        rows = rng.integers(1, 30)
        values = rng.normal(size=rows) * 10.0 ** rng.integers(-200, 300) * rng.integers(2) + rng.choice([0, 1, 1e9])
        values[rng.random(rows) < 0.1] = np.nan
        number = Column("n", "numeric", values)
        level = Column("l", "categorical", rng.integers(-1, 3, rows), ("晴れ", "a\x1b[2J", "x" * 40))
        size = rng.integers(1, 90), rng.integers(1, 25)
        for chart in (
            *map(columns.histogram, (number, level)),
            columns.against(number, level),
            columns.against(level, number),
        ):
            drawn = lines(chart, *size)
            assert len(drawn) in (0, size[1])
            assert all(width(line) <= size[0] and "\x1b" not in line for line in drawn)


def test_a_histogram_counts_each_value_once_in_round_bins():
    values = np.random.default_rng(1).normal(10, 3, 500)
    (bars,) = columns.histogram(Column("x", "numeric", values)).series
    assert bars.y.tolist() == np.histogram(values, bars.x)[0].tolist()
    assert bars.y.sum() == 500 and not (bars.x % 1).any()


def test_thinning_a_scatter_keeps_its_outliers():
    x, y = np.random.default_rng(2).normal(size=(2, 200_000))
    x[7], y[7] = 40, -40
    thinned = scatter(x, y)
    assert len(thinned.x) < 10_000 and (thinned.x.max(), thinned.y.min()) == (40, -40)


def test_the_scatter_against_the_target_gives_both_correlations():
    cars = tuilab.load("autompg")
    heading = as_text(columns.against(cars["horsepower"], cars["mpg"]), 79, 10).splitlines()[0]
    assert heading == "mpg by horsepower   Pearson -0.778  Spearman -0.854  6 left out"
