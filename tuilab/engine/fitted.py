"""A fitted model: from the columns of any table to predictions."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.design import INTERCEPT, Design
from tuilab.engine.errors import listed
from tuilab.engine.fits import LinearPredictor, Predictor
from tuilab.engine.frames import as_table
from tuilab.engine.table import Table
from tuilab.engine.text import literal


class UnseenLevel(UserWarning):
    """A row was predicted as if it had the commonest level, since its own was never trained on."""


class Fitted(NamedTuple):
    design: Design
    predictor: Predictor

    def predict(self, data: Any) -> Floats:
        """One prediction a row, in the target's own units, or the probability of its second class.

        It is NaN for a row with a gap, unless gaps are imputed, and for one where a term is undefined.
        """
        X, offset, usable = self.design.matrix(self.checked(data))
        return np.where(usable, self.design.target.restored(self.predictor.predict(X, offset)), np.nan)

    def checked(self, data: Any) -> Table:
        """The data as a table, with a warning if it has levels that training did not."""
        table = as_table(data)
        if unseen := [level for each in self.design.categories.values() for level in each.unseen(table)]:
            message = f"The training rows had no {listed(unseen, last='or')}, so the commonest level stands in."
            warnings.warn(literal(message), UnseenLevel, stacklevel=3)
        return table

    @property
    def dropped(self) -> list[str]:
        """The terms given weight 0 because others determine them."""
        linear = self.predictor
        return [self.design.labels[j] for j in linear.dropped] if isinstance(linear, LinearPredictor) else []

    @property
    def estimates(self) -> dict[str, float]:
        """Each term's coefficient in original units; empty for a model that has none."""
        if not isinstance(self.predictor, LinearPredictor):
            return {}
        values = self.design.in_original_units(self.predictor.coefficients).tolist()
        named = dict(zip([INTERCEPT, *self.design.all_labels], values, strict=True))
        if not self.design.intercept and not self.predictor.intercept:
            del named[INTERCEPT]
        return named
