import re
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import tuilab
from tuilab.engine import Experiment, FoldColumn, Holdout, KFold, LeaveOneOut, Linear, Ridge, TuilabError, fit

BASE = {"data": "autompg", "formula": "mpg ~ weight"}


@pytest.mark.parametrize(
    ("settings", "validation"),
    [
        ({}, KFold()),
        ({"cv": "5"}, KFold(5)),
        ({"cv": "LOO"}, LeaveOneOut()),
        ({"cv": "none"}, None),
        ({"holdout": 0.2}, Holdout(0.2)),
        ({"fold-column": "origin"}, FoldColumn("origin")),
    ],
)
def test_flat_keys_choose_the_validation(settings, validation):
    assert Experiment.from_settings(BASE | settings).validation == validation


def test_typed_text_and_python_values_make_the_same_model():
    typed = Experiment.from_settings(BASE | {"solver": "GD", "learning-rate": "1e-1", "standardise": "off"})
    assert typed.model == Linear(solver="gd", learning_rate=0.1, standardise=False)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"solver": "gd", "learning_rate": -1}, "Learning rate must be a number above 0"),
        ({"solver": "gd", "learning_rate": "nan"}, "Learning rate must be a number"),
        ({"solver": "gd", "max_steps": 2.5}, "Max steps must be a whole number of at least 1, or auto, not 2.5."),
        ({"learning_rate": 0.1}, "Learning rate has an effect only with a gradient solver"),
        ({"learning_rat": 0.1}, "Did you mean learning_rate?"),
        ({"model": "mean", "solver": "gd"}, "Solver is not a setting of model mean"),
        ({"model": "magic"}, "Model must be mean"),
        ({"cv": 1}, "at least 2"),
        ({"cv": 5, "holdout": 0.2}, "Choose one way to validate"),
        ({"seed": True}, "Seed must be a whole number"),
        ({"formula": 3}, "The formula must be text"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(TuilabError, match=re.escape(message)):
        Experiment.from_settings(BASE | settings)


def test_a_frame_and_a_dict_of_lists_give_the_same_fit():
    lists = {"y": [1.0, 3, 2, 5, 4, 7, 9], "x": [1, 2, None, 4, 5, 7, 8], "g": ["a", "b", "a", np.nan, "b", "a", "b"]}
    frame = pd.DataFrame(lists).astype({"x": "Int64", "g": "string"})
    expected = np.linalg.lstsq([[1, 1, 0], [1, 2, 1], [1, 5, 1], [1, 7, 0], [1, 8, 1]], [1, 3, 4, 7, 9])[0]
    for data in (lists, frame):
        result = fit(data, "y ~ .")
        assert list(result.estimates) == ["(intercept)", "x", "g=b"]
        np.testing.assert_allclose(list(result.estimates.values()), expected, atol=1e-12)
        assert np.isnan(result.predict(data)).tolist() == [False, False, True, True, False, False, False]


def test_prediction_matches_columns_and_levels_by_name():
    cars = tuilab.load("autompg")
    result = fit(cars, "mpg ~ weight + origin")
    w = result.estimates
    expected = w["(intercept)"] + 3000 * w["weight"] + np.array([w["origin=2"], 0])
    np.testing.assert_allclose(result.predict({"origin": [2, 1], "weight": [3000, 3000]}), expected)
    with pytest.raises(TuilabError, match="no column origin"):
        result.predict({"weight": [3000]})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("autompg", "use tuilab.load"),
        ({"y": [1, 2, 3], "x": [1, 2]}, "same number of rows"),
        ({"y": [1, 2], "x": np.eye(2)}, "one-dimensional"),
        ({"y": [], "x": []}, "no rows"),
        ({"y": ["a", "b", "c"], "x": [1, 2, 3]}, "3 classes"),
        ({"y": [1, 2, 4], "x": [1e200, -1e200, 3]}, "beyond about 1e150"),
    ],
)
def test_unusable_data_is_refused(data, message):
    with pytest.raises(TuilabError, match=message):
        fit(data, "y ~ x")


def test_the_engine_imports_only_numpy_and_the_standard_library():
    script = "import sys; before = set(sys.modules); from tuilab.engine import *; print(*(set(sys.modules) - before))"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {name.partition(".")[0] for name in loaded.split()} - sys.stdlib_module_names == {"numpy", "tuilab"}


@pytest.mark.parametrize(
    ("trained", "asked"),
    [([1.0, 2.0], [1, 2]), (["01", "02"], [1, 2]), ([False, True], [False, True]), (["oak", "pine"], ["Oak", "PINE"])],
)
def test_levels_are_matched_however_they_are_spelled(trained, asked):
    result = fit(pd.DataFrame({"k": pd.Categorical(trained * 2), "y": [1, 7, 3, 9]}), "y ~ k")
    np.testing.assert_allclose(result.predict({"k": asked}), [2, 8])


def test_predicting_an_unseen_level_warns():
    result = fit({"k": list("aabab"), "y": [1, 2, 7, 3, 9]}, "y ~ k")
    with pytest.warns(UserWarning, match="no k=c"):
        np.testing.assert_allclose(result.predict({"k": ["c"]}), [2])


def test_decimals_and_dates_of_any_sort_are_numbers_and_odd_cells_do_no_harm():
    days = pd.date_range("2024-01-01", periods=4, tz="Asia/Tokyo")
    data = {"y": [Decimal(k) / 2 for k in range(4)], "zoned": pd.Series(days), "day": list(days.date), "odd": [{}] * 4}
    for name in ("zoned", "day"):
        assert fit(data, f"y ~ I({name}/86400)").estimates[f"I({name}/86400)"] == pytest.approx(0.5)


def test_the_dot_judges_gaps_on_the_rows_in_use():
    data = {"g": list("aaabbbbb"), "x": [1, 2, 4, *[None] * 5], "y": [2, 3, 9, 1, 1, 2, 2, 3]}
    assert "x" in fit(data, "y ~ . - g", where="g = a").estimates


def test_a_glm_starts_although_its_offsets_vary_widely():
    data = {"y": [2, 1, 9, 31, 3, 20], "t": [0, 0, 8, 30, 1, 18]}
    assert fit(data, "y ~ offset(t)", Linear(family="poisson", link="identity")).stop_reason == "converged"


def test_a_switch_may_be_a_numpy_bool():
    assert Ridge(standardise=np.False_).standardise is False
