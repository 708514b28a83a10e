"""Small rules of editing an experiment, and of wording."""

import pandas as pd
import pytest

import tuilab
from tuilab.engine import Experiment
from tuilab.engine.degrees import with_degree
from tuilab.engine.preparation import read_formula
from tuilab.lab.draft import Draft
from tuilab.lab.phrasing import for_the_lab
from tuilab.lab.places import completed

CARS = tuilab.load("autompg")


@pytest.mark.parametrize(
    ("formula", "lowered"),
    [
        ("mpg ~ poly(weight, 3) + origin", "mpg ~ weight + origin"),
        ("mpg ~ poly(weight, 3) + horsepower", "mpg ~ poly(weight, 1) + horsepower"),
    ],
)
def test_degree_one_bares_the_columns_only_if_that_can_be_turned_back(formula, lowered):
    first = with_degree(read_formula(Experiment(None, formula), CARS), CARS, 1)
    assert (str(first), str(with_degree(first, CARS, 3))) == (lowered, formula)


def test_a_solver_stays_among_linear_models_and_does_not_follow_into_a_network():
    draft = Draft("autompg", "mpg ~ .", {"solver": "gd"})
    assert [draft.changed("model", name).model().solver for name in ("ridge", "mlp")] == ["gd", "adam"]


def test_reading_flags_are_told_as_settings():
    assert for_the_lab(["Set --missing-markers=-99, or --json."], "Here.") == [
        "Set “missing markers” -99, or --json.",
        "Here.",
    ]


def test_a_path_is_completed_as_far_as_it_is_certain(tmp_path):
    for name in ("sales-a.csv", "sales-b.csv"):
        (tmp_path / name).touch()
    (tmp_path / "old").mkdir()
    assert [completed(typed, tmp_path)[0] for typed in ("s", "./o", "x/y")] == ["sales-", "./old/", "x/y"]


def test_a_column_is_found_without_its_accents_unless_that_is_ambiguous():
    result = tuilab.fit({"âge": [1, 2, 4], "côte": [1, 0, 0], "coté": [2, 1, 7], "y": [1, 3, 2]}, "y ~ age")
    assert list(result.estimates) == ["(intercept)", "âge"]
    with pytest.raises(tuilab.TuilabError, match="no column cote"):
        tuilab.fit({"côte": [1, 0, 0], "coté": [2, 1, 7], "y": [1, 3, 2]}, "y ~ cote")


def test_a_table_becomes_a_frame(tmp_path):
    (tmp_path / "days.csv").write_text("day,town,rain\n2020-03-01,Oslo,1.5\n,,2\n2020-03-04,Oslo,\n")
    frame = pd.DataFrame(tuilab.load(tmp_path / "days.csv").to_dict())
    assert frame.iloc[0].tolist() == [pd.Timestamp("2020-03-01"), "Oslo", 1.5] and frame.isna().sum().tolist() == [
        1,
        1,
        1,
    ]
