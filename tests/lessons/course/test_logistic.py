"""What each step of `tuilab lesson logistic` says, and what it says will happen."""

import numpy as np
from pytest import approx

from tests.lessons.student import Claims

at = Claims("logistic")


def log_likelihood(lab):
    return lab.inference.statistics["log_likelihood"]


@at("Eleven heads")
def test_the_share_of_heads_is_most_likely(lab):
    assert (len(lab["heads"]), lab["heads"].sum()) == (13, 11)
    assert lab.estimates["(intercept)"] == approx(11 / 13)
    assert np.exp([log_likelihood(lab.quoted("fair")), log_likelihood(lab)]) == approx([0.5**13, 11**11 * 4 / 13**13])


@at("Log-likelihood")
def test_many_flips_find_the_coin_and_underflow_the_likelihood(lab):
    many = lab.turned_to(2000).as_quoted("many")

    assert lab.train.deviance == approx(-2 * (11 * np.log(11 / 13) + 2 * np.log(2 / 13)))
    assert many.estimates["(intercept)"] == approx(0.7, abs=0.02)
    assert all(lab.typed(rows).stop_reason == "converged" for rows in (15, 20, 50, 100, 200, 500, 1000))
    assert np.isfinite(log_likelihood(many)) and np.exp(log_likelihood(many)) == 0


@at("A line is not a probability")
def test_the_line_leaves_0_to_1_within_the_data(lab):
    low, high = lab.at_values(mean_radius=[8, 25])

    assert low < 0 and high > 1 and lab["mean_radius"].min() < 8 < 25 < lab["mean_radius"].max()
    assert lab.table["diagnosis"].levels == ("benign", "malignant")


@at("The logit")
def test_the_best_logit_is_that_of_11_to_2(lab):
    assert lab.estimates["(intercept)"] == approx(np.log(5.5))


@at("The logistic model")
def test_a_unit_multiplies_the_odds_alike_everywhere(lab):
    before, after = lab.at_values(mean_radius=[14, 20]), lab.at_values(mean_radius=[15, 21])

    assert after / (1 - after) / (before / (1 - before)) == approx(np.exp(lab.slope))
    assert (after - before)[0] > 10 * (after - before)[1] and 1 < lab.fit.steps < 10


@at("Stratified folds")
def test_every_fold_has_the_same_mix(lab):
    assert np.ptp([fold.actual.sum() for fold in lab.validation.folds]) <= 1
    assert lab.validation.accuracy > lab.baseline.accuracy == approx(np.mean(lab.validation.actual == 0))


@at("Two kinds of mistake")
def test_a_lower_threshold_trades_misses_for_false_alarms(lab):
    ill, chance = lab.validation.actual == 1, lab.validation.predicted
    usual, careful = ((np.sum(ill & (chance <= above)), np.sum(~ill & (chance > above))) for above in (0.5, 0.1))

    assert usual == (lab.validation.confusion[1, 0], lab.validation.confusion[0, 1])
    assert careful[0] < usual[0] / 2 and careful[1] > 2 * usual[1]


@at("Every threshold at once")
def test_texture_raises_the_chance_of_ranking_a_pair_rightly(lab):
    both = lab.adding("mean_texture").as_quoted("both").validation
    ill, well = (both.predicted[both.actual == label] for label in (1, 0))

    assert lab.validation.auc < both.auc == approx(np.mean(ill[:, None] > well))
