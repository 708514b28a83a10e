"""Point out a term that all but equals the target, which makes any model look better than it is."""

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.sample import Sample

# A term gives the target away if it alone explains this share of its variance, on at least this many rows.
GIVEAWAY, FEWEST_ROWS = 0.999, 10
# A summary costs the square of its terms, and a tree has made none, so more than this many are taken in groups.
TERMS_TOGETHER = 64


def giveaways(sample: Sample, labels: list[str]) -> list[str]:
    """A notice if some term on its own nearly reproduces the target, up to a change of units."""
    if len(sample) < FEWEST_ROWS or not labels:
        return []
    groups = [range(len(labels))[first : first + TERMS_TOGETHER] for first in range(0, len(labels), TERMS_TOGETHER)]
    whole = len(groups) == 1 or "summary" in vars(sample)
    shares = np.concatenate([_shares(each) for each in ([sample] if whole else map(sample.with_terms, groups))])
    if not shares.max() > GIVEAWAY:
        return []
    return [
        f"{labels[shares.argmax()]} on its own nearly reproduces the target (R² {min(shares.max(), 1):.4f}). "
        "If it is computed from the target, or known only afterwards, leave it out."
    ]


def _shares(sample: Sample) -> Floats:
    """The weighted R² of the target on each term alone."""
    factor = sample.summary.factor
    lengths = np.linalg.norm(factor, axis=0)
    directions = factor / np.where(lengths > 0, lengths, 1)
    return (directions[:, -1] @ directions[:, :-1]) ** 2
