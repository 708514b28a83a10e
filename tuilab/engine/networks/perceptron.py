"""A network with one hidden layer of sigmoid units, and its loss as a surface for gradient descent."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.families import LINKS, Family
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.networks.pieces import pieces, predicted
from tuilab.engine.networks.space import Space
from tuilab.engine.sample import Sample, scattered
from tuilab.engine.solvers.irls import null_model

# Curvature is measured on at most this many rows.
MOST_PROBES = 500


class SigmoidPredictor(NamedTuple):
    """link(mean) = b + Σ w_k s(a_k + u_k·point) + offset, with s(t) = 1/(1 + e^-t).

    `hidden` has a row (a_k, u_k) for each unit, and b and w are those of `output`.
    """

    space: Space
    hidden: Floats
    output: LinearPredictor

    def predict(self, X: Floats, offset: Floats | None) -> Floats:
        return predicted(self.output, self._outputs, X, offset)

    def loss(self, sample: Sample) -> float:
        return sample.mean(self.output.family.deviances(sample.y, self.predict(sample.X, sample.offset)))

    def _outputs(self, X: Floats) -> Floats:
        return LINKS["logit"].mean(self.space.points(X) @ self.hidden[:, 1:].T + self.hidden[:, 0])


@dataclass(frozen=True, eq=False)
class NetworkSurface:
    """deviance/2n + penalty, over v = (b, w, U), where eta = level + spread (b + w·tanh(U [1, point/√p])/√H).

    tanh(t) is 2 s(2t) - 1, so this is the sigmoid network, in the terms in which descent is quickest: units centred
    on 0, and all weights of about size 1 however many inputs and units there are. `spread` is the target's standard
    deviation, or 1 if it is binary, and the penalty is alpha/2 spread² |v|² without b.
    """

    smooth: ClassVar[bool] = True
    quadratic: ClassVar[bool] = False
    unit: ClassVar[float] = 1.0
    sample: Sample
    space: Space
    family: Family
    intercept: bool
    units: int
    l2: float

    @property
    def size(self) -> int:
        return 1 + self.units * (len(self._inputs) + 1)

    @property
    def rows(self) -> int:
        return len(self.sample)

    @cached_property
    def spread(self) -> float:
        if not self.family.squared:
            return 1.0
        return self.sample.mean((self.sample.net_y - self._level) ** 2) ** 0.5 or 1.0

    def read(self, v: Floats) -> SigmoidPredictor:
        bias, w, U = self._parts(v)
        hidden = 2 * U
        hidden[:, 1:] *= self._input_gain
        constant = self._level + self.spread * (bias - w.sum())
        return SigmoidPredictor(self.space, hidden, LinearPredictor(float(constant), 2 * self.spread * w, self.family))

    def objective(self, loss: float, v: Floats) -> float:
        """In units of spread², so that rates and alphas mean the same whatever the target's own units."""
        return (loss / self.spread**2 + self.l2 * float(v[1:].dot(v[1:]))) / 2

    def with_ridge(self, gradient: Floats, v: Floats) -> Floats:
        return gradient + self._decay * v

    def shrunk(self, v: Floats, rate: Floats | float) -> Floats:
        return v

    def measure(self, v: Floats) -> tuple[float, Floats]:
        """The loss and the gradient of its part of the objective, on all rows."""
        loss, gradient = 0.0, np.zeros(len(v))
        for rows in pieces(self.rows, self.units):
            means, own = self._propagated(v, rows)
            loss += float(self.family.deviances(self.sample.y[rows], means).dot(self._shares[rows]))
            gradient += own
        return loss, gradient

    def gradient(self, v: Floats, rows: Indices) -> Floats:
        """The gradient as estimated from some rows."""
        return self._propagated(v, rows)[1] * (self.rows / len(rows))

    def curvatures(self, batch: int) -> tuple[float, float]:
        """Bounds on the most and least curvature along gradients from `batch` rows, while weights are about 1.

        A row's curvature is the squared length of eta's gradient: at most 1 for b, 1 for w and |input|² for U.
        """
        lengths = 2 + np.einsum("ij,ij->j", self._inputs, self._inputs)
        most = float(lengths @ self._shares)
        most += max(float((lengths * self._shares).max()) * self.rows - most, 0) / batch * (batch < self.rows)
        return most * (1 if self.family.squared else 0.25) + self.l2, self.l2

    def curvature_spectrum(self, v: Floats) -> Floats:
        """The eigenvalues of the Gauss-Newton matrix J'WJ in the penalised weights.

        They are those of J J', which needs no J, since each row of it is a product of the two layers' parts.
        """
        rows = scattered(MOST_PROBES, self.rows) if self.rows > MOST_PROBES else np.arange(self.rows)
        inputs, w = self._inputs[:, rows], self._parts(v)[1]
        outputs, means = self._forward(v, inputs, rows)
        slopes = (1 - outputs**2) * w[:, None]
        products = (slopes.T @ slopes) * (inputs.T @ inputs) + outputs.T @ outputs / self.units
        shares = self._shares[rows] / self._shares[rows].sum()
        roots = np.sqrt(self.family.curvature(self.sample.y[rows], means) * shares)
        return np.maximum(np.linalg.eigvalsh(products * np.outer(roots, roots)), 0)

    def _forward(self, v: Floats, inputs: Floats, rows: Indices | slice) -> tuple[Floats, Floats]:
        bias, w, U = self._parts(v)
        outputs = np.tanh(U.dot(inputs))
        return outputs, self.family.link.mean(self.spread * (w.dot(outputs) + bias) + self._base[rows])

    def _propagated(self, v: Floats, rows: Indices | slice) -> tuple[Floats, Floats]:
        """These rows' means, and their part of the gradient by back-propagation."""
        inputs = self._inputs[:, rows] if isinstance(rows, slice) else self._inputs.T.take(rows, axis=0).T
        outputs, means = self._forward(v, inputs, rows)
        errors = self.family.pull(self.sample.y[rows], means) * self._shares[rows] / -self.spread
        in_output = outputs.dot(errors) * self.units**-0.5
        # A unit's share of the error is its weight times its slope, which for tanh is 1 - tanh².
        in_hidden = ((1 - outputs * outputs) * errors).dot(inputs.T) * self._parts(v)[1][:, None]
        return means, np.concatenate([[errors.sum() * self.intercept], in_output, in_hidden.ravel()])

    def _parts(self, v: Floats) -> tuple[float, Floats, Floats]:
        w = v[1 : 1 + self.units] * self.units**-0.5
        return v[0] * self.intercept, w, v[1 + self.units :].reshape(self.units, -1)

    @cached_property
    def _input_gain(self) -> float:
        return max(int(np.count_nonzero(self.space.gains)), 1) ** -0.5

    @cached_property
    def _inputs(self) -> Floats:
        """(1 + terms, rows), stored row by row, so that a batch is quick to gather."""
        inputs = np.ones((self.rows, 1 + len(self.space.gains)))
        np.multiply(self.space.points(self.sample.X), self._input_gain, out=inputs[:, 1:])
        return inputs.T

    @cached_property
    def _level(self) -> float:
        return null_model(self.sample, self.family, intercept=True).intercept * self.intercept

    @cached_property
    def _base(self) -> Floats:
        return self._level + (np.zeros(self.rows) if self.sample.offset is None else self.sample.offset)

    @cached_property
    def _shares(self) -> Floats:
        weights = np.ones(self.rows) if self.sample.weights is None else self.sample.weights
        return weights / weights.sum()

    @cached_property
    def _decay(self) -> Floats:
        return self.l2 * (np.arange(self.size) > 0).astype(np.float64)
