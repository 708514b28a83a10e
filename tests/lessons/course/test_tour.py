"""What each step of `tuilab lesson tour` says, and what it says will happen."""

import numpy as np
from pytest import approx

from tests.lessons.student import Claims
from tuilab.contests.comparing import compare
from tuilab.engine.experiment import MODEL
from tuilab.lab.turning import turned

at = Claims("tour")


@at("Finding your way")
def test_heavier_cars_go_less_far(lab):
    assert np.corrcoef(lab["weight"], lab["mpg"])[0, 1] < -0.8


@at("Features")
def test_the_year_is_worth_having(lab):
    assert lab.adding("model").as_quoted("years").rmse < 0.8 * lab.rmse


@at("Model")
def test_ridge_comes_next_and_adds_a_penalty(lab):
    ridge = lab.set(model=turned(MODEL, "linear", 1))
    plain, penalised = (each.setup.model.objective(each.problem.family) for each in (lab, ridge))

    assert ridge.setup.model.name == "ridge"
    assert "α" in penalised and "α" not in plain
    assert ["alpha" in [entry.setting.name for entry in each.draft.entries()] for each in (lab, ridge)] == [False, True]


@at("Train")
def test_a_larger_rate_reaches_the_same_curve_sooner(lab):
    fast = lab.turned_to(0.5).as_quoted("fast")

    assert fast.fit.steps < lab.fit.steps / 2
    assert fast.train.predicted == approx(lab.train.predicted, rel=1e-5)


@at("Results")
def test_weight_beats_the_baseline(lab):
    assert lab.rmse < 0.6 * lab.baseline.rmse


@at("Runs")
def test_every_model_beats_the_mean_by_a_long_way(lab):
    board = compare(lab.table, lab.draft.formula)
    errors = {entry.experiment.model.name: entry.outcome.validation["rmse"] for entry in board.entries}

    assert errors.pop("mean") == approx(lab.baseline.rmse)
    assert len(errors) > 5 and max(errors.values()) < lab.baseline.rmse / 2
