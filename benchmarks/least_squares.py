"""Least squares, its 10-fold validation and the whole `tuilab fit` process, beside scikit-learn."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import Contest, as_columns, regression, report
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from tuilab.engine import KFold, Linear, fit

SIZES = [(506, 13), (20_000, 50), (500_000, 50)]
PEER_SCRIPT = """
import sys
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict
X = pd.read_csv(sys.argv[1])
y = X.pop("y")
print(((cross_val_predict(LinearRegression(), X, y, cv=KFold(10, shuffle=True)) - y) ** 2).mean() ** 0.5)
print(*LinearRegression().fit(X, y).coef_)
"""


def noisy(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    X, signal = regression(rows, columns)
    return X, signal + np.random.default_rng(1).standard_normal(rows)


def in_python(rows: int, columns: int) -> Iterator[Contest]:
    X, y = noisy(rows, columns)
    data, size = as_columns(X, y), f"{rows:,}x{columns}"

    def coefficients() -> list[float]:
        return list(fit(data, "y ~ .").estimates.values())[1:]

    yield Contest(
        "least squares", size, coefficients, {"LinearRegression": lambda: LinearRegression().fit(X, y).coef_}, 2
    )
    cholesky = Ridge(alpha=0, solver="cholesky")
    yield Contest(
        "least squares, by squaring", size, coefficients, {"Cholesky Ridge": lambda: cholesky.fit(X, y).coef_}, 1
    )

    held_out = fit(data, "y ~ .", Linear(), KFold(10)).validation
    labels = np.empty(rows, int)
    labels[held_out.rows] = np.repeat(np.arange(10), np.diff(held_out.bounds))

    def peer(model: object) -> float:
        model.fit(X, y)
        return np.mean((cross_val_predict(model, X, y, cv=PredefinedSplit(labels)) - y) ** 2) ** 0.5

    def validated() -> float:
        return fit(data, "y ~ .", Linear(), KFold(10)).validation.rmse

    yield Contest("10 folds and the fit", size, validated, {"LinearRegression": lambda: peer(LinearRegression())}, 20)
    yield Contest("10 folds and the fit, by squaring", size, validated, {"Cholesky Ridge": lambda: peer(cholesky)}, 10)


def whole_process(rows: int, columns: int, folder: Path, target: float) -> Contest:
    X, y = noisy(rows, columns)
    path = folder / f"{rows}.csv"
    np.savetxt(path, np.column_stack([X, y]), "%.6g", ",", header=",".join(as_columns(X, y)), comments="")
    # Both sides start from compiled bytecode, as an installed package does.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}

    def output(*command: object) -> str:
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout

    def ours() -> list[float]:
        printed = json.loads(output(Path(sys.executable).with_name("tuilab"), "fit", path, "y ~ .", "--json"))
        return [coefficient["estimate"] for coefficient in printed["coefficients"][1:]]

    def peer() -> list[float]:
        return [float(word) for word in output(sys.executable, "-c", PEER_SCRIPT, path).split()[1:]]

    return Contest(
        "`tuilab fit`, whole process", f"{rows:,}x{columns}", ours, {"pandas and scikit-learn": peer}, target
    )


def contests() -> Iterator[Contest]:
    for size in SIZES:
        yield from in_python(*size)
    with tempfile.TemporaryDirectory() as folder:
        yield whole_process(506, 13, Path(folder), 8)
        yield whole_process(1_000_000, 10, Path(folder), 3)


if __name__ == "__main__":
    report(contests())
