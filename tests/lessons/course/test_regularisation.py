"""What each step of `tuilab lesson regularisation` says, and what it says will happen."""

import numpy as np
from pytest import approx

from tests.lessons.student import Claims

at = Claims("regularisation")


@at("A price on weights")
def test_ridge_tames_the_powers_and_too_much_flattens_them(lab):
    stiff = lab.turned_to(100).as_quoted("stiff")

    assert lab.rmse < lab.baseline.rmse < lab.set(model="linear").as_quoted("wild").rmse
    assert stiff.train.predicted.std() < 0.05 * lab["MEDV"].std()
    assert stiff.train.predicted.mean() == approx(lab["MEDV"].mean())


@at("The path of ridge")
def test_ridge_makes_no_weight_zero(lab):
    assert lab.path.standardised.all() and len(lab.kept) == 10 and lab.path.alpha == 10


@at("Lasso")
def test_the_lasso_makes_zeros_at_a_small_cost(lab):
    whole = lab.quoted("patients")
    dropped = set(lab.weights) & set(lab.table.names) - set(lab.kept)

    assert len(set(np.count_nonzero(lab.path.standardised, axis=1))) > 8 and 0 < len(lab.kept) <= 5
    assert whole.rmse < lab.rmse < 1.1 * whole.rmse
    assert max(abs(np.corrcoef(lab[name], lab["progression"])[0, 1]) for name in dropped) > 0.3


@at("Elastic net")
def test_the_net_keeps_near_copies_and_the_lasso_keeps_one(lab):
    assert np.corrcoef(lab.sample.X.T).min() > 0.85 and len(lab.kept) == 3
    assert lab.set(l1_ratio=1).kept == lab.quoted("cars").kept == ["weight"]


@at("Choosing alpha")
def test_auto_takes_the_least_inner_error_and_beats_no_penalty(lab):
    plain = lab.quoted("pairs")

    assert lab.path.alpha == lab.path.alphas[lab.path.held_out.argmin()]
    assert plain.train.rmse < lab.train.rmse and lab.rmse < 0.97 * plain.rmse


@at("A false success")
def test_the_unfinished_lasso_only_predicts_about_the_mean(lab):
    assert lab.quoted("powers").rmse > 10 * lab.rmse
    assert (lab.stop_reason, lab.fit.steps) == ("out of steps", 1000)
    assert lab.rmse >= lab.baseline.rmse and max(map(abs, lab.weights.values())) < 1e-6


@at("The true optimum")
def test_the_finished_lasso_is_worse_than_none_because_of_one_row(lab):
    assert lab.stop_reason == "converged" and lab.rmse > lab.set(model="linear").rmse
    assert lab.validation.median_error < lab.baseline.median_error
    assert lab.worst_rows[0].row == lab["RM"].argmin() and lab.worst_rows[0].share > 0.95
    assert 3.7**19 < np.abs(lab.sample.X[:, -1]).max() == approx(1e11, rel=0.6)


@at("What does help")
def test_standardised_the_lasso_leans_on_two_low_powers(lab):
    z = (lab["RM"] - lab["RM"].mean()) / lab["RM"].std(ddof=1)
    low = lab.weights["scale(RM)"] * z + lab.weights["scale(RM)^2"] * z**2

    assert lab.stop_reason == "converged" and lab.set(standardise=False).as_quoted("optimum").rmse > 10 * lab.rmse
    assert len(lab.kept) < 5 and np.corrcoef(low, lab.train.predicted)[0, 1] > 0.98
    assert lab.quoted("cubic").rmse <= lab.rmse < lab.baseline.rmse
