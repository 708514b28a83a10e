"""Penalties, least absolute deviations and the remaining basics against other programs' answers."""

import numpy as np
import pytest

from tests.reference.cases import assert_matches, cases, data, formula
from tuilab.engine import LAD, ElasticNet, LeaveOneOut, Linear, Ridge, fit
from tuilab.engine.fits import LinearPredictor

PENALISED = cases("penalised")


def estimates(result):
    return np.array(list(result.estimates.values()))


def deviations(result):
    return result.sample.X.std(axis=0)


@pytest.mark.parametrize("case", [case for case in PENALISED if case.id.endswith("path")])
def test_each_point_of_a_path_matches_glmnet(case):
    table, expected, ratio = data(case["dataset"]), case["expected"], case["l1_ratio"]
    plain = fit(table, formula(case), Ridge(alpha=1, family=case["family"]))
    # glmnet divides the L2 part of a Gaussian penalty by the target's standard deviation.
    l2 = (1 - ratio) / (plain.sample.y.std() if case["family"] == "gaussian" else 1)
    for k, strength in enumerate(expected["lambda"]):
        model = ElasticNet(alpha=strength * (ratio + l2), l1_ratio=ratio / (ratio + l2), family=case["family"])
        result = fit(table, formula(case), model)
        assert list(result.estimates)[1:] == case["terms"]
        assert result.stop_reason == "converged"
        assert_matches(estimates(result)[1:] * deviations(plain), case, "v", expected["coef"][k] * deviations(plain))
        assert_matches(estimates(result)[0], case, "intercept", expected["intercept"][k])
        assert_matches(result.train.deviance, case, "deviance", expected["deviance"][k])
        assert np.count_nonzero(estimates(result)[1:]) == expected["nonzero"][k]
    if ratio == 1:
        assert_matches(model.path(result.fit, result.sample, result.task).alphas[0], case, "lambda_max")


@pytest.mark.parametrize("case", [case for case in PENALISED if not case.id.endswith("path")])
def test_one_alpha_matches_scikit_learn(case):
    table = data(case["dataset"])
    rows = fit(table, formula(case)).rows_used
    ridge = case["model"] == "ridge"
    model = Ridge(alpha=case["alpha"] / rows) if ridge else ElasticNet(alpha=case["alpha"], l1_ratio=case["l1_ratio"])
    result = fit(table, formula(case), model)
    assert_matches(estimates(result)[1:] * deviations(result), case, "coef")
    assert_matches(result.train.predicted.mean(), case, "intercept")
    assert_matches(result.train.mse, case, "train_mse")
    assert ((estimates(result)[1:] == 0) == (np.array(case["expected"]["coef"]) == 0)).all()
    if ridge:
        model = Ridge(alpha=case["alpha"] / (rows - 1))
        leaky = fit(table, formula(case), model, LeaveOneOut(), learn_on_all_rows=True)
        assert_matches(leaky.validation.mse, case, "loo_mse_scaling_fixed")


@pytest.mark.parametrize("case", cases("glm", "breast_cancer_all_columns_l2"))
def test_a_ridge_penalty_gives_separable_classes_a_finite_fit(case):
    table = data(case["dataset"])
    result = fit(table, formula(case), Ridge(alpha=1 / len(table)))
    assert_matches(estimates(result)[1:] * deviations(result), case, "coef")
    assert_matches(estimates(result) @ [1, *result.sample.X.mean(axis=0)], case, "intercept")
    assert (result.stop_reason, result.notices) == ("converged", ())


@pytest.mark.parametrize("case", cases("basics", "rm_least_absolute_deviations"))
def test_least_absolute_deviations_match_a_linear_programme(case):
    result = fit(data(case["dataset"]), formula(case), LAD())
    assert_matches(result.estimates["(intercept)"], case, "intercept")
    assert_matches(result.estimates["RM"], case, "slope")
    assert_matches(result.train.mae * result.rows_used, case, "objective", rtol="objective_rtol")


@pytest.mark.parametrize("case", cases("basics", "coin"))
def test_a_logistic_model_without_terms_estimates_a_coin(case):
    tosses = {"heads": [toss == "H" for toss in case["tosses"]]}
    result = fit(tosses, "heads ~ 1", Linear())
    (intercept,) = result.coefficients
    assert_matches(result.train.predicted[0], case, "theta")
    assert_matches(-result.train.deviance / 2, case, "loglik")
    assert_matches(intercept.estimate, case, "logit")
    assert_matches(intercept.std_error, case, "logit_se")


@pytest.mark.parametrize("case", cases("basics", "loss_curves"))
@pytest.mark.parametrize(("curve", "term"), [("linear", "scale(RM)"), ("sine", "sin(scale(RM))")])
def test_the_loss_at_any_weight_is_the_lectures_curve(case, curve, term):
    result = fit(data(case["dataset"]), f"scale(MEDV) ~ 0 + {term}")
    at = [LinearPredictor(0.0, np.array([w]), result.problem.family) for w in case["expected"]["w"]]
    assert_matches([each.loss(result.sample) * result.rows_used for each in at], case, curve)
    if curve == "sine":
        assert_matches(estimates(result)[0], case, "sine_best_w")
