"""What each step of `tuilab lesson correlation` says, and what it says will happen."""

import numpy as np
from pytest import approx
from scipy.stats import spearmanr

from tests.lessons.student import Claims

at = Claims("correlation")


def r(lab):
    """Of the fit's one input with its target."""
    return np.corrcoef(lab.sample.X[:, 0], lab.sample.y)[0, 1]


@at("Rising together")
def test_noise_weakens_r_and_leaves_the_slope(lab):
    noisy = lab.turned_to(10).as_quoted("noisy")

    assert [lab.slope, noisy.slope] == approx([2, 2], abs=0.35)
    assert r(lab) > 0.9 and r(noisy) < 0.6


@at("Falling")
def test_a_negative_r_explains_as_much(lab):
    assert r(lab) < 0 and lab.slope < 0
    assert lab.train.r2 == approx(r(lab) ** 2) and lab.train.r2 == approx(lab.quoted("rising").train.r2, abs=0.03)


@at("No relation")
def test_five_rows_correlate_by_luck(lab):
    assert 0 < abs(r(lab)) < 0.1
    assert abs(r(lab.turned_to(5).as_quoted("handful"))) == approx(5**-0.5, abs=0.1)


@at("A bend")
def test_ranks_do_not_mind_the_bend(lab):
    assert spearmanr(lab.sample.X[:, 0], lab.sample.y).statistic < r(lab) - 0.05 < 0


@at("Anscombe's quartet")
def test_a_parabola_has_the_figures_of_a_noisy_line(lab):
    first = lab.quoted("first")

    assert [r(lab), lab.slope] == approx([r(first), first.slope], abs=0.001)
    assert lab.quoted("parabola").train.r2 > 0.9999


@at("One point")
def test_one_point_makes_the_whole_correlation(lab):
    third = np.argsort(np.abs(lab.quoted("stray").train.residuals))[:-1]

    assert [r(lab), r(lab.quoted("stray")), lab.slope] == approx([0.816, 0.816, 0.5], abs=0.001)
    assert np.corrcoef(lab["x3"][third], lab["y3"][third])[0, 1] > 0.9999
    assert np.ptp(np.sort(lab["x4"])[:-1]) == 0


@at("A hidden third column")
def test_species_turns_the_slope_round(lab):
    species = lab.table["species"]
    gentoo = species.values == species.levels.index("Gentoo")

    assert lab.slope < 0 < lab.adding("species").as_quoted("species").weights["bill_depth_mm"]
    assert np.nanmean(lab["body_mass_g"][gentoo]) > np.nanmean(lab["body_mass_g"][~gentoo])
    assert np.nanmean(lab["bill_depth_mm"][gentoo]) < np.nanmean(lab["bill_depth_mm"][~gentoo])
