"""Ridge, lasso, elastic net, GLMs and least absolute deviations, beside scikit-learn.

Arguments narrow the run to the contests whose work or size contains each of them, as in: penalised.py lasso 20,000
"""

import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Contest, as_columns, regression, report
from sklearn import linear_model as peers
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tuilab.engine import LAD, ElasticNet, KFold, Lasso, Linear, Result, Ridge, fit

SIZES = [(506, 13), (20_000, 50), (500_000, 50)]
FOLDS = 10


def weights(result: Result) -> list[float]:
    return list(result.estimates.values())[1:]


def split(result: Result) -> PredefinedSplit:
    return PredefinedSplit(result.crossed.folds.labels)


def ridge(X: np.ndarray, y: np.ndarray, size: str, target: float) -> Contest:
    """Ten folds and the fit to all rows, each with its own scaling."""
    ours = partial(fit, as_columns(X, y), "y ~ .", Ridge(alpha=0.1), KFold(FOLDS))
    folds, strength = split(ours()), 0.1 * len(y) * (1 - 1 / FOLDS)

    def peer() -> float:
        model = make_pipeline(StandardScaler(), peers.Ridge(strength, solver="cholesky", copy_X=False))
        model.fit(X, y)
        return np.mean((cross_val_predict(model, X, y, cv=folds) - y) ** 2)

    return Contest("ridge, 10 folds", size, lambda: ours().validation.mse, {"Pipeline": peer}, target, rtol=1e-4)


def tuned(X: np.ndarray, y: np.ndarray, size: str, l1_ratio: float, target: float) -> Contest:
    """The peers get the same folds and alphas, and scale once where tuilab does so in each fold."""
    ours = partial(fit, as_columns(X, y), "y ~ .", Lasso() if l1_ratio == 1 else ElasticNet(l1_ratio=l1_ratio))
    result = ours()
    folds = PredefinedSplit(result.task.inner_folds(result.sample).labels)

    def peer(model: object) -> np.ndarray:
        scaler = StandardScaler()
        return model.fit(scaler.fit_transform(X), y).coef_ / scaler.scale_

    alphas = result.fit.path.alphas
    models = {"ElasticNetCV": peers.ElasticNetCV(l1_ratio=l1_ratio, alphas=alphas, cv=folds, precompute=True, tol=1e-6)}
    if l1_ratio == 1:
        models = {"LassoCV": models["ElasticNetCV"], "LassoLarsCV": peers.LassoLarsCV(cv=folds, precompute=True)}
    work = f"{result.experiment.model.name}, alpha by 10 folds"
    # Neighbouring alphas score almost alike, so the winners may differ by one.
    contestants = {name: partial(peer, model) for name, model in models.items()}
    return Contest(work, size, lambda: weights(ours()), contestants, target, rtol=1e-2)


def glm_peers(family: str, **settings: object) -> dict[str, object]:
    """Each solver with the loosest tolerance that gives six digits."""
    kinds = {
        "logistic": partial(peers.LogisticRegression, C=np.inf),
        "poisson": partial(peers.PoissonRegressor, alpha=0),
        "gamma": partial(peers.GammaRegressor, alpha=0),
    }
    tolerances = {"newton-cholesky": 1e-6, "lbfgs": 1e-8}
    return {name: kinds[family](solver=name, tol=tol, max_iter=1000, **settings) for name, tol in tolerances.items()}


def glm(X: np.ndarray, y: np.ndarray, size: str, family: str) -> Contest:
    model = Linear(family="binomial" if family == "logistic" else family)
    data = as_columns(X, y)

    def peer(solver: object) -> np.ndarray:
        if solver.solver != "lbfgs":
            return solver.fit(X, y).coef_.ravel()
        scaler = StandardScaler()
        return solver.fit(scaler.fit_transform(X), y).coef_.ravel() / scaler.scale_

    contestants = {name: partial(peer, solver) for name, solver in glm_peers(family).items()}
    return Contest(f"{family}, one fit", size, lambda: weights(fit(data, "y ~ .", model)), contestants, 3, rtol=1e-5)


def glm_folds(X: np.ndarray, y: np.ndarray, size: str, family: str) -> Contest:
    """The peers start each fold from their fit to all rows."""
    model = Linear(family="binomial" if family == "logistic" else family)
    ours = partial(fit, as_columns(X, y), "y ~ .", model, KFold(FOLDS))
    folds = split(ours())

    def peer(name: str) -> np.ndarray:
        Z = StandardScaler().fit_transform(X) if name == "lbfgs" else X
        solver = glm_peers(family, warm_start=True)[name].fit(Z, y)
        start, predicted = (solver.coef_, solver.intercept_), []
        for training, held_out in folds.split():
            solver.coef_, solver.intercept_ = start
            solver.fit(Z[training], y[training])
            held = Z[held_out]
            predicted.append(solver.predict_proba(held)[:, 1] if family == "logistic" else solver.predict(held))
        return np.concatenate(predicted)

    contestants = {f"warm {name}": partial(peer, name) for name in glm_peers(family)}
    return Contest(f"{family}, 10 folds", size, lambda: ours().validation.predicted, contestants, 8, rtol=1e-5)


def lad(X: np.ndarray, y: np.ndarray, size: str) -> Contest:
    data, peer = as_columns(X, y), peers.QuantileRegressor(alpha=0, solver="highs-ipm")
    contestants = {"QuantileRegressor": lambda: peer.fit(X, y).coef_}
    return Contest("lad, one fit", size, lambda: weights(fit(data, "y ~ .", LAD())), contestants, 1)


def contests(words: list[str]) -> Iterator[Contest]:
    for rows, columns in SIZES:
        X, signal = regression(rows, columns)
        signal -= signal.mean()
        size, small, rng = f"{rows:,}x{columns}", rows < 1000, np.random.default_rng(1)
        y = signal + rng.standard_normal(rows)
        makers = {
            "ridge, 10 folds": partial(ridge, X, y, size, 10 if small else 30),
            "lasso, alpha by 10 folds": partial(tuned, X, y, size, 1, 5 if small else 10),
            "elastic-net, alpha by 10 folds": partial(tuned, X, y, size, 0.5, 2),
        }
        targets = {
            "logistic": (rng.logistic(size=rows) < 1.5 * signal).astype(float),
            "poisson": rng.poisson(np.exp(1 + signal / 2)).astype(float),
            "gamma": rng.gamma(3, np.exp(signal / 2)),
        }
        if small:
            makers["lad, one fit"] = partial(lad, X, y, size)
        else:
            makers |= {f"{name}, one fit": partial(glm, X, each, size, name) for name, each in targets.items()}
            makers |= {f"{name}, 10 folds": partial(glm_folds, X, each, size, name) for name, each in targets.items()}
        yield from (make() for work, make in makers.items() if all(word in f"{work} {size}" for word in words))


if __name__ == "__main__":
    report(contests(sys.argv[1:]))
