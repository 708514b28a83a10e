"""Least squares, solved exactly from a summary's triangular factor."""

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.families import Family
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.summary import PIECE_VALUES, ROUNDING, Summary, triangular

# A term is dependent if less than this share of its length is left once the earlier terms are taken out.
DEPENDENT = 1e-10


def least_squares(summary: Summary, intercept: bool, family: Family) -> LinearPredictor:
    """Minimise |y - b - X w|^2. A term that earlier ones determine gets weight 0, as in R."""
    dropped: tuple[int, ...] = ()
    if intercept and summary.inverse is not None:
        # With y as the factor's last column, the inverse's last column is (-w, 1) over the residual norm.
        weights = summary.inverse[:-1, -1] * -summary.factor[-1, -1]
    else:
        kept, factor = independent(summary, intercept)
        weights = np.zeros(len(summary.means) - 1)
        weights[kept] = np.linalg.solve(factor[:, :-1], factor[:, -1])
        if len(kept) < len(weights):
            dropped = tuple(sorted(set(range(len(weights))) - set(kept.tolist())))
    constant = summary.means[-1] - summary.means[:-1] @ weights if intercept else 0.0
    return LinearPredictor(float(constant), weights, family, dropped)


def independent(summary: Summary, intercept: bool) -> tuple[Indices, Floats]:
    """The k terms that earlier ones do not determine, and the (k, k + 1) triangular factor of them and y."""
    factor = summary.factor if intercept else triangular(summary.uncentred())
    noise = ROUNDING * summary.weight**0.5 * np.abs(summary.means)
    floor = (DEPENDENT * _lengths(factor) + noise)[:-1]
    kept = np.arange(len(floor))
    while True:
        pivots = np.abs(np.diagonal(factor)[: len(kept)])
        weak = np.flatnonzero(pivots <= floor[kept[: len(pivots)]])
        first = weak[0] if len(weak) else len(pivots)
        if first == len(kept):
            return kept, factor[: len(kept)]
        # A weak pivot's reflection points in a direction made of rounding, so what follows is factored afresh.
        stays = np.ones(len(kept) + 1, bool)
        stays[first:-1] = _lengths(factor[first:, first:-1]) > floor[kept[first:]]
        stays[first] = False
        kept, factor = kept[stays[:-1]], factor[:, stays]
        if first < len(kept):
            rest = triangular(factor[first:, first:])
            factor = np.vstack([factor[:first], np.hstack([np.zeros((len(rest), first)), rest])])


def inverse_root(summary: Summary, intercept: bool) -> Floats:
    """A (p + 1, rank) matrix B with B B' = ([1 X]' W [1 X])^-1, and zero rows for what is not estimated."""
    kept, factor = independent(summary, intercept)
    root = np.zeros((len(summary.means), len(kept) + intercept))
    root[kept + 1, : len(kept)] = _inverse(summary, intercept, factor)
    if intercept:
        root[0] = -summary.means[:-1] @ root[1:]
        root[0, -1] = summary.weight**-0.5
    return root


def condition_number(summary: Summary, intercept: bool) -> float:
    """Of the independent terms, each brought to unit length, in the 1-norm. Its logarithm is the digits at risk."""
    factor = independent(summary, intercept)[1]
    if not len(factor):
        return 1.0
    lengths, inverse = _lengths(factor[:, :-1]), _inverse(summary, intercept, factor)
    return float(np.linalg.norm(factor[:, :-1] / lengths, 1) * np.linalg.norm(inverse * lengths[:, None], 1))


def leverages(summary: Summary, intercept: bool, X: Floats) -> Floats:
    """x' ([1 X]' W [1 X])^-1 x for each row x of [1 X]; times the row's weight, that is its leverage."""
    Z = whitened(X, summary.means[:-1] * intercept, inverse_root(summary, intercept)[1:])
    return np.einsum("ij,ij->j", Z, Z) + intercept / summary.weight


def whitened(X: Floats, centres: Floats, root: Floats) -> Floats:
    """((X - centres) root)', a piece at a time, so that the centred rows are never all held."""
    Z, step = np.empty((root.shape[1], len(X))), max(PIECE_VALUES // (len(root) + 1), len(root))
    for start in range(0, len(X), step):
        np.matmul(root.T, (X[start : start + step] - centres).T, out=Z[:, start : start + step])
    return Z


def _inverse(summary: Summary, intercept: bool, factor: Floats) -> Floats:
    """Of the terms' part of the `factor` that `independent` gave. The summary may hold it already."""
    if intercept and summary.inverse is not None and len(summary.inverse) == len(factor) + 1:
        return summary.inverse[:-1, :-1]
    return np.asarray(np.linalg.inv(factor[:, :-1]), float)


def _lengths(matrix: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->j", matrix, matrix))
