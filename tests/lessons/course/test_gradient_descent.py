"""What each step of `tuilab lesson gradient-descent` says, and what it says will happen."""

import numpy as np
from pytest import approx

from tests.lessons.student import Claims

at = Claims("gradient-descent")


@at("Walking downhill")
def test_each_step_is_the_rate_times_the_gradient_and_they_fall_short(lab):
    x, y, w = lab.sample.X[:, 0], lab.sample.y, lab.walk[:, 0]
    gradients = [np.mean((each * x - y) * x) for each in w[:-1]]

    assert np.diff(w) == approx(-0.1 * np.array(gradients), rel=0.005)
    assert (np.diff(w, 2) < 0).all()
    assert lab.stop_reason == "out of steps" and lab.slope < 0.9 * lab.quoted("right").slope


@at("A good rate")
def test_half_a_rate_goes_half_way_and_a_rate_of_1_lands_at_once(lab):
    left = lab.slope - lab.walk[:6, 0]

    assert left[1:] == approx(left[:-1] / 2, rel=1e-5)
    assert lab.right().as_quoted("jump").walk[1, 0] == approx(lab.slope)


@at("Too large a rate")
def test_2_is_the_edge_of_stability(lab):
    edge, over = lab.left(), lab.typed(1.5)

    assert lab.diverges and (np.diff(lab.losses) > 0).all()
    assert (edge.knob.value, edge.left().knob.value) == (2, 1)
    assert edge.losses == approx(edge.losses[0]) and np.ptp(edge.walk) > 1
    assert over.walk[1, 0] > over.slope and over.stop_reason == "converged"


@at("Zigzag")
def test_the_path_zigzags_and_a_larger_rate_diverges(lab):
    moves = np.diff(lab.walk[:8], axis=0)

    assert (np.sum(moves[1:] * moves[:-1], axis=1) < 0).all()
    assert lab.stop_reason == "converged" and lab.fit.steps > 150
    assert lab.right().knob.value == 0.05 and lab.right().diverges


@at("Momentum")
def test_some_momentum_helps_and_too_much_swings(lab):
    plain, heavy = lab.set(solver="gd").as_quoted("zigzag"), lab.turned_to(0.9).as_quoted("heavy")

    assert 2.5 * lab.fit.steps < min(plain.fit.steps, heavy.fit.steps)
    assert heavy.stop_reason == lab.stop_reason == "converged"
    assert np.count_nonzero(np.diff(heavy.losses[:50]) > 0) > 10


@at("Scaling")
def test_scaling_changes_the_way_and_not_the_answer(lab):
    raw = lab.set(standardise=False)
    slow = raw.typed(0.035).as_quoted("raw")

    assert np.linalg.cond(np.corrcoef(lab.sample.X.T)) < 2
    assert raw.diverges and raw.typed(0.04).diverges
    assert slow.estimates == approx(lab.estimates, rel=1e-4) and slow.fit.steps > 100 * lab.fit.steps


@at("Plateaus")
def test_the_loss_falls_again_after_standing_still(lab):
    assert lab.losses[-1] > 0.98 * lab.losses[-100]
    assert lab.turned_to(5000).as_quoted("patient").train.mse < 0.6 * lab.train.mse


@at("Local minima")
def test_two_starts_come_to_rest_at_different_heights(lab):
    lucky = lab.right().as_quoted("lucky")

    assert lab.stop_reason == lucky.stop_reason == "converged"
    assert lab.set(tolerance=0).losses[-1] == approx(lab.losses[-1], rel=1e-4)
    assert lucky.losses[-1] < 0.7 * lab.losses[-1] and lucky.train.accuracy > lab.train.accuracy + 0.05


@at("When to stop")
def test_a_loose_tolerance_stops_short(lab):
    loose, best = lab.typed(0.1).as_quoted("loose"), lab.quoted("line").slope

    assert loose.fit.steps < lab.fit.steps < 200 and lab.slope == approx(best, rel=1e-4)
    assert lab.stop_reason == "converged"
    assert loose.slope < 0.7 * best and loose.stop_reason == "stalled"
