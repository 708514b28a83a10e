"""Radial units, and the fitted network that sums them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.networks.pieces import predicted
from tuilab.engine.networks.space import Space
from tuilab.engine.sample import Sample, scattered

# A Gaussian is taken as level beyond this u²/σ², where it is 1e-109. Products of smaller ones underflow, slowly.
FARTHEST = 500.0
COVERAGE_ROWS = 250
# A unit reaches a row if it gives this share of its peak there. Widths are too small if so many rows are unreached...
REACH, MOST_UNREACHED = 0.1, 0.1
# ...and too large if the units give, on average, this share of their peaks on every row.
MOST_OVERLAP = 0.95


class Kernel(NamedTuple):
    """g(u) = shape(t) / σ^power, with t = u²/σ² and shape(0) = 1."""

    formula: str
    shape: Callable[[Floats], Floats]  # may overwrite t
    slope: Callable[[Floats], Floats]  # d shape / dt, from the shape
    power: int


def _gaussian(t: Floats) -> Floats:
    t.clip(0, FARTHEST, out=t)
    t *= -0.5
    return np.exp(t, out=t)


KERNELS = {
    "gaussian": Kernel("exp(−u²/2σ²)", _gaussian, lambda g: g / -2, 0),
    "inverse-quadratic": Kernel("1/(u² + σ²)", lambda t: 1 / (1 + np.abs(t)), lambda g: -g * g, 2),
    "inverse-multiquadric": Kernel("1/√(u² + σ²)", lambda t: 1 / np.sqrt(1 + np.abs(t)), lambda g: g * g * g / -2, 1),
}


def squared_distances(centres: Floats, points: Floats, factors: Floats | float = 1.0) -> Floats:
    """(centres, points): |c|² - 2 c·x + |x|², times each centre's factor, as one matrix product.

    Where c and x coincide, rounding may leave it a little below 0.
    """
    left, right = np.ones((centres.shape[1] + 2, len(centres))), np.ones((centres.shape[1] + 2, len(points)))
    left[:-2], left[-2] = -2 * centres.T, np.einsum("ij,ij->i", centres, centres)
    right[:-2], right[-1] = points.T, np.einsum("ij,ij->i", points, points)
    return (left * factors).T @ right


class Units(NamedTuple):
    """`centres` is (units, terms), and `widths` has one σ for each."""

    kernel: str
    centres: Floats
    widths: Floats

    @property
    def peaks(self) -> Floats:
        return self.widths ** -KERNELS[self.kernel].power

    def shapes(self, points: Floats) -> Floats:
        """(units, rows): each unit's output as a share of its peak."""
        return KERNELS[self.kernel].shape(squared_distances(self.centres, points, self.widths**-2))

    def outputs(self, points: Floats) -> Floats:
        """(units, rows)."""
        shapes = self.shapes(points)
        return shapes * self.peaks[:, None] if KERNELS[self.kernel].power else shapes

    def sample(self, points: Sample) -> Sample:
        """The same rows with the units' outputs as their terms."""
        return Sample(self.outputs(points.X), points.y, points.weights, points.offset)


class Coverage(NamedTuple):
    """The share of rows that no unit reaches, and the units' mean output as a share of their peaks."""

    unreached: float
    overlap: float

    @classmethod
    def of(cls, units: Units, points: Floats) -> "Coverage":
        shapes = units.shapes(points[scattered(COVERAGE_ROWS, len(points))] if len(points) > COVERAGE_ROWS else points)
        return cls(np.count_nonzero(shapes.max(axis=0) < REACH) / shapes.shape[1], float(shapes.mean()))

    @property
    def fault(self) -> str:
        if self.unreached > MOST_UNREACHED:
            return "too small"
        return "too large" if self.overlap > MOST_OVERLAP else ""

    @property
    def reading(self) -> str:
        return {
            "too small": f"widths too small: {self.unreached:.0%} of rows are out of reach",
            "too large": "widths too large: the units are nearly alike",
            "": f"units reach {1 - self.unreached:.0%} of rows, overlap {self.overlap:.0%}",
        }[self.fault]


class RadialPredictor(NamedTuple):
    """link(mean) = b + Σ w_k g(|point - c_k|) + offset, with b and w those of `output`."""

    space: Space
    units: Units
    output: LinearPredictor
    covered: Coverage

    def predict(self, X: Floats, offset: Floats | None) -> Floats:
        return predicted(self.output, self._outputs, X, offset)

    def loss(self, sample: Sample) -> float:
        return sample.mean(self.output.family.deviances(sample.y, self.predict(sample.X, sample.offset)))

    @property
    def centres(self) -> Floats:
        return self.space.terms(self.units.centres)

    @property
    def coverage(self) -> str:
        return self.covered.reading

    def bumps(self, X: Floats) -> Floats:
        return self._outputs(X) * self.output.weights

    def _outputs(self, X: Floats) -> Floats:
        return self.units.outputs(self.space.points(X)).T
