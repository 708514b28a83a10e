"""Lecture 1's cross-validated experiments, as taught and with nothing leaking, against exact solutions."""

from dataclasses import replace

import numpy as np
import pytest

from tests.reference.cases import HERE, assert_matches, cases, data
from tuilab.engine import Column, ElasticNet, FoldColumn, Lasso, LeaveOneOut, Linear, Ridge, fit

ROWS = 506
FOLDS = np.loadtxt(HERE / "folds" / "boston.csv", delimiter=",", skiprows=1)[:, 1]
BOSTON = replace(data("boston.csv"), columns=(*data("boston.csv").columns, Column("fold", "numeric", FOLDS)))
VARIANCE = BOSTON["MEDV"].values.var(ddof=1)


def terms(case):
    if "powers" in case:
        return [f"scale(RM)^{power}" for power in case["powers"]]
    named = (term.split(":") for term in case["terms"])
    return [shape.replace("ln(z+1)", "log1p(z)").replace("z", f"scale({name})") for name, shape in named]


def experiment(case, validation, training_rows, **settings):
    """The case's fit. Its rescaled terms are divided by the sample deviation, and tuilab's by the population's."""
    rescaled = case["id"].endswith("rescaled")
    stretch = (training_rows / (training_rows - 1)) ** 0.5 if rescaled else 1

    def net(alpha, ratio):
        l1, l2 = alpha * ratio * stretch, alpha * (1 - ratio) * stretch**2
        return l1 + l2, l1 / (l1 + l2)

    if case["model"] == "ols":
        model = Linear()
    elif case["model"] == "ridge":
        model = Ridge(alpha=case["alpha"] / training_rows * stretch**2, standardise=rescaled)
    elif case["model"] == "lasso":
        model = Lasso(alpha=case["alpha"] * stretch, standardise=rescaled)
    else:
        alpha, ratio = net(case["alpha"], case["l1_ratio"])
        model = ElasticNet(alpha=alpha, l1_ratio=ratio, standardise=rescaled)
    if "selection" in case:
        alpha, ratio = net(0.01, 0.5)
        settings |= {"select": "elastic-net", "select_alpha": alpha, "select_l1_ratio": ratio}
        settings |= {"select_threshold": 0.01 / stretch, "select_standardise": rescaled}
    formula = f"scale(MEDV) ~ {int(rescaled)} + {' + '.join(terms(case))}"
    return fit(BOSTON, formula, model, validation, undefined="zero", **settings)


@pytest.mark.parametrize("case", [case for case in cases("lecture1_as_taught") if case.values[0]["tolerance"]])
def test_the_experiments_as_taught_reach_their_true_optima(case):
    whole = experiment(case, None, ROWS)
    assert (whole.stop_reason, whole.review.trusted) == ("converged", True)
    assert_matches(list(whole.estimates.values()), case, "coef")
    assert [w == 0 for w in whole.estimates.values()] == [w == 0 for w in case["expected"]["coef"]]
    assert_matches(whole.train.mse / VARIANCE, case, "train_mse")
    result = experiment(case, LeaveOneOut(), ROWS - 1, learn_on_all_rows=True)
    squares = result.validation.residuals**2 / VARIANCE
    assert_matches(squares.mean(), case, "loo_mse")
    assert_matches(np.median(squares), case, "loo_median_squared_error")
    assert_matches(squares.max() / squares.sum(), case, "loo_worst_row_share")
    assert squares.argmax() == case["expected"]["loo_worst_row"]
    assert not any("folds ended" in notice for notice in result.notices)
    if case["model"] != "ols":
        by_fold = [fitted.predictor.weights for fitted, _ in result.crossed.fits.values()]
        assert_matches(np.mean(by_fold, axis=0), case, "loo_mean_coef")


@pytest.mark.parametrize("case", cases("lecture1_as_taught", "pow_m1_100"))
def test_a_design_that_float64_cannot_solve_is_not_to_be_trusted(case):
    result = experiment(case, LeaveOneOut(), ROWS - 1, learn_on_all_rows=True)
    assert not result.review.trusted
    assert any("numerically rank deficient" in notice and "held-out" in notice for notice in result.notices)
    assert {c.p_value for c in result.coefficients} == {None}


@pytest.mark.parametrize("case", cases("lecture1_leak_free"))
@pytest.mark.parametrize("scheme", ["loo", "cv10"])
def test_the_experiments_without_leaks_match(case, scheme):
    validation, training_rows = (LeaveOneOut(), ROWS - 1) if scheme == "loo" else (FoldColumn("fold"), 0.9 * ROWS)
    result = experiment(case, validation, training_rows)
    # One alpha stands for folds of unequal size.
    unequal = scheme == "cv10" and case["model"] == "ridge"
    expected = case["expected"][f"{scheme}_mse"]
    assert result.validation.mse == pytest.approx(expected, rel=1e-4 if unequal else case["tolerance"]["rtol"])
    if "selection" in case:
        kept = [result.crossed.times_kept[label] for label in result.design.all_labels]
        assert kept == case["expected"][f"{scheme}_times_kept"]
