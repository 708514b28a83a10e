"""Least squares and ridge: one fit, and ten folds together with the fit to all rows."""

from functools import partial

import numpy as np
from sklearn import linear_model as peers
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import Contest, Row
from benchmarks.samples import LARGE, MEDIUM, SMALL, as_columns, noisy, weights
from tuilab.engine import KFold, Linear, Ridge, fit

ALPHA = 0.1
SOLVERS = {"LinearRegression": peers.LinearRegression, "Cholesky Ridge": partial(peers.Ridge, 0, solver="cholesky")}


def one_fit(size: tuple[int, int], peer: str) -> Contest:
    X, y = noisy(*size)
    data = as_columns(X, y)
    return Contest(lambda: weights(fit(data, "y ~ .")), {peer: lambda: SOLVERS[peer]().fit(X, y).coef_})


def ten_folds(size: tuple[int, int], ridge: bool) -> Contest:
    """Ridge scales the columns inside each fold. A fold's rows are a copy already, so the peers need make no other."""
    X, y = noisy(*size)
    ours = partial(fit, as_columns(X, y), "y ~ .", Ridge(alpha=ALPHA) if ridge else Linear(), KFold(10))
    folds = PredefinedSplit(ours().crossed.folds.labels)

    def scaled_ridge(copy_X: bool) -> object:
        solver = peers.Ridge(ALPHA * 0.9 * len(y), solver="cholesky", copy_X=False)
        return make_pipeline(StandardScaler(copy=copy_X), solver)

    def validated(make: type) -> float:
        make(copy_X=True).fit(X, y)
        return np.mean((cross_val_predict(make(copy_X=False), X, y, cv=folds) - y) ** 2)

    makers = {"scaler and Cholesky Ridge": scaled_ridge} if ridge else SOLVERS
    contestants = {name: partial(validated, make) for name, make in makers.items()}
    # The peer's one alpha stands for folds of unequal size.
    return Contest(lambda: ours().validation.mse, contestants, 1e-4 if ridge else 1e-9)


ROWS = [
    *(
        Row("least squares, one fit", size, target, partial(one_fit, size, peer), size != LARGE)
        for size in (SMALL, MEDIUM, LARGE)
        for peer, target in zip(SOLVERS, (2, 1), strict=True)
    ),
    *(
        Row(f"{name}, 10 folds", size, target, partial(ten_folds, size, name == "ridge"), size != LARGE)
        for name in ("least squares", "ridge")
        for size, target in ((SMALL, 10), (MEDIUM, 30), (LARGE, 30))
    ),
]
