"""Coefficients of centred and scaled powers, turned into those of the powers themselves."""

from collections.abc import Sequence

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.encodings import Encoding, Indicators, Powers, pieces
from tuilab.engine.formula.terms import Formula


def raw_coefficients(coefficients: Floats, formula: Formula, terms: Sequence[tuple[Encoding, ...]]) -> Floats:
    """Along the first axis, intercept first. `terms` are the encodings of the formula's terms.

    One `poly` at a time is expanded in every term that has it. The constant that this leaves goes to the column
    that is the rest of the product.
    """
    asked = list(zip(formula.terms, terms, strict=True))
    keys = [frozenset(zip(factors, piece, strict=True)) for factors, term in asked for piece in pieces(term)]
    place = {key: j for j, key in enumerate(keys, 1)}
    # Without an intercept, the first category has an indicator for every level, and together they are the constant.
    whole = next(((f[0], t[0]) for f, t in asked if len(t) == 1 and isinstance(t[0], Indicators)), None)
    constant = [0] if formula.intercept or not whole else [place[frozenset({(whole[0], x)})] for x in whole[1].labels]
    polys = {f: e for factors, term in asked for f, e in zip(factors, term, strict=True) if isinstance(e, Powers)}
    result = coefficients.astype(np.longdouble)
    with np.errstate(all="ignore"):
        for factor, powers in polys.items():
            expansion, first = powers.expansion(), (factor, powers.labels[0])
            for rest in (key - {first} for key in keys if first in key):
                own = [place[rest | {(factor, label)}] for label in powers.labels]
                raw = expansion[:, 1:] @ result[own]
                result[own] = raw[1:]
                if powers.centre:
                    result[[place[rest]] if rest else constant] += raw[0]
        return result.astype(np.float64)
