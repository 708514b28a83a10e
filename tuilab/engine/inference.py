"""Inference for a linear model at its maximum likelihood, with the definitions of R's lm and glm."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.design import INTERCEPT, Design
from tuilab.engine.distributions import critical_value, f_tail, two_sided_p
from tuilab.engine.errors import TuilabError
from tuilab.engine.fits import LinearPredictor, drained
from tuilab.engine.fitted import Fitted
from tuilab.engine.likelihood import log_likelihood
from tuilab.engine.models.base import Task
from tuilab.engine.models.linear import Linear
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.exact import inverse_root, whitened
from tuilab.engine.summary import Summary, condensed, summarise
from tuilab.engine.table import Table

# A row whose leverage is this near 1 is fitted by itself alone, and its residual says nothing.
NO_SLACK = 1e-10


class Coefficient(NamedTuple):
    """In original units. `statistic` is t, or z where the family fixes the dispersion."""

    term: str
    estimate: float
    std_error: float | None = None
    statistic: float | None = None
    p_value: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None


class Interval(NamedTuple):
    predicted: Floats
    low: Floats
    high: Floats


class Influence(NamedTuple):
    """One value for each row used; NaN where the leverage is 1. `studentised` leaves the row out of the scale."""

    leverage: Floats
    deviance_residuals: Floats
    standardised: Floats
    studentised: Floats
    cooks_distance: Floats


class Uncertainty(NamedTuple):
    """All that intervals need of the training rows. `root` is B, with B B' = (X'WX)^-1.

    `means` are the terms', if there is an intercept, and `df` is None where the family fixes the dispersion.
    A weighted fit has its `usual_weight`, and the name of the column of `weights` if they came from one.
    """

    root: Floats
    means: Floats | None
    dispersion: float
    df: int | None
    weights: str
    usual_weight: float | None

    def whitened(self, X: Floats) -> Floats:
        """[1 X] B. Centring first keeps the digits of a column with a large offset."""
        if self.means is None:
            return X @ self.root[1:]
        Z = whitened(X, self.means, self.root[1:]).T
        Z[:, -1] = self.root[0, -1]
        return Z

    def spreads(self, X: Floats) -> Floats:
        """Each row's variance, as a multiple of the dispersion."""
        Z = self.whitened(X)
        return np.einsum("ij,ij->i", Z, Z)

    def interval(
        self, design: Design, predictor: LinearPredictor, table: Table, prediction: bool, level: float
    ) -> Interval:
        """See `Inference.interval`."""
        family = predictor.family
        if prediction and not family.squared:
            raise TuilabError("Prediction intervals assume normal errors: the gaussian family and the identity link.")
        X, offset, usable = design.matrix(table)
        with np.errstate(all="ignore"):
            variance = self.dispersion * self.spreads(X)
            if prediction:
                variance += self.dispersion / self._weights_of(table)
            eta = np.where(usable, predictor.linear(X, offset), np.nan)
            reach = critical_value(level, self.df) * np.sqrt(variance)
            middle, one, other = (design.target.restored(family.mean(eta + side * reach)) for side in (0, -1, 1))
            low, high = np.minimum(one, other), np.maximum(one, other)
            # An interval that spans the pole of a reciprocal has no end on one side.
            above, below = middle > high, middle < low
        return Interval(
            middle, np.select([above, below], [high, -np.inf], low), np.select([above, below], [np.inf, low], high)
        )

    def _weights_of(self, table: Table) -> Floats | float:
        if self.usual_weight is None:
            return 1.0
        own = table[self.weights].numbers if self.weights in table.names else table.weights
        return self.usual_weight if own is None else np.where(own > 0, own, self.usual_weight)


@dataclass(frozen=True, eq=False, repr=False)
class Inference:
    """The covariance is dispersion * (X'WX)^-1, with W the working weights. Each part is worked out on demand."""

    estimates: dict[str, float]
    predictor: LinearPredictor
    sample: Sample
    task: Task
    weights: str = ""  # the name of the column of weights

    def __repr__(self) -> str:
        return f"Inference({', '.join(f'{k}={v:.6g}' for k, v in self.statistics.items() if v is not None)})"

    def coefficients(self, robust: bool = False, level: float = 0.95) -> tuple[Coefficient, ...]:
        """With Wald intervals. `robust` errors are HC3, which allow the variance to differ from row to row."""
        root = self._sandwich() if robust else self._root * self.dispersion**0.5
        design = self.task.design
        lengths = np.hypot.reduce(design.in_original_units(root), axis=1, initial=0.0)
        errors = dict(zip([INTERCEPT, *design.labels], lengths.tolist(), strict=True))
        reach = critical_value(level, self._t_df)
        return tuple(
            Coefficient(term, b, se, b / se, two_sided_p(b / se, self._t_df), b - reach * se, b + reach * se)
            if (se := errors[term]) > 0
            else Coefficient(term, b)
            for term, b in self.estimates.items()
        )

    def interval(self, data: Any, prediction: bool = False, level: float = 0.95) -> Interval:
        """For each row, the confidence interval of its mean or, with `prediction`, the interval of one new value.

        A weighted fit's new value has the weight that `data` gives it, or else the mean weight of the training rows.
        """
        table = Fitted(self.task.design, self.predictor).checked(data)
        return self.uncertainty.interval(self.task.design, self.predictor, table, prediction, level)

    @cached_property
    def uncertainty(self) -> Uncertainty:
        means = self._summary.means[:-1] if self.task.design.intercept else None
        usual = None if self.sample.weights is None else self.sample.weight / len(self.sample)
        return Uncertainty(self._root, means, self.dispersion, self._t_df, self.weights, usual)

    @cached_property
    def statistics(self) -> dict[str, float | None]:
        """The figures of the whole fit, on the scale that was fitted. Some are for least squares only."""
        rows, family = len(self.sample), self.predictor.family
        deviance, null = self.predictor.loss(self.sample) * self.sample.weight, self._null_deviance
        explained = rows - self.df_residual - self.task.design.intercept
        likelihood = log_likelihood(family, self.sample, deviance)
        parameters = rows - self.df_residual + family.distribution.free_dispersion
        f = max(null - deviance, 0) / explained / self.dispersion if family.squared and explained else None
        null_variance = null / (self.df_residual + explained)
        return {
            "df_residual": self.df_residual,
            "sigma": self.dispersion**0.5 if family.name == "gaussian" else None,
            "dispersion": self.dispersion,
            "adjusted_r2": 1 - self.dispersion / null_variance if family.squared else None,
            "f": f,
            "f_p_value": None if f is None else f_tail(f, explained, self.df_residual),
            "deviance": deviance,
            "null_deviance": null,
            "pearson_chi2": self._pearson,
            "log_likelihood": likelihood,
            "aic": None if likelihood is None else 2 * parameters - 2 * likelihood,
            "bic": None if likelihood is None else math.log(rows) * parameters - 2 * likelihood,
        }

    @cached_property
    def vif(self) -> dict[str, float]:
        """1/(1 - R^2) of each term on the others, which needs an intercept. A `poly` counts as its centred powers."""
        squares = np.sum(self._summary.factor[:, :-1] ** 2, axis=0) * np.sum(self._root[1:] ** 2, axis=1)
        named = zip(self.task.design.labels, squares.tolist(), strict=True)
        return {term: value for term, value in named if value and self.task.design.intercept}

    @cached_property
    def influence(self) -> Influence:
        family, y = self.predictor.family, self.sample.y
        weights, residuals = self._working
        leverage = np.minimum(weights * self.uncertainty.spreads(self.sample.X), 1)
        slack = np.where(1 - leverage > NO_SLACK, 1 - leverage, np.nan)
        prior = 1 if self.sample.weights is None else self.sample.weights
        deviances, pearson = np.maximum(prior * family.deviances(y, self._mean), 0), weights * residuals**2
        sign = np.sign(y - self._mean)
        with np.errstate(all="ignore"):
            without_row = (deviances.sum() - deviances / slack) / (self.df_residual - 1 or np.nan)
            scale = without_row if family.distribution.free_dispersion else 1.0
            return Influence(
                leverage,
                sign * np.sqrt(deviances),
                sign * np.sqrt(deviances / slack / self.dispersion),
                sign * np.sqrt((deviances + leverage * pearson / slack) / scale),
                pearson * leverage / slack**2 / (self.dispersion * self._root.shape[1]),
            )

    @property
    def df_residual(self) -> int:
        return len(self.sample) - self._root.shape[1]

    @property
    def dispersion(self) -> float:
        return self._pearson / self._t_df if self._t_df else 1.0

    @property
    def _t_df(self) -> int | None:
        return self.df_residual if self.predictor.family.distribution.free_dispersion else None

    @cached_property
    def _mean(self) -> Floats:
        return self.predictor.predict(self.sample.X, self.sample.offset)

    @cached_property
    def _working(self) -> tuple[Floats, Floats]:
        weights, residuals = self.predictor.family.working(self.sample.y, self._mean)
        return weights if self.sample.weights is None else weights * self.sample.weights, residuals

    @cached_property
    def _pearson(self) -> float:
        if self.predictor.family.squared:
            return self.predictor.loss(self.sample) * self.sample.weight
        weights, residuals = self._working
        return float(weights @ residuals**2)

    @cached_property
    def _summary(self) -> Summary:
        if self.predictor.family.squared:
            return self.sample.summary
        weights, residuals = self._working
        return summarise(self.sample.columns, residuals, weights)

    @cached_property
    def _root(self) -> Floats:
        return inverse_root(self._summary, self.task.design.intercept)

    def _sandwich(self) -> Floats:
        """A root of (X'WX)^-1 X' diag(w r / (1 - h))^2 X (X'WX)^-1; NaN if some leverage is 1."""
        weights, residuals = self._working
        slack = 1 - self.influence.leverage
        if slack.min() <= NO_SLACK:
            return self._root * np.nan
        scores = self.uncertainty.whitened(self.sample.X).T
        scores *= weights * residuals / slack
        return self._root @ condensed(scores).T

    @property
    def _null_deviance(self) -> float:
        """Of the intercept alone, or of nothing at all if there is none."""
        sample, family = self.sample, self.predictor.family
        bare = Sample(np.empty((0, len(sample))), sample.y, sample.weights, sample.offset)
        null: Any = LinearPredictor(0.0, np.empty(0), family)
        if self.task.design.intercept:
            null = drained(Linear().train(bare, self.task)).predictor
        return float(null.loss(bare)) * self.sample.weight
