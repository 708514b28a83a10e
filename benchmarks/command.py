"""The whole `tuilab fit` process with ten folds, by the clock, beside a script of pandas and scikit-learn."""

import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Contest, Measured, Row
from benchmarks.samples import SMALL, as_columns, noisy, scratch

PEER_SCRIPT = """
import sys
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
frame = pd.read_csv(sys.argv[1])
y, X = frame.pop("y").to_numpy(), frame.to_numpy()
model = Ridge(0, solver="cholesky")
print(cross_val_score(model, X, y, cv=KFold(10, shuffle=True)).mean(), *model.fit(X, y).coef_)
"""


def output(*command: object) -> Measured:
    # Both sides start from compiled bytecode, as an installed package does.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}
    environment["TUILAB_HOME"] = scratch().name
    start = time.perf_counter()
    printed = subprocess.check_output(command, env=environment, text=True)
    return Measured(printed, 1e3 * (time.perf_counter() - start))


def whole_process(size: tuple[int, int]) -> Contest:
    X, y = noisy(*size)
    path = Path(scratch().name, "fit.csv")
    np.savetxt(path, np.column_stack([X, y]), "%.4f", ",", header=",".join(as_columns(X, y)), comments="")

    def ours() -> Measured:
        printed, cost = output(Path(sys.executable).with_name("tuilab"), "fit", path, "y ~ .", "--json")
        return Measured([each["estimate"] for each in json.loads(printed)["coefficients"][1:]], cost)

    def peer() -> Measured:
        printed, cost = output(sys.executable, "-c", PEER_SCRIPT, path)
        return Measured([float(word) for word in printed.split()[1:]], cost)

    return Contest(ours, {"pandas and scikit-learn": peer})


ROWS = [
    Row("`tuilab fit`, whole process", size, target, partial(whole_process, size), size == SMALL)
    for size, target in ((SMALL, 8), ((1_000_000, 10), 3))
]
