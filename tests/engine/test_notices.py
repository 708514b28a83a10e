"""What a fit tells the user beyond its numbers, and the choice of baseline levels."""

import numpy as np
import pytest

from tuilab.engine import LAD, Forest, KFold, Linear, Ridge, TuilabError, fit
from tuilab.engine.fits import SOLVED, Fit, LinearPredictor
from tuilab.engine.models.base import Model

rng = np.random.default_rng(0)
x, noise = rng.uniform(0, 1, 300), rng.normal(size=300)
GROUPS = {"y": [1.0, 2, 4, 6, 9, 11], "g": ["a", "a", "b, c=d", "b, c=d", "e", "e"], "n": [3, 4, 3, 4, 3, 4]}


def test_overdispersion_is_named_with_its_size_and_only_where_it_is():
    counts = rng.poisson(np.exp(2 + x))
    assert fit({"y": counts, "x": x}, "y ~ x", Linear(family="poisson")).notices == ()
    result = fit({"y": 9 * counts, "x": x}, "y ~ x", Linear(family="poisson"))
    pearson = np.sum(result.train.residuals**2 / result.train.predicted) / 298
    (notice,) = result.notices
    assert f"Overdispersion: the target varies {pearson:.3g} times" in notice and f"by {pearson**0.5:.2g}," in notice


@pytest.mark.parametrize("model", [Linear(), Ridge(), LAD(), Forest(trees=20)])
def test_a_term_that_nearly_reproduces_the_target_is_named(model):
    data = {"y": x + noise, "x": x, "close": x + noise + 0.2 * noise[::-1], "echo": 7 - 3 * (x + noise) + 0.01 * x**2}
    assert fit(data, "y ~ x + close", model).notices == ()
    assert fit(data, "y ~ .", model).notices[0].startswith("echo on its own nearly reproduces the target")


def test_a_term_that_reproduces_the_target_on_many_rows_is_judged_on_all_of_them():
    y = rng.normal(size=9000)
    data = {"y": y, "x": y[::-1], "echo": 2 * y + 1}
    assert fit(data, "y ~ .", Ridge()).notices[0].startswith("echo on its own")
    data["echo"][4321] += 100
    assert not any("reproduces" in notice for notice in fit(data, "y ~ .", Ridge()).notices)


@pytest.mark.parametrize("model", [Ridge(), Forest(trees=5)])
def test_rows_of_next_to_no_weight_do_not_hide_a_giveaway_among_many_terms(model):
    light = np.arange(300) < 5
    data = {f"x{j}": np.roll(x, j) for j in range(100)} | {"echo": noise + 9 * light}
    result = fit(data | {"y": noise, "w": np.where(light, 1e-9, 1)}, "y ~ .", model, weights="w")
    assert result.notices[0].startswith("echo on its own")


@pytest.mark.parametrize("formula", ["y ~ y", "y ~ x:y", "y ~ I(y/x)", "exp(y) ~ x + y", "y ~ x + offset(y)"])
def test_a_target_that_the_right_side_uses_is_refused(formula):
    with pytest.raises(TuilabError, match="predict itself"):
        fit({"y": x + noise, "x": x}, formula)


def test_a_change_may_be_predicted_from_where_it_started():
    assert fit({"after": 3 * x + 1, "x": x}, "I(after - x) ~ x").estimates["x"] == pytest.approx(2)


def test_a_new_linear_model_is_not_lent_the_standard_errors_of_least_squares():
    class Diagonal(Model):
        name = "diagonal"

        def train(self, sample, task):
            yield from ()
            return Fit(LinearPredictor(0.0, np.ones(1), task.family), SOLVED)

    result = fit({"y": x + noise, "x": x}, "y ~ x", Diagonal())
    assert [(each.estimate, each.std_error) for each in result.coefficients] == [(0, None), (1, None)]


def test_an_optimum_at_the_edge_of_a_link_is_named_and_has_no_standard_errors():
    result = fit(
        {"y": [0, 0, 0, 1, 3, 6, 9, 14], "x": np.arange(8)}, "y ~ x", Linear(family="poisson", link="identity")
    )
    # The line is pinned to 0 at x = 0, and its slope is then the sum of y over the sum of x.
    assert result.estimates == pytest.approx({"(intercept)": 0, "x": 33 / 28}, abs=1e-3)
    assert "usual link" in result.notices[0] and result.review.withheld


def test_true_dependence_is_trusted_and_running_out_of_digits_is_not():
    data = {"y": np.sin(9 * x) + noise, "x": x, "twice": 2 * x}
    assert fit(data, "y ~ x + twice", None, KFold()).review.trusted
    powers = "y ~ " + " + ".join(f"x^{k}" for k in range(1, 40))
    assert not fit(data, powers, None, KFold()).review.trusted
    assert fit(data, powers, Ridge(), KFold()).review.trusted


def test_coefficients_compare_with_the_chosen_baseline_levels():
    result = fit(GROUPS, "y ~ g + factor(n)", baseline_levels="g=b, c=d, N = 4.0")
    assert result.estimates == pytest.approx({"(intercept)": 5 + 5 / 6, "g=a": -3.5, "g=e": 5, "n=3": -5 / 3})
    np.testing.assert_allclose(result.predict(GROUPS), fit(GROUPS, "y ~ g + factor(n)").predict(GROUPS))


@pytest.mark.parametrize(
    ("formula", "levels", "message"),
    [
        ("y ~ g", "g=z", "No row used has the level z of g"),
        ("y ~ g + n", "n=3", "must read column=level, for g"),
        ("y ~ g", "a", "must read column=level"),
        ("y ~ g", "g=a, g=e", "one column twice"),
        ("y ~ n", "n=3", "no categorical column"),
    ],
)
def test_a_baseline_that_cannot_be_used_is_refused(formula, levels, message):
    with pytest.raises(TuilabError, match=message):
        fit(GROUPS, formula, baseline_levels=levels)
