"""The bundled sets and the generators."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes

from tests.readers.contents import cells, contents, told
from tuilab.catalogue import catalogue, folder
from tuilab.readers import load

GENERATED = [entry.name for entry in catalogue() if entry.generated]
ROWS = {"autompg": 398, "penguins": 344, "diabetes": 442, "bikes": 8645, "engel": 235, "boston": 506, "anscombe": 11}


@pytest.mark.parametrize("entry", catalogue(), ids=lambda entry: entry.name)
def test_every_entry_is_described(entry):
    table = load(entry.name)

    assert (table.name, table.about) == (entry.name, entry.about)
    assert len(entry.title) < 50
    assert all(column.about and column.kind != "text" and not column.identifier for column in table.columns)
    assert table.formula.startswith(f"{table[table.target].name} ~ ")
    assert bool(table.credit) != entry.generated
    assert bool(table.notices) == (entry.name == "boston")
    assert entry.generated or f"`{entry.name}`" in (folder() / "CREDITS.md").read_text(encoding="utf-8")


def test_the_sets_have_their_published_sizes_and_autompg_comes_first():
    assert {name: len(load(name)) for name in ROWS} == ROWS
    assert catalogue()[0].name == "autompg"


def test_diabetes_and_breast_cancer_equal_the_copies_in_scikit_learn():
    X, y = load_diabetes(return_X_y=True, scaled=False)
    assert np.allclose(np.array(list(contents(load("diabetes")).values()), float).T, np.c_[X, y])

    X, benign = load_breast_cancer(return_X_y=True)
    *measures, diagnosis = contents(load("breast-cancer")).values()
    assert np.allclose(np.transpose(measures), X)
    assert diagnosis == np.where(benign, "benign", "malignant").tolist()


def test_categories_keep_their_natural_order_and_their_rows():
    bikes, frame = load("bikes"), pd.read_csv(folder() / "bikes.csv", dtype=str)

    assert bikes["hour"].levels == tuple(map(str, range(24)))
    assert bikes["month"].levels[:3] == ("Jan", "Feb", "Mar")
    for name in ("hour", "month", "season", "weekday", "weather"):
        assert cells(bikes[name]) == frame[name].tolist()
    assert load("autompg")["origin"].levels == ("1", "3", "2")


def test_boston_comes_without_b_and_says_why():
    boston = load("boston")

    assert "B" not in boston.names
    assert told(boston, "column B", "LSTAT")


def test_a_declared_kind_can_be_overridden():
    cars = load("autompg", as_numbers="model", as_categories="horsepower", missing_markers="3")

    assert (cars["model"].values.min(), cars["model"].values.max()) == (70, 82)
    assert (cars["horsepower"].kind, cars["horsepower"].missing) == ("categorical", 6)
    assert cars["origin"].levels == ("1", "2")
    assert cells(cars["origin"]) == [None if level == "3" else level for level in cells(load("autompg")["origin"])]


@pytest.mark.parametrize("name", GENERATED)
def test_a_generator_repeats_with_its_seed(name):
    first = contents(load(name, rows=40, data_seed=1))

    assert first == contents(load(name, rows=40, data_seed=1))
    assert first != contents(load(name, rows=40, data_seed=2))
    assert len(load(name, rows=4)) == 4


@pytest.mark.parametrize(("name", "slope"), [("positive", 2), ("negative", -2), ("uncorrelated", 0)])
def test_a_generated_line_has_its_slope_and_noise(name, slope):
    x, y = (column.values for column in load(name, rows=20_000, noise=3).columns)

    assert np.polyfit(x, y, 1)[0] == pytest.approx(slope, abs=0.03)
    assert np.std(y - slope * x) == pytest.approx(3, rel=0.03)


def test_xor_flips_the_share_of_labels_that_noise_names():
    x1, x2, y = (column.values for column in load("xor", rows=20_000, noise=0.2).columns)

    assert np.mean(y != (x1 * x2 < 0)) == pytest.approx(0.2, abs=0.01)
