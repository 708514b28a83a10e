"""A fitted model: from the columns of any table to predictions."""

from typing import Any, NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.design import INTERCEPT, Design
from tuilab.engine.fits import LinearPredictor, Predictor
from tuilab.engine.frames import as_table


class Fitted(NamedTuple):
    design: Design
    predictor: Predictor

    def predict(self, data: Any) -> Floats:
        """One prediction a row, in the target's own units, or the probability of its second class.

        It is NaN for a row with a gap, unless gaps are imputed, and for one where a term is undefined.
        """
        X, offset, usable = self.design.matrix(as_table(data))
        return np.where(usable, self.design.target.restored(self.predictor.predict(X, offset)), np.nan)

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
