"""How one factor of a term becomes columns of numbers, given what was learned from the training rows."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from math import comb
from typing import TypeAlias

import numpy as np

from tuilab.engine.arrays import Floats, Indices, Mask
from tuilab.engine.formula.expressions import (
    Call,
    Expression,
    centre_and_spread,
    evaluate,
    learn,
    written,
    written_as_factor,
    z_scores,
)
from tuilab.engine.table import Column, Table

Numbers = Mapping[str, Floats]


@dataclass(frozen=True)
class Values:
    """One column: the value of an expression."""

    expression: Expression
    labels: tuple[str, ...]

    def columns(self, table: Table, numbers: Numbers) -> list[Floats]:
        return [evaluate(self.expression, numbers)]


@dataclass(frozen=True)
class Indicators:
    """A 0/1 column for each level from `first` on. An unseen level is read as the commonest."""

    name: str
    levels: tuple[str, ...]
    commonest: int
    first: int

    @classmethod
    def learned(cls, column: Column, with_baseline: bool, baseline: str | None = None) -> "Indicators":
        column = column.as_categories()
        seen = np.flatnonzero(column.counts)
        if baseline is not None:
            seen = seen[np.argsort([column.levels[code] != baseline for code in seen], kind="stable")]
        commonest = int(column.counts[seen].argmax()) if len(seen) else 0
        return cls(column.name, tuple(column.levels[code] for code in seen), commonest, int(with_baseline))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(f"{self.name}={level}" for level in self.levels[self.first :])

    def codes(self, table: Table) -> Indices:
        """Each row's place in `levels`."""
        column = table[self.name].as_categories()
        places = [self.commonest if place is None else place for place in self._places(column)]
        return np.array([*places, self.commonest])[column.values]

    def unseen(self, table: Table) -> list[str]:
        """The levels that the table's rows have and the training rows had not."""
        column = table[self.name].as_categories()
        found = zip(column.levels, self._places(column), column.counts, strict=True)
        return [f"{self.name}={level}" for level, place, count in found if count and place is None]

    def strangers(self, table: Table) -> Mask:
        """Which rows have such a level."""
        column = table[self.name].as_categories()
        return np.array([*(place is None for place in self._places(column)), False])[column.values]

    def _places(self, column: Column) -> list[int | None]:
        """By the same spelling or, in a table with other levels, by the only one that means the same."""
        exact = {level: code for code, level in enumerate(self.levels)}
        places = [exact.get(level) for level in column.levels]
        if None in places and not set(self.levels) <= set(column.levels):
            meanings = [_meaning(level) for level in self.levels]
            loose = {each: meanings.index(each) for each, times in Counter(meanings).items() if times == 1}
            places = [exact.get(level, loose.get(_meaning(level))) for level in column.levels]
        return places

    def columns(self, table: Table, numbers: Numbers) -> list[Floats]:
        wanted = np.arange(self.first, len(self.levels))[:, None]
        return list((self.codes(table) == wanted).astype(np.float64))


@dataclass(frozen=True)
class Powers:
    """z, z^2, ... of z = (x - centre)/spread, which stay far from collinear where powers of x would not."""

    expression: Expression
    labels: tuple[str, ...]
    centre: float
    spread: float

    @classmethod
    def learned(cls, x: Expression, degree: int, numbers: Numbers, centred: bool) -> "Powers":
        powers = [x, *(Call("^", (x, float(k))) for k in range(2, degree + 1))]
        labels = tuple(x if isinstance(x, str) else written_as_factor(x) for x in powers)
        expression = learn(x, numbers)
        centre, spread = centre_and_spread(evaluate(expression, numbers))
        return cls(expression, labels, centre if centred else 0.0, spread)

    def columns(self, table: Table, numbers: Numbers) -> list[Floats]:
        powers = [z_scores(evaluate(self.expression, numbers), self.centre, self.spread)]
        for _ in self.labels[1:]:
            powers.append(powers[-1] * powers[0])
        return powers

    def expansion(self) -> Floats:
        """E, in extended precision, with z^k = sum_j E[j, k] x^j for j and k from 0 to the degree."""
        orders = range(len(self.labels) + 1)
        shift, spread = np.longdouble(-self.centre), np.longdouble(self.spread)
        with np.errstate(all="ignore"):
            rows = [[comb(k, j) * shift ** max(k - j, 0) / spread**k for k in orders] for j in orders]
        return np.array(rows)


@dataclass(frozen=True)
class Spline:
    """A natural cubic spline with knots at quantiles, spanning the same curves as R's ns(x, df).

    Column j is the spline that is 1 at knot j and 0 at the others, so a coefficient is the curve's height
    at that knot above its height at the first.
    """

    expression: Expression
    labels: tuple[str, ...]
    knots: tuple[float, ...]

    @classmethod
    def learned(cls, x: Expression, size: int, numbers: Numbers) -> "Spline":
        expression = learn(x, numbers)
        values = evaluate(expression, numbers)
        defined = values[np.isfinite(values)]
        knots = np.unique(np.quantile(defined if len(defined) else [0.0], np.linspace(0, 1, size + 1)))
        labels = tuple(f"spline({written(x)}, {size}){j}" for j in range(1, len(knots)))
        return cls(expression, labels, tuple(knots.tolist()))

    def columns(self, table: Table, numbers: Numbers) -> list[Floats]:
        if not self.labels:
            return []
        knots = np.array(self.knots)
        gaps = np.diff(knots)
        # Second derivatives at the knots, one column a basis curve, from the tridiagonal continuity equations.
        heights = np.eye(len(knots))
        bends = np.zeros_like(heights)
        bands = np.diag(2 * (gaps[:-1] + gaps[1:]))
        inner = np.arange(len(bands) - 1)
        bands[inner, inner + 1] = bands[inner + 1, inner] = gaps[1:-1]
        bends[1:-1] = np.linalg.solve(bands, 6 * np.diff(np.diff(heights, axis=0) / gaps[:, None], axis=0))
        x = evaluate(self.expression, numbers)
        piece = np.clip(np.searchsorted(knots, x) - 1, 0, len(gaps) - 1)
        after = (x - knots[piece]) / gaps[piece]
        before = 1 - after
        curve_before, curve_after = (_cubic(t) * gaps[piece] ** 2 / 6 for t in (before, after))
        return [
            before * height[piece]
            + after * height[piece + 1]
            + curve_before * bend[piece]
            + curve_after * bend[piece + 1]
            for height, bend in zip(heights.T[1:], bends.T[1:], strict=True)
        ]


def _meaning(level: str) -> str | float:
    """The same for 1, 1.0, 01 and True, and for words that differ only in case."""
    word = level.strip().casefold()
    try:
        return float({"true": "1", "false": "0"}.get(word, word))
    except ValueError:
        return word


def _cubic(t: Floats) -> Floats:
    """t^3 - t on [0, 1], continued beyond by its tangent, which makes the spline straight past the end knots."""
    inside = np.clip(t, 0, 1)
    return inside**3 - inside + (3 * inside**2 - 1) * (t - inside)


Encoding: TypeAlias = Values | Indicators | Powers | Spline


def pieces(term: tuple[Encoding, ...]) -> list[tuple[str, ...]]:
    """For each column of a term, the label of its share of each factor. The first factor varies fastest."""
    if len(term) == 1:
        return [(label,) for label in term[0].labels]
    return [piece[::-1] for piece in product(*[encoding.labels for encoding in term[::-1]])]
