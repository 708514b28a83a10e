"""Tail probabilities of the normal, t and F distributions."""

import math
from functools import lru_cache

from tuilab.engine.errors import TuilabError

MOST_FRACTION_TERMS = 10_000
TINY = 1e-300


def two_sided_p(statistic: float, df: float | None) -> float:
    """P(|T| > |statistic|) for Student's t, or for the normal distribution if `df` is None."""
    if df is None:
        return math.erfc(abs(statistic) / math.sqrt(2))
    return f_tail(statistic * statistic, 1, df)


@lru_cache
def critical_value(level: float, df: float | None) -> float:
    """The t with P(|T| < t) = level. The tail is convex, so Newton's method climbs to it from 0 without overshoot."""
    if not 0 < level < 1:
        raise TuilabError(f"The level must be above 0 and below 1, such as 0.95, not {level!r}.")
    t, step = 0.0, math.inf
    while step > 1e-10 * t:
        step = (two_sided_p(t, df) - (1 - level)) / (2 * _density(t, df))
        t += step
    return t


def _density(t: float, df: float | None) -> float:
    if df is None:
        return math.exp(-t * t / 2) / math.sqrt(2 * math.pi)
    height = math.lgamma((df + 1) / 2) - math.lgamma(df / 2) - (df + 1) / 2 * math.log1p(t * t / df)
    return math.exp(height) / math.sqrt(df * math.pi)


def f_tail(f: float, above: float, below: float) -> float:
    """P(F > f) with `above` and `below` degrees of freedom."""
    if f <= 0 or math.isinf(f):
        return float(f <= 0)
    total = below + above * f
    return _incomplete_beta(below / 2, above / 2, below / total, above * f / total)


def _incomplete_beta(a: float, b: float, x: float, rest: float) -> float:
    """I_x(a, b), where rest = 1 - x, by its continued fraction (DLMF 8.17.22) and Lentz's method."""
    if x > (a + 1) / (a + b + 2):
        return 1 - _incomplete_beta(b, a, rest, x)
    if x == 0:
        return 0.0
    fraction, forward, backward = 1.0, 1.0, 0.0
    for index in range(1, MOST_FRACTION_TERMS):
        m = index // 2
        top = -(a + m) * (a + b + m) if index % 2 else m * (b - m)
        term = top * x / ((a + index - 1) * (a + index))
        backward = 1 / (1 + term * backward or TINY)
        forward = 1 + term / forward or TINY
        fraction *= forward * backward
        if abs(forward * backward - 1) < 1e-15:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log(rest) - log_beta) / (a * fraction)
