"""Ways to place centres. Each that takes steps gives the centres after every one, as (centres, terms)."""

from collections.abc import Iterator

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.networks.pieces import PIECE_OUTPUTS, pieces
from tuilab.engine.networks.units import Units
from tuilab.engine.sample import Sample

# Centres only have to cover the rows, and later steps of k-means do not lower a network's error.
MOST_LLOYD_STEPS = 30
# On fewer rows than this, the calls that save arithmetic cost more than it does.
FEW_ROWS = 1_000
# A candidate is spent when less than this share of its squared length is not explained by the chosen units.
SPENT = 1e-12
# The incremental rule ends once its rate is below this.
LEAST_RATE = 1e-3


def distinct(points: Floats, order: Indices, most: int) -> Floats:
    """The first `most` different points in that order, or as many as there are."""
    if not points.shape[1]:
        return points[:1]
    looked = 2 * most
    while True:
        # Adding 0 turns -0 into 0, so that equal points have equal bytes.
        some = np.ascontiguousarray(points[order[:looked]] + 0.0)
        firsts = np.unique(some.view(f"V{some[0].nbytes}")[:, 0], return_index=True)[1]
        if len(firsts) >= most or looked >= len(order):
            return some[np.sort(firsts)[:most]]
        looked *= 8


def spread_out(points: Floats, draws: Floats) -> Floats:
    """k-means++ (Arthur and Vassilvitskii, 2007): a row's chance is its squared distance from those drawn before.

    There is a centre for each of the uniform `draws`, or fewer if no row is left apart from them.
    """
    # Lengths are taken a little short, so that rounding cannot put a row apart from its own copy.
    lengths = np.einsum("ij,ij->i", points, points) * (1 - 1e-13)
    left = np.column_stack([-2 * points, lengths, np.ones(len(points))])
    right = np.vstack([points.T, np.ones(len(points)), lengths])
    chosen, squares = [int(draws[0] * len(points))], np.full(len(points), np.inf)
    for draw in draws[1:].tolist():
        np.minimum(squares, np.maximum(left[chosen[-1]].dot(right), 0), out=squares)
        sums = squares.cumsum()
        if not sums[-1] > 0:
            break
        chosen.append(int(sums.searchsorted((1 - draw) * sums[-1])))
    return points[chosen]


def k_means(points: Floats, weights: Floats | None, centres: Floats) -> Iterator[Floats]:
    """Lloyd's steps: each centre moves to the mean of the rows nearest to it, until no row changes centre.

    The sums are updated by the rows that changed alone. A centre that is left without rows stays where it is.
    """
    yield centres
    count, homes = len(centres), _Homes(points, len(centres))
    masses = np.ones((points.shape[1] + 2, len(points)))
    masses[:-2] = points.T
    if weights is not None:
        masses[:-1] *= weights
    # For each cluster, the weighted sums of the terms, the weight and the number of rows. Rows start in a spare one.
    sums, members = np.zeros((len(masses), count + 1)), np.eye(count + 1)
    totals, sizes = sums[:-2, :-1], sums[-2:, :-1]
    for _ in range(MOST_LLOYD_STEPS):
        moved, old, new = homes.update(centres)
        if not len(moved):
            return
        for piece in pieces(len(moved), count):
            sums += masses.take(moved[piece], axis=1).dot(members.take(new[piece], 0) - members.take(old[piece], 0))
        centres = np.divide(totals, sizes[0], out=centres.T.copy(), where=np.minimum(*sizes) > 0).T
        yield centres


class _Homes:
    """Each row's nearest centre, by the least |c|²/2 - c·x. Single precision is enough to compare those."""

    def __init__(self, points: Floats, count: int) -> None:
        self.size = float(max(points.max(initial=0), -points.min(initial=0))) or 1.0
        lifted = np.ones((points.shape[1] + 1, len(points)), np.float32)
        np.divide(points.T, -self.size, out=lifted[:-1], casting="same_kind")
        self.step = max(2 * PIECE_OUTPUTS // count, 256)
        self.pieces = [lifted[:, start : start + self.step].copy() for start in range(0, len(points), self.step)]
        self.homes = np.full(len(points), count)
        self.across = np.arange(self.step)

    def update(self, centres: Floats) -> tuple[Indices, Indices, Indices]:
        """The rows whose nearest centre has changed, with the old and the new."""
        scaled = centres / self.size
        lifted = np.concatenate([scaled, np.vecdot(scaled, scaled)[:, None] / 2], axis=1, dtype=np.float32)
        before = self.homes.copy()
        for place, piece in enumerate(self.pieces):
            homes = self.homes[place * self.step : (place + 1) * self.step]
            if homes[0] == len(centres) or len(self.homes) < FEW_ROWS:
                homes[:] = (piece.T @ lifted.T).argmin(axis=1)
                continue
            # The least is much quicker to find than its place, which is needed only for the few rows that change.
            scores = lifted @ piece
            own = scores.take(homes * len(homes) + self.across[: len(homes)])
            (strays,) = (scores.min(axis=0) < own).nonzero()
            homes[strays] = scores.T[strays].argmin(axis=1)
        (rows,) = (self.homes != before).nonzero()
        return rows, before[rows], self.homes[rows]


def orthogonal_least_squares(points: Sample, candidates: Units, count: int, intercept: bool) -> Iterator[Floats]:
    """Add, one at a time, the candidate whose unit removes most squared error (Chen, Cowan and Grant, 1991).

    With q its outputs made orthogonal to those chosen, and r the residuals, a candidate removes (q·r)²/(q·q).
    """
    roots = np.ones(len(points)) if points.weights is None else np.sqrt(points.weights)
    Z, residuals = candidates.outputs(points.X) * roots, points.net_y * roots
    floors = SPENT * np.vecdot(Z, Z)
    if intercept:
        level = roots / np.linalg.norm(roots)
        Z, residuals = Z - np.outer(Z @ level, level), residuals - (residuals @ level) * level
    lengths, pulls = np.vecdot(Z, Z), Z @ residuals
    basis = np.zeros((min(count, len(Z)), len(points)))
    chosen: list[int] = []
    for step in range(len(basis)):
        if not (usable := lengths > floors).any():
            break
        chosen.append(int(np.where(usable, pulls**2 / np.where(usable, lengths, 1), -1).argmax()))
        q = Z[chosen[-1]]
        # One pass of Gram-Schmidt leaves too much rounding when units are alike; two are enough.
        for _ in range(2):
            q = q - (basis[:step] @ q) @ basis[:step]
        basis[step] = q = q / np.linalg.norm(q)
        shares = Z @ q
        lengths, pulls = lengths - shares**2, pulls - shares * (q @ residuals)
        lengths[chosen[-1]] = 0
        yield candidates.centres[chosen]
    if not chosen:
        yield candidates.centres[:1]


def incremental(
    points: Floats, orders: Iterator[Indices], centres: Floats, radius: float, first_rate: float, decay: float
) -> Iterator[Floats]:
    """Each row pulls the nearest centre towards it, or becomes a centre if none is within `radius`.

    There is a pass for each of `orders`, and pass t has the rate first_rate * t^-decay. Centres are given
    after each addition and each pass.
    """
    yield centres
    centres = centres.copy()
    for turn, order in enumerate(orders, 1):
        rate = first_rate * turn**-decay
        if turn > 1 and rate < LEAST_RATE:
            return
        for point in points[order]:
            gaps = point - centres
            squares = np.vecdot(gaps, gaps)
            nearest = squares.argmin()
            if squares[nearest] < radius**2:
                centres[nearest] += rate * gaps[nearest]
            else:
                centres = np.vstack([centres, point])
                yield centres.copy()
        yield centres.copy()
