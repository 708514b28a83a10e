"""Pearson and Spearman correlations, on the rows where both values are present."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.distributions import f_tail


class Correlation(NamedTuple):
    """Each figure is None if either column is constant. `p_value` tests Pearson's r against 0."""

    rows: int
    pearson: float | None
    spearman: float | None
    p_value: float | None


def correlate(x: Floats, y: Floats) -> Correlation:
    both = np.isfinite(x) & np.isfinite(y)
    x, y, rows = x[both], y[both], int(both.sum())
    r = float(correlation_matrix([x, y])[0, 1])
    if np.isnan(r):
        return Correlation(rows, None, None, None)
    f = (rows - 2) * r * r / (1 - r * r) if abs(r) < 1 else np.inf
    spearman = float(correlation_matrix([ranks(x), ranks(y)])[0, 1])
    return Correlation(rows, r, spearman, f_tail(f, 1, rows - 2) if rows > 2 else None)


def ranks(values: Floats) -> Floats:
    """From 1, with tied values sharing their mean rank."""
    _, place, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (ties.cumsum() - (ties - 1) / 2)[place]


def correlation_matrix(columns: Sequence[Floats]) -> Floats:
    """Pearson's r for each pair of columns; NaN where either is constant on the rows they share."""
    values = np.array(columns)
    present = np.isfinite(values)
    values[~present] = 0
    with np.errstate(all="ignore"):
        # Brought to about unit size and centred, so that neither huge values nor large offsets cost digits.
        values /= np.abs(values).max(axis=1, initial=0, keepdims=True)
        values -= values.sum(axis=1, keepdims=True) / present.sum(axis=1, keepdims=True)
        values[~present] = 0
        shared = present.astype(float)
        rows, sums, squares = shared @ shared.T, values @ shared.T, (values * values) @ shared.T
        spread = squares - sums**2 / rows
        spread[spread <= 1e-12 * squares] = np.nan
        return np.clip((values @ values.T - sums * sums.T / rows) / np.sqrt(spread * spread.T), -1, 1)
