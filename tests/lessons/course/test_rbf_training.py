"""What each step of `tuilab lesson rbf-training` says, and what it says will happen."""

import numpy as np
from pytest import approx

from tests.lessons.student import Claims

at = Claims("rbf-training")
NOISE = 0.3
# Where the slope of sin(0.8x) + 0.2x is zero.
PEAK, DIP = 2.28, 5.57


@at("A centre on every row")
def test_a_unit_for_each_row_needs_a_penalty(lab):
    assert lab.centres == approx(np.sort(lab["x"])) and lab.train.rmse < NOISE / 5 and lab.rmse > 10
    assert lab.typed(0.01).as_quoted("tamed").rmse < 1.2 * NOISE


@at("Random centres")
def test_a_poor_draw_leaves_the_rise_bare(lab):
    poor = lab.typed(13).as_quoted("redrawn")

    assert len(lab.centres) == 4 and poor.train.rmse > 1.5 * lab.train.rmse and poor.rmse > 1.15 * lab.rmse
    assert poor.centres[-1] < DIP + 1 and lab.centres[-1] > DIP + 3


@at("K-means")
def test_centres_are_the_means_of_their_rows_and_three_are_too_few(lab):
    nearest = np.abs(lab["x"][:, None] - lab.centres).argmin(axis=1)

    assert lab.centres == approx([lab["x"][nearest == unit].mean() for unit in range(3)]) and len(lab.steps) > 1
    assert lab.losses[-1] > lab.losses[0]
    assert lab.rmse > 1.5 * NOISE and lab.turned_to(6).as_quoted("six").rmse < 1.1 * NOISE


@at("Orthogonal least squares")
def test_three_chosen_centres_match_six_of_k_means(lab):
    means = lab.set(placement="k-means").as_quoted("means")

    assert lab.centres[0] == approx(PEAK, abs=0.3) and lab.centres[1] > DIP + 2 and lab.rmse < 0.6 * means.rmse
    assert lab.rmse == approx(means.typed(6).rmse, rel=0.05)


@at("Growing as needed")
def test_a_small_radius_overfits(lab):
    crowded = lab.turned_to(0.1).as_quoted("crowded")

    assert len(crowded.centres) > 3 * len(lab.centres)
    assert crowded.train.rmse < lab.train.rmse and crowded.rmse > 2 * lab.rmse


@at("Widths by rule")
def test_the_rules_do_alike_and_a_small_gamma_does_badly(lab):
    others = [lab.set(width=rule).as_quoted(rule).rmse for rule in ("spread", "neighbours")]

    assert others == approx([lab.rmse] * 2, rel=0.12)
    assert lab.turned_to(0.2).as_quoted("gaps").rmse > 1.5 * lab.rmse


@at("Widths by descent")
def test_tuning_the_units_fits_closer_and_predicts_no_better(lab):
    rule = lab.set(width="neighbours").as_quoted("neighbours")

    assert lab.train.rmse < rule.train.rmse and lab.rmse > rule.rmse == approx(NOISE, abs=0.02)


@at("Widrow-Hoff")
def test_a_small_rate_comes_close_and_a_large_one_jumps_about(lab):
    exact, jumpy = lab.quoted("six"), lab.turned_to(1).as_quoted("jumpy")

    assert exact.train.rmse < lab.train.rmse < 1.05 * exact.train.rmse
    assert jumpy.rmse > 1.5 * lab.rmse
    assert jumpy.train.rmse > 2 * lab.train.rmse and np.mean(np.diff(jumpy.losses) > 0) > 0.25


@at("Against back-propagation")
def test_sigmoid_units_catch_up_after_many_steps(lab):
    rival = lab.quoted("rival")

    assert lab.rmse > 2 * rival.rmse and lab.typed(200).rmse > 1.1 * rival.rmse
    assert lab.turned_to(1000).as_quoted("longer").rmse < 1.1 * rival.rmse
