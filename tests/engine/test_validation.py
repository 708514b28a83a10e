import numpy as np
import pytest
from sklearn import metrics

from tuilab.engine import FoldColumn, Holdout, KFold, LeaveOneOut, Linear, Mean, TuilabError, fit

FORMULAS = [
    "y ~ a + b + g",
    "y ~ 0 + a + b",
    "y ~ a + twin + b + spike",
    "y ~ poly(a, 6) + rare",
    "log(y) ~ scale(a)^2 + spline(b, 3)",
    "scale(y) ~ a * g + offset(b)",
    "y ~ a + gappy",
]


def random_table(seed, rows=45):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(50, 3, rows), rng.uniform(0, 1, rows)
    return {
        "y": 5 + 0.1 * a + b + rng.normal(0, 0.5, rows),
        "a": a,
        "b": b,
        "twin": 2 * a + 1,
        "spike": np.where(np.arange(rows) == 3, 0.7, 0.1),
        "g": np.array(list("pqr"))[np.arange(rows) % 3],
        "rare": np.array(["alone", *rng.choice(["m", "n"], rows - 1, p=[0.8, 0.2])]),
        "gappy": np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows)),
        "w": rng.uniform(0.5, 2, rows),
        "site": np.arange(rows) % 4,
    }


def rows_of(table, rows):
    return {name: values[rows] for name, values in table.items()}


def folds_of(result):
    return np.split(result.validation.rows, result.validation.bounds[1:-1])


def plain_loop(table, formula, model, result, **settings):
    everything = np.arange(len(table["y"]))
    fits = [fit(rows_of(table, np.setdiff1d(everything, f)), formula, model, **settings) for f in folds_of(result)]
    return np.concatenate([each.predict(rows_of(table, f)) for each, f in zip(fits, folds_of(result), strict=True)])


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("scheme", [KFold(5), LeaveOneOut(), Holdout(0.3), FoldColumn("site")], ids=repr)
@pytest.mark.parametrize("weights", ["", "w"])
def test_every_shortcut_equals_the_plain_loop(formula, scheme, weights):
    table, settings = random_table(len(formula)), {"missing": "impute", "weights": weights}
    result = fit(table, formula, Linear(), scheme, **settings)
    expected = plain_loop(table, formula, Linear(), result, **settings)
    np.testing.assert_allclose(result.validation.predicted, expected, rtol=1e-8)


@pytest.mark.parametrize(
    "model", [Linear(solver="gd", max_steps=5), Linear(solver="minibatch", max_steps=3), Linear(family="gamma")]
)
@pytest.mark.parametrize("formula", ["y ~ a + b + g", "y ~ poly(a, 2) + b"])
@pytest.mark.parametrize("scheme", [KFold(4), LeaveOneOut()], ids=repr)
def test_iterative_solvers_validate_as_the_plain_loop_does(model, formula, scheme):
    table = random_table(2, rows=70)
    result = fit(table, formula, model, scheme)
    np.testing.assert_allclose(result.validation.predicted, plain_loop(table, formula, model, result), rtol=1e-8)


def test_collinear_folds_of_many_rows_equal_the_plain_loop():
    table = random_table(3, rows=9000)
    result = fit(table, "y ~ a + twin + b", Linear(), KFold(7))
    expected = plain_loop(table, "y ~ a + b", Linear(), result)
    np.testing.assert_allclose(result.validation.predicted, expected, rtol=1e-10)


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize(
    "model", [Linear(), Linear(solver="gd", max_steps=20, early_stopping=0.2)], ids=["exact", "gd"]
)
def test_changing_a_held_out_row_changes_nothing_that_its_fold_learned(formula, model):
    table = random_table(4)
    changed = {name: values.copy() for name, values in table.items()}
    for name, value in {"y": 900, "a": 70, "b": 4, "gappy": 1e3}.items():
        changed[name][0] = value
    before, after = (fit(each, formula, model, FoldColumn("site"), missing="impute") for each in (table, changed))
    others = slice(1, before.validation.bounds[1])
    np.testing.assert_allclose(after.validation.predicted[others], before.validation.predicted[others], rtol=1e-9)
    assert after.validation.mse != pytest.approx(before.validation.mse)


def test_scores_pool_the_held_out_predictions_and_spread_is_over_folds():
    table = random_table(5)
    held_out = fit(table, "y ~ a + b", Linear(), KFold(4)).validation
    actual = table["y"][held_out.rows]
    assert sorted(held_out.rows) == list(range(45))
    assert held_out.rmse == pytest.approx(metrics.root_mean_squared_error(actual, held_out.predicted))
    assert held_out.mae == pytest.approx(metrics.mean_absolute_error(actual, held_out.predicted))
    assert held_out.r2 == pytest.approx(metrics.r2_score(actual, held_out.predicted))
    by_fold = [errors.mean() for errors in np.split((actual - held_out.predicted) ** 2, held_out.bounds[1:-1])]
    assert held_out.spread["mse"] == pytest.approx(np.std(by_fold, ddof=1))


def test_binary_scores_match_scikit_learn():
    table = random_table(6, rows=200)
    table["y"] = np.where(table["y"] > 10.6, "yes", "no")
    held_out = fit(table, "y ~ b + g", Linear(), KFold(5)).validation
    actual = table["y"][held_out.rows] == "yes"
    assert held_out.log_loss == pytest.approx(metrics.log_loss(actual, held_out.predicted))
    assert held_out.auc == pytest.approx(metrics.roc_auc_score(actual, held_out.predicted))
    assert held_out.accuracy == pytest.approx(metrics.accuracy_score(actual, held_out.predicted > 0.5))


@pytest.mark.parametrize("scheme", [KFold(5), LeaveOneOut(), Holdout(0.3)], ids=repr)
def test_the_baseline_is_the_mean_model_on_the_same_folds(scheme):
    table = random_table(7)
    result = fit(table, "y ~ a", Linear(), scheme, weights="w")
    np.testing.assert_allclose(result.baseline.predicted, plain_loop(table, "y ~ 1", Mean(), result, weights="w"))


@pytest.mark.parametrize(("scheme", "ones"), [(KFold(10), [2] * 10), (Holdout(0.25), [5])])
@pytest.mark.parametrize("seed", range(4))
def test_folds_of_a_binary_target_keep_its_shares(scheme, ones, seed):
    table = {"y": np.repeat([1, 0], [20, 80]), "x": np.random.default_rng(0).normal(size=100)}
    assert [table["y"][fold].sum() for fold in folds_of(fit(table, "y ~ x", None, scheme, seed=seed))] == ones


def test_the_seed_alone_decides_the_folds():
    def rows(model, seed):
        return fit(random_table(8), "y ~ a", model, KFold(), seed=seed).validation.rows.tolist()

    assert rows(Mean(), 1) == rows(Linear(solver="minibatch", start="normal", max_steps=2), 1) != rows(Mean(), 2)


def test_few_rows_get_fewer_folds_unless_the_number_was_given():
    table = random_table(9, rows=7)
    assert "7 folds" in fit(table, "y ~ a", None, KFold()).notices[0]
    with pytest.raises(TuilabError, match="10 folds cannot be made from 7 rows"):
        fit(table, "y ~ a", None, KFold(10))


def test_the_fold_column_is_not_a_term():
    table = random_table(10)
    result = fit({name: table[name] for name in ("y", "a", "site")}, "y ~ .", None, FoldColumn("site"))
    assert list(result.estimates) == ["(intercept)", "a"]
    assert [set(table["site"][fold]) for fold in folds_of(result)] == [{0}, {1}, {2}, {3}]
