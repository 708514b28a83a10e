"""Grids, their nested estimate, and resuming them."""

import os
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from tuilab.contests import journal, scoring, sweep
from tuilab.contests.chart import sweep_chart
from tuilab.contests.grid import split_values
from tuilab.engine import GroupKFold, KFold, Linear, Ridge, TimeOrdered, Tree, TuilabError, fit
from tuilab.engine.folds import inner_folds
from tuilab.engine.text import width

ALPHAS = {"alpha": [0.01, 0.1, 1]}


def swept(board):
    return [entry.settings for entry in board.entries]


def test_each_point_gets_the_score_that_fit_gives_it(cars):
    board = sweep(cars, "mpg ~ weight", Tree(), KFold(3), over={"max-depth": np.arange(1, 3), "min_leaf": [5, 50]})
    for settings, _, score in board.entries:
        assert score.validation["rmse"] == fit(cars, "mpg ~ weight", Tree(**settings), KFold(3)).validation.rmse
    assert len(board.entries) == 4
    assert board.best == min(board.entries, key=lambda entry: entry.outcome.validation["rmse"])
    assert "optimistic" in str(board)


def test_a_setting_is_left_out_where_it_has_no_effect(cars):
    over = {"model": ["mean", "ridge"], "alpha": [1, "auto"], "alpha_rule": ["minimum", "one-se"]}
    assert swept(sweep(cars, "mpg ~ weight", over=over)) == [
        {"model": "mean"},
        {"model": "ridge", "alpha": 1},
        {"model": "ridge", "alpha": "auto", "alpha_rule": "minimum"},
        {"model": "ridge", "alpha": "auto", "alpha_rule": "one-se"},
    ]


@pytest.mark.parametrize(
    ("over", "message"),
    [
        ({}, "needs values"),
        ({"alpha": [1, 2]}, "not a setting of model linear"),
        ({"learning_rate": [0.1]}, "only with a gradient solver"),
        ({"model": ["ridge"], "alfa": [1]}, "Did you mean alpha"),
        ({"model": ["ridge"], "alpha": [1, -1]}, "Alpha must be"),
        ({"seed": "123"}, "must be a list"),
        ({"seed": []}, "is empty"),
        ({"seed": count()}, "2,000 points"),
        ({"seed": range(50), "cv": range(2, 52)}, "2,000 points"),
        ({"cv": ["none"]}, "validation other than none"),
        ({"rows": [10]}, "read already"),
        ({"formula": ["mpg ~ wight"]}, "Did you mean weight"),
    ],
)
def test_a_mistaken_grid_is_refused(cars, over, message):
    with pytest.raises(TuilabError, match=message):
        sweep(cars, "mpg ~ weight", over=over)


def test_values_are_split_outside_brackets_and_quotes():
    assert split_values("y ~ poly(x, 2), y ~ `a,(b`,y ~ x") == ["y ~ poly(x, 2)", "y ~ `a,(b`", "y ~ x"]
    assert split_values("'a,b', town = 'a,b',") == ["a,b", "town = 'a,b'"]


def test_failures_do_not_stop_the_rest(cars):
    over = {"formula": ["mpg ~ wight", "mpg ~ weight"], "learning_rate": [100, 0.5]}
    board = sweep(cars, model=Linear(solver="gd"), over=over)
    assert [each.verdict for each in board.standings] == ["", "refused", "refused", "diverged"]
    assert board.best.settings == {"formula": "mpg ~ weight", "learning_rate": 0.5}


@pytest.mark.parametrize(
    ("over", "sizes"),
    [
        ({"formula": ["mpg ~ weight", "log(mpg) ~ weight", "mpg ~ horsepower"]}, [2, 1]),
        ({"formula": ["mpg ~ weight", "I((mpg - 20)^2) ~ weight", "acceleration ~ weight"]}, [1, 1, 1]),
        ({"seed": [0, 1]}, [1, 1]),
        ({"cv": [3, 5]}, [1, 1]),
        ({"weights": ["", "weight"]}, [1, 1]),
        ({"exclude": ["1", "2"]}, [1, 1]),
    ],
)
def test_points_on_other_rows_folds_or_scales_are_ranked_apart(cars, over, sizes):
    board = sweep(cars, "mpg ~ weight", over=over)
    assert [len(group.standings) for group in board.groups] == sizes
    with pytest.raises(TuilabError, match="no one best"):
        _ = board.best


def test_the_nested_estimate_is_that_of_a_grid_search_inside_each_fold():
    x, noise = np.random.default_rng(4).normal(size=(2, 43))
    y, degrees = x + 0.2 * x**2 + noise, [1, 2, 3]
    data, errors, chosen = {"x": x, "y": y}, [], []
    outer = fit(data, "y ~ x", None, KFold(4)).crossed.folds
    for fold in range(4):
        train, test = outer.training(fold), outer.held_out(fold)
        search = GridSearchCV(
            make_pipeline(PolynomialFeatures(), LinearRegression()),
            {"polynomialfeatures__degree": degrees},
            scoring=lambda model, X, y: -((model.predict(X) - y) ** 2).sum(),
            cv=PredefinedSplit(inner_folds(len(train), None, 0, None, False).labels),
        ).fit(x[train, None], y[train])
        errors += list(search.predict(x[test, None]) - y[test])
        chosen.append(f"y ~ poly(x, {degrees[search.best_index_]})")
    over = {"formula": [f"y ~ poly(x, {degree})" for degree in degrees]}
    nested = sweep(data, validation=KFold(4), over=over, nested=True).groups[0].nested
    assert [entry.settings["formula"] for entry in nested.chosen] == chosen
    assert len(set(chosen)) > 1
    assert nested.score == pytest.approx(np.sqrt(np.mean(np.square(errors))))


@pytest.mark.parametrize("validation", [KFold(3), GroupKFold("g", 3), TimeOrdered("g", 3)])
def test_a_folds_search_cannot_see_its_held_out_rows(validation):
    x, y = np.random.default_rng(5).normal(size=(2, 48))
    data = {"x": x, "y": y, "g": np.arange(48) // 4}
    held = np.isin(np.arange(48), fit(data, "y ~ x", None, validation).crossed.folds.held_out(1))

    def inner(data):
        board = sweep(data, "y ~ spline(x, 3)", Ridge(), validation, over={"alpha": [0.1]}, nested=True)
        return board.best.outcome.inner["rmse"]

    before, after = inner(data), inner(data | {"x": x + 9 * held, "y": y - 9 * held})
    assert before[1] == after[1] and before[2] != after[2]


def test_inner_folds_keep_groups_whole():
    # Each group has its own level, which only a model that has seen the group can know.
    groups = np.arange(120) // 6
    data = {"g": groups, "x": groups + 0.0, "y": np.random.default_rng(6).normal(size=20)[groups]}
    memoriser = Tree(min_leaf=1, pruning="off")
    board = sweep(data, "y ~ x", memoriser, GroupKFold("g", 3), over={"max_depth": [30]}, nested=True)
    assert min(board.best.outcome.inner["rmse"]) > 0.3


def test_an_interrupted_sweep_runs_only_what_is_left(cars, home, monkeypatch):
    whole, real, ran = sweep(cars, "mpg ~ weight", Ridge(), over=ALPHAS), scoring.finished, []

    def interrupted(experiment, table):
        ran.append(experiment.model.alpha)
        if len(ran) == 3:
            raise KeyboardInterrupt
        return real(experiment, table)

    monkeypatch.setattr(scoring, "finished", interrupted)
    with pytest.raises(KeyboardInterrupt):
        sweep(cars, "mpg ~ weight", Ridge(), over=ALPHAS, resume=home)
    resumed = sweep(cars, "mpg ~ weight", Ridge(), over=ALPHAS, resume=home)
    assert (ran, resumed.resumed, resumed.entries) == ([0.01, 0.1, 1, 1], 2, whole.entries)
    assert {path.stat().st_mode & 0o777 for path in home.iterdir()} == {0o600}


def test_no_score_is_reused_after_any_change(cars, home, monkeypatch):
    def resumed(data=cars, formula="mpg ~ weight", **more):
        return sweep(data, formula, Ridge(), over=ALPHAS, resume=home, **more).resumed

    assert [resumed(), resumed()] == [0, 3]
    damaged = next(home.iterdir())
    damaged.write_text(damaged.read_text().replace('"rmse": ', '"rmse": 1', 1))
    assert resumed() == 2
    weight = cars["weight"]
    edited = replace(weight, values=weight.values + (np.arange(len(cars)) == 7))
    other = replace(cars, columns=tuple(edited if each is weight else each for each in cars.columns))
    assert [resumed(other), resumed(formula="mpg ~ model"), resumed(seed=1), resumed(nested=True)] == [0] * 4
    monkeypatch.setattr(journal, "code_digest", lambda: "another version")
    assert resumed() == 0


def test_old_scores_are_cleared_and_other_files_are_not(cars, home):
    sweep(cars, "mpg ~ weight", Ridge(), over=ALPHAS, resume=home)
    (home / "mine.score").touch()
    for path in home.iterdir():
        os.utime(path, (0, 0))
    sweep(cars, "mpg ~ weight", Ridge(), over={"alpha": [5]}, resume=home)
    assert len(list(home.iterdir())) == 2 and (home / "mine.score").exists()


def test_a_folder_that_cannot_be_written_costs_only_the_resuming(cars, home):
    home.touch()
    board = sweep(cars, "mpg ~ weight", Ridge(), over=ALPHAS, resume=home)
    assert len(board.groups[0].standings) == 3 and "cannot be written" in board.notices[0]


def test_long_settings_move_to_a_key_so_that_the_table_fits(cars):
    formulas = [f"mpg ~ weight + acceleration + {middle} + displacement + cylinders" for middle in ("model", "origin")]
    board = sweep(cars, model=Ridge(), over={"formula": formulas, **ALPHAS})
    assert max(map(width, board.lines())) <= 78
    assert board.lines()[1].startswith("[1]  0.01")
    assert f"[1] formula {formulas[0]}" in str(board)


def test_the_chart_has_a_series_for_each_case_of_the_other_setting(cars):
    board = sweep(cars, "mpg ~ weight", over={"model": ["ridge", "lasso"], **ALPHAS})
    chart = sweep_chart(board)
    (ridge,) = (series for series in chart.series if series.label == "ridge")
    assert (chart.title, chart.x.scale, ridge.x.tolist()) == ("held-out RMSE by alpha", "log", ALPHAS["alpha"])
    assert ridge.y.tolist() == [entry.outcome.validation["rmse"] for entry in board.entries[:3]]
