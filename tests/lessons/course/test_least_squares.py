"""What each step of `tuilab lesson least-squares` says, and what it says will happen."""

import numpy as np
from pytest import approx

from tests.lessons.student import Claims

at = Claims("least-squares")


@at("Two columns")
def test_the_best_line_rises_as_in_the_lecture(lab):
    assert (lab.rows_used, lab.slope) == (506, approx(9.1021, abs=1e-4))


@at("Residuals")
def test_residuals_sum_to_zero_for_any_line_through_the_means(lab):
    x, y = lab["RM"], lab["MEDV"]

    assert lab.train.residuals == approx(y - lab.train.predicted)
    assert [np.sum(y - y.mean() - slope * (x - x.mean())) for slope in (-5, 100)] == approx([0, 0], abs=1e-8)


@at("Squared loss")
def test_wild_points_at_the_lower_right_pull_the_slope_down(lab):
    wild = lab["y"] - (1 + 2 * lab["x"]) < -10

    assert 0 < wild.mean() < 0.1 and lab["x"][wild].min() > 5
    assert lab.slope < 1.2


@at("Absolute loss")
def test_each_line_wins_on_its_own_loss(lab):
    squares = lab.set(model="linear").as_quoted("wild")

    assert lab.slope == approx(2, abs=0.15)
    assert lab.train.mse > squares.train.mse and lab.train.mae < squares.train.mae


@at("Z-scores")
def test_the_intercept_of_z_scores_vanishes(lab):
    assert lab.estimates["(intercept)"] == approx(0, abs=1e-12)
    assert lab.slope == approx(at.lab("The best slope").slope)


@at("The loss as a function of w")
def test_the_parabola_is_about_1_at_zero_and_least_at_the_slope(lab):
    x, y = ((lab[name] - lab[name].mean()) / lab[name].std(ddof=1) for name in ("RM", "MEDV"))
    flat, below, best, above = (np.mean((y - w * x) ** 2) for w in (0, lab.slope - 0.01, lab.slope, lab.slope + 0.01))

    assert flat == approx(1, abs=0.01) and best < min(below, above)
    assert 1 - best / flat == approx(lab.train.r2)


@at("The best slope")
def test_the_slope_of_z_scores_is_the_correlation(lab):
    x, y = lab.sample.X[:, 0], lab.sample.y

    assert lab.slope == approx(x @ y / (x @ x)) == np.corrcoef(lab["RM"], lab["MEDV"])[0, 1]
    assert lab.slope == approx(0.69536, abs=1e-5)


@at("Back to rooms and dollars")
def test_the_slope_converts_back_and_the_line_goes_negative(lab):
    slope = lab.quoted("slope").slope * lab["MEDV"].std() / lab["RM"].std()

    assert list(lab.estimates.values()) == approx([lab["MEDV"].mean() - slope * lab["RM"].mean(), slope])
    assert lab.at_values(RM=3) < 0 and lab["RM"].min() > 3
