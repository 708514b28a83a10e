"""Forests and boosting, and what all four tree models promise alike."""

import inspect
import pickle

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from tests.reference.cases import data
from tuilab.engine import KFold, LeaveOneOut, Step, TuilabError, fit, run
from tuilab.engine.explanations import Ranking
from tuilab.engine.folds import SOLVER_STREAM
from tuilab.engine.models import forest
from tuilab.engine.models.boosting import Boosting
from tuilab.engine.models.forest import Forest
from tuilab.engine.models.model_tree import ModelTree
from tuilab.engine.models.tree import Tree
from tuilab.engine.settings import declared

every_model = pytest.mark.parametrize(
    "model", [Tree(), ModelTree(), Forest(trees=12), Boosting(max_steps=25)], ids=lambda model: model.name
)


def made(rows=240, seed=0, binary=False):
    """A table with the inputs a, b and an idle c, and the same as a matrix that float32 holds exactly."""
    random = np.random.default_rng(seed)
    X = random.integers(0, 2**16, (rows, 3)) / 2**16
    y = 2 * np.sin(6 * X[:, 0]) + (X[:, 1] > 0.5) + 0.4 * random.standard_normal(rows)
    others = {"y": (y > 0.5) * 1.0 if binary else y, "w": random.uniform(0.2, 3, rows), "o": random.normal(size=rows)}
    return dict(zip("abc", X.T, strict=True)) | others, X


def steps_and_result(*arguments, **settings):
    *events, last = run(*arguments, **settings)
    return [event for event in events if isinstance(event, Step)], last.result


def test_boosting_on_all_rows_equals_scikit_learn():
    table, X = made()
    model = Boosting(max_steps=30, max_depth=3, min_leaf=5, learning_rate=0.3, row_share=1)
    result = fit(table, "y ~ a + b + c", model, weights="w")
    peer = GradientBoostingRegressor(n_estimators=30, max_depth=3, min_samples_leaf=5, learning_rate=0.3)
    np.testing.assert_allclose(result.train.predicted, peer.fit(X, table["y"], table["w"]).predict(X), atol=1e-9)
    shares = result.fit.predictor.importances(result.design)
    np.testing.assert_allclose([shares[name] for name in "abc"], peer.feature_importances_, atol=1e-3)


def test_binary_boosting_takes_newton_steps_from_its_offset():
    table, X = made(binary=True)
    model = Boosting(max_steps=4, max_depth=2, min_leaf=15, learning_rate=0.5, row_share=1)
    steps, result = steps_and_result(table, "y ~ a + b + c + offset(o)", model)
    mean = steps[0].fitted.predict(table)
    eta = np.log(mean / (1 - mean))
    assert np.ptp(eta - table["o"]) < 1e-9
    assert mean.mean() == pytest.approx(table["y"].mean(), abs=0.01)
    for _ in range(4):
        pull, curvature = table["y"] - mean, mean * (1 - mean)
        leaf = DecisionTreeRegressor(max_depth=2, min_samples_leaf=15).fit(X, pull / curvature, curvature).apply(X)
        eta += 0.5 * (np.bincount(leaf, pull) / (np.bincount(leaf, curvature) + 1))[leaf]
        mean = 1 / (1 + np.exp(-eta))
    np.testing.assert_allclose(result.train.predicted, mean)


def test_early_stopping_keeps_the_trees_that_are_best_on_the_rows_set_aside():
    table, _ = made()
    model = Boosting(early_stopping=0.25, patience=10, learning_rate=0.5)
    steps, result = steps_and_result(table, "y ~ a + b + c", model)
    aside = np.random.default_rng([0, SOLVER_STREAM]).permutation(240)[:60]
    best = np.argmin([np.mean((step.fitted.predict(table) - table["y"])[aside] ** 2) for step in steps])
    assert (result.stop_reason, result.fit.steps) == ("stopped early", best + 10)
    np.testing.assert_array_equal(result.predict(table), steps[best].fitted.predict(table))


def test_boosting_stops_at_a_target_loss_and_takes_more_trees_at_a_lower_rate():
    table, _ = made()
    steps, result = steps_and_result(table, "y ~ a + b", Boosting(target_loss=0.5))
    assert (result.stop_reason, steps[-1].loss <= 0.5 < steps[-2].loss) == ("converged", True)
    assert [fit(table, "y ~ a", Boosting(learning_rate=rate)).fit.steps for rate in (0.5, 0.25)] == [20, 40]


def test_a_forest_is_the_mean_of_trees_on_bootstrap_samples(monkeypatch):
    monkeypatch.setattr(forest, "ROWS_TOGETHER", 500)
    table, X = made()
    steps, result = steps_and_result(table, "y ~ a", Forest(trees=5, min_leaf=3), weights="w")
    random, each = np.random.default_rng([0, SOLVER_STREAM]), []
    for step in steps:
        times = np.bincount(random.integers(240, size=240), minlength=240)
        peer = DecisionTreeRegressor(min_samples_leaf=3).fit(X[:, :1], table["y"], times * table["w"])
        each.append(peer.predict(X[:, :1]))
        np.testing.assert_allclose(step.fitted.predict(table), np.mean(each, axis=0))
    assert len(each) == result.fit.steps == 5


def test_a_forest_is_as_good_as_scikit_learn_s():
    (table, X), (new, new_X) = made(400), made(2_000, seed=1)
    ours = fit(table, "y ~ a + b + c", Forest()).predict(new)
    theirs = RandomForestRegressor(max_features=2, min_samples_leaf=2, random_state=0).fit(X, table["y"]).predict(new_X)
    assert np.std(ours - new["y"]) == pytest.approx(np.std(theirs - new["y"]), rel=0.02)


def test_each_split_draws_its_inputs_and_tries_the_rest_if_those_are_constant():
    table, _ = made()
    stumps = fit(table, "y ~ a + b + c", Forest(trees=300, max_depth=1, input_share=0.3)).fit.predictor.nodes
    np.testing.assert_allclose(np.bincount(stumps.input[stumps.roots]), 100, atol=30)
    table = {f"k{j}": np.ones(100) for j in range(9)} | {"g": np.resize(list("pqrs"), 100), "y": np.arange(100.0) % 4}
    assert fit(table, "y ~ .", Forest(trees=5, input_share=0.1)).train.rmse < 1e-12


@pytest.mark.parametrize("model", [Forest(trees=50_000), Boosting(max_steps=10**6, max_depth=12)])
def test_an_ensemble_too_large_for_memory_is_refused_with_an_alternative(model):
    with pytest.raises(TuilabError, match=r"GiB.*Raise min leaf"):
        fit(made(5_000)[0], "y ~ a", model)


@every_model
@pytest.mark.parametrize("text", ["body_mass_g ~ .", "sex ~ ."])
def test_steps_tell_the_training_loss_and_watching_changes_nothing(model, text):
    table = data("penguins.csv")
    steps, watched = steps_and_result(table, text, model, KFold(2))
    plain = fit(table, text, model, KFold(2))
    np.testing.assert_array_equal(watched.validation.predicted, plain.validation.predicted)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(watched.fitted)).predict(table), plain.predict(table))
    last = [step for step in steps if step.fold is None]
    assert last[-1].number == plain.fit.steps
    for step in last:
        assert step.loss == pytest.approx(step.fitted.predictor.loss(step.trial.training))
    assert plain.validation.rmse < 0.75 * plain.baseline.rmse
    assert model.name in plain.report()


@every_model
def test_probabilities_are_never_0_or_1_even_for_separable_classes(model):
    result = fit({"x": np.arange(60.0), "y": np.arange(60) // 30}, "y ~ x", model)
    low, high = result.predict({"x": [-1e9, 1e9]})
    assert 1e-3 < low < 0.2
    assert 0.8 < high < 1 - 1e-3


@every_model
def test_weights_decide_between_rows_that_disagree(model):
    x = np.resize([0.0, 1.0], 200).repeat(2)
    table = {"x": x, "y": np.resize([0.0, 10.0], 400) + 20 * x, "w": np.resize([1e-3, 9e-3], 400)}
    model = Boosting() if model.name == "boosting" else model
    np.testing.assert_allclose(fit(table, "y ~ x", model, weights="w").predict({"x": [0.0, 1.0]}), [9, 29], atol=0.3)


@every_model
def test_an_offset_is_added_to_a_number_and_otherwise_honoured_or_refused(model):
    table, _ = made()
    net = fit(table | {"y": table["y"] - table["o"]}, "y ~ a + b", model).predict(table)
    np.testing.assert_allclose(fit(table, "y ~ a + b + offset(o)", model).predict(table), net + table["o"])
    if model.name != "boosting":
        with pytest.raises(TuilabError, match="Use model boosting"):
            fit(made(binary=True)[0], "y ~ a + offset(o)", model)


@every_model
def test_importances_are_shares_that_find_the_inputs_that_matter(model):
    result = fit(made(500)[0], "y ~ c + b + a", model)
    assert isinstance(result.fit.predictor, Ranking)
    shares = result.fit.predictor.importances(result.design)
    assert list(shares) == ["a", "b", "c"]
    assert sum(shares.values()) == pytest.approx(1)


@every_model
@pytest.mark.parametrize("text", ["y ~ 1", "y ~ k", "y ~ x + g", "z ~ x + g"])
def test_two_training_rows_and_no_useful_terms_still_give_a_fit(model, text):
    table = {"x": [1.0, 2, 3], "k": [5.0] * 3, "g": ["p", "q", "q"], "y": [1.0, 4, 4], "z": [0, 1, 1]}
    result = fit(table, text, model, LeaveOneOut())
    assert np.isfinite(result.validation.rmse)
    assert "nan" not in result.report(details=True)


@every_model
def test_help_fits_on_a_line(model):
    lines = [inspect.getdoc(model).splitlines()[0], *(each.help for each in declared(type(model)).values())]
    assert max(map(len, lines)) < 75
