"""A student's solver in the engine, and the page that shows how."""

from functools import partial

import numpy as np
import pytest

from tests.test_docs import ROOT, blocks
from tuilab import TuilabError, load
from tuilab.engine import Diverged, KFold, OwnSolver, Step, fit, run

BOSTON = load("boston")


def descend(X, y, rate=0.3):
    w = np.zeros(X.shape[1])
    while True:
        yield w
        w -= rate * X.T @ (X @ w - y) / len(y)


def test_the_homework_page_runs_and_draws_the_loss(capsys):
    exec("\n".join(blocks(ROOT / "docs" / "own-solver.md", "python")), {})

    assert "MSE by step" in capsys.readouterr().out


@pytest.mark.parametrize("intercept", [0, 1])
def test_weights_and_an_offset_give_the_weighted_least_squares_answer(intercept):
    x, offset, y, weights = np.random.default_rng(0).uniform(1, 2, (4, 30))
    data = {"x": x, "o": offset, "y": y, "w": weights}
    result = fit(
        data,
        f"y ~ {intercept} + x + offset(o)",
        OwnSolver(partial(descend, rate=0.3 if intercept else 0.03)),
        weights="w",
    )

    X = np.column_stack([np.ones(30), x])[:, 1 - intercept :]
    expected = np.linalg.solve(X.T * weights @ X, X.T * weights @ (y - offset))
    assert list(result.estimates.values()) == pytest.approx(expected, rel=1e-6)


def test_each_fold_gives_the_solver_its_own_standardised_rows():
    seen = []

    def spy(X, y):
        seen.append((len(X), *X.mean(axis=0), X[:, 1].std()))
        yield np.zeros(2)

    fit(BOSTON, "MEDV ~ RM", OwnSolver(spy), KFold(2))

    assert np.allclose(seen, [(253, 1, 0, 1), (253, 1, 0, 1), (506, 1, 0, 1)])


def test_steps_can_be_rewound_though_the_solver_changes_its_array_in_place():
    steps = [event for event in run(BOSTON, "MEDV ~ RM", OwnSolver(descend)) if isinstance(event, Step)]

    assert steps[0].fitted.estimates == {"(intercept)": 0, "RM": 0}
    assert steps[0].loss == pytest.approx(np.mean(BOSTON["MEDV"].values ** 2))


def test_a_solver_that_rests_in_the_wrong_place_is_not_called_converged():
    result = fit(BOSTON, "MEDV ~ RM", OwnSolver(lambda X, y: descend(X, y / 2)))

    assert result.stop_reason == "stalled"
    (notice,) = (notice for notice in result.notices if "43.6" in notice)
    assert "check its gradient" in notice and "momentum" not in notice


def test_the_stopping_rules_apply():
    assert fit(BOSTON, "MEDV ~ RM", OwnSolver(descend, max_steps=3)).fit.steps == 3
    noise = load("pure-noise")
    assert (
        fit(noise, "y ~ .", OwnSolver(partial(descend, rate=0.05), early_stopping=0.3)).stop_reason == "stopped early"
    )


@pytest.mark.parametrize(
    ("solver", "error", "words"),
    [
        (partial(descend, rate=-0.3), Diverged, "against the gradient"),
        (lambda X, y: [np.zeros(2), np.full(2, np.nan)], Diverged, "step 1"),
        (lambda X, y: np.zeros(2), TuilabError, "yield w, not return w"),
        (lambda X, y: None, TuilabError, "yield w, not return w"),
        (lambda X, y: [np.zeros((2, 1))], TuilabError, r"shape \(2, 1\)"),
        (lambda X, y: [], TuilabError, "without yielding"),
    ],
)
def test_a_common_slip_is_named(solver, error, words):
    with pytest.raises(error, match=words):
        fit(BOSTON, "MEDV ~ RM", OwnSolver(solver))
