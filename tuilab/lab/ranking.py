"""The Results screen's table of coefficients or importances, with a bar for each and in any order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tuilab.engine import Result, sections
from tuilab.engine.explanations import Ranking as Ranks
from tuilab.engine.fits import LinearPredictor
from tuilab.lab.sheet import Cell, Row, Sheet

HALF_BAR = 5


@dataclass(frozen=True)
class Ranking:
    """`rows` begin with a header. Each of the others has a signed size, and perhaps a p-value.

    Those that are `unsigned` were fitted as centred powers, whose signs are not those of the estimates.
    """

    title: str
    rows: sections.Rows
    sizes: Sequence[float]
    p_values: Sequence[float] = ()
    unsigned: frozenset[str] = frozenset()

    @classmethod
    def of(cls, result: Result) -> Self:
        predictor = result.fit.predictor
        if isinstance(predictor, Ranks):
            shares = sorted(predictor.importances(result.design).values(), reverse=True)
            return cls("importances", [row[:2] for row in sections.importances(result)], shares)
        if not isinstance(predictor, LinearPredictor):
            return cls("", [], [])
        standardised = predictor.weights * result.sample.summary.deviations[:-1]
        sizes, found = dict(zip(result.design.labels, standardised.tolist(), strict=True)), result.coefficients
        p_values = [np.inf if each.p_value is None else each.p_value for each in found] if result.inference else []
        fitted = dict(zip(result.design.labels, predictor.weights.tolist(), strict=True))
        unsigned = frozenset(e.term for e in found if not np.isclose(e.estimate or 0, fitted.get(e.term, 0), 1e-3, 0))
        ordered = [sizes.get(each.term, 0.0) for each in found]
        return cls("coefficients", sections.coefficients(result), ordered, p_values, unsigned)

    @property
    def orders(self) -> list[str]:
        return ["as written"] * (self.title == "coefficients") + ["by size", "by name"] + ["by p"] * bool(self.p_values)

    def sheet(self, order: str) -> Sheet:
        if not self.rows:
            return Sheet()
        header, *rows = self.rows
        sizes = np.nan_to_num(self.sizes, posinf=0, neginf=0)
        keys = {"by size": -np.abs(sizes), "by name": [row[0].casefold() for row in rows], "by p": self.p_values}
        places = np.argsort(np.array(keys.get(order, range(len(rows)))), kind="stable").tolist()
        shares, signed = sizes / (np.abs(sizes).max(initial=0) or 1), self.title == "coefficients"
        drawn: list[Row] = [[*rows[j], _bar(shares[j], signed, rows[j][0] in self.unsigned)] for j in places]
        sheet = Sheet.of([*header, "per SD".center(2 * HALF_BAR + 1) * signed], drawn, widest=60)
        return replace(sheet, left=(0, len(header)))


def _bar(share: float, signed: bool, both_ways: bool) -> Cell:
    if not signed:
        return Cell("━" * round(2 * HALF_BAR * max(share, 0)), "train")
    stem = "━" * round(HALF_BAR * abs(share))
    if both_ways:
        return Cell(f"{stem}│{stem}".center(2 * HALF_BAR + 1), "plain" if stem else "muted")
    left, right = stem * bool(share < 0), stem * bool(share > 0)
    return Cell(f"{left:>{HALF_BAR}}│{right:<{HALF_BAR}}", "muted" if not stem else "held" if left else "train")
