"""Whether the gap between two cross-validated scores is more than noise."""

import math
from collections.abc import Sequence

import numpy as np

from tuilab.engine.distributions import two_sided_p
from tuilab.engine.folds import Folds

LEVEL = 0.05
# Two ways to the same fit differ by less than this share of the loss, but may do so in the same direction every time.
ROUNDING = 1e-9


def why_untestable(folds: Folds) -> str:
    """Empty if the folds are alike, and each is a sample of several rows, as the test assumes."""
    if folds.count == 1:
        return "one split shows nothing of how a gap varies between splits"
    if folds.forward:
        return "folds in time order train on unequal pasts, so they are not repeats of one trial"
    if folds.rounds[0].count == len(folds.rounds[0].labels):
        return "folds of one row show how rows differ, but not how training sets do"
    return ""


def corrected_p(
    losses: Sequence[float], best: Sequence[float], shares: Sequence[float], held_to_trained: float, scale: float
) -> float:
    """The two-sided p of Nadeau and Bengio's corrected paired t-test (Inference for the generalization error, 2003).

    With d the differences in loss on J folds, t = mean(d) / sqrt((1/J + held_to_trained) var(d)), on J - 1 degrees of
    freedom. Each fold counts by its share, so that mean(d) is the gap between the pooled losses, and var(d) is that
    of J share (d - mean(d)). With equal shares both are the plain ones. `scale` is the baseline's loss.
    """
    weights, count = np.array(shares), len(shares)
    gaps = np.subtract(losses, best, dtype=float)
    size = np.abs(gaps).max()
    if size <= ROUNDING * max(weights @ best, ROUNDING * scale):
        return 1.0
    gaps /= size
    gap = float(weights @ gaps)
    variance = float(np.var(count * weights * (gaps - gap), ddof=1))
    if not variance:
        return 0.0
    return two_sided_p(gap / math.sqrt((1 / count + held_to_trained) * variance), count - 1)
