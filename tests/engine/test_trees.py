"""A single tree: its splits, its pruning, its steps and its words."""

import json
import pickle
import re
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

import tuilab
from tests.reference.cases import assert_matches, cases, data, formula
from tuilab.engine import GroupKFold, KFold, Step, TimeOrdered, TuilabError, fit, run
from tuilab.engine.folds import inner_folds
from tuilab.engine.models.tree import Tree
from tuilab.engine.trees import splitting

INPUTS = Path(__file__).parents[1] / "inputs"


def columns(X, y, **others):
    return {f"x{j}": x for j, x in enumerate(X.T)} | {"y": y} | others


def wavy(rows, width=3, seed=0):
    """scikit-learn holds these inputs exactly, though it works in float32."""
    random = np.random.default_rng(seed)
    X = random.integers(0, 2**16, (rows, width)) / 2**16
    return X, np.sin(6 * X[:, 0]) + (X[:, 1] > 0.5) + 0.4 * random.standard_normal(rows)


def unpruned(**settings):
    return Tree(pruning="off", **settings)


def rules(result):
    return result.fit.predictor.rules(result.design, 10_000)


@pytest.mark.parametrize("case", cases("trees", "tiefree"))
def test_splits_importances_and_pruning_match_the_reference(case):
    table, expected = data(case["dataset"]), case["expected"]
    limits = {"max_depth": case["max_depth"], "min_leaf": case["min_leaf"]}
    result = fit(table, "y ~ .", unpruned(**limits))
    tree = result.fit.predictor
    assert len(rules(result)) == expected["leaves"]
    assert tree.branches(result.design, 3)[1].condition.startswith(expected["root_column"] + " ≤ ")
    # The peer's threshold is midway between neighbours that it has rounded to float32.
    assert tree.nodes.threshold[0] == pytest.approx(expected["root_threshold"], rel=1e-7)
    assert_matches(result.train.mse, case, "train_mse")
    assert_matches(result.predict(data(case["test"])), case, "test_predictions")
    assert_matches([tree.importances(result.design)[f"x{j}"] for j in range(1, 7)], case, "importance")
    for alpha, (before, after) in zip(
        expected["pruning_alpha"][1:], pairwise(expected["pruning_train_mse"]), strict=True
    ):
        errors = [fit(table, "y ~ .", Tree(pruning=alpha * near, **limits)).train.mse for near in (1 - 1e-7, 1 + 1e-7)]
        assert_matches(errors, case, "pruning_train_mse", [before, after])


@pytest.mark.parametrize("case", cases("trees", "autompg"))
def test_subsets_of_levels_match_rpart(case):
    table = data(case["dataset"])
    result = fit(table, formula(case), unpruned(max_depth=case["max_depth"], min_leaf=case["min_leaf"]))
    assert len(rules(result)) == case["expected"]["leaves"]
    assert_matches(result.train.predicted, case, "train_predictions")


def test_values_that_float32_would_merge_are_split_and_printed_apart():
    listing = json.loads((INPUTS / "expected.json").read_text())
    (case,) = listing.get("files", listing)["tree_close_values.csv"]["fits"]
    result = fit(tuilab.load(INPUTS / "tree_close_values.csv"), "counter ~ stamp", Tree(max_depth=case["max_depth"]))
    _, first, second = result.fit.predictor.branches(result.design, 3)
    low, high = case["threshold_between"]
    assert low < float(first.condition.removeprefix("stamp ≤ ")) < high
    assert [first.rows, second.rows] == case["leaf_rows"]
    np.testing.assert_allclose(np.unique(result.train.predicted), case["leaf_means"], rtol=0, atol=case["atol"])
    printed = [float(leaf.outcome.removeprefix("counter = ")) for leaf in (first, second)]
    np.testing.assert_allclose(printed, case["leaf_means"], rtol=0, atol=1e-3)


def exhaustive(features, y, w, rows, depth, min_leaf):
    """The weighted squared error of the greedy tree, trying every threshold and every subset of levels."""

    def error(rows):
        return w[rows] @ (y[rows] - np.average(y[rows], weights=w[rows])) ** 2

    sides = []
    for x in features:
        seen = np.unique(x[rows])
        if x.dtype.kind == "U":
            sides += [np.isin(x[rows], some) for size in range(1, len(seen)) for some in combinations(seen, size)]
        else:
            sides += [x[rows] <= value for value in seen[:-1]]
    parts = [(rows[side], rows[~side]) for side in sides if min_leaf <= side.sum() <= len(rows) - min_leaf]
    if not depth or not parts:
        return error(rows)
    best = min(parts, key=lambda pair: sum(map(error, pair)))
    return sum(exhaustive(features, y, w, part, depth - 1, min_leaf) for part in best)


@pytest.mark.parametrize("seed", range(12))
def test_trees_equal_an_exhaustive_search(seed):
    random, rows = np.random.default_rng(seed), 60
    features = {"a": random.standard_normal(rows), "b": random.integers(0, 4, rows) / 3}
    min_leaf = 1 + seed % 3 * 2
    if min_leaf == 1 or seed > 8:
        min_leaf = 1
        features |= {"c": random.choice(list("pqrst"), rows), "d": random.choice(list("uvw"), rows)}
    y, w = random.standard_normal(rows), random.uniform(0.1, 5, rows) if seed % 2 else np.ones(rows)
    text = "y ~ " + "0 + " * (seed % 4 == 0) + " + ".join(features)
    model = unpruned(max_depth=3, min_leaf=min_leaf)
    result = fit(features | {"y": y, "w": w}, text, model, weights="w" if seed % 2 else "")
    expected = exhaustive(list(features.values()), y, w, np.arange(rows), 3, min_leaf)
    assert result.train.mse * w.sum() == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_search_in_many_pieces_equals_scikit_learn(weighted, monkeypatch):
    monkeypatch.setattr(splitting, "PIECE_VALUES", 1_000)
    X, y = wavy(3_000, 5)
    w = np.random.default_rng(1).uniform(0.01, 3, len(y)) if weighted else np.ones(len(y))
    result = fit(columns(X, y, w=w), "y ~ . - w", unpruned(min_leaf=4), weights="w" if weighted else "")
    expected = DecisionTreeRegressor(min_samples_leaf=4).fit(X, y, w).predict(X)
    np.testing.assert_allclose(result.train.predicted, expected, atol=1e-10)


def test_a_category_of_many_levels_is_split_down_to_its_levels():
    random = np.random.default_rng(0)
    codes, effects = random.integers(0, 300, 1_500), random.standard_normal(300)
    result = fit({"c": codes, "y": effects[codes]}, "y ~ factor(c)", unpruned(min_leaf=1))
    np.testing.assert_allclose(result.train.predicted, effects[codes], atol=1e-12)


def test_a_level_that_a_node_never_saw_goes_with_the_larger_side():
    for many, few in ("ab", "ba"):
        table = {"x": [0.0] * 8 + [1.0] * 8, "c": [many] * 6 + [few] * 2 + ["z"] * 4 + [many] * 4}
        table["y"] = [1.0] * 6 + [2.0] * 2 + [50.0] * 8
        result = fit(table, "y ~ x + c", unpruned(min_leaf=1))
        assert result.predict({"x": [0.0, 0.0], "c": ["z", few]}).tolist() == [1.0, 2.0]


def test_a_split_that_gains_nothing_is_made_so_xor_is_solved():
    table = {"a": [0.0, 0, 1, 1], "b": [0.0, 1, 0, 1], "y": [2.0, 5, 5, 2]}
    assert fit(table, "y ~ a + b", unpruned(min_leaf=1)).train.mse == 0


def test_neighbouring_floats_and_the_largest_are_parted():
    x = np.array([-1.7e308, 1 + 2**-52, 1 + 2**-51, 1.6e308, 1.7e308])
    assert fit({"x": x, "y": np.arange(5.0)}, "y ~ x", unpruned(min_leaf=1)).train.mse == 0


def test_a_huge_outlier_costs_the_other_rows_no_digits():
    X, y = wavy(200)
    alone = fit(columns(X, y), "y ~ .", unpruned(max_depth=3, min_leaf=1))
    beside = fit(columns(np.vstack([[9, 9, 9], X]), np.r_[1e30, y]), "y ~ .", unpruned(max_depth=4, min_leaf=1))
    np.testing.assert_allclose(beside.train.predicted[1:], alone.train.predicted, atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_the_chosen_pruning_has_the_least_inner_error_and_repeats_the_tree(seed):
    X, y = wavy(150, seed=seed)
    result = fit(columns(X, y), "y ~ .", Tree(min_leaf=10), seed=seed)
    chosen, folds = dict(result.fit.chosen)["pruning"], inner_folds(len(y), None, seed, None, False)

    def inner_error(alpha):
        peer, pairs = DecisionTreeRegressor(min_samples_leaf=10, ccp_alpha=alpha, random_state=0), []
        for fold in range(folds.count):
            training, held = folds.training(fold), folds.held_out(fold)
            pairs.append(peer.fit(X[training], y[training]).predict(X[held]) - y[held])
        return np.mean(np.concatenate(pairs) ** 2)

    path = DecisionTreeRegressor(min_samples_leaf=10).cost_complexity_pruning_path(X, y).ccp_alphas
    assert inner_error(chosen) <= 1.02 * min(map(inner_error, np.sqrt(path[1:] * path[:-1])))
    again = fit(columns(X, y), "y ~ .", Tree(min_leaf=10, pruning=chosen))
    np.testing.assert_array_equal(again.train.predicted, result.train.predicted)


def test_noise_is_pruned_away_and_a_step_is_kept():
    random = np.random.default_rng(0)
    X, noise = random.random((400, 4)), random.standard_normal(400)
    result = fit(columns(X, noise), "y ~ .", Tree())
    assert [rule.condition for rule in rules(result)] == ["all rows"]
    assert "set pruning to off" in " ".join(result.notices)
    assert len(rules(fit(columns(X, noise + 5 * (X[:, 2] > 0.5)), "y ~ .", Tree()))) == 2


def test_pruning_keeps_groups_together_when_the_outer_folds_do():
    """Each group has its own x and its own level of y, so nothing carries over to a new group."""
    random = np.random.default_rng(3)
    group = np.arange(40).repeat(10)
    table = {"g": group, "x": random.random(40)[group], "y": random.standard_normal(40)[group]}
    assert fit(table, "y ~ x", Tree(), KFold(2)).fit.steps > 30
    assert fit(table, "y ~ x", Tree(), GroupKFold("g", 2)).fit.steps < 10
    assert np.isfinite(fit(table, "y ~ x", Tree(), TimeOrdered()).validation.rmse)


def test_splits_appear_most_useful_first_as_in_a_best_first_tree():
    X, y = wavy(200)
    steps = [event for event in run(columns(X, y), "y ~ .", unpruned(min_leaf=10)) if isinstance(event, Step)]
    assert [step.number for step in steps] == list(range(len(steps)))
    assert len(steps) > 10
    assert steps[0].loss == pytest.approx(y.var())
    for step in steps[1:]:
        expected = DecisionTreeRegressor(min_samples_leaf=10, max_leaf_nodes=step.number + 1).fit(X, y).predict(X)
        np.testing.assert_allclose(pickle.loads(pickle.dumps(step.fitted)).predict(columns(X, y)), expected)
        assert step.loss == pytest.approx(np.mean((expected - y) ** 2))


def test_a_pure_leaf_gives_laplace_s_probability():
    table = {"x": np.arange(20.0), "y": ["no"] * 10 + ["yes"] * 10}
    result = fit(table, "y ~ x", Tree())
    np.testing.assert_allclose(result.predict({"x": [0.0, 19.0]}), [1 / 12, 11 / 12])
    assert rules(result)[1].outcome == "P(yes) = 0.9167"


def satisfying(condition, table):
    """The rows that a printed condition describes."""
    rows = np.ones(len(table), bool)
    for part in condition.split(" and "):
        if found := re.fullmatch(r"(\w+) (=|in|not in) \{?(.*?)\}?", part):
            column = table[found[1]]
            rows &= np.isin(np.array(column.levels)[column.values], found[3].split(", ")) != (found[2] == "not in")
        else:
            low, name, sign, bound = re.fullmatch(r"(?:(\S+) < )?(\w+) ([≤>]) (\S+)", part).groups()
            x = table[name].values
            rows &= (x > float(low or "-inf")) & ((x > float(bound)) == (sign == ">"))
    return rows


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("class ~ cylinders + weight + acceleration + model + origin", {}),
        ("class ~ poly(weight, 3) + model", {"baseline_levels": "model=76"}),
        ("class ~ cylinders + weight + model", {"select": "lasso", "select_alpha": 0.5}),
    ],
)
def test_each_printed_rule_picks_out_its_own_rows(text, settings):
    table = data("autoMpg.arff")
    result = fit(table, text, unpruned(min_leaf=3), **settings)
    found = rules(result)
    assert [rule.rows for rule in found] == sorted((rule.rows for rule in found), reverse=True)
    assert sum(rule.rows for rule in found) == len(table)
    for rule in found:
        rows = satisfying(rule.condition, table)
        assert rows.sum() == rule.rows
        assert float(rule.outcome.removeprefix("class = ")) == pytest.approx(
            table["class"].values[rows].mean(), abs=0.01
        )


@pytest.mark.parametrize("text", ["y ~ poly(a, 2) * b", "y ~ poly(a, 2):b"])
def test_a_rule_on_a_product_with_a_power_is_a_term_of_the_formula_language(text):
    a, b = np.random.default_rng(0).normal([[3], [1]], 1, (2, 200))
    table = {"a": a, "b": b, "y": ((a - 3 * ("*" in text)) ** 2 * b > 2) * 5.0}
    rule = rules(fit(table, text, unpruned(max_depth=1)))[0]
    name, sign, bound = rule.condition.split()
    assert name in ("scale(a)^2:b", "a^2:b")
    (values,) = fit(table, f"y ~ {name}").sample.columns
    assert ((values > float(bound)) == (sign == ">")).sum() == rule.rows


def test_branches_are_depth_first_and_those_nearest_the_root_are_kept():
    table = data("autoMpg.arff")
    result = fit(table, "class ~ weight + model", unpruned())
    top = result.fit.predictor.branches(result.design, 8)
    assert [branch.depth for branch in top] == [0, 1, 2, 2, 1, 2, 2]
    assert not any(branch.leaf for branch in top)
    path = []
    for branch in result.fit.predictor.branches(result.design, 10_000)[1:]:
        path[branch.depth - 1 :] = [branch.condition]
        assert satisfying(" and ".join(path), table).sum() == branch.rows


def test_the_columns_of_a_term_share_one_importance():
    result = fit(data("autoMpg.arff"), "class ~ poly(weight, 3) + origin + spline(acceleration, 3)", Tree())
    shares = result.fit.predictor.importances(result.design)
    assert next(iter(shares)) == "weight"
    assert set(shares) == {"weight", "origin", "spline(acceleration, 3)"}


def test_a_target_that_alternates_cannot_make_the_depth_grow_with_the_rows():
    x = np.arange(2_000.0)
    assert max(rule.depth for rule in rules(fit({"x": x, "y": x % 2 + 2}, "y ~ x", unpruned(min_leaf=1)))) == 60


def test_a_target_too_large_to_square_is_refused():
    with pytest.raises(TuilabError, match="logarithm"):
        fit({"x": np.arange(9.0), "y": np.arange(9.0) * 1e200}, "y ~ x", Tree())
