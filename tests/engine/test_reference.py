"""Least squares, gradient descent, correlations and GLMs against other programs' answers."""

import numpy as np
import pytest

from tests.reference.cases import assert_matches, cases, data, formula
from tuilab.engine import Diverged, LeaveOneOut, Linear, Step, correlate, fit, run


@pytest.mark.parametrize("case", cases("basics", "rm_line"))
def test_the_z_scored_slope_converts_back_to_the_line_in_original_units(case):
    boston = data(case["dataset"])
    scaled = fit(boston, "scale(MEDV) ~ 0 + scale(RM)")
    raw = fit(boston, "MEDV ~ RM")
    assert_matches(scaled.estimates["scale(RM)"], case, "w")
    assert_matches(raw.estimates["RM"], case, "slope")
    assert_matches(raw.estimates["(intercept)"], case, "intercept")
    np.testing.assert_allclose(scaled.predict(boston), raw.predict(boston), rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize("case", cases("basics", "gradient_descent"))
def test_gradient_descent_takes_the_textbook_steps(case):
    scaled = "scale(MEDV) ~ 0 + " + " + ".join(f"scale({name})" for name in case["columns"])
    model = Linear(solver="gd", learning_rate=2 * case["rate"], standardise=False, tolerance=0, max_steps=100)
    steps, diverged = {}, False
    try:
        for event in run(data(case["dataset"]), scaled, model):
            if isinstance(event, Step):
                steps[event.number] = event
    except Diverged:
        diverged = True
    assert diverged == case["expected"]["diverges"]
    for number in (1, 10) if diverged else (1, 10, 100):
        expected = case["expected"]["after_step"][str(number)]
        assert_matches(list(steps[number].fitted.estimates.values()), case, "w", expected["w"])
        assert_matches(steps[number].loss, case, "mse", expected["mse"])


@pytest.mark.parametrize("case", cases("basics", "correlation"))
def test_correlations_match_scipy(case):
    table = data(case["dataset"])
    found = [correlate(table[x].values, table[y].values) for x, y in case["pairs"]]
    assert_matches([each.pearson for each in found], case, "pearson")
    assert_matches([each.spearman for each in found], case, "spearman")
    assert_matches([each.p_value for each in found], case, "pearson_p", rtol="p_rtol")


@pytest.mark.parametrize("case", cases("ols"))
def test_least_squares_matches_r(case):
    result = fit(data(case["dataset"]), formula(case), missing=case["missing"])
    terms, estimates, errors, statistics, p_values = zip(*(c[:5] for c in result.coefficients), strict=True)
    assert list(terms) == case["terms"]
    assert result.rows_used == case["expected"]["n"]
    assert_matches(estimates, case, "coef")
    assert_matches(errors, case, "se")
    assert_matches(statistics, case, "t")
    assert_matches(p_values, case, "p", rtol="p_rtol")
    assert_matches(result.train.r2, case, "r2")
    assert_matches(result.train.deviance, case, "sse")
    if case["missing"] == "drop" and case["expected"]["loo_mse"] is not None:
        assert_matches(fit(data(case["dataset"]), formula(case), None, LeaveOneOut()).validation.mse, case, "loo_mse")


@pytest.mark.parametrize("case", [case for case in cases("glm") if "se" in case.values[0]["expected"]])
def test_generalised_linear_models_match_r(case):
    result = fit(data(case["dataset"]), formula(case), Linear(family=case["family"], link=case["link"]))
    terms, estimates, errors, statistics, p_values = zip(*(c[:5] for c in result.coefficients), strict=True)
    assert list(terms) == case["terms"]
    assert result.stop_reason == "converged"
    assert_matches(estimates, case, "coef")
    assert_matches(errors, case, "se")
    assert_matches(statistics, case, "statistic")
    assert_matches(p_values, case, "p", rtol="p_rtol")
    assert_matches(result.train.deviance, case, "deviance")
    if case["family"] == "binomial":
        assert_matches(result.train.auc, case, "train_auc")
        assert_matches(result.train.accuracy, case, "train_accuracy")


@pytest.mark.parametrize("case", cases("glm", "breast_cancer_all_columns_separable"))
def test_separation_is_named_and_leaves_no_p_values(case):
    result = fit(data(case["dataset"]), formula(case))
    assert any("Separation" in notice for notice in result.notices)
    assert {c.p_value for c in result.coefficients} == {None}
