"""Model trees: linear leaves that fit, stay tame and read as they predict."""

import re

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from tests.reference.cases import cases, data
from tuilab.engine import KFold, Linear, TuilabError, fit
from tuilab.engine.models.model_tree import ModelTree

ONE_LEAF = 1e9


@pytest.mark.parametrize("smoothing", ["off", "auto"])
@pytest.mark.parametrize("case", cases("trees", "model_tree"))
def test_the_three_piece_line_is_recovered(case, smoothing):
    x = np.arange(181) / 20
    result = fit({"x": x, "y": np.select([x < 3, x < 6], [x + 1, 4], 10 - x)}, "y ~ x", ModelTree(smoothing=smoothing))
    predicted = result.predict({"x": np.array(case["expected"]["x"], float)})
    np.testing.assert_allclose(predicted, case["expected"]["prediction"], atol=case["tolerance"]["atol"])


def two_planes(rows=300, seed=0):
    random = np.random.default_rng(seed)
    a, b, c = random.uniform(-1, 1, (3, rows))
    y = np.where(a > 0, 20 + 2 * b, -3 * b + a) + 0.3 * random.standard_normal(rows)
    return {"a": a, "b": 1e3 * b + 5e6, "c": c, "y": y, "w": random.uniform(0.2, 3, rows)}


def test_unsmoothed_leaves_are_weighted_least_squares():
    table = two_planes()
    result = fit(table, "y ~ a + b + c", ModelTree(max_depth=1, smoothing="off"), weights="w")
    X = np.column_stack([table[name] for name in "abc"])
    for side in (table["a"] > 0, table["a"] <= 0):
        expected = LinearRegression().fit(X[side], table["y"][side], table["w"][side]).predict(X[side])
        np.testing.assert_allclose(result.train.predicted[side], expected, atol=2e-3)


def test_great_smoothing_leaves_the_root_s_model_everywhere():
    random = np.random.default_rng(0)
    table = {"x": (x := random.uniform(-1, 1, 200)), "y": x + random.standard_normal(200)}
    smooth = fit(table, "y ~ x", ModelTree(max_depth=2, pruning="off", smoothing=1e12))
    assert smooth.fit.steps > 1
    # The root is a ridge fit whose penalty is two rows.
    slope = np.polyfit(x, table["y"], 1)[0] * 200 / 202
    np.testing.assert_allclose(smooth.train.predicted, table["y"].mean() + slope * (x - x.mean()), atol=1e-6)


def test_a_single_binary_leaf_is_ridge_logistic_regression():
    random = np.random.default_rng(0)
    X = random.standard_normal((400, 2))
    y = (X @ [1, -0.5] + random.logistic(size=400) > 0).astype(float)
    result = fit({"a": X[:, 0], "b": X[:, 1], "y": y}, "y ~ .", ModelTree(pruning=ONE_LEAF, smoothing=2))
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    expected = LogisticRegression(C=2, tol=1e-10).fit(Z, y).predict_proba(Z)[:, 1]
    np.testing.assert_allclose(result.train.predicted, expected, atol=1e-4)


def test_a_plane_needs_no_split():
    table = two_planes()
    table["y"] = table["a"] - 2 * table["c"] + 0.3 * np.random.default_rng(1).standard_normal(300)
    tree, line = (fit(table, "y ~ a + b + c", model, KFold(5)) for model in (ModelTree(), Linear()))
    assert tree.validation.rmse < 1.03 * line.validation.rmse
    # The terms are independent and alike in spread, so they explain in the ratio of their squared slopes.
    assert tree.fit.predictor.importances(tree.design) == pytest.approx({"c": 0.8, "a": 0.2, "b": 0}, abs=0.04)


@pytest.mark.parametrize("smoothing", ["off", "auto"])
def test_tiny_collinear_leaves_and_distant_rows_stay_near_the_targets(smoothing):
    random = np.random.default_rng(0)
    X = random.standard_normal((40, 1)) + 1e-7 * random.standard_normal((40, 12))
    table = {f"x{j}": x for j, x in enumerate(X.T)}
    y = random.standard_normal(40)
    result = fit(table | {"y": y}, "y ~ .", ModelTree(min_leaf=1, pruning="off", smoothing=smoothing))
    for scale in (1, 1e12):
        predicted = result.predict({name: scale * random.standard_normal(500) for name in table})
        assert y.min() - 0.11 * np.ptp(y) < predicted.min() < predicted.max() < y.max() + 0.11 * np.ptp(y)


def evaluated(outcome, terms):
    line, _, limits = outcome.partition(" = ")[2].partition(", kept within ")
    constant, *rest = re.split(r" ([+-]) ", line)
    total = float(constant)
    for sign, product in zip(rest[::2], rest[1::2], strict=True):
        size, label = product.split(" ")
        total = total + float(sign + size) * terms[label]
    return np.clip(total, *map(float, limits.split(" to ")))


def test_printed_equations_give_the_predictions_in_original_units():
    table = two_planes() | {"g": np.resize(["p", "q", "r"], 300)}
    result = fit(table, "y ~ a + poly(b, 2) + g", ModelTree(max_depth=1))
    terms = table | {"b^2": table["b"] ** 2, "g=q": table["g"] == "q", "g=r": table["g"] == "r"}
    _, *leaves = result.fit.predictor.branches(result.design, 3)
    for leaf, side in zip(leaves, (table["a"] <= 0, table["a"] > 0), strict=True):
        np.testing.assert_allclose(evaluated(leaf.outcome, terms)[side], result.train.predicted[side], atol=0.02)


def test_a_category_of_many_levels_is_split_on_but_has_no_slopes():
    random = np.random.default_rng(0)
    codes, x = random.integers(0, 600, 3_000), random.random(3_000)
    result = fit(
        {"c": codes, "x": x, "y": 5 * (codes % 2) + x}, "y ~ factor(c) + x", ModelTree(max_depth=2, smoothing="off")
    )
    assert result.train.rmse < 0.01
    assert not any("c=" in rule.outcome for rule in result.fit.predictor.rules(result.design, 4))


def test_it_beats_least_squares_on_the_cars():
    tree, line = (fit(data("autoMpg.arff"), "class ~ .", model, KFold()) for model in (ModelTree(), Linear()))
    assert tree.validation.rmse < line.validation.rmse


def test_too_many_terms_are_refused_with_an_alternative():
    wide = {f"x{j}": np.arange(5.0) * j for j in range(502)}
    with pytest.raises(TuilabError, match="select to lasso"):
        fit(wide, "x1 ~ .", ModelTree())


@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_zigzag_is_cut_at_its_bends_and_hardly_elsewhere(seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, 2000)
    table = {"x": x + 1e6, "y": np.interp(x, [0, 3, 7, 10], [0, 6, 2, 11]) + 0.3 * random.standard_normal(2000)}
    nodes = fit(table, "y ~ x", ModelTree()).fit.predictor.nodes
    cuts = nodes.threshold[nodes.splits] - 1e6
    assert len(cuts) <= 5 and all(np.abs(cuts - bend).min() < 0.2 for bend in (3, 7))
