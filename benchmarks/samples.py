"""Seeded data for the contests."""

import tempfile
from functools import cache, lru_cache

import numpy as np

SMALL, MEDIUM, LARGE = (506, 13), (20_000, 50), (500_000, 50)


@lru_cache(maxsize=2)
def regression(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Correlated columns on unlike scales, and a standardised signal from a third of them."""
    rng = np.random.default_rng(0)
    Z = rng.standard_normal((rows, columns)) + 0.6 * rng.standard_normal((rows, 1))
    signal = Z @ (rng.standard_normal(columns) * (np.arange(columns) % 3 == 0))
    return Z * rng.uniform(0.5, 20, columns) + rng.uniform(-5, 5, columns), (signal - signal.mean()) / signal.std()


def noisy(rows: int, columns: int, family: str = "gaussian") -> tuple[np.ndarray, np.ndarray]:
    X, signal = regression(rows, columns)
    rng = np.random.default_rng(1)
    draws = {
        "gaussian": lambda: rng.normal(signal),
        "binomial": lambda: rng.logistic(size=rows) < 1.5 * signal,
        "poisson": lambda: rng.poisson(np.exp(1 + signal / 2)),
        "gamma": lambda: rng.gamma(3, np.exp(signal / 2)),
    }
    return X, draws[family]().astype(float)


def bumpy(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """scikit-learn's trees work in float32, so the inputs are numbers that it holds exactly."""
    X, signal = regression(rows, columns)
    X = X.astype(np.float32).astype(float)
    noise = np.random.default_rng(1).standard_normal(rows)
    return X, signal + np.sin(3 * X[:, 1] / X[:, 1].std()) * (X[:, 2] > X[:, 2].mean()) + 0.5 * noise


def as_columns(X: np.ndarray, y: np.ndarray) -> dict[str, np.ndarray]:
    """The same numbers as a data frame holds them, one array a column."""
    return {f"x{j}": np.ascontiguousarray(column) for j, column in enumerate(X.T)} | {"y": y}


def weights(result) -> list[float]:
    return list(result.estimates.values())[1:]


@cache
def scratch() -> tempfile.TemporaryDirectory:
    """A folder that is removed when the run ends."""
    return tempfile.TemporaryDirectory()
