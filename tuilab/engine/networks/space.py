"""The space in which a network sees its inputs, learned from the training rows."""

from typing import NamedTuple, Self

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.design import Design
from tuilab.engine.encodings import Indicators
from tuilab.engine.sample import Sample
from tuilab.engine.summary import Summary

# The share of a term's range that a limited space adds at each end.
MARGIN = 0.1


class Space(NamedTuple):
    """point = (x - means) * gains, after which each of `categories` is stretched to put its levels equally far apart.

    A gain is 0 for a term that was constant in training, since nothing is known of what it does. With `limits`,
    a term beyond them counts as at them.
    """

    means: Floats
    gains: Floats
    categories: tuple[Indices, ...] = ()
    limits: tuple[Floats, Floats] | None = None

    @classmethod
    def learned(cls, summary: Summary, design: Design, standardise: bool) -> Self:
        """Indicators are not divided by their deviations, which would put a rare level far from all the rest."""
        deviations = summary.deviations[:-1]
        gains = (deviations > 0).astype(float)
        if not standardise:
            return cls(summary.means[:-1], gains)
        scales, categories = np.where(deviations > 0, deviations, 1.0), []
        places = {label: j for j, label in enumerate(design.labels) if gains[j]}
        for encoding, *others in design.terms:
            if isinstance(encoding, Indicators) and not others:
                own = np.array([places[label] for label in encoding.labels if label in places], np.intp)
                scales[own] = 1
                if encoding.first and len(own):
                    categories.append(own)
        return cls(summary.means[:-1], gains / scales, tuple(categories))

    def held_near(self, X: Floats) -> Self:
        """The same space, ending a little beyond the range of these rows."""
        least, most = X.min(axis=0), X.max(axis=0)
        margin = MARGIN * (most - least)
        return self._replace(limits=(least - margin, most + margin))

    def points(self, X: Floats) -> Floats:
        """(rows, terms), from the terms' own units."""
        points = (X if self.limits is None else X.clip(*self.limits)) - self.means
        points *= self.gains
        return self._stretched(points, 0.5)

    def terms(self, points: Floats) -> Floats:
        """The inverse of `points`."""
        return self.means + self._stretched(points.copy(), -0.5) / np.where(self.gains > 0, self.gains, np.inf)

    def sample(self, sample: Sample) -> Sample:
        return Sample(self.points(sample.X).T, sample.y, sample.weights, sample.offset)

    def _stretched(self, points: Floats, power: float) -> Floats:
        """With m indicators, the baseline is 1 from the other levels, which are sqrt(2) from each other.

        A stretch by sqrt(m + 1) along the diagonal makes all sqrt(2), so the choice of baseline does not matter.
        """
        for own in self.categories:
            points[:, own] += ((len(own) + 1) ** power - 1) * points[:, own].mean(axis=1, keepdims=True)
        return points
