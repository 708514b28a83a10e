"""What each step of `tuilab lesson glm` says, and what it says will happen."""

import numpy as np
from pytest import approx

from tests.lessons.student import Claims

at = Claims("glm")


@at("Three parts")
def test_the_line_gives_a_truck_negative_mpg(lab):
    assert lab.at_values(weight=7000) < 0


@at("The link")
def test_under_a_log_link_effects_multiply(lab):
    light, middle, heavy, truck = lab.at_values(weight=[2000, 3000, 4000, 7000])

    assert middle / light == approx(heavy / middle) and truck > 0
    assert lab.rmse < lab.quoted("line").rmse


@at("The distribution")
def test_the_residuals_fan_out_and_the_richest_has_most_error(lab):
    poor, middling, rich = np.array_split(lab.train.residuals[np.argsort(lab["income"])], 3)

    assert poor.std() < middling.std() < rich.std() and rich.std() > 3 * poor.std()
    assert lab.worst_rows[0].row == lab["income"].argmax() and lab.worst_rows[0].share > 0.2


@at("Gamma")
def test_food_grows_more_slowly_than_income_and_gamma_fits_better(lab):
    before, after = lab.at_values(income=[1000, 1010])

    assert lab.slope < 0.95 and after / before == approx(1.01**lab.slope)
    assert lab.inference.statistics["aic"] < lab.quoted("even").inference.statistics["aic"] - 50


@at("Exponential")
def test_the_exponential_changes_only_the_standard_errors(lab):
    gamma = lab.quoted("gamma")
    ratio = gamma.std_error("log(income)") / lab.std_error("log(income)")

    assert gamma.setup == at.lab("Gamma").setup and lab.estimates == approx(gamma.estimates)
    assert ratio**2 == approx(gamma.inference.statistics["dispersion"]) and ratio < 0.2


@at("Poisson")
def test_only_least_squares_predicts_a_negative_count(lab):
    night = {"temperature": 0.2, "hour": "4"}

    assert lab.quoted("hires").at_values(**night) < 0 < lab.at_values(**night)
    assert lab.table["temperature"].about == "0 is -8 °C, 1 is 39 °C"
    assert lab.problem.family.link_name == "log" and lab.notes("Overdispersion")


@at("Bernoulli")
def test_the_outcome_is_least_certain_between_14_and_15(lab):
    below, above = lab.at_values(mean_radius=[14, 15])

    assert below < 0.5 < above and lab.problem.family.link_name == "logit"
