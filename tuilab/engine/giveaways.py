"""Point out a term that all but equals the target, which makes any model look better than it is."""

import numpy as np

from tuilab.engine.correlation import correlation_matrix
from tuilab.engine.sample import Sample, scattered

# A term gives the target away if it alone explains this share of its variance, on at least this many rows.
GIVEAWAY, FEWEST_ROWS = 0.999, 10
# The likeliest term is picked on so many rows, and only it is judged on all of them, if it explains this share there.
ROWS_TO_PICK_BY, SUSPECT = 2_000, 0.9


def giveaways(sample: Sample, labels: list[str]) -> list[str]:
    """A notice if some term on its own nearly reproduces the target, up to a change of units."""
    if len(sample) < FEWEST_ROWS or not labels:
        return []
    some = sample.take(scattered(ROWS_TO_PICK_BY, len(sample))) if len(sample) > ROWS_TO_PICK_BY else sample
    X, y = some.X - some.X.mean(axis=0), some.net_y - some.net_y.mean()
    with np.errstate(all="ignore"):
        shares = np.nan_to_num(((y / np.linalg.norm(y)) @ X / np.linalg.norm(X, axis=0)) ** 2)
    likeliest = int(shares.argmax())
    if shares[likeliest] < SUSPECT:
        return []
    share = correlation_matrix([sample.columns[likeliest], sample.net_y])[0, 1] ** 2
    notice = (
        f"{labels[likeliest]} on its own nearly reproduces the target (R² {share:.4f}). "
        "If it is computed from the target, or known only afterwards, leave it out."
    )
    return [notice] if share > GIVEAWAY else []
