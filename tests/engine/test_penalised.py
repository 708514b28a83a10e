import pickle

import numpy as np
import pytest
from scipy.special import expit
from sklearn import linear_model

from tuilab.engine import (
    LAD,
    ElasticNet,
    Experiment,
    GroupKFold,
    KFold,
    Lasso,
    Linear,
    Ridge,
    Step,
    TimeOrdered,
    TuilabError,
    fit,
    run,
)
from tuilab.engine.families import DISTRIBUTIONS
from tuilab.engine.solvers import active_set

FAMILIES = [(name, link) for name, each in DISTRIBUTIONS.items() if name != "exponential" for link in each.links]
# Each link's mean and its slope, and each family's variance, written out afresh.
MEANS = {
    "identity": lambda eta: (eta, 1),
    "log": lambda eta: (np.exp(eta), np.exp(eta)),
    "logit": lambda eta: (mu := expit(np.clip(eta, -30, 30)), mu * (1 - mu)),
    "inverse": lambda eta: (1 / eta, -1 / eta**2),
}
VARIANCES = {"gaussian": np.ones_like, "binomial": lambda mu: mu * (1 - mu), "poisson": np.abs, "gamma": np.square}


def columns(shape, seed):
    rng = np.random.default_rng(seed)
    rows, terms = {"wide": (25, 300)}.get(shape, (80, 9))
    X = rng.normal(size=(rows, terms)) + rng.normal(size=(rows, 1))
    if shape == "near copies":
        X = X[:, :1] + 1e-5 * X
    if shape == "dependent":
        X[:, 3], X[:, 4], X[:, 5], X[:, 6] = X[:, 0], 2 - 3 * X[:, 1], X[:, 0] + X[:, 2], 7
    return X * rng.uniform(0.1, 30, terms), X[:, 0] - X[:, 1] + 0.5 * X[:, 2] + rng.normal(size=rows)


def table(X, y, **others):
    return {f"x{j}": column for j, column in enumerate(X.T)} | {"y": y} | others


def target(family, signal, rng):
    mean = 0.4 + 0.15 * np.tanh(signal)
    if family == "binomial":
        return rng.binomial(20, mean) / 20
    return rng.poisson(30 * mean) * 1.0 if family == "poisson" else rng.gamma(30, mean / 30)


def assert_optimal(result, X, y, alpha, ratio, weights=None, offset=0, standardise=True, slack=1e-7):
    """The gradient of the loss is balanced by the penalty's: exactly where v is not 0, and within reach where it is."""
    shares = np.ones(len(y)) / len(y) if weights is None else weights / weights.sum()
    w = np.array([result.estimates[f"x{j}"] for j in range(X.shape[1])])
    family = result.problem.family
    mean, slope = MEANS[family.link_name](result.estimates.get("(intercept)", 0) + X @ w + offset)
    each = shares * (y - mean) * slope / VARIANCES[family.name](mean)
    scales = np.sqrt(shares @ (X - shares @ X) ** 2) if standardise else np.ones(len(w))
    scales = np.where(np.ptp(X, axis=0) > 0, scales, np.abs(X[0]) if standardise else 1)
    pull = each @ X / scales - alpha * (1 - ratio) * w * scales
    # A fit that all but passes through the rows has residuals with few digits.
    sizes = np.abs(each) + 1e-6 * shares * np.abs(y)
    size = sizes @ np.abs(X) / scales
    assert result.stop_reason == "converged"
    assert (np.abs(pull - alpha * ratio * np.sign(w)) <= alpha * ratio * (w == 0) + slack * size).all()
    assert abs(each.sum()) * result.design.intercept <= slack * sizes.sum()


@pytest.mark.parametrize("shape", ["plain", "near copies", "dependent", "wide"])
@pytest.mark.parametrize("ratio", [0, 0.05, 0.5, 1])
@pytest.mark.parametrize("seed", range(4))
def test_squared_loss_meets_the_optimality_conditions(shape, ratio, seed):
    X, y = columns(shape, seed)
    standardise, formula = seed < 2, ["y ~ .", "y ~ 0 + ."][seed % 2]
    for alpha in (1, 1e-2, 1e-5, "auto"):
        result = fit(table(X, y), formula, ElasticNet(alpha=alpha, l1_ratio=ratio, standardise=standardise))
        assert_optimal(result, X, y, dict(result.fit.chosen).get("alpha", alpha), ratio, standardise=standardise)


@pytest.mark.parametrize(("family", "link"), FAMILIES)
@pytest.mark.parametrize("ratio", [0, 0.5, 1])
@pytest.mark.parametrize("alpha", [0.003, "auto"])
def test_every_family_is_optimal_with_weights_and_an_offset(family, link, ratio, alpha):
    rng = np.random.default_rng(len(family + link))
    X, signal = columns("dependent", 1)
    y, weights, offset = target(family, signal, rng), rng.uniform(0.2, 3, 80), rng.uniform(0, 0.01, 80)
    model = ElasticNet(alpha=alpha, l1_ratio=ratio, family=family, link=link)
    result = fit(table(X, y, w=weights, o=offset), "y ~ . - o + offset(o)", model, weights="w")
    assert_optimal(result, X, y, dict(result.fit.chosen).get("alpha", alpha), ratio, weights, offset)


@pytest.mark.parametrize("shape", ["plain", "near copies", "wide"])
@pytest.mark.parametrize("ratio", [0, 1])
@pytest.mark.parametrize("formula", ["y ~ .", "y ~ 0 + ."])
def test_logistic_fits_are_optimal_even_where_the_classes_separate(shape, ratio, formula):
    X, _ = columns(shape, 2)
    y = (X[:, 0] > 0) * 1.0
    for alpha in (0.05, 1e-5, "auto"):
        result = fit(table(X, y), formula, ElasticNet(alpha=alpha, l1_ratio=ratio))
        assert_optimal(result, X, y, dict(result.fit.chosen).get("alpha", alpha), ratio)


@pytest.mark.parametrize("distance", [15, 22, 26, 30])
def test_a_row_that_is_wrong_with_near_certainty_does_not_stall_a_logistic_fit(distance):
    rng = np.random.default_rng(distance)
    X = rng.normal(size=(3000, 2))
    y = (rng.logistic(size=3000) < X[:, 0]) * 1.0
    X[0, 0], y[0] = distance, 0
    assert_optimal(fit(table(X, y), "y ~ .", Lasso(alpha=0.001)), X, y, 0.001, 1, slack=1e-10)


@pytest.mark.parametrize("alpha", [0.05, "auto"])
def test_the_lasso_gives_a_copy_and_a_constant_exactly_no_weight(alpha):
    X, y = columns("dependent", 0)
    weights = fit(table(X, y), "y ~ . - x5", Lasso(alpha=alpha)).estimates
    assert weights["x0"] and weights["x1"]
    assert weights["x3"] == weights["x4"] == weights["x6"] == 0


def test_a_solver_that_cannot_settle_says_so(monkeypatch):
    # A step that leads the wrong way stands for one made of rounding.
    monkeypatch.setattr(active_set, "newton_step", lambda A, l2, pull: -pull)
    result = fit(table(*columns("plain", 0)), "y ~ .", Lasso(alpha=0.01))
    assert result.stop_reason == "stalled"
    assert "not to be trusted" in result.notices[0]


@pytest.mark.parametrize("solver", ["gd", "momentum", "adam"])
@pytest.mark.parametrize("ratio", [0, 0.5, 1])
@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_descent_on_all_rows_reaches_the_optimum_with_exact_zeros(solver, ratio, family):
    X, signal = columns("plain", 3)
    y = signal if family == "gaussian" else target(family, signal, np.random.default_rng(0))
    result = fit(table(X, y), "y ~ .", ElasticNet(alpha=0.3, l1_ratio=ratio, family=family, solver=solver))
    assert_optimal(result, X, y, 0.3, ratio, slack=1e-5)
    assert (0 in result.estimates.values()) == (ratio > 0)


@pytest.mark.parametrize("solver", ["minibatch", "widrow-hoff", "momentum", "adam"])
def test_descent_in_batches_ends_near_the_penalised_optimum(solver):
    X, y = columns("plain", 3)
    batches = {} if solver == "widrow-hoff" else {"batch_size": 24}
    found = fit(table(X, y), "y ~ .", ElasticNet(alpha=0.3, solver=solver, **batches)).fit.predictor.weights
    expected = linear_model.ElasticNet(alpha=0.3, tol=1e-12).fit(X / X.std(axis=0), y).coef_
    np.testing.assert_allclose(found * X.std(axis=0), expected, atol=0.02)


def test_a_proximal_step_is_a_gradient_step_and_then_a_soft_threshold():
    X, y = columns("plain", 4)
    Z, v = (X - X.mean(axis=0)) / X.std(axis=0), np.zeros(9)
    for _ in range(4):
        v = v - 0.1 * (Z.T @ (Z @ v - y) / 80 + 0.15 * v)
        v = np.sign(v) * np.maximum(np.abs(v) - 0.1 * 0.45, 0)
    result = fit(
        table(X, y), "y ~ .", ElasticNet(alpha=0.6, l1_ratio=0.75, solver="gd", learning_rate=0.1, max_steps=4)
    )
    np.testing.assert_allclose(result.fit.predictor.weights * X.std(axis=0), v, rtol=1e-10)
    assert "least possible objective" in result.notices[0]


def inner_loop(X, y, result, solve, loss):
    """The held-out loss of each inner fold at every sixth alpha, with the scaling learned inside the fold."""
    folds, losses = result.task.inner_folds(result.sample), []
    for fold in range(folds.count):
        train, held = folds.training(fold), folds.held_out(fold)
        Z = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
        peers = [solve(alpha, len(train)).fit(Z[train], y[train]) for alpha in result.fit.path.alphas[1::6]]
        losses.append([loss(peer, Z[held], y[held]) for peer in peers])
    return np.mean(losses, axis=0), np.std(losses, axis=0, ddof=1) / folds.count**0.5


@pytest.mark.parametrize("ratio", [0, 0.5, 1])
def test_the_inner_error_curve_is_that_of_a_plain_loop(ratio):
    def solve(alpha, rows):
        if not ratio:
            return linear_model.Ridge(alpha * rows)
        return linear_model.ElasticNet(alpha, l1_ratio=ratio, tol=1e-12, max_iter=10**5)

    X, y = columns("plain", 5)
    result = fit(table(X, y), "y ~ .", ElasticNet(l1_ratio=ratio))
    mean, error = inner_loop(X, y, result, solve, lambda peer, Z, y: np.mean((peer.predict(Z) - y) ** 2))
    np.testing.assert_allclose(result.fit.path.held_out[1::6], mean, rtol=1e-7)
    np.testing.assert_allclose(result.fit.path.errors[1::6], error, rtol=1e-7)


def test_the_inner_error_curve_of_a_logistic_ridge_is_that_of_a_plain_loop():
    def solve(alpha, rows):
        return linear_model.LogisticRegression(C=1 / (alpha * rows), solver="newton-cholesky", tol=1e-10)

    def deviance(peer, Z, y):
        return 2 * np.logaddexp(0, (1 - 2 * y) * peer.decision_function(Z)).mean()

    X, signal = columns("plain", 5)
    y = (signal > 0) * 1.0
    result = fit(table(X, y), "y ~ .", Ridge())
    mean, _ = inner_loop(X, y, result, solve, deviance)
    np.testing.assert_allclose(result.fit.path.held_out[1::6], mean, rtol=1e-3)


def test_the_rules_take_the_least_error_or_the_largest_alpha_within_a_standard_error():
    data = table(*columns("plain", 6))
    least, careful = (fit(data, "y ~ .", Lasso(alpha_rule=rule)).fit for rule in ("minimum", "one-se"))
    path, best = least.path, least.path.held_out.argmin()
    assert least.chosen == (("alpha", path.alphas[best]),)
    within = path.alphas[path.held_out <= path.held_out[best] + path.errors[best]]
    assert careful.chosen == (("alpha", within.max()),) != least.chosen


@pytest.mark.parametrize("model", [Ridge(), Lasso(), ElasticNet()])
@pytest.mark.parametrize("unit", [1e-6, 1e7])
def test_auto_finds_a_light_penalty_whatever_the_units_of_the_target(model, unit):
    X, y = columns("plain", 7)
    data = table(X, unit * (X @ (1 / X.std(axis=0)) + 0.01 * y))
    assert fit(data, "y ~ .", model, KFold()).validation.mse < 1.3 * fit(data, "y ~ .", None, KFold()).validation.mse


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_the_path_of_a_given_alpha_passes_through_the_fit_at_every_alpha(family):
    X, signal = columns("plain", 8)
    data, formula = table(X, target(family, signal, np.random.default_rng(0))), "y ~ poly(x0, 2) + x1 + x2"
    result = fit(data, formula, Lasso(alpha=0.002, family=family))
    path = result.experiment.model.path(result.fit, result.sample, result.task)
    assert (result.fit.chosen, path.held_out, path.alpha) == ((), None, 0.002)
    assert 0.002 in path.alphas and not path.standardised[0].any() and path.standardised[1].any()
    for alpha, standardised, original in list(zip(*path[:3], strict=True))[::9]:
        alone = fit(data, formula, Lasso(alpha=alpha, family=family))
        np.testing.assert_allclose(original, list(alone.estimates.values()), rtol=5e-3, atol=1e-7)
        spread = alone.sample.X.std(axis=0)
        np.testing.assert_allclose(standardised, alone.fit.predictor.weights * spread, rtol=5e-3, atol=1e-6)


def test_watching_shows_the_path_down_to_the_alpha_and_changes_no_result():
    data = table(*columns("plain", 9))
    *events, finished = run(data, "y ~ .", Lasso(alpha=0.05), KFold(3))
    steps = [event for event in events if isinstance(event, Step) and event.fold == 0]
    alphas = [step.progress.state.alpha for step in steps]
    assert alphas == sorted(alphas, reverse=True) and alphas[-1] == 0.05
    assert steps[0].loss > steps[-1].loss == pytest.approx(steps[-1].fitted.predictor.loss(steps[-1].trial.training))
    assert finished.result.estimates == fit(data, "y ~ .", Lasso(alpha=0.05), KFold(3)).estimates


@pytest.mark.parametrize(
    "model", [Lasso(), Ridge(alpha=1, solver="gd", max_steps=2), LAD(), Linear(family="gamma"), Lasso(family="gamma")]
)
def test_every_event_can_be_sent_to_another_process(model):
    X, signal = columns("plain", 0)
    data = table(X[:, :3], np.exp(signal / 4))
    events = list(run(data, "y ~ .", model, KFold(2), select="lasso"))
    events += run(data, "y ~ .", model, KFold(2))
    for event, copy in zip(events, pickle.loads(pickle.dumps(events)), strict=True):
        if isinstance(event, Step):
            assert copy.held_out_loss == pytest.approx(event.held_out_loss)
            assert copy.fitted.estimates == event.fitted.estimates
    assert copy.result.report() == event.result.report()


@pytest.mark.parametrize("model", [Ridge(), Lasso(), ElasticNet(alpha=0.1), Lasso(family="gamma"), LAD()])
def test_rescaling_a_column_changes_no_prediction(model):
    X, signal = columns("plain", 10)
    y = np.exp(signal / 4)
    moved = X * np.logspace(-9, 9, 9) * [1, -1, 1, 1, 1, 1, -1, 1, 1] + 50 * np.logspace(-9, 9, 9)
    before, after = (fit(table(each, y), "y ~ .", model, KFold(3)) for each in (X, moved))
    np.testing.assert_allclose(after.validation.predicted, before.validation.predicted, rtol=1e-7)
    np.testing.assert_allclose(after.train.predicted, before.train.predicted, rtol=1e-7)


def test_whole_number_weights_are_repeated_rows():
    X, y = columns("plain", 11)
    times = np.arange(80) % 3 + 1
    for model in (ElasticNet(alpha=0.1), LAD()):
        weighted = fit(table(X, y, w=times), "y ~ .", model, weights="w")
        repeated = fit(table(X.repeat(times, axis=0), y.repeat(times)), "y ~ .", model)
        assert weighted.estimates == pytest.approx(repeated.estimates, rel=1e-6)


def test_inner_folds_keep_groups_together():
    # Each group is one row copied, so folds that split a group would reward learning the rows by heart.
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 40)).repeat(5, axis=0), rng.normal(size=30).repeat(5)
    data = table(X, y, g=np.arange(30).repeat(5))
    assert fit(data, "y ~ . - g", Ridge(), KFold(3)).fit.path.alpha < 0.01
    grouped = fit(data, "y ~ .", Ridge(), GroupKFold("g", 3))
    assert min(each.chosen[0][1] for each in (grouped.fit, *(f for _, f in grouped.crossed.fits.values()))) > 0.1


def test_inner_folds_keep_the_order_of_time():
    y = np.random.default_rng(0).permutation(60) * 1.0
    path = fit({"y": y, "t": y, "x": np.arange(60) % 2}, "y ~ x", Ridge(), TimeOrdered("t")).fit.path
    # With no weight on x, each block of ten values is predicted by the mean of those before it.
    blocks = [np.arange(start, start + 10) - (start - 1) / 2 for start in range(10, 60, 10)]
    assert path.held_out[0] == pytest.approx(np.mean(np.square(blocks)), rel=0.01)


def test_a_penalty_withholds_standard_errors_unless_it_is_zero():
    data = table(*columns("plain", 12))
    assert {c.std_error for c in fit(data, "y ~ .", Ridge(alpha=0.1)).coefficients} == {None}
    assert fit(data, "y ~ .", Ridge(alpha=0)).coefficients == fit(data, "y ~ .").coefficients
    assert "every weight is 0" in fit(data, "y ~ .", Lasso(alpha=100)).notices[0]


@pytest.mark.parametrize("model", [Ridge(), Lasso(), ElasticNet(), LAD()])
@pytest.mark.parametrize("y", [[0, 1], [0, 0, 1], [1.5, 2, 7]])
@pytest.mark.parametrize("formula", ["y ~ x", "y ~ 1", "y ~ same", "y ~ 0 + x"])
def test_the_fewest_rows_and_terms_still_give_finite_predictions(model, y, formula):
    result = fit({"y": y, "x": np.arange(len(y)), "same": np.ones(len(y))}, formula, model, KFold(2))
    assert np.isfinite(result.validation.predicted).all()
    assert result.report()


def test_flat_keys_make_each_model():
    base = {"data": "autompg", "formula": "mpg ~ weight"}
    made = Experiment.from_settings(base | {"model": "elastic-net", "alpha": "0.1", "l1-ratio": "0.2"}).model
    assert made == ElasticNet(alpha=0.1, l1_ratio=0.2)
    with pytest.raises(TuilabError, match="it is for elastic-net"):
        Experiment.from_settings(base | {"model": "ridge", "l1_ratio": 0.2})
    with pytest.raises(TuilabError, match="only with alpha auto"):
        Lasso(alpha=1, alpha_rule="one-se")
