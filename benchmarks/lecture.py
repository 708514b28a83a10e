"""Lecture 1's leave-one-out experiments on Boston, beside the loops over scikit-learn with which they are taught."""

import json
from functools import partial
from pathlib import Path

import numpy as np
from sklearn import linear_model as peers

import tuilab
from benchmarks.harness import Contest, Row
from tuilab.engine import ElasticNet, LeaveOneOut, Linear, Ridge, fit

REFERENCE = Path(__file__).parents[1] / "tests" / "reference"
BOSTON = tuilab.load(REFERENCE / "data" / "boston.csv")
CASES = {case["id"]: case for case in json.loads((REFERENCE / "lecture1_as_taught.json").read_text())["cases"]}
# scikit-learn's answers to these are more than 1% from the exact ones.
UNSOLVED = ("pow_m1_100_ols", "pow_m2_19_ols", "pow_m2_19_lasso_0.1", "pow_m2_19_enet_20", "pow_nine_lasso_0.01")
FEATURE_SEARCH = CASES["gen24_enet_0.01"]


def formula(case: dict) -> str:
    named = [term.split(":") for term in case.get("terms", [])] or [("RM", f"z^{k}") for k in case["powers"]]
    terms = (shape.replace("ln(z+1)", "log1p(z)").replace("z", f"scale({name})") for name, shape in named)
    return f"scale(MEDV) ~ 0 + {' + '.join(terms)}"


def matrix(case: dict) -> tuple[np.ndarray, np.ndarray]:
    sample = fit(BOSTON, formula(case), undefined="zero").sample
    return np.ascontiguousarray(sample.X), sample.y


def models(case: dict) -> tuple[object, object]:
    """tuilab's and scikit-learn's."""
    if case["model"] == "ols":
        return Linear(), peers.LinearRegression(fit_intercept=False)
    if case["model"] == "ridge":
        ours = Ridge(alpha=case["alpha"] / (len(BOSTON) - 1), standardise=False)
        return ours, peers.Ridge(case["alpha"], fit_intercept=False)
    penalty = {"alpha": case["alpha"], "l1_ratio": case.get("l1_ratio", 1)}
    peer = peers.ElasticNet(**penalty, fit_intercept=False, precompute=True, warm_start=True)
    return ElasticNet(**penalty, standardise=False), peer


def ours(case: dict) -> float:
    result = fit(BOSTON, formula(case), models(case)[0], LeaveOneOut(), undefined="zero", learn_on_all_rows=True)
    return result.validation.mse / BOSTON["MEDV"].values.var(ddof=1)


def loop(case: dict, X: np.ndarray, y: np.ndarray) -> float:
    model, rows = models(case)[1], np.arange(len(y))
    predicted = [model.fit(X[rows != row], y[rows != row]).coef_ @ X[row] for row in rows]
    return np.mean((predicted - y) ** 2)


def together() -> Contest:
    """Each answer is a share of the exact one."""
    cases = [case for name, case in CASES.items() if name not in UNSOLVED]
    exact = np.array([case["expected"]["loo_mse"] for case in cases])
    loops = [partial(loop, case, *matrix(case)) for case in cases]
    peer = {"scikit-learn's loops": lambda: [each() for each in loops] / exact}
    return Contest(lambda: [ours(case) for case in cases] / exact, peer, 0.01)


ROWS = [Row(f"lecture 1's {len(CASES) - len(UNSOLVED)} leave-one-out experiments", (506, 24), 20, together, True)]
