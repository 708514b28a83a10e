"""The sigmoid network: its gradient, what it learns, and how it ends."""

import pickle

import numpy as np
import pytest
from scipy.special import expit

import tuilab
from tuilab.engine import Diverged, KFold, Step, fit, run
from tuilab.engine.models.mlp import MLP
from tuilab.engine.networks.perceptron import NetworkSurface
from tuilab.engine.networks.space import Space

NOISE = 0.1


def waves(rows=150, seed=0):
    random = np.random.default_rng(seed)
    a, b = random.uniform(-2, 2, (2, rows))
    y = np.sin(1.5 * a) + b**2 / 4 + NOISE * random.standard_normal(rows)
    others = {"up": (y > 0.3).astype(float), "w": random.uniform(0.2, 3, rows), "o": random.random(rows)}
    return {"a": a, "b": 100 * b + 5, "y": y} | others


def rmse(result, rows):
    return float(np.mean((result.predict(rows) - rows["y"]) ** 2)) ** 0.5


def surface_of(formula, rows=40, units=3):
    line = fit(waves(rows), formula, weights="w")
    space = Space.learned(line.sample.summary, line.design, standardise=True)
    surface = NetworkSurface(line.sample, space, line.problem.family, line.design.intercept, units, l2=0.02)
    return surface, np.random.default_rng(1).standard_normal(surface.size)


def slopes(function, v, step=1e-6):
    return np.array([(function(v + nudge) - function(v - nudge)) / (2 * step) for nudge in step * np.eye(len(v))])


@pytest.mark.parametrize("formula", ["y ~ a + b", "y ~ 0 + a + offset(o)", "up ~ a + b + offset(o)"])
@pytest.mark.parametrize("rows", [40, 25_000])
def test_back_propagation_matches_finite_differences(formula, rows):
    """The differences are those of the finished predictor's loss, which shares no arithmetic with the gradient."""
    surface, v = surface_of(formula, rows)
    loss, gradient = surface.measure(v)
    assert loss == pytest.approx(surface.read(v).loss(surface.sample))
    expected = slopes(lambda v: surface.objective(surface.read(v).loss(surface.sample), v), v)
    np.testing.assert_allclose(surface.with_ridge(gradient, v), expected, rtol=1e-6, atol=1e-8)


def test_the_gradients_of_batches_average_to_the_whole():
    surface, v = surface_of("y ~ a + b")
    batches = [surface.gradient(v, rows) for rows in np.arange(40).reshape(4, 10)]
    np.testing.assert_allclose(np.mean(batches, axis=0), surface.measure(v)[1], atol=1e-12)


def test_the_curvatures_are_those_of_the_jacobian():
    surface, v = surface_of("y ~ a + b")
    rows = surface.sample
    J = slopes(lambda v: surface.read(v).predict(rows.X, None) / surface.spread, v)[1:]
    expected = np.linalg.eigvalsh((J * rows.weights / rows.weights.sum()) @ J.T)
    np.testing.assert_allclose(surface.curvature_spectrum(v)[-len(expected) :], expected, atol=1e-8)


def test_the_predictor_is_the_textbook_network():
    data = waves()
    result = fit(data, "y ~ a + b", MLP(hidden=4, alpha=0, max_steps=30))
    network, X = result.fit.predictor, np.column_stack([data["a"], data["b"]])
    outputs = expit(network.hidden[:, 0] + (X - X.mean(axis=0)) / X.std(axis=0) @ network.hidden[:, 1:].T)
    np.testing.assert_allclose(result.predict(data), network.output.intercept + outputs @ network.output.weights)


@pytest.mark.parametrize("rows", [150, 3_000])
def test_defaults_fit_nearly_down_to_the_noise(rows):
    assert rmse(fit(waves(rows), "y ~ a + b", MLP()), waves(2_000, seed=1)) < 1.2 * NOISE


def test_defaults_do_not_chase_noise():
    random = np.random.default_rng(0)
    noise = {name: random.standard_normal(150) for name in "abcdey"}
    assert fit(noise, "y ~ .", MLP(), KFold(3)).validation.r2 > -0.1


@pytest.mark.parametrize("solver", ["gd", "momentum", "minibatch", "widrow-hoff"])
def test_every_solver_beats_a_plane(solver):
    data = waves(60)
    assert fit(data, "y ~ a + b", MLP(solver=solver, hidden=8)).train.mse < 0.3 * fit(data, "y ~ a + b").train.mse


@pytest.mark.parametrize("model", [MLP(), MLP(hidden=8, alpha=0)])
def test_xor_is_solved_from_its_four_rows(model):
    corners = {"x1": np.array([0.0, 1, 0, 1]), "x2": np.array([0.0, 0, 1, 1]), "y": np.array([0.0, 1, 1, 0])}
    np.testing.assert_allclose(fit(corners, "y ~ x1 + x2", model).predict(corners), corners["y"], atol=0.1)


def test_two_classes_get_probabilities():
    assert fit(tuilab.load("xor"), "y ~ x1 + x2", MLP(), KFold(3)).validation.log_loss < 0.45


def test_the_units_of_the_target_and_terms_do_not_matter():
    data, model = waves(), MLP(alpha=1e-4, max_steps=50)
    rescaled = data | {"y": 1e6 * data["y"] + 3, "a": data["a"] / 1e4}
    expected = 1e6 * fit(data, "y ~ a + b", model).predict(data) + 3
    np.testing.assert_allclose(fit(rescaled, "y ~ a + b", model).predict(rescaled), expected, rtol=1e-6)


def test_a_weight_of_two_is_a_repeated_row():
    data, model = waves(30) | {"w": 1.0 + np.arange(30) % 2}, MLP(alpha=1e-4, max_steps=50)
    repeated = {name: values.repeat(data["w"].astype(int)) for name, values in data.items()}
    weighted = fit(data, "y ~ a + b", model, weights="w")
    np.testing.assert_allclose(weighted.predict(data), fit(repeated, "y ~ a + b", model).predict(data), atol=1e-8)


def test_watching_shows_true_steps_and_changes_nothing():
    data, model = waves(), MLP(max_steps=20)
    *events, finished = run(data, "y ~ a + b", model)
    steps, quiet = [event for event in events if isinstance(event, Step)], fit(data, "y ~ a + b", model)
    assert [step.number for step in steps] == list(range(21))
    for step in steps:
        assert step.loss == pytest.approx(rmse(step.fitted, data) ** 2)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(finished.result.fitted)).predict(data), quiet.predict(data))


def test_early_stopping_ends_an_overfit():
    data = waves(40) | {"y": np.random.default_rng(2).standard_normal(40)}
    result = fit(data, "y ~ a + b", MLP(alpha=0, early_stopping=0.3))
    assert result.stop_reason == "stopped early"
    assert result.fit.steps < 400


@pytest.mark.parametrize("rows", [200, 2_100])
def test_a_default_fit_goes_on_until_the_loss_is_level(rows):
    *events, finished = run(waves(rows), "y ~ a + b", MLP(hidden=8))
    objectives = [event.progress.state.objective for event in events if isinstance(event, Step)]
    assert finished.result.stop_reason == "converged"
    assert min(objectives[: -len(objectives) // 20]) < 1.005 * min(objectives)


def test_a_slow_rate_is_not_taken_for_convergence():
    assert fit(waves(), "y ~ a + b", MLP(learning_rate=1e-7, alpha=0)).stop_reason == "out of steps"


def test_zero_weights_are_a_plateau():
    result = fit(waves(), "y ~ a + b", MLP(start="zero"))
    assert result.train.r2 == pytest.approx(0, abs=1e-6)
    assert any("Start from normal" in notice for notice in result.notices)


def test_too_large_a_rate_diverges_with_advice():
    with pytest.raises(Diverged, match="overshoots"):
        fit(waves(), "y ~ a + b", MLP(solver="gd", learning_rate=50))
