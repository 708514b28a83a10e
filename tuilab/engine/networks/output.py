"""The exact output weights of radial units: a linear model of their outputs, with a ridge penalty."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from tuilab.engine.families import Family
from tuilab.engine.fits import SOLVED, Fit, LinearPredictor, drained
from tuilab.engine.networks.pieces import pieces
from tuilab.engine.networks.units import Units
from tuilab.engine.penalties import Penalty
from tuilab.engine.sample import Sample
from tuilab.engine.solvers import irls
from tuilab.engine.solvers.exact import least_squares
from tuilab.engine.solvers.penalised import penalised_least_squares
from tuilab.engine.summary import Moments, Summary, merged, moments, pooled, stacked

# Units are nearly collinear, so their cross-products alone would not do. With a penalty of at least this share
# of their total variance added, five digits are left in the weakest direction, and the fit hardly uses that.
FIRM = 1e-11
# Directions with less than this share of the total variance are made of rounding.
EMPTY = 1e-14


def ridge_on(units: Units, alpha: float) -> Penalty | None:
    """alpha/2 Σw². The outputs are not rescaled, or a unit that reaches few rows would be free to chase them."""
    return Penalty(alpha, 0.0, np.ones(len(units.widths))) if alpha else None


def output_weights(units: Units, points: Sample, family: Family, intercept: bool, alpha: float) -> Fit:
    """Minimise deviance/2n + alpha/2 Σw². The fit's predictor takes the units' outputs as its terms."""
    penalty = ridge_on(units, alpha)
    if not family.squared:
        return _by_reweighting(units.sample(points), family, intercept, penalty)
    if penalty and intercept and (summary := _with_ridge(_moments(units, points), alpha)):
        return Fit(least_squares(summary, intercept, family), SOLVED)
    summary = reduce(merged, (piece.summary for piece in _in_pieces(units, points)))
    if penalty is None:
        return Fit(least_squares(summary, intercept, family), SOLVED)
    zero = LinearPredictor(0.0, np.zeros(len(units.widths)), family)
    return Fit(penalised_least_squares(summary, intercept, penalty, zero)[0], SOLVED)


def _in_pieces(units: Units, points: Sample) -> Iterator[Sample]:
    return (units.sample(points.take(rows)) for rows in pieces(len(points), len(units.widths)))


def _moments(units: Units, points: Sample) -> Moments:
    def joined(a: Moments, b: Moments) -> Moments:
        return Moments(*(field[0] for field in pooled(stacked([a, b]), np.ones((1, 2)))))

    return reduce(joined, (moments(piece.columns, piece.net_y, piece.weights) for piece in _in_pieces(units, points)))


def _with_ridge(of: Moments, alpha: float) -> Summary | None:
    """A summary whose least squares is the ridge solution, if the penalty is firm enough to get it by Cholesky."""
    weight, squares = float(of.weight), np.diagonal(of.scatter)
    if weight * alpha < FIRM * squares[:-1].sum():
        return None
    # The target's own square has no part in the weights, and is raised so that an exact fit can be factored.
    raised = np.append(np.full(len(squares) - 1, weight * alpha), squares[-1] + 1)
    return Summary(weight, of.means, np.asarray(np.linalg.cholesky(of.scatter + np.diag(raised), upper=True), float))


def _by_reweighting(outputs: Sample, family: Family, intercept: bool, penalty: Penalty | None) -> Fit:
    """A ridge penalty is the same along any axes, and on the principal ones IRLS needs no slow QR."""
    axes = np.eye(len(outputs.columns))
    if penalty and intercept:
        of = moments(outputs.columns, outputs.y, outputs.weights)
        variances, principal = np.linalg.eigh(of.scatter[:-1, :-1] / of.weight)
        if penalty.alpha >= FIRM * variances.sum():
            axes = principal[:, variances > EMPTY * variances.sum()]
            outputs = Sample(axes.T @ outputs.X.T, outputs.y, outputs.weights, outputs.offset)
            penalty = penalty._replace(scales=np.ones(axes.shape[1]))
    fit = drained(irls.train(outputs, intercept, irls.null_model(outputs, family, intercept), penalty))
    found = irls.solution(fit)
    return fit._replace(predictor=found._replace(weights=axes @ found.weights))
