"""What each step of `tuilab lesson multiple-regression` says, and what it says will happen."""

import numpy as np
from pytest import approx

from tests.lessons.student import Claims

at = Claims("multiple-regression")


def group_means(lab):
    return [lab["mpg"][lab.table["origin"].values == code].mean() for code in range(3)]


@at("Other things being equal")
def test_horsepower_turns_the_sign_of_acceleration(lab):
    assert lab.adding("horsepower").as_quoted("two").weights["acceleration"] < 0 < lab.slope
    assert lab.with_formula("horsepower ~ acceleration").slope < 0
    assert lab.with_formula("weight ~ acceleration + horsepower").weights["acceleration"] > 0


@at("Categories")
def test_indicators_are_differences_from_the_baseline_level(lab):
    means = dict(zip(lab.table["origin"].levels, group_means(lab), strict=True))

    assert lab.estimates == approx(
        {"(intercept)": means["1"], "origin=2": means["2"] - means["1"], "origin=3": means["3"] - means["1"]}
    )


@at("The missing indicator")
def test_without_an_intercept_the_weights_are_the_means(lab):
    assert list(lab.estimates.values()) == approx(group_means(lab))
    assert lab.sample.X.sum(axis=1) == approx(1)
    assert lab.train.predicted == approx(at.lab("Categories").train.predicted)


@at("A singular design")
def test_a_copy_gets_no_weight_and_does_no_harm(lab):
    alone = lab.with_formula("mpg ~ displacement")

    assert list(lab.weights.values()) == [approx(alone.slope), 0] and lab.rmse == approx(alone.rmse)


@at("The pseudo-inverse")
def test_a_slight_ridge_gives_the_shortest_answer(lab):
    X, y = lab.sample.X - lab.sample.X.mean(axis=0), lab["mpg"]
    first, second = lab.weights.values()

    assert [first, second] == approx(np.linalg.pinv(X, 1e-10) @ y, rel=1e-5)
    assert [first, second] == approx(np.linalg.solve(X.T @ X + len(y) * 0.001 * np.eye(2), X.T @ y))
    assert [second, first + 2 * second] == approx([2 * first, lab.quoted("engine").slope], rel=1e-5)


@at("Nearly singular")
def test_near_copies_blur_a_weight_and_not_the_predictions(lab):
    alone = lab.quoted("engine")

    assert lab.std_error("displacement") > max(abs(lab.weights["displacement"]), 2 * alone.std_error("displacement"))
    assert lab.inference.vif["displacement"] == approx(np.linalg.inv(np.corrcoef(lab.sample.X.T))[0, 0])
    assert lab.set(validation="k-fold").rmse < alone.rmse


@at("Ridge to the rescue")
def test_the_best_alpha_lies_between_two_worse_sides(lab):
    plain, errors = lab.set(model="linear").as_quoted("pairs"), lab.path.held_out

    assert plain.notes("rank deficient") and lab.rmse < 0.85 * plain.rmse
    assert lab.path.alpha == lab.path.alphas[errors.argmin()] and min(errors[0], errors[-1]) > 1.1 * errors.min()
