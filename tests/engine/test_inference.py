import json

import numpy as np
import pytest
from scipy import stats

import tuilab
from tests.reference.cases import HERE, assert_matches, cases, data, formula
from tuilab.engine import KFold, Linear, TuilabError, fit
from tuilab.engine.distributions import critical_value, f_tail, two_sided_p

NIST = json.loads((HERE / "nist" / "certified.json").read_text())["sets"]
EXTENDED = np.finfo(np.longdouble).eps < 1e-18


@pytest.mark.parametrize("case", cases("ols"))
def test_least_squares_inference_matches_r(case):
    table = data(case["dataset"])
    result = fit(table, formula(case), missing=case["missing"])
    inference, first = result.inference, case["expected"]["first5"]
    assert_matches([c.ci_low for c in result.coefficients], case, "ci95_low")
    assert_matches([c.ci_high for c in result.coefficients], case, "ci95_high")
    names = {"adj_r2": "adjusted_r2", "loglik": "log_likelihood", "sse": "deviance"}
    for key in ("sigma", "df_residual", "adj_r2", "f", "loglik", "aic", "bic", "sse"):
        assert_matches(inference.statistics[names.get(key, key)], case, key)
    assert_matches(inference.statistics["f_p_value"], case, "f_p", rtol="p_rtol")
    assert_matches(inference.influence.leverage.max(), case, "max_leverage")
    if "vif" in case["expected"]:
        assert_matches(list(inference.vif.values()), case, "vif")
    rows = table.take(result.problem.rows[:5])
    found = {
        "fitted": inference.interval(rows).predicted,
        "leverage": inference.influence.leverage[:5],
        "studentized_internal": inference.influence.standardised[:5],
        "studentized_external": inference.influence.studentised[:5],
        "cooks_d": inference.influence.cooks_distance[:5],
        "mean_ci95": np.transpose(inference.interval(rows)[1:]),
        "prediction_interval95": np.transpose(inference.interval(rows, prediction=True)[1:]),
    }
    for key, expected in first.items():
        assert_matches(found[key], case, key, expected)


@pytest.mark.parametrize("case", [case for case in cases("glm") if "se" in case.values[0]["expected"]])
def test_glm_statistics_match_r(case):
    inference = fit(data(case["dataset"]), formula(case), Linear(family=case["family"], link=case["link"])).inference
    for key in ("dispersion", "deviance", "null_deviance", "df_residual", "pearson_chi2", "loglik", "aic"):
        assert_matches(inference.statistics[key.replace("loglik", "log_likelihood")], case, key)
    expected = case["expected"]["first5"]["deviance_residual"]
    assert_matches(inference.influence.deviance_residuals[:5], case, "deviance_residual", expected)


@pytest.mark.parametrize("case", cases("weighted"))
def test_weights_offsets_and_robust_errors_match_r(case):
    result = fit(data("weighted.csv"), case["formula"], Linear(family=case["family"]), weights="w")
    inference = result.inference
    assert_matches([c.estimate for c in result.coefficients], case, "coef")
    assert_matches([c.std_error for c in result.coefficients], case, "se")
    assert_matches([c.std_error for c in inference.coefficients(robust=True)], case, "hc3")
    for key in ("null_deviance", "aic", "bic"):
        assert_matches(inference.statistics[key], case, key)
    for key in ("leverage", "standardised", "studentised", "cooks_distance"):
        assert_matches(getattr(inference.influence, key)[:5], case, key)


@pytest.mark.skipif(not EXTENDED, reason="needs a longdouble that is wider than float64")
@pytest.mark.parametrize("name", NIST)
def test_nist_problems_get_eleven_digits_and_filip_thirteen(name):
    certified = NIST[name]
    powers = [term for term in certified["terms"] if "^" in term]
    text = f"y ~ poly(x, {len(powers) + 1})" if powers else "y ~ ." if certified["intercept"] else "y ~ 0 + ."
    result = fit(tuilab.load(HERE / "nist" / certified["file"]), text, Linear(), KFold())
    np.testing.assert_allclose(list(result.estimates.values()), certified["coef"], 1e-13 if name == "Filip" else 1e-11)
    if certified["f"] is None:
        assert result.review.withheld == "the fit is exact"
    else:
        np.testing.assert_allclose([c.std_error for c in result.coefficients], certified["se"], rtol=1e-9)


def test_a_row_fitted_by_itself_alone_has_no_studentised_residual_and_no_robust_errors():
    inference = fit(tuilab.load("anscombe"), "y4 ~ x4").inference
    assert np.flatnonzero(np.isnan(inference.influence.studentised)).tolist() == [7]
    assert [c.std_error for c in inference.coefficients(robust=True)] == [None, None]


def test_intervals_of_a_transformed_target_are_in_its_own_units_and_in_order():
    cars = tuilab.load("autompg")
    columns = {"y": 1 / cars["mpg"].values, "weight": cars["weight"].values}
    plain = fit(columns, "y ~ weight").inference.interval(cars, prediction=True)
    turned = fit(cars, "1/mpg ~ weight").inference.interval(cars, prediction=True)
    np.testing.assert_allclose([turned.low, turned.high], [1 / plain.high, 1 / plain.low])


def test_prediction_intervals_are_refused_outside_least_squares():
    engel = tuilab.load("engel")
    with pytest.raises(TuilabError, match="normal errors"):
        fit(engel, engel.formula, Linear(family="gamma")).inference.interval(engel, prediction=True)


@pytest.mark.parametrize("df", [1, 2, 7, 120, 1_000_000])
def test_distributions_match_scipy(df):
    for t in (0, 1e-3, 0.7, 2, 9, 30):
        assert two_sided_p(t, df) == pytest.approx(2 * stats.t.sf(t, df), rel=1e-7, abs=0)
        assert f_tail(t, 40, df) == pytest.approx(stats.f.sf(t, 40, df), rel=1e-7, abs=0)
    for level in (0.5, 0.95, 0.9999):
        assert critical_value(level, df) == pytest.approx(stats.t.isf((1 - level) / 2, df), rel=1e-7)
        assert critical_value(level, None) == pytest.approx(stats.norm.isf((1 - level) / 2))


def test_a_prediction_interval_follows_the_weight_of_its_row():
    rows = {"x": np.arange(10.0), "y": [1, 2, 1.5, 3, 3, 5, 4, 6, 7, 7], "w": np.full(10, 1000.0)}
    plain, weighted = (fit(rows, "y ~ x", weights=name).inference for name in ("", "w"))
    expected = plain.interval({"x": [5]}, prediction=True)
    np.testing.assert_allclose(weighted.interval({"x": [5]}, prediction=True), expected)
    np.testing.assert_allclose(weighted.interval({"x": [5], "w": [1e30]}, prediction=True), plain.interval({"x": [5]}))
