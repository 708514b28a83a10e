"""What each step of `tuilab lesson rbf` says, and what it says will happen."""

import numpy as np
from pytest import approx

from tests.lessons.student import Claims

at = Claims("rbf")
NOISE = 0.3


def weights(lab):
    return lab.fit.predictor.output.weights


@at("One bump")
def test_one_unit_makes_a_valley_and_six_follow_the_wave(lab):
    assert weights(lab) < 0 and lab.rmse > 2 * NOISE
    assert lab.turned_to(6).as_quoted("six").rmse == approx(NOISE, abs=0.03)


@at("A network")
def test_the_weights_are_least_squares_and_fifty_overfit(lab):
    x, fifty = lab["x"], lab.turned_to(50).as_quoted("fifty")
    units = np.exp(-((x[:, None] - lab.centres) ** 2) / (2 * (0.5 * x.std()) ** 2))
    X = np.column_stack([np.ones(len(x)), units])

    assert lab.train.predicted == approx(X @ np.linalg.lstsq(X, lab["y"])[0])
    assert fifty.train.rmse < lab.train.rmse and fifty.rmse > 2 * lab.rmse


@at("Three kernels")
def test_the_kernel_matters_far_less_than_the_width(lab):
    gaussian, third = lab.set(kernel="gaussian"), lab.set(kernel="inverse-multiquadric")
    errors = [lab.rmse, gaussian.as_quoted("six").rmse, third.as_quoted("multiquadric").rmse]

    assert np.ptp(errors) < (at.lab("Too narrow").rmse - gaussian.rmse) / 5


@at("Too narrow")
def test_between_narrow_units_only_the_constant_is_left(lab):
    between, x = (lab.centres[1:] + lab.centres[:-1]) / 2, lab["x"]
    distances = np.abs(x[:, None] - lab.centres).min(axis=1) / x.std()

    assert np.mean(distances > 2 * 0.05) > 0.5
    assert lab.at_values(x=between) == approx(lab.fit.predictor.output.intercept, abs=0.01)
    assert lab.turned_to(0.5).rmse < lab.rmse / 2 and np.diff(lab.centres).mean() / x.std() == approx(0.5, abs=0.1)


@at("Too wide")
def test_wide_units_follow_the_wave_only_with_huge_weights(lab):
    unchecked = lab.typed(0).as_quoted("unchecked")

    assert lab.rmse > 2 * NOISE and unchecked.rmse < 1.2 * NOISE
    assert np.abs(weights(unchecked)).max() > 1e6


@at("XOR")
def test_a_line_does_little_better_than_guessing(lab):
    assert lab.validation.auc == approx(0.5, abs=0.1)
    assert np.mean(lab["y"] != (lab["x1"] * lab["x2"] < 0)) == approx(0.05, abs=0.025)


@at("XOR by bumps")
def test_it_takes_a_centre_in_each_corner(lab):
    four = lab.turned_to(4).as_quoted("four")

    assert len({tuple(centre > 0) for centre in four.fit.predictor.centres}) == 4
    assert lab.validation.accuracy < 0.6 and lab.right().validation.accuracy < 0.8 and four.validation.accuracy > 0.88
