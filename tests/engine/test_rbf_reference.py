"""The parts of an RBF network against answers from other programs, and the whole against its yardsticks."""

import json
from pathlib import Path

import numpy as np
import pytest

import tuilab
from tests.reference.cases import HERE, assert_matches, cases, data
from tuilab.engine import Step, fit, run
from tuilab.engine.families import Family
from tuilab.engine.models.rbf import RBF
from tuilab.engine.networks.centres import incremental, k_means
from tuilab.engine.networks.output import output_weights
from tuilab.engine.networks.units import Units
from tuilab.engine.networks.widths import by_neighbours, by_spread

INPUTS = Path(__file__).parents[1] / "inputs"
KERNELS = {
    "exp(-u^2/(2 sigma^2))": "gaussian",
    "1/(u^2 + sigma^2)": "inverse-quadratic",
    "1/sqrt(u^2 + sigma^2)": "inverse-multiquadric",
}


def column(values):
    return np.array(values, float)[:, None]


def units_of(case):
    return Units(KERNELS[case["unit"]], column(case["centres"]), np.full(len(case["centres"]), float(case["sigma"])))


@pytest.fixture(scope="module")
def line():
    return fit(data("curve.csv"), "y ~ x")


@pytest.mark.parametrize("case", cases("rbf", "fixed_centres"))
def test_output_weights_on_given_centres(case, line):
    units, rows = units_of(case), line.sample
    output = output_weights(units, rows, Family(), True, case["alpha"] / len(rows)).predictor
    assert_matches(output.intercept, case, "intercept")
    assert_matches(output.weights, case, "weights")
    assert_matches(output.loss(units.sample(rows)), case, "train_mse")
    assert_matches(output.predict(units.outputs(column(case["expected"]["at"])).T, None), case, "prediction")


@pytest.mark.parametrize("case", cases("rbf", "xor"))
def test_a_centre_on_each_corner_solves_xor(case):
    x1, x2 = np.array(case["x"]).T
    # A target of 0 and 1 would be taken as two classes, so it is doubled, and so are the weights.
    corners = {"x1": x1, "x2": x2, "y": 2.0 * np.array(case["y"])}
    model = RBF(placement="rows", width=case["sigma"], alpha=0, standardise=False)
    result = fit(corners, "y ~ 0 + x1 + x2", model)
    assert_matches(result.fit.predictor.output.weights / 2, case, "weights")
    np.testing.assert_allclose(result.predict(corners), corners["y"], atol=1e-12)


@pytest.mark.parametrize("case", cases("rbf", "width_rules"))
def test_width_rules(case):
    x1, x2 = np.array(case["centres"]).T
    rows = {"x1": x1, "x2": x2, "y": np.arange(5.0)}

    def widths(**rule):
        return fit(rows, "y ~ .", RBF(placement="rows", standardise=False, **rule)).fit.predictor.units.widths

    assert_matches(widths(width="spread"), case, "global_width")
    assert_matches(widths(width="nearest", gamma=case["gamma"]), case, "nearest")
    assert_matches(widths(width="neighbours", neighbours=case["m"]), case, "m_nearest")


def test_copies_of_a_centre_are_not_its_neighbours():
    centres = column([0.1, 0.1, 3.1, 7.1])
    np.testing.assert_allclose(by_neighbours(centres, 1, lone=9), [3, 3, 3, 4])
    np.testing.assert_allclose(by_neighbours(centres[:2], 1, lone=9), [9, 9])
    np.testing.assert_allclose(by_spread(centres[:2], lone=9), [9, 9])


@pytest.mark.parametrize("case", cases("rbf", "kmeans"))
def test_k_means_from_a_given_start(case, line):
    *_, centres = k_means(line.sample.X, None, column(case["start"]))
    assert_matches(centres[:, 0], case, "centres")
    assert_matches(((line.sample.X - centres.T) ** 2).min(axis=1).sum(), case, "inertia")


@pytest.mark.parametrize("case", cases("rbf", "orthogonal"))
def test_orthogonal_least_squares_adds_the_best_row_each_time(case):
    model = RBF(placement="ols", centres=6, width=case["sigma"], alpha=0, standardise=False)
    steps = [event for event in run(data("curve.csv"), "y ~ x", model) if isinstance(event, Step)]
    assert_matches(steps[-1].fitted.predictor.centres[:, 0], case, "centres_in_order")
    assert_matches([step.loss * 140 for step in steps[:6]], case, "sse_after_each")


@pytest.mark.parametrize("case", cases("rbf", "incremental"))
def test_the_incremental_rule(case, line):
    X = line.sample.X
    orders = iter([np.arange(len(X))] * case["passes"])
    *_, centres = incremental(X, orders, X[:1], case["delta"], case["eta0"], case["decay"])
    assert_matches(centres[:, 0], case, "centres_in_order_of_creation")


@pytest.mark.parametrize("case", cases("rbf", "widrow_hoff"))
def test_widrow_hoff(case, line):
    passes = {"learning_rate": case["eta"], "max_steps": case["passes"], "shuffle": False}
    model = RBF(solver="widrow-hoff", standardise=False, **passes)
    _, *steps = model.descend_on(units_of(case), line.sample, line.task, alpha=0)
    assert_matches([step.state.loss for step in steps], case, "train_mse_after_each_pass")
    output = steps[-1].read(steps[-1].state.weights)
    assert_matches(output.intercept, case, "intercept")
    assert_matches(output.weights, case, "weights")


@pytest.mark.parametrize("placement", ["k-means", "random", "ols"])
@pytest.mark.parametrize("width", ["auto", "nearest", "spread"])
def test_repeated_points_get_fewer_centres_and_a_notice(placement, width):
    (case,) = json.loads((INPUTS / "expected.json").read_text())["files"]["rbf_repeated_points.csv"]["fits"]
    model = RBF(centres=case["centres"], placement=placement, width=width)
    result = fit(tuilab.load(INPUTS / "rbf_repeated_points.csv"), "response ~ setting", model)
    assert len(result.fit.predictor.centres) <= 4
    assert case["r2_between"][0] <= result.train.r2 <= case["r2_between"][1]
    assert any("only 4 distinct inputs" in notice for notice in result.notices)


@pytest.mark.parametrize(
    ("name", "formula", "kernel_ridge"), [("autoMpg.arff", "class ~ .", 2.657), ("boston.csv", "MEDV ~ .", 3.064)]
)
def test_defaults_are_within_five_percent_of_tuned_kernel_ridge(name, formula, kernel_ridge):
    """The yardsticks are scikit-learn's RMSE on the same folds."""
    table = data(name)
    folds = np.loadtxt(HERE / "folds" / f"{Path(name).stem}.csv", delimiter=",", skiprows=1)[:, 1]
    squares = 0.0
    for fold in range(10):
        training, held_out = (table.take(np.flatnonzero(rows)) for rows in (folds != fold, folds == fold))
        errors = fit(training, formula, RBF(), missing="impute").predict(held_out) - held_out[formula.split()[0]].values
        squares += errors @ errors
    assert (squares / len(table)) ** 0.5 < 1.05 * kernel_ridge
