"""Lasso and elastic net with alpha by ten folds, a lasso path on more columns than rows, and absolute deviations."""

from functools import partial

import numpy as np
from sklearn import linear_model as peers
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import StandardScaler

from benchmarks import lecture, r
from benchmarks.harness import Contest, Row
from benchmarks.samples import LARGE, MEDIUM, SMALL, as_columns, noisy, weights
from tuilab.engine import LAD, ElasticNet, Lasso, fit

CORRELATED, WIDE = (506, 24), (200, 2000)
# glmnet scales the target too, which changes the L2 part of its penalty unless the target's deviation is 1.
CV_GLMNET = """{{found <- cv.glmnet(X, y, lambda = alphas, foldid = folds, alpha = {}, thresh = {});
                 c(min(found$cvm), drop(X[1:100, ] %*% coef(found, s = "lambda.min")[-1]))[{}]}}"""


def tuned(size: tuple[int, int], l1_ratio: float) -> Contest:
    """The peers get the same folds and alphas. scikit-learn scales once, where the others do so in each fold.

    The answer is the least held-out loss and the fit at some rows. Neighbouring alphas score almost alike, so the
    winners may differ a little. On the correlated terms two distant alphas do, and only the loss is compared.
    """
    X, y = lecture.matrix(lecture.FEATURE_SEARCH) if size == CORRELATED else noisy(*size)
    y = y / y.std()
    fitted = partial(fit, as_columns(X, y), "y ~ .", Lasso() if l1_ratio == 1 else ElasticNet(l1_ratio=l1_ratio))
    result, compared = fitted(), 1 if size == CORRELATED else 101
    labels, alphas = result.task.inner_folds(result.sample).labels, result.fit.path.alphas
    folds = PredefinedSplit(labels)

    def ours() -> np.ndarray:
        result = fitted()
        return np.append(result.path.held_out.min(), X[:100] @ weights(result))[:compared]

    def peer(model: object) -> np.ndarray:
        scaler = StandardScaler()
        slopes = model.fit(scaler.fit_transform(X), y).coef_ / scaler.scale_
        return np.append(model.mse_path_.mean(axis=1).min(), X[:100] @ slopes)[:compared]

    descent = peers.ElasticNetCV(l1_ratio=l1_ratio, alphas=alphas, cv=folds, precompute=True, max_iter=100_000)
    models = {"ElasticNetCV": descent}
    if l1_ratio == 1:
        models = {"LassoCV": descent, "LassoLarsCV": peers.LassoLarsCV(cv=folds, precompute=True)}
    contestants = {name: partial(peer, model) for name, model in models.items()}
    code = CV_GLMNET.format(l1_ratio, 1e-10 if size == CORRELATED else 1e-7, f"1:{compared}")
    contestants |= r.peer("glmnet", code, X=X, y=y, alphas=alphas, folds=labels + 1)
    return Contest(ours, contestants, 0.003 if size == CORRELATED else 0.02)


def wide_path(in_r: bool) -> Contest:
    """The answer is the weights at every alpha. glmnet need only come within 3%; by default it is 18% off."""
    X, y = noisy(*WIDE)
    data = as_columns(X, y)
    model = Lasso(alpha=fit(data, "y ~ .", Lasso(alpha=y.std())).path.alphas[1])

    def ours() -> np.ndarray:
        return fit(data, "y ~ .", model).path.coefficients[:, 1:].ravel()

    alphas = fit(data, "y ~ .", model).path.alphas

    def by_lars() -> np.ndarray:
        scaler = StandardScaler()
        knots, _, path = peers.lars_path(scaler.fit_transform(X), y - y.mean(), method="lasso", max_iter=10_000)
        place = np.interp(-alphas, -knots, np.arange(len(knots)))
        before, share = np.minimum(place.astype(int), len(knots) - 2), place % 1
        return ((path[:, before] * (1 - share) + path[:, before + 1] * share).T / scaler.scale_).ravel()

    if in_r:
        code = "as.vector(glmnet(X, y, lambda = alphas, thresh = 1e-10, maxit = 1e8)$beta)"
        return Contest(ours, r.peer("glmnet", code, X=X, y=y, alphas=alphas), 0.03)
    return Contest(ours, {"lars_path": by_lars})


def lad() -> Contest:
    X, y = noisy(*SMALL)
    data, peer = as_columns(X, y), peers.QuantileRegressor(alpha=0, solver="highs-ipm")
    return Contest(lambda: weights(fit(data, "y ~ .", LAD())), {"QuantileRegressor": lambda: peer.fit(X, y).coef_})


ROWS = [
    *(
        Row("lasso, alpha by 10 folds", size, target, partial(tuned, size, 1), size != LARGE)
        for size, target in ((CORRELATED, 5), (MEDIUM, 10), (LARGE, 10))
    ),
    Row("elastic net, alpha by 10 folds", MEDIUM, 2, partial(tuned, MEDIUM, 0.5), True),
    Row("lasso path", WIDE, 1, partial(wide_path, in_r=True)),
    Row("lasso path", WIDE, 0, partial(wide_path, in_r=False)),
    Row("least absolute deviations", SMALL, 1, lad, True),
]
