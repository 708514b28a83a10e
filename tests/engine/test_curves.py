import numpy as np
import pytest

import tuilab
from tuilab.engine import FoldColumn, KFold, Lasso, Linear, TuilabError, fit
from tuilab.engine.curves import learning_curve, validation_curve

CURVE = tuilab.load("curve", rows=40)


def test_a_curve_over_the_degree_is_the_separate_fits_and_shows_overfitting():
    points = validation_curve(CURVE, "y ~ poly(x, 2)", over="degree", values=[1, 5, 20])
    for point, terms in zip(points, ["x", "poly(x, 5)", "poly(x, 20)"], strict=True):
        alone = fit(CURVE, f"y ~ {terms}", None, KFold())
        assert (point.train, point.validation) == (alone.train.to_dict(), alone.validation.to_dict())
    low, right, high = points
    assert high.train["mse"] < right.train["mse"] < low.train["mse"]
    assert right.validation["mse"] < min(low.validation["mse"], high.validation["mse"])


def test_a_curve_sets_aside_a_setting_that_its_values_leave_without_effect():
    (point,) = validation_curve(CURVE, "y ~ x", Lasso(alpha_rule="one-se"), over="alpha", values=[0.1])
    assert point.validation == fit(CURVE, "y ~ x", Lasso(alpha=0.1), KFold()).validation.to_dict()


def test_a_value_that_fails_does_not_stop_the_curve():
    points = validation_curve(CURVE, "y ~ x", Linear(solver="gd"), over="learning-rate", values=[5, "0.5"])
    assert "diverged" in points[0].failure
    assert (points[1].value, points[1].failure) == (0.5, "")


@pytest.mark.parametrize(("over", "words"), [("decay", "no decay"), ("solvr", "mean solver")])
def test_a_curve_over_something_that_the_experiment_lacks_is_refused(over, words):
    with pytest.raises(TuilabError, match=words):
        validation_curve(CURVE, "y ~ x", over=over)


def test_a_learning_curve_ends_at_the_plain_validation_and_its_gap_closes():
    diabetes = tuilab.load("diabetes")
    small, full = learning_curve(diabetes, "progression ~ .", shares=[0.05, 1])
    assert (small.value, full.value) == (20, 398)
    assert full.validation == pytest.approx(
        fit(diabetes, "progression ~ .", None, KFold()).validation.to_dict() | {"deviance": None}
    )
    assert small.train["mse"] < full.train["mse"] < full.validation["mse"] < small.validation["mse"]


def test_a_learning_curve_never_trains_on_what_it_holds_out():
    site = np.arange(60) % 2
    (point,) = learning_curve(
        {"y": 10.0 * site + np.arange(60) * 1e-9, "site": site}, "y ~ 1", None, FoldColumn("site"), shares=[0.5]
    )
    assert (point.validation["rmse"], point.train["rmse"]) == pytest.approx((10, 0), abs=1e-6)
