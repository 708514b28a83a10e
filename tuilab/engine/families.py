"""Links and families of generalised linear models, each as its row in a textbook's table."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats, Mask
from tuilab.engine.errors import TuilabError, counted

# The logistic curve is within rounding of 0 or 1 beyond this; stopping short keeps its logarithms finite.
LARGEST_LOGIT = 36.0
# Keeps exp() and its square finite.
LARGEST_EXPONENT = 300.0
# A gamma deviance is all but straight for a target far below its mean, and Newton's step would be enormous.
FLATTEST = 1e-3


class Link(NamedTuple):
    predictor: Callable[[Floats], Floats]  # eta, from the mean
    mean: Callable[[Floats], Floats]  # mu, from eta
    slope: Callable[[Floats], Floats]  # d mu / d eta, from the mean


class Distribution(NamedTuple):
    variance: Callable[[Floats], Floats]
    unit_deviance: Callable[[Floats, Floats], Floats]  # NaN where the mean is impossible
    admits: Callable[[Floats], Mask]
    needs: str
    links: tuple[str, ...]  # the first is the default
    free_dispersion: bool


def _exp_within(eta: Floats, limit: float) -> Floats:
    return np.exp(eta.clip(-limit, limit))


def _logistic(eta: Floats) -> Floats:
    odds = _exp_within(eta, LARGEST_LOGIT)
    odds /= 1 + odds
    return odds


def _x_log_ratio(x: Floats, mean: Floats) -> Floats:
    """x ln(x / mean), which is 0 at x = 0, and NaN for a negative mean."""
    return x * np.log((x + (x == 0)) / mean)


LINKS = {
    "identity": Link(lambda mu: mu, lambda eta: eta, np.ones_like),
    "logit": Link(
        lambda mu: np.log(mu / (1 - mu)),
        _logistic,
        lambda mu: mu * (1 - mu),
    ),
    "log": Link(np.log, lambda eta: _exp_within(eta, LARGEST_EXPONENT), lambda mu: mu),
    "inverse": Link(lambda mu: 1 / mu, lambda eta: 1 / eta, lambda mu: -(mu**2)),
}
_GAMMA = Distribution(
    variance=np.square,
    unit_deviance=lambda y, mu: 2 * ((y - mu) / mu - np.log(y / mu)),
    admits=lambda y: y > 0,
    needs="above 0",
    links=("log", "inverse", "identity"),
    free_dispersion=True,
)
DISTRIBUTIONS = {
    "gaussian": Distribution(
        variance=np.ones_like,
        unit_deviance=lambda y, mu: (y - mu) ** 2,
        admits=np.isfinite,
        needs="finite",
        links=("identity", "log", "inverse"),
        free_dispersion=True,
    ),
    "binomial": Distribution(
        variance=lambda mu: mu * (1 - mu),
        unit_deviance=lambda y, mu: 2 * (_x_log_ratio(y, mu) + _x_log_ratio(1 - y, 1 - mu)),
        admits=lambda y: (y >= 0) & (y <= 1),
        needs="from 0 to 1",
        links=("logit", "log", "identity"),
        free_dispersion=False,
    ),
    "poisson": Distribution(
        variance=lambda mu: mu,
        unit_deviance=lambda y, mu: 2 * (_x_log_ratio(y, mu) - (y - mu)),
        admits=lambda y: y >= 0,
        needs="of 0 or more",
        links=("log", "identity", "inverse"),
        free_dispersion=False,
    ),
    "gamma": _GAMMA,
    "exponential": _GAMMA._replace(free_dispersion=False),
}


class Family(NamedTuple):
    """A distribution with a link, both by name."""

    name: str = "gaussian"
    link_name: str = "identity"

    @classmethod
    def of(cls, name: str, link: str = "auto") -> "Family":
        links = DISTRIBUTIONS[name].links
        if link not in ("auto", *links):
            raise TuilabError(f"The {name} family does not take the {link} link. Use {' or '.join(links)}.")
        return cls(name, links[0] if link == "auto" else link)

    @property
    def link(self) -> Link:
        return LINKS[self.link_name]

    @property
    def distribution(self) -> Distribution:
        return DISTRIBUTIONS[self.name]

    @property
    def squared(self) -> bool:
        """Whether the deviance is the plain sum of squares, a quadratic in the weights."""
        return self == ("gaussian", "identity")

    @property
    def unbounded(self) -> bool:
        """Whether every linear predictor gives a possible mean, which reaches its limit only at infinity."""
        return self.link_name in ("logit", "log")

    @property
    def canonical(self) -> bool:
        """Whether d mu / d eta is V(mu), and every linear predictor is allowed."""
        return self in (("gaussian", "identity"), ("binomial", "logit"), ("poisson", "log"))

    @property
    def convex(self) -> bool:
        """Whether the deviance is finite and strictly convex in the linear predictor, whatever the target."""
        return self.canonical or (self.name in ("gamma", "exponential") and self.link_name == "log")

    @property
    def loss_name(self) -> str:
        return "MSE" if self.name == "gaussian" else "mean deviance"

    def mean(self, eta: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self.link.mean(eta)

    def deviances(self, y: Floats, mean: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self.distribution.unit_deviance(y, mean)

    def working(self, y: Floats, mean: Floats) -> tuple[Floats, Floats]:
        """Working weights (dmu/deta)^2 / V(mu) and working residuals (y - mu) / (dmu/deta)."""
        with np.errstate(all="ignore"):
            slope = self.link.slope(mean)
            return slope * (slope / self.distribution.variance(mean)), (y - mean) / slope

    def pull(self, y: Floats, mean: Floats) -> Floats:
        """Minus the slope of half the deviance in the linear predictor; NaN where the mean is impossible."""
        if self.convex:
            return y - mean if self.canonical else y / mean - 1
        return np.multiply(*self.working(y, mean)) + 0 * self.deviances(y, mean)

    def curvature(self, y: Floats, mean: Floats) -> Floats:
        """The second derivative of half the deviance in the linear predictor, or if not convex, its expectation."""
        if self.convex:
            return self.link.slope(mean) if self.canonical else np.maximum(y / mean, FLATTEST)
        return self.working(y, mean)[0]

    def check(self, y: Floats, target: str) -> None:
        if outside := len(y) - np.count_nonzero(self.distribution.admits(y)):
            raise TuilabError(
                f"The {self.name} family needs a target {self.distribution.needs}, but {target} is outside "
                f"that on {counted(int(outside), 'row')} of {len(y):,}. Choose another family."
            )
