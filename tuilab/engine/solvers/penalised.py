"""Penalised least squares, solved exactly from summaries: at one alpha, or along a path of them."""

from collections.abc import Iterator, Sequence

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.penalties import Penalty
from tuilab.engine.solvers.active_set import Quadratics, minimise
from tuilab.engine.solvers.homotopy import lasso_paths
from tuilab.engine.summary import Summary, triangular

MOST_REFINEMENTS = 8
# Each knot of a lasso path rewrites a square of all the terms. Beyond this many, active sets are quicker.
MOST_TERMS_BY_KNOTS = 400


def penalised_least_squares(
    summary: Summary, intercept: bool, penalty: Penalty, start: LinearPredictor
) -> tuple[LinearPredictor, bool]:
    """Minimise |y - b - X w|^2 / 2n + penalty, and tell whether the minimum was reached."""
    rows = _scaled_rows(summary, intercept, penalty.scales)
    if penalty.l1:
        problem = Quadratics(rows.T[None, :-1], rows.T[None, -1])
        (v,), (solved,) = minimise(
            problem, penalty.l1, penalty.l2, start.weights[None] * penalty.scales, MOST_REFINEMENTS
        )
    else:
        v, solved = ridge(rows, penalty.l2, well_conditioned=intercept and summary.inverse is not None), True
    weights = v / penalty.scales
    constant = summary.means[-1] - summary.means[:-1] @ weights if intercept else 0.0
    return LinearPredictor(float(constant), weights, start.family), bool(solved)


def ridge(rows: Floats, alpha: float, well_conditioned: bool) -> Floats:
    """Minimise |y - Z v|^2 + alpha |v|^2, where `rows` is [Z y]: v = (Z'Z + alpha I)^-1 Z'y.

    Where forming Z'Z would cost too many digits, it is solved as least squares with one more row for each term,
    which asks that sqrt(alpha) v_j = 0.
    """
    terms = rows.shape[1] - 1
    if well_conditioned:
        products = rows.T @ rows
        return np.asarray(np.linalg.solve(products[:-1, :-1] + alpha * np.eye(terms), products[:-1, -1]), float)
    if 2 * len(rows) < terms:
        return ridge_paths(Quadratics(rows.T[None, :-1], rows.T[None, -1]), np.array([alpha]))[0, 0]
    factor = triangular(np.concatenate([rows, alpha**0.5 * np.eye(terms, terms + 1)]))[:terms]
    # A constant term takes no part, and rounding is not to give it a weight.
    return np.where(rows[:, :-1].any(axis=0), np.linalg.solve(factor[:, :-1], factor[:, -1]), 0)


def ridge_paths(problems: Quadratics, alphas: Floats) -> Floats:
    """The weights (problems, alphas, terms): with Z = U S V', they are V S/(S^2 + alpha) U'y."""
    V, singular, Ut = np.linalg.svd(problems.A, full_matrices=False)
    shrunk = (singular * np.matvec(Ut, problems.targets))[:, None] / (singular[:, None] ** 2 + alphas[:, None])
    return np.where(problems.A[:, None].any(axis=3), shrunk @ V.mT, 0)


def least_squares_paths(
    summaries: Sequence[Summary], intercept: bool, penalty: Penalty, alphas: Floats, stage: int
) -> Iterator[Floats]:
    """Coefficients (summaries, alphas, 1 + terms) at falling alphas, given `stage` alphas at a time if slow.

    The penalty has a row of scales for each summary.
    """
    each = [_scaled_rows(summary, intercept, scale) for summary, scale in zip(summaries, penalty.scales, strict=True)]
    stack = np.zeros((len(each), each[0].shape[1], max(map(len, each))))
    for padded, rows in zip(stack, each, strict=True):
        padded[:, : len(rows)] = rows.T
    problems = Quadratics(stack[:, :-1], stack[:, -1])
    means = np.array([summary.means for summary in summaries]) * intercept
    for v in _scaled_paths(problems, penalty, alphas, stage):
        weights = v / penalty.scales[:, None]
        constants = means[:, -1:] - np.matvec(weights, means[:, :-1])
        yield np.concatenate([constants[:, :, None], weights], axis=2)


def _scaled_paths(problems: Quadratics, penalty: Penalty, alphas: Floats, stage: int) -> Iterator[Floats]:
    if not penalty.l1_ratio:
        yield ridge_paths(problems, alphas)
        return
    v: Floats = np.zeros(problems.A.shape[:2])
    done = 0
    if penalty.l1_ratio == 1 and 0 < v.shape[1] <= MOST_TERMS_BY_KNOTS:
        paths, optimal = lasso_paths(problems, alphas)
        if done := int(np.logical_and.accumulate(optimal).sum()):
            yield paths[:, :done]
            v = paths[:, done - 1]
    for first in range(done, len(alphas), stage):
        found = []
        for alpha in alphas[first : first + stage].tolist():
            v, _ = minimise(problems, penalty.at(alpha).l1, penalty.at(alpha).l2, v)
            found.append(v)
        yield np.stack(found, axis=1)


def _scaled_rows(summary: Summary, intercept: bool, scales: Floats) -> Floats:
    """A few rows [Z y] whose sum of squares, for any weights v on the scaled terms, is the MSE of all the rows."""
    rows = (summary.factor if intercept else summary.uncentred()) * summary.weight**-0.5
    rows[:, :-1] /= scales
    return rows
