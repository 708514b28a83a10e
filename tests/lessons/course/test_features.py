"""What each step of `tuilab lesson features` says, and what it says will happen."""

import numpy as np
import pytest
from pytest import approx

from tests.lessons.student import Claims
from tuilab.engine import TuilabError

at = Claims("features")


def score(lab):
    return lab.validation.mse / lab["MEDV"].var(ddof=1)


@at("Three inputs")
def test_the_logarithm_of_lstat_beats_the_line(lab):
    logged = lab.quoted("logged")

    assert score(lab) == approx(1 - lab.validation.r2, abs=0.005)
    assert logged.slope < 0 and score(logged) < 0.8 * score(lab.quoted("straight"))


@at("Eight functions of each")
def test_the_logarithm_is_undefined_and_the_reciprocal_explodes(lab):
    assert len(lab.weights) == 24 and score(lab) < score(at.lab("Three inputs"))
    assert max(np.abs(lab.sample.X[:, j]).max() for j, term in enumerate(lab.weights) if "^-1" in term) > 1000
    with pytest.raises(TuilabError, match="log1p"):
        _ = lab.set(undefined="refuse").train


@at("Filter")
def test_the_filter_drops_every_reciprocal(lab):
    passed = [term for term, weight in lab.weights.items() if abs(weight) > 0.01]

    assert passed == lab.quoted("taught").kept and len(passed) < len(lab.kept) < 24
    assert not [term for term in passed if "^-1" in term]


@at("Refit")
def test_the_leaky_recipe_scores_as_in_the_lecture_and_is_flagged(lab):
    assert score(lab) == approx(0.2275, abs=5e-5) and score(lab) < score(at.lab("Eight functions of each"))
    assert lab.notes("learned on all rows")


@at("Without the leak")
def test_the_gain_was_the_leak(lab):
    assert lab.estimates == approx(lab.set(learn_on_all_rows=True).as_quoted("taught").estimates)
    assert score(lab.quoted("unfiltered")) < score(lab) == approx(0.2383, abs=5e-5)


@at("A suspicious sine")
def test_the_sine_nearly_cancels_two_powers(lab):
    sine, z, cube = (lab.weights[term] for term in ("sin(scale(LSTAT))", "scale(LSTAT)", "scale(LSTAT)^3"))

    assert set(lab.weights) == set(at.lab("Refit").kept)
    assert abs(sine) == max(map(abs, lab.weights.values()))
    assert [z, cube] == approx([-sine, sine / 6], rel=0.2)


@at("Without the sine")
def test_dropping_the_sine_alone_costs_little_and_leaves_a_logarithm(lab):
    sine, poverty = lab.quoted("sine"), np.linspace(2, 35, 50)
    curve = lab.at_values(LSTAT=poverty, RM=np.full(50, 6.2), DIS=np.full(50, 3.2))

    assert set(sine.weights) - set(lab.weights) == {"sin(scale(LSTAT))"}
    assert score(lab) == approx(0.2286, abs=5e-5)
    assert lab.weights["scale(LSTAT)"] < 0 < sine.weights["scale(LSTAT)"]
    assert sum("LSTAT" in term for term in lab.weights) == 5 and np.corrcoef(curve, np.log(poverty))[0, 1] < -0.98


@at("By eye")
def test_four_terms_come_close(lab):
    assert len(lab.weights) == 4 and score(lab) < 1.05 * score(lab.quoted("fair"))
