import re
from itertools import pairwise

import numpy as np
import pytest

from tuilab.engine import Diverged, Finished, FoldDone, Holdout, KFold, Linear, Started, Step, fit, run
from tuilab.engine.models.base import Task
from tuilab.engine.models.descending import set_aside
from tuilab.engine.sample import Sample

rng = np.random.default_rng(0)
X = rng.normal(size=(101, 3))
y = X @ [1.0, -2.0, 0.5] + 3 + rng.normal(size=101)
DATA = {"y": y, "a": X[:, 0], "b": X[:, 1], "c": X[:, 2]}
WITH_ONES = np.column_stack([np.ones(101), X])
BEST = np.linalg.lstsq(WITH_ONES, y)[0]


def steps(model, data=DATA, validation=None, **settings):
    return [event for event in run(data, "y ~ .", model, validation, **settings) if isinstance(event, Step)]


def weights(event):
    return np.array(list(event.fitted.estimates.values()))


def gradient(w, rows=slice(None)):
    return WITH_ONES[rows].T @ (WITH_ONES[rows] @ w - y[rows]) / len(y[rows])


@pytest.mark.parametrize("solver", ["gd", "momentum", "adam"])
@pytest.mark.parametrize("start", ["zero", "normal", "uniform"])
def test_default_settings_reach_the_exact_answer_on_badly_scaled_columns(solver, start):
    scales = np.array([1e-6, 1e5, 1.0])
    data = {"y": 1e4 * y + 1e7} | {name: DATA[name] * s + 1e3 * s for name, s in zip("abc", scales, strict=True)}
    result = fit(data, "y ~ .", Linear(solver=solver, start=start))
    assert result.stop_reason == "converged"
    np.testing.assert_allclose(list(result.estimates.values())[1:], 1e4 * BEST[1:] / scales, rtol=1e-5)


@pytest.mark.parametrize("model", [Linear(solver=s, batch_size=8) for s in ("minibatch", "momentum", "adam")])
def test_batches_end_near_the_exact_answer(model):
    np.testing.assert_allclose(list(fit(DATA, "y ~ .", model).estimates.values()), BEST, atol=0.02)


@pytest.mark.parametrize("family", ["binomial", "poisson", "gamma"])
def test_descent_and_reweighting_agree_on_a_glm(family):
    target = {"binomial": y > 3, "poisson": np.round(np.exp(y / 2)), "gamma": np.exp(y / 3)}[family]
    found = [fit(DATA | {"y": target}, "y ~ .", Linear(family=family, solver=s)).estimates for s in ("gd", "exact")]
    assert found[0] == pytest.approx(found[1], rel=1e-5)


def test_widrow_hoff_is_one_update_for_each_row():
    w = np.zeros(4)
    for _ in range(3):
        for row, target in zip(WITH_ONES, y, strict=True):
            w = w + 0.05 * (target - row @ w) * row
    model = Linear(solver="widrow-hoff", learning_rate=0.05, shuffle=False, standardise=False, max_steps=3)
    np.testing.assert_allclose(weights(steps(model)[-1]), w, rtol=1e-10)


def test_a_short_last_batch_pulls_in_proportion_to_its_rows():
    w = np.zeros(4)
    for rows, share in ((slice(0, 50), 1), (slice(50, 100), 1), (slice(100, 101), 1 / 50)):
        w = w - 0.1 * share * gradient(w, rows)
    model = Linear(solver="minibatch", batch_size=50, learning_rate=0.1, shuffle=False, standardise=False, max_steps=1)
    np.testing.assert_allclose(weights(steps(model)[-1]), w, rtol=1e-10)


def test_momentum_with_a_decaying_rate_follows_its_recurrence():
    w = velocity = np.zeros(4)
    for t in range(5):
        velocity = 0.7 * velocity + gradient(w)
        w = w - 0.2 / (1 + 0.5 * t) * velocity
    model = Linear(solver="momentum", momentum=0.7, learning_rate=0.2, decay=0.5, standardise=False, max_steps=5)
    np.testing.assert_allclose(weights(steps(model)[-1]), w, rtol=1e-10)


def test_adam_follows_its_recurrence():
    w = mean = square = np.zeros(4)
    for t in range(1, 6):
        mean, square = 0.9 * mean + 0.1 * gradient(w), 0.999 * square + 0.001 * gradient(w) ** 2
        w = w - 0.1 * mean / (1 - 0.9**t) / np.sqrt(square / (1 - 0.999**t))
    model = Linear(solver="adam", learning_rate=0.1, standardise=False, max_steps=5)
    np.testing.assert_allclose(weights(steps(model)[-1]), w, rtol=1e-6)


def test_random_starts_follow_the_seed():
    def first(start, seed):
        return weights(steps(Linear(solver="gd", start=start, standardise=False, max_steps=1), seed=seed)[0])

    assert (first("normal", 1) == first("normal", 1)).all()
    assert (first("normal", 1) != first("normal", 2)).all()
    assert 0 < abs(first("uniform", 1)).max() <= 1


def test_the_step_limit_ends_a_fit_and_the_shortfall_is_told():
    result = fit(DATA, "y ~ .", Linear(solver="gd", max_steps=3))
    assert (result.stop_reason, result.fit.steps) == ("out of steps", 3)
    assert "least possible MSE" in result.notices[0]
    assert result.coefficients[1].std_error is None


def test_a_loss_target_stops_at_the_first_step_that_meets_it():
    losses = [event.loss for event in steps(Linear(solver="gd", learning_rate=0.05, target_loss=2))]
    assert losses[-1] <= 2 < losses[-2]


def test_patience_stops_that_many_steps_after_the_best():
    losses = [event.loss for event in steps(Linear(solver="widrow-hoff", learning_rate=0.05, patience=7))]
    assert len(losses) - 1 - np.argmin(losses) == 7


def test_tiny_steps_far_from_the_optimum_are_a_stall_and_not_convergence():
    result = fit(DATA, "y ~ .", Linear(solver="gd", learning_rate=1e-12, start="normal"))
    assert (result.stop_reason, result.fit.steps) == ("stalled", 1)


def test_early_stopping_restores_the_best_weights():
    noise = np.random.default_rng(1).normal(size=(40, 26))
    data = {f"x{j}": noise[:, j] for j in range(25)} | {"y": noise[:, 0] * 2 + noise[:, -1]}
    *events, finished = run(data, "y ~ .", Linear(solver="gd", early_stopping=0.25, patience=10))
    history = [event for event in events if isinstance(event, Step)]
    assert finished.result.stop_reason == "stopped early"
    assert finished.result.estimates == history[-11].fitted.estimates != history[-1].fitted.estimates


@pytest.mark.parametrize("solver", ["gd", "minibatch", "widrow-hoff", "momentum"])
@pytest.mark.parametrize("rate", [50, 1e12])
def test_divergence_stops_at_once_and_suggests_a_rate_that_works(solver, rate):
    with pytest.raises(Diverged, match=r"diverged at step [12]:") as caught:
        fit(DATA, "y ~ .", Linear(solver=solver, learning_rate=rate), KFold())
    suggested = re.search(r"Try (\S+), or auto", str(caught.value))[1]
    assert fit(DATA, "y ~ .", Linear(solver=solver, learning_rate=suggested, max_steps=200)).train.r2 > 0.7


def test_a_descent_that_starts_at_impossible_means_says_so():
    with pytest.raises(Diverged, match="cannot start"):
        fit(DATA | {"y": np.exp(y)}, "y ~ 0 + .", Linear(solver="gd", family="gamma", link="identity"))


def test_a_step_knows_its_loss_on_the_held_out_rows():
    *events, finished = run(DATA, "y ~ .", Linear(solver="gd", max_steps=4), Holdout(0.3))
    rows = finished.result.validation.rows
    for event in events[1:6]:
        assert event.held_out_loss == pytest.approx(np.mean((event.fitted.predict(DATA) - y)[rows] ** 2))


def test_the_stream_tells_the_folds_and_then_all_rows():
    events = list(run(DATA, "y ~ .", Linear(solver="gd", max_steps=1), KFold(2)))
    assert [type(event) for event in events] == [Started, *[Step, Step, FoldDone] * 2, Step, Step, Finished]
    assert [event.fold for event in events if isinstance(event, Step)] == [0, 0, 1, 1, None, None]


def test_one_input_descends_in_steps_that_can_be_watched():
    losses = [event.loss for event in steps(Linear(solver="gd"), {"y": y, "b": DATA["b"]})]
    assert all(after < before for before, after in pairwise(losses[:20]))


@pytest.mark.parametrize("forward", [False, True])
def test_early_stopping_sets_aside_whole_groups_or_the_latest_times(forward):
    keys = np.random.default_rng(0).permutation(np.arange(40.0) // 4)
    task = Task(None, None, 0, keys, forward)
    rest, aside = set_aside(Sample([keys], keys), 0.3, task, np.random.default_rng(0))
    assert len(aside) == 12 and not set(rest.y) & set(aside.y)
    assert (set(aside.y) == {7, 8, 9}) == forward
