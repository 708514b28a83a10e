"""Penalised least squares, solved exactly from summaries: at one alpha, or along a path of them."""

from collections.abc import Iterator, Sequence

import numpy as np

from tuilab.engine.arrays import Floats, Mask
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.penalties import Penalty
from tuilab.engine.solvers.active_set import Quadratics, minimise
from tuilab.engine.solvers.homotopy import lasso_paths
from tuilab.engine.summary import Summary, triangular

# While the least curvature is this share of the most, squaring leaves seven digits, which is enough for a path.
FIRM = 1e-9
MOST_REFINEMENTS = 8
# Each knot of a lasso path rewrites a square of all the terms. Beyond this many, active sets are quicker.
MOST_TERMS_BY_KNOTS = 400


def penalised_least_squares(
    summary: Summary, intercept: bool, penalty: Penalty, start: LinearPredictor
) -> tuple[LinearPredictor, bool]:
    """Minimise |y - b - X w|^2 / 2n + penalty, and tell whether the minimum was reached."""
    firm = intercept and summary.inverse is not None
    (coefficients,), (solved,) = penalised_coefficients(summary, intercept, penalty, start.weights, firm)
    return LinearPredictor(float(coefficients[0]), coefficients[1:], start.family), bool(solved)


def penalised_coefficients(
    stack: Summary, intercept: bool, penalty: Penalty, start: Floats, well_conditioned: bool
) -> tuple[Floats, Mask]:
    """The same for a stack of summaries, or one, as (summaries, 1 + terms). Every search begins at `start`."""
    rows = _scaled_rows(stack, intercept, penalty.scales)
    if penalty.l1:
        starts = np.broadcast_to(start * penalty.scales, (len(rows), len(start)))
        v, solved = minimise(_as_quadratics(rows), penalty.l1, penalty.l2, starts, MOST_REFINEMENTS)
    else:
        v, solved = ridge(rows, penalty.l2, well_conditioned), np.ones(len(rows), bool)
    weights = v / penalty.scales
    constants = stack.means[..., -1] - np.vecdot(stack.means[..., :-1], weights) if intercept else np.zeros(len(v))
    return np.concatenate([constants[:, None], weights], axis=1), solved


def ridge(rows: Floats, alpha: float, well_conditioned: bool) -> Floats:
    """Minimise |y - Z v|^2 + alpha |v|^2, where `rows` is a stack of [Z y]: v = (Z'Z + alpha I)^-1 Z'y.

    Where forming Z'Z would cost too many digits, it is solved as least squares with one more row for each term,
    which asks that sqrt(alpha) v_j = 0.
    """
    count, length, terms = rows[:, :, :-1].shape
    if well_conditioned:
        return _solved((rows.mT @ rows)[:, :-1] + alpha * np.eye(terms, terms + 1))
    if 2 * length < terms:
        return ridge_paths(_as_quadratics(rows), np.array([alpha]))[:, 0]
    asked = np.broadcast_to(alpha**0.5 * np.eye(terms, terms + 1), (count, terms, terms + 1))
    v = _solved(triangular(np.concatenate([rows, asked], axis=1))[:, :terms])
    # A constant term takes no part, and rounding is not to give it a weight.
    return np.where(rows[:, :, :-1].any(axis=1), v, 0)


def _solved(equations: Floats) -> Floats:
    """For a stack of [A b], each v with A v = b."""
    return np.asarray(np.linalg.solve(equations[:, :, :-1], equations[:, :, -1:])[:, :, 0], float)


def _as_quadratics(rows: Floats) -> Quadratics:
    return Quadratics(rows.mT[:, :-1], rows.mT[:, -1])


def ridge_paths(problems: Quadratics, alphas: Floats) -> Floats:
    """The weights (problems, alphas, terms): with Z = U S V', they are V S/(S^2 + alpha) U'y."""
    squares, V, pulls = _principal(problems, float(alphas.min()))
    return np.where(problems.A[:, None].any(axis=3), pulls[:, None] / (squares[:, None] + alphas[:, None]) @ V.mT, 0)


def _principal(problems: Quadratics, alpha: float) -> tuple[Floats, Floats, Floats]:
    """S^2, V and S U'y: from the eigenvectors of Z'Z, which is quicker, unless squaring costs too many digits."""
    A = problems.A
    if 0 < A.shape[1] < A.shape[2]:
        squares, V = np.linalg.eigh(A @ A.mT)
        if (squares[:, 0] + alpha > FIRM * squares[:, -1]).all():
            return squares, V, np.vecmat(np.matvec(A, problems.targets), V)
    V, singular, Ut = np.linalg.svd(A, full_matrices=False)
    return singular**2, V, singular * np.matvec(Ut, problems.targets)


def least_squares_paths(
    summaries: Sequence[Summary], intercept: bool, penalty: Penalty, alphas: Floats, stage: int
) -> Iterator[Floats]:
    """Coefficients (summaries, alphas, 1 + terms) at falling alphas, given `stage` alphas at a time if slow.

    The penalty has a row of scales for each summary.
    """
    each = [_scaled_rows(each, intercept, scale)[0] for each, scale in zip(summaries, penalty.scales, strict=True)]
    stack = np.zeros((len(each), each[0].shape[1], max(map(len, each))))
    for padded, rows in zip(stack, each, strict=True):
        padded[:, : len(rows)] = rows.T
    problems = _as_quadratics(stack.mT)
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
    """For each summary, a few rows [Z y] whose sum of squares, for any weights v on the scaled terms, is the MSE."""
    rows = (summary.factor if intercept else summary.uncentred()) * np.reshape(summary.weight, (-1, 1, 1)) ** -0.5
    rows[..., :-1] /= scales[..., None, :]
    return rows
