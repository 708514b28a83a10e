"""The penalty on a linear model's weights, and the scales on which it is measured."""

from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.summary import Summary


class Penalty(NamedTuple):
    """alpha (l1_ratio |v|_1 + (1 - l1_ratio)/2 |v|^2), where v is the weights times `scales`."""

    alpha: float
    l1_ratio: float
    scales: Floats

    @property
    def l1(self) -> float:
        return self.alpha * self.l1_ratio

    @property
    def l2(self) -> float:
        return self.alpha * (1 - self.l1_ratio)

    def at(self, alpha: float) -> "Penalty":
        return Penalty(alpha, self.l1_ratio, self.scales)

    def value(self, weights: Floats) -> float:
        return self.alpha * float(self.size(weights))

    def size(self, weights: Floats) -> Floats:
        """The value at alpha 1, for one set of weights or for each row of several."""
        v = weights * self.scales
        return self.l1_ratio * np.abs(v).sum(axis=-1) + (1 - self.l1_ratio) / 2 * np.vecdot(v, v)


def standard_scales(summary: Summary, intercept: bool) -> Floats:
    """Each term's population standard deviation. A constant has none, and takes its size if it is the intercept."""
    deviations = summary.deviations[..., :-1]
    if deviations.all():
        return deviations
    sizes = np.abs(summary.means[..., :-1]) * (not intercept)
    return np.where(deviations > 0, deviations, np.where(sizes > 0, sizes, 1.0))
