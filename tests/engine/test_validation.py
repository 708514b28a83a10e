import numpy as np
import pytest
from sklearn import linear_model, metrics

from tuilab.engine import (
    LAD,
    ElasticNet,
    Experiment,
    FoldColumn,
    GroupKFold,
    Holdout,
    KFold,
    Lasso,
    LeaveOneOut,
    Linear,
    Mean,
    RepeatedKFold,
    Ridge,
    TimeOrdered,
    TuilabError,
    fit,
)

SCHEMES = [
    KFold(5),
    LeaveOneOut(),
    Holdout(0.3),
    FoldColumn("site"),
    RepeatedKFold(2, 3),
    GroupKFold("day", 3),
    TimeOrdered("day", 3),
]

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
        "day": rng.integers(0, 12, rows),
    }


def rows_of(table, rows):
    return {name: values[rows] for name, values in table.items()}


def folds_of(result):
    return np.split(result.validation.rows, result.validation.bounds[1:-1])


def plain_loop(table, formula, model, result, **settings):
    def training(held):
        if isinstance(result.experiment.validation, TimeOrdered):
            return table["day"] < table["day"][held].min()
        return np.setdiff1d(np.arange(len(table["y"])), held)

    fits = [fit(rows_of(table, training(held)), formula, model, **settings) for held in folds_of(result)]
    return np.concatenate([each.predict(rows_of(table, f)) for each, f in zip(fits, folds_of(result), strict=True)])


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("scheme", SCHEMES, ids=repr)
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


def test_a_fold_at_one_end_of_a_polynomial_keeps_every_power():
    day = np.arange(300.0)
    table = {"y": np.sin(day / 40) + np.random.default_rng(0).normal(0, 0.2, 300), "day": day}
    result = fit(table, "y ~ poly(day, 12)", Linear(), TimeOrdered("day"))
    first = np.polynomial.Polynomial.fit(day[:50], table["y"][:50], 12)
    np.testing.assert_allclose(result.validation.folds[0].predicted, first(day[50:100]), rtol=1e-6)


@pytest.mark.parametrize("model", [Ridge(alpha=0.3), Lasso(), ElasticNet(alpha=0.02, family="gamma"), LAD()])
@pytest.mark.parametrize("formula", ["y ~ a + twin + b + g + spike", "y ~ poly(a, 3) + rare"])
def test_penalties_and_their_tuning_validate_as_the_plain_loop_does(model, formula):
    table = random_table(11)
    result = fit(table, formula, model, KFold(4), weights="w")
    expected = plain_loop(table, formula, model, result, weights="w")
    np.testing.assert_allclose(result.validation.predicted, expected, rtol=1e-7)


@pytest.mark.parametrize(
    "model", [Ridge(alpha=0.3), Ridge(alpha=1e-3, standardise=False), Lasso(alpha=0.05), ElasticNet(alpha=0.02)]
)
@pytest.mark.parametrize(
    "formula", ["y ~ a + b + g", "y ~ 0 + a + b + offset(w)", "y ~ a + twin + b + spike", "y ~ a * rare + factor(day)"]
)
@pytest.mark.parametrize("weights", ["", "w"])
def test_leaving_rows_out_of_a_penalised_fit_equals_the_plain_loop(model, formula, weights):
    table = random_table(len(formula), rows=30)
    result = fit(table, formula, model, LeaveOneOut(), weights=weights)
    expected = plain_loop(table, formula, model, result, weights=weights)
    np.testing.assert_allclose(result.validation.predicted, expected, rtol=1e-8)
    refitted = fit(rows_of(table, np.arange(30) != 7), formula, model, weights=weights)
    assert result.crossed.fits[7][0].estimates == pytest.approx(refitted.estimates, rel=1e-7, abs=1e-10)


def many_rows(family):
    table = random_table(12, rows=6000)
    rng, mean = np.random.default_rng(0), np.exp((table["y"] - 10.5) / 2)
    draws = {
        "binomial": rng.random(6000) < mean / (1 + mean),
        "poisson": rng.poisson(mean),
        "gamma": rng.gamma(2, mean),
    }
    return table | {"y": draws[family] * 1.0, "stamp": 1.7e9 + 1e4 * table["b"]}


@pytest.mark.parametrize("family", ["binomial", "poisson", "gamma"])
@pytest.mark.parametrize("formula", ["y ~ a + stamp + g", "y ~ 0 + a + offset(b)", "y ~ a + twin", "y ~ b + spike"])
@pytest.mark.parametrize("scheme", [KFold(3), TimeOrdered("day", 2)], ids=repr)
def test_warm_started_glms_equal_cold_ones(family, formula, scheme, monkeypatch):
    table, model = many_rows(family), Linear(family=family)
    if "offset" in formula or "stamp" in formula:
        monkeypatch.setattr("tuilab.engine.solvers.chord.VALUES_TOGETHER", 0)
    quick = fit(table, formula, model, scheme, weights="w")
    monkeypatch.setattr("tuilab.engine.solvers.warm.MANY_ROWS", np.inf)
    expected = plain_loop(table, formula, model, quick, weights="w")
    np.testing.assert_allclose(quick.validation.predicted, expected, rtol=1e-7)
    np.testing.assert_allclose(quick.predict(table), fit(table, formula, model, weights="w").predict(table), rtol=1e-7)


@pytest.mark.parametrize("family", ["binomial", "poisson", "gamma"])
def test_many_rows_too_collinear_for_any_fold_to_start_warm_are_fitted_all_the_same(family):
    table, model = many_rows(family), Linear(family=family)
    table["year"] = 2000.0 + table["day"]
    raw, centred = (fit(table, f"y ~ {terms}", model, KFold(3)) for terms in ("year + year^2", "poly(year, 2)"))
    np.testing.assert_allclose(raw.validation.predicted, centred.validation.predicted, rtol=1e-6)


@pytest.mark.parametrize("model", [Ridge(), Lasso(), Ridge(family="poisson")])
@pytest.mark.parametrize("weights", ["", "w"])
def test_the_ways_of_taking_many_rows_in_pieces_change_no_result(model, weights, monkeypatch):
    table = rows_of(many_rows("poisson"), slice(3_500))
    arguments = table, "y ~ a + b + g + offset(b)", model, KFold(3)
    at_once = fit(*arguments, weights=weights)
    for name, size in {"sample.CACHED_ROWS": 0, "solvers.chord.VALUES_TOGETHER": 0, "tuning.PIECE_VALUES": 900}.items():
        monkeypatch.setattr(f"tuilab.engine.{name}", size)
    in_pieces = fit(*arguments, weights=weights)
    np.testing.assert_allclose(in_pieces.path.held_out, at_once.path.held_out, rtol=1e-9)
    np.testing.assert_allclose(in_pieces.validation.predicted, at_once.validation.predicted, rtol=1e-9)


def test_many_terms_give_the_weights_and_errors_of_the_normal_equations():
    rng = np.random.default_rng(0)
    X = np.column_stack([np.ones(3_000), rng.normal(size=(3_000, 101)) + rng.normal(size=(3_000, 1))])
    y, inverse = rng.normal(size=3_000), np.linalg.inv(X.T @ X)
    result = fit({f"x{j}": X[:, j] for j in range(1, 102)} | {"y": y}, "y ~ .", None, LeaveOneOut())
    residuals, leverages = y - X @ (inverse @ (X.T @ y)), np.vecdot(X @ inverse, X)
    errors = np.sqrt(inverse.diagonal() * (residuals @ residuals) / (3_000 - 102))
    np.testing.assert_allclose([each.std_error for each in result.coefficients], errors, rtol=1e-10)
    np.testing.assert_allclose(result.validation.residuals, residuals / (1 - leverages), atol=1e-10)


@pytest.mark.parametrize("tails", [30, 1.5])
def test_a_glm_started_from_pilots_of_pilots_matches_scikit_learn(tails):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.standard_t(tails, (60_000, 2)), rng.random(60_000) < 0.01])
    y = rng.logistic(size=60_000) < X @ [1, -0.2, 2] - 1
    result = fit(dict(zip("abc", X.T, strict=True)) | {"y": y}, "y ~ .")
    peer = linear_model.LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(X, y)
    assert result.stop_reason == "converged"
    np.testing.assert_allclose(list(result.estimates.values()), [*peer.intercept_, *peer.coef_[0]], rtol=1e-6)


@pytest.mark.parametrize("trouble", ["separated", "constant"])
def test_a_warm_start_leaves_no_trace_where_a_fold_has_no_unique_optimum(trouble):
    table = many_rows("binomial")
    # Rows 0, 4, 8 and 12 are held out together. Without them, the flag is on two rows of one class, or on none.
    flagged = [0, 4, 8, 12, 1, 2] if trouble == "separated" else [0, 4, 8, 12]
    table["flag"] = np.isin(np.arange(6000), flagged) * 1.0
    predicted = []
    for held_out_classes in ([0, 0, 0, 1], [0, 1, 1, 1]):
        table["y"][[0, 4, 8, 12, 1, 2]] = [*held_out_classes, 1, 1]
        result = fit(table, "y ~ b + flag", Linear(), FoldColumn("site"))
        predicted.append(result.validation.folds[0].predicted)
        assert result.stop_reason == "converged"
        assert any({"separated": "separation", "constant": "flag"}[trouble] in notice for notice in result.notices)
    np.testing.assert_allclose(*predicted, rtol=1e-12)


@pytest.mark.parametrize("flagged", [5, 60])
@pytest.mark.parametrize("scheme", [None, KFold(4)], ids=repr)
def test_a_quick_start_does_not_hide_separation_among_rows_that_are_certain_anyway(flagged, scheme):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        x = rng.standard_t(2, size=6_000)
        table = {"x": x, "flag": (x < np.sort(x)[flagged]) * 1.0, "y": rng.logistic(size=6_000) < 4 * x}
        assert fit(table, "y ~ x + flag", None, scheme).fit.ending.separated


def test_repeats_hold_out_every_row_once_each_and_count_it_once_in_a_total():
    table = random_table(13)
    result = fit(table, "y ~ a", None, RepeatedKFold(3, 5))
    rounds = result.validation.rows.reshape(3, 45)
    assert (np.sort(rounds) == np.arange(45)).all() and len(np.unique(rounds, axis=0)) == 3
    assert rounds[0].tolist() == fit(table, "y ~ a", None, KFold(5)).validation.rows.tolist()
    assert result.validation.deviance == pytest.approx(np.sum(result.validation.residuals**2) / 3)
    assert (result.crossed.folds.held_out(7) == folds_of(result)[7]).all()
    assert (result.crossed.folds.training(7) == np.setdiff1d(np.arange(45), folds_of(result)[7])).all()


def test_a_group_stays_in_one_fold_and_the_folds_are_about_equal():
    table = random_table(14, rows=200)
    folds = folds_of(fit(table, "y ~ a", None, GroupKFold("day", 4)))
    assert sorted(day for fold in folds for day in set(table["day"][fold])) == list(range(12))
    assert np.ptp([len(fold) for fold in folds]) < np.bincount(table["day"]).min()


@pytest.mark.parametrize(
    ("times", "held"),
    [
        ([5, 4, 3, 2, 1, 0], [[2, 3], [0, 1]]),
        ([0, 0, 0, 0, 1, 2], [[4], [5]]),
        ([0, 1, 2, 2, 2, 2], [[1], [2, 3, 4, 5]]),
    ],
)
def test_time_ordered_folds_hold_out_later_blocks_and_never_part_equal_times(times, held):
    result = fit({"y": [1, 4, 2, 8, 5, 7], "t": times}, "y ~ 1", None, TimeOrdered("t", 2))
    assert [fold.tolist() for fold in folds_of(result)] == held


def test_learning_on_all_rows_lets_a_held_out_row_reach_its_fold():
    table = random_table(15)
    filled = table | {"gappy": np.nan_to_num(table["gappy"], nan=np.nanmean(table["gappy"]))}
    leaky = fit(table, "y ~ a + gappy", None, KFold(5), missing="impute", learn_on_all_rows=True)
    np.testing.assert_allclose(leaky.validation.predicted, plain_loop(filled, "y ~ a + gappy", None, leaky))
    assert "flattered" in leaky.notices[-1]


@pytest.mark.parametrize(
    ("settings", "scheme"),
    [
        ({"repeats": "3"}, RepeatedKFold(3)),
        ({"cv": 4, "repeats": 3}, RepeatedKFold(3, 4)),
        ({"group-column": "g", "cv": "4"}, GroupKFold("g", 4)),
        ({"time_column": "row-order"}, TimeOrdered()),
    ],
)
def test_a_scheme_is_told_by_its_own_first_setting(settings, scheme):
    assert Experiment.from_settings({"data": "autompg", **settings}).validation == scheme
    with pytest.raises(TuilabError, match="Choose one way to validate"):
        Experiment.from_settings({"data": "autompg", **settings, "cv": "loo"})


@pytest.mark.parametrize(
    ("scheme", "message"),
    [
        (GroupKFold("site", 5), "5 folds cannot be made from 4 groups"),
        (TimeOrdered("site", 4), "4 folds cannot be made from 3 later times"),
        (TimeOrdered("g"), "must hold numbers or dates"),
    ],
)
def test_folds_that_cannot_be_made_are_refused(scheme, message):
    with pytest.raises(TuilabError, match=message):
        fit(random_table(16), "y ~ a", None, scheme)


@pytest.mark.parametrize("rows", [9000, 100_001])
def test_collinear_folds_of_many_rows_equal_the_plain_loop(rows):
    table = {name: values for name, values in random_table(3, rows).items() if name in ("y", "a", "twin", "b")}
    result = fit(table, "y ~ a + twin + b", Linear(), KFold(7))
    expected = plain_loop(table, "y ~ a + b", Linear(), result)
    np.testing.assert_allclose(result.validation.predicted, expected, rtol=1e-10)


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize(
    "model", [Linear(), Linear(solver="gd", max_steps=20, early_stopping=0.2), Ridge(), Lasso(), LAD()]
)
@pytest.mark.parametrize("select", ["off", "elastic-net"])
def test_changing_a_held_out_row_changes_nothing_that_its_fold_learned(formula, model, select):
    table = random_table(4)
    changed = {name: values.copy() for name, values in table.items()}
    for name, value in {"y": 900, "a": 70, "b": 4, "gappy": 1e3}.items():
        changed[name][0] = value
    before, after = (
        fit(each, formula, model, FoldColumn("site"), missing="impute", select=select) for each in (table, changed)
    )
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


@pytest.mark.parametrize("scheme", SCHEMES, ids=repr)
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
