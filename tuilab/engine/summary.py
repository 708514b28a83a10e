"""One small summary of many rows, from which every squared-loss solver works."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats, Mask
from tuilab.engine.errors import TuilabError

Columns = Sequence[Floats] | Floats  # one array of n values a term, or their (p, n) stack

# Rows are taken in pieces of about this many values, which stay in the processor's cache.
PIECE_VALUES = 100_000
SHORT_ROWS = 1024
SMALLEST_HALF = 12
# Cholesky works on squares and loses log10(VIF) digits. Up to this VIF 11 digits are left; past it, QR is used.
LARGEST_INFLATION = 1e5
# A column that varies by less than this share of its mean varies by rounding alone.
ROUNDING = 1e-14


class Summary(NamedTuple):
    """The weighted means of [X y], and a triangular R with R'R their weighted centred cross-products.

    `factor` is (m, p + 1) with m <= p + 1, and a constant column is all zeros in it. `inverse` is R^-1 if
    no column is near a combination of the others, and None otherwise. The penalised solver also takes a stack of
    summaries, with one more axis at the front of each field, and needs no factor to be triangular.
    """

    weight: Any
    means: Floats
    factor: Floats
    inverse: Floats | None = None

    @property
    def deviations(self) -> Floats:
        """Population standard deviations."""
        return np.sqrt(np.einsum("...ij,...ij->j...", self.factor, self.factor) / self.weight).T

    def uncentred(self) -> Floats:
        """A matrix A with A'A the weighted cross-products of [X y] about zero."""
        return np.concatenate([(self.weight**0.5 * self.means.T).T[..., None, :], self.factor], axis=-2)

    def mean_square(self, intercept: Floats | float, weights: Floats) -> Floats:
        """The weighted mean of (y - intercept - X w)^2, for one w or for each row of several."""
        scatter = weights @ self.factor[:, :-1].T - self.factor[:, -1]
        bias = intercept + weights @ self.means[:-1] - self.means[-1]
        return np.vecdot(scatter, scatter) / self.weight + bias * bias


class Moments(NamedTuple):
    """Total weight, means and centred cross-products of [X y], or a stack of such along a first axis."""

    weight: Floats
    means: Floats
    scatter: Floats


def summarise(columns: Columns, y: Floats, weights: Floats | None = None) -> Summary:
    if len(y) > len(columns) + 1:
        alone = Moments(*(field[None] for field in moments(columns, y, weights)))
        if summary := by_cholesky(alone)[0]:
            return summary
    return by_reflection(columns, y, weights)


def condensed(columns: Floats, weights: Floats | None = None) -> Floats:
    """A few rows with the same weighted cross-products about zero as all the rows of the (p, n) columns."""
    return summarise(columns, np.zeros(columns.shape[1]), weights).uncentred()[:, :-1]


def stacked(each: Sequence[Moments]) -> Moments:
    return Moments(*map(np.array, zip(*each, strict=True)))


def moments(columns: Columns, y: Floats, weights: Floats | None) -> Moments:
    size = len(columns) + 1
    gram = np.zeros((size + 1, size + 1))
    with np.errstate(all="ignore"):
        if len(y) > SHORT_ROWS:
            # NumPy would copy rows of this length into a longer buffer, which doubles the cost of arithmetic on them.
            np.setbufsize(SHORT_ROWS)
        for piece, shift in _pieces(columns, y, weights):  # noqa: B007
            gram += piece @ piece.T
        drift = gram[0, 1:] / gram[0, 0]
        return Moments(gram[0, 0], shift + drift, gram[1:, 1:] - gram[0, 1:, None] * drift)


def moments_by_part(columns: Floats, y: Floats, weights: Floats | None, bounds: list[int]) -> Moments:
    """The stacked moments of each run of rows between `bounds`."""
    spans = list(map(slice, bounds, bounds[1:]))
    if columns.size > PIECE_VALUES:
        return stacked([moments(columns[:, s], y[s], None if weights is None else weights[s]) for s in spans])
    # On few rows the calls cost more than the arithmetic, so all the parts are centred in one go.
    rows, sizes = np.concatenate([columns, y[None]]), np.diff(bounds)
    with np.errstate(all="ignore"):
        weight = sizes.astype(float) if weights is None else np.add.reduceat(weights, bounds[:-1])
        means = np.add.reduceat(rows if weights is None else rows * weights, bounds[:-1], axis=1) / weight
        rows -= means.repeat(sizes, axis=1)
        if weights is not None:
            rows *= np.sqrt(weights)
        return Moments(weight, means.T, np.array([(part := rows[:, span]).dot(part.T) for span in spans]))


def pooled(parts: Moments, members: Floats) -> Moments:
    """The moments of unions of parts: one union for each row of the 0/1 matrix `members`.

    Parts are only ever added, so nothing of a part left out, not even rounding, reaches the result.
    """
    size = parts.means.shape[1]
    shares = members * parts.weight
    weight = shares.sum(axis=1)
    with np.errstate(all="ignore"):
        means = shares @ parts.means / weight[:, None]
        apart = (parts.means - means[:, None]) * np.sqrt(shares)[:, :, None]
        within = (members @ parts.scatter.reshape(-1, size * size)).reshape(-1, size, size)
        return Moments(weight, means, within + apart.transpose(0, 2, 1) @ apart)


def by_cholesky(stack: Moments) -> list[Summary | None]:
    """A summary for each of the stacked moments, or None where squaring would cost too many digits."""
    squares = np.diagonal(stack.scatter, axis1=1, axis2=2)
    with np.errstate(all="ignore"):
        constant = _is_constant(squares, stack.means, stack.weight[:, None])
        scatter = stack.scatter
        if any_constant := constant.any():
            # A unit diagonal in their place lets the other columns be factored undisturbed.
            scatter = np.where(constant[:, None] | constant[:, :, None], np.eye(squares.shape[1]), scatter)
        try:
            factors = np.asarray(np.linalg.cholesky(scatter, upper=True), float)
            inverses = triangular_inverse(factors)
        except np.linalg.LinAlgError:
            if len(squares) == 1:
                return [None]
            return [by_cholesky(Moments(*(field[[k]] for field in stack)))[0] for k in range(len(squares))]
        inflation = np.einsum("kij,kij->ki", inverses, inverses) * np.where(constant, 0, squares)
    sound = (inflation.max(axis=1) < LARGEST_INFLATION).tolist()
    if any_constant:
        factors *= ~constant[:, None]
    full = np.count_nonzero(constant, axis=1) == 0
    return [
        Summary(weight, stack.means[k], factors[k], inverses[k] if full[k] else None) if sound[k] else None
        for k, weight in enumerate(stack.weight.tolist())
    ]


def by_reflection(columns: Columns, y: Floats, weights: Floats | None) -> Summary:
    """The summary by Householder QR of [1 X y], piece by piece: slower, and accurate however collinear."""
    factor = np.empty((0, len(columns) + 2))
    with np.errstate(all="ignore"):
        for piece, shift in _pieces(columns, y, weights):  # noqa: B007
            factor = triangular(np.hstack([factor.T, piece]).T)
        weight = len(y) if weights is None else weights.sum()
        return _tidied(float(weight), shift + factor[0, 1:] / factor[0, 0], factor[1:, 1:])


def merged(a: Summary, b: Summary) -> Summary:
    """The summary of both sets of rows together."""
    weight = a.weight + b.weight
    apart = b.means - a.means
    rows = np.vstack([a.factor, b.factor, (a.weight * b.weight / weight) ** 0.5 * apart])
    return _tidied(weight, a.means + apart * (b.weight / weight), triangular(rows))


def triangular(A: Floats) -> Floats:
    """The upper triangular R with R'R = A'A."""
    return np.asarray(np.linalg.qr(A, mode="r"))


def triangular_inverse(R: Floats) -> Floats:
    """Of a stack of upper triangular matrices, by halves. NumPy's general inverse takes several times as long."""
    half = R.shape[-1] // 2
    if half < SMALLEST_HALF:
        return np.asarray(np.linalg.inv(R), float)
    inverse = np.zeros(R.shape)
    inverse[..., :half, :half] = first = triangular_inverse(R[..., :half, :half])
    inverse[..., half:, half:] = second = triangular_inverse(R[..., half:, half:])
    inverse[..., :half, half:] = -first @ R[..., :half, half:] @ second
    return inverse


def _tidied(weight: float, means: Floats, factor: Floats) -> Summary:
    with np.errstate(all="ignore"):
        squares = np.einsum("ij,ij->j", factor, factor)
        if not np.isfinite(squares + weight * means**2).all():
            raise TuilabError(
                "The target or a term has values beyond about 1e150, whose squares cannot be held. "
                "Divide the column by a constant, or take its logarithm."
            )
    return Summary(weight, means, factor * ~_is_constant(squares, means, weight))


def _is_constant(squares: Floats, means: Floats, weight: Floats | float) -> Mask:
    return (squares <= weight * (ROUNDING * means) ** 2) & (squares < np.inf)


def _pieces(columns: Columns, y: Floats, weights: Floats | None) -> Iterator[tuple[Floats, Floats]]:
    """Successive rows of sqrt(weights) [1, X - shift, y - shift], transposed, in one reused buffer.

    The shift is near the means, so that columns with a large offset keep their digits when squared.
    """
    size = len(columns) + 2
    step = math.ceil(len(y) / max(1, round(len(y) / max(PIECE_VALUES // size, 4 * size))))
    buffer = np.empty(size * step)
    for start in range(0, len(y), step):
        rows = slice(start, start + step)
        piece = buffer[: size * len(y[rows])].reshape(size, -1)
        piece[0], terms = 1, columns[:, rows] if isinstance(columns, np.ndarray) else piece[1:-1]
        if not isinstance(columns, np.ndarray) and len(columns):
            np.concatenate([column[rows] for column in columns], out=terms.reshape(-1))
        if not start:
            shares = piece[0] if weights is None else weights[rows]
            shift = np.concatenate([terms @ shares, [y[rows] @ shares]]) / shares.sum()
        np.subtract(terms, shift[:-1, None], out=piece[1:-1])
        np.subtract(y[rows], shift[-1], out=piece[-1])
        if weights is not None:
            piece *= np.sqrt(weights[rows])
        yield piece, shift
