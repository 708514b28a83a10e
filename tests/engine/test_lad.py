import numpy as np
import pytest
from scipy.optimize import linprog

from tuilab.engine import LAD, Holdout, Step, TuilabError, fit, run
from tuilab.engine.families import Family


def problem(kind, rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4))
    y = X @ [1, -2, 0, 3] + rng.standard_cauchy(rows)
    if kind == "ties":
        X, y = rng.integers(0, 2, (rows, 4)) * 1.0, rng.integers(0, 4, rows) * 1.0
    if kind == "mostly exact":
        y = np.where(rng.random(rows) < 0.7, X @ [1, -2, 0, 3], y)
    if kind == "dependent":
        X[:, 3] = X[:, 0] - X[:, 1]
    if kind == "rare":
        X[:, 2], X[:, 1] = np.arange(rows) < 2, rng.standard_cauchy(rows)
    if kind == "outlier":
        y[0] = 1e6
    return X, y, rng.uniform(0.1, 5, rows) ** (seed % 2)


def table(X, y):
    return dict(zip("abcd", X.T, strict=True)) | {"y": y}


def least_sum(X, y, weights):
    """By the dual programme, maximise y.d over |d| <= w with X'd = 0, whose multipliers are the coefficients."""
    solved = linprog(-y, A_eq=X.T, b_eq=np.zeros(X.shape[1]), bounds=np.column_stack([-weights, weights]))
    return y + X @ solved.eqlin.marginals


@pytest.mark.parametrize("kind", ["plain", "ties", "mostly exact", "dependent", "rare", "outlier"])
@pytest.mark.parametrize(("rows", "seed"), [(7, 0), (60, 1), (60, 2), (3000, 0), (3000, 3)])
def test_the_sum_of_absolute_errors_is_the_least_possible(kind, rows, seed):
    X, y, weights = problem(kind, rows, seed)
    intercept = seed < 2
    result = fit(table(X, y) | {"w": weights}, f"y ~ {intercept:d} + .", LAD(), weights="w")
    best = least_sum(np.column_stack([X, np.full(rows, intercept)]), y, weights)
    assert result.stop_reason == "converged"
    # Compared row by row, so that one huge residual cannot hide an excess in the others.
    excess = weights @ (np.abs(result.train.residuals) - np.abs(best))
    assert excess <= 1e-9 * rows


@pytest.mark.parametrize("rows", [60, 3000])
def test_moving_an_outlier_further_out_changes_nothing(rows):
    X, y, _ = problem("outlier", rows, 0)
    near, far = (fit(table(X, np.append(first, y[1:])), "y ~ .", LAD()) for first in (1e6, 1e15))
    assert far.estimates == pytest.approx(near.estimates, abs=1e-7)


def test_with_no_terms_it_is_the_median_of_the_target_less_its_offset():
    result = fit({"y": [1, 2, 30, 4, 500], "o": [0, 1, 0, 1, 0]}, "y ~ offset(o)", LAD())
    assert result.estimates == {"(intercept)": pytest.approx(3)}
    assert result.coefficients[0].std_error is None


def test_steps_carry_the_mean_absolute_error():
    data = table(*problem("plain", 60, 0)[:2])
    *events, finished = run(data, "y ~ .", LAD(), Holdout(0.3))
    held = np.isin(np.arange(60), finished.result.validation.rows)
    steps = [event for event in events if isinstance(event, Step) and event.fold == 0]
    assert len(steps) > 3 and LAD().loss_name(Family()) == "MAE"
    for step in steps:
        errors = np.abs(step.fitted.predict(data) - data["y"])
        assert (step.loss, step.held_out_loss) == pytest.approx((errors[~held].mean(), errors[held].mean()))


@pytest.mark.parametrize("solver", ["gd", "momentum", "adam", "minibatch", "widrow-hoff"])
def test_subgradient_descent_ends_near_the_least_sum(solver):
    X, y, weights = problem("plain", 100, 4)
    least = np.abs(least_sum(np.column_stack([X, weights]), y, weights)).mean()
    assert fit(table(X * 1e3, y), "y ~ .", LAD(solver=solver)).train.mae == pytest.approx(least, rel=1e-3)


@pytest.mark.parametrize("settings", [{"family": "poisson"}, {"link": "log"}])
def test_another_family_or_link_is_refused(settings):
    with pytest.raises(TuilabError, match="only the gaussian family and the identity link"):
        LAD(**settings)
