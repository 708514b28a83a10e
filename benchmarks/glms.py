"""Logistic, Poisson and gamma regression: one fit, and ten folds together with the fit to all rows."""

from collections.abc import Callable
from functools import partial

import numpy as np
import statsmodels.api as sm
from sklearn import linear_model as peers
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import Contest, Row
from benchmarks.samples import LARGE, MEDIUM, as_columns, noisy, weights
from tuilab.engine import KFold, Linear, fit

KINDS = {
    "binomial": (partial(peers.LogisticRegression, C=np.inf), sm.families.Binomial()),
    "poisson": (partial(peers.PoissonRegressor, alpha=0), sm.families.Poisson()),
    "gamma": (partial(peers.GammaRegressor, alpha=0), sm.families.Gamma(sm.families.links.Log())),
}
# tuilab stops within 1e-8 of the optimum. A peer need only come within this, by the loosest tolerance that does.
ACCURACY = 1e-6
TOLERANCES = 10.0 ** -np.arange(3, 11)


def solvers(family: str, X: np.ndarray, y: np.ndarray, exact: list[float]) -> dict[str, Callable[..., object]]:
    def loosest(solver: str) -> Callable[..., object]:
        for tolerance in TOLERANCES:
            make = partial(KINDS[family][0], solver=solver, tol=tolerance, max_iter=1000)
            if np.abs(coefficients(make, X, y) - exact).max() < ACCURACY * np.abs(exact).max():
                break
        return make

    return {solver: loosest(solver) for solver in ("newton-cholesky", "lbfgs")}


def coefficients(make: Callable[..., object], X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """L-BFGS takes ten times the steps on unscaled columns."""
    if (model := make()).solver != "lbfgs":
        return model.fit(X, y).coef_.ravel()
    scaler = StandardScaler()
    return model.fit(scaler.fit_transform(X), y).coef_.ravel() / scaler.scale_


def one_fit(size: tuple[int, int], family: str) -> Contest:
    X, y = noisy(*size, family)
    ours = partial(fit, as_columns(X, y), "y ~ .", Linear(family=family))
    makers = solvers(family, X, y, weights(ours()))
    contestants = {name: partial(coefficients, make, X, y) for name, make in makers.items()}
    if size != LARGE:
        contestants["statsmodels"] = lambda: sm.GLM(y, sm.add_constant(X), KINDS[family][1]).fit().params[1:]
    return Contest(lambda: weights(ours()), contestants, 10 * ACCURACY)


def ten_folds(size: tuple[int, int], family: str) -> Contest:
    """The peers start each fold from their fit to all rows."""
    X, y = noisy(*size, family)
    ours = partial(fit, as_columns(X, y), "y ~ .", Linear(family=family), KFold(10))
    result = ours()
    folds = PredefinedSplit(result.crossed.folds.labels)

    def peer(make: Callable[..., object]) -> np.ndarray:
        model = make(warm_start=True)
        Z = StandardScaler().fit_transform(X) if model.solver == "lbfgs" else X
        start, predicted = (model.fit(Z, y).coef_, model.intercept_), []
        for training, held_out in folds.split():
            model.coef_, model.intercept_ = start
            model.fit(Z[training], y[training])
            held = Z[held_out]
            predicted.append(model.predict_proba(held)[:, 1] if family == "binomial" else model.predict(held))
        return np.concatenate(predicted)

    makers = solvers(family, X, y, weights(result))
    contestants = {f"warm {name}": partial(peer, make) for name, make in makers.items()}
    # The tolerance that is enough from afar leaves a warm start, whose first gradient is small, further off.
    return Contest(lambda: ours().validation.predicted, contestants, 100 * ACCURACY)


ROWS = [
    Row(f"{name}, {work}", size, target, partial(contest, size, family), size != LARGE)
    for work, contest, target in (("one fit", one_fit, 3), ("10 folds", ten_folds, 8))
    for name, family in (("logistic", "binomial"), ("Poisson", "poisson"), ("gamma", "gamma"))
    for size in (MEDIUM, LARGE)
]
