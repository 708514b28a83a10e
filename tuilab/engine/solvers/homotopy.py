"""Whole lasso paths at once: the weights are linear in alpha between the knots where a term enters or leaves."""

import numpy as np

from tuilab.engine.arrays import Floats, Indices, Mask
from tuilab.engine.solvers.active_set import Quadratics, earlier_first

# A term may enter only if the active terms leave this share of its square unexplained.
LEAST_PIVOT = 1e-11
# A point of the path is accepted if no optimality condition fails by more than this share of alpha.
SLACK = 1e-6
MOST_KNOTS_A_TERM = 8


def lasso_paths(problems: Quadratics, alphas: Floats) -> tuple[Floats, Mask]:
    """The weights (problems, alphas, terms) at falling alphas, and for each alpha whether all are optimal.

    Each term has a weight and a pull, of which one is known: the weight is 0, or else the pull is alpha times its
    sign. The tableau [M b] gives the unknown ones as b + alpha M signs, and a knot swaps one term's two roles
    (Efron, Hastie, Johnstone and Tibshirani, 2004).
    """
    gram, pulls = problems.A @ problems.A.mT, np.matvec(problems.A, problems.targets)
    tableau = np.concatenate([-gram, pulls[:, :, None]], axis=2)
    M, b = tableau[:, :, :-1], tableau[:, :, -1]
    each, signs = np.arange(len(gram)), np.zeros_like(pulls)
    pivots = np.einsum("kii->ki", M)
    floor, order = LEAST_PIVOT * pivots, earlier_first(pulls.shape[1])
    knot = np.full(len(gram), np.inf)
    pieces = []
    with np.errstate(all="ignore"):
        for _ in range(MOST_KNOTS_A_TERM * pulls.shape[1]):
            slope, side, idle = np.matvec(M, signs), np.sign(b), signs == 0
            # An idle term enters when its pull grows to alpha; an active one leaves when its weight falls to 0.
            events = np.where(np.where(idle, pivots < floor, side != signs), b / (side * idle - slope), 0)
            term = (events * order).argmax(axis=1)
            knot = np.minimum(knot, events[each, term])
            pieces.append((knot, np.where(idle, 0, b), np.where(idle, 0, slope)))
            if not (knot > alphas[-1]).any():
                break
            signs[each, term] = (side * idle)[each, term]
            _exchange(tableau, each, term)
        knots, levels, slopes = map(np.array, zip(*pieces, strict=True))
        piece = np.minimum((knots[:, :, None] > alphas).sum(axis=0), len(knots) - 1), each[:, None]
        v = levels[piece] + alphas[:, None] * slopes[piece]
        shares = (pulls[:, None] - v @ gram) / alphas[:, None]
        return v, (np.abs(shares - np.sign(v)) <= SLACK + (v == 0)).all(axis=(0, 2))


def _exchange(tableau: Floats, each: Indices, term: Indices) -> None:
    """Solve each problem's equation for `term` the other way round, and substitute it into the rest."""
    column = tableau[each, :, term]
    inverse = 1 / column[each, term]
    row = tableau[each, term] * inverse[:, None]
    tableau -= np.einsum("ki,kj->kij", column, row)
    tableau[each, term] = -row
    tableau[each, :, term] = column * inverse[:, None]
    tableau[each, term, term] = inverse
