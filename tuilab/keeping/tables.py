"""A result's predictions, residuals and coefficients as CSV. Rows count from 1 in the data given."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuilab.engine import Result
from tuilab.engine.arrays import Floats
from tuilab.keeping.predicting import predictions
from tuilab.keeping.spreadsheet import as_csv


def predictions_csv(result: Result) -> str:
    """Of the fit to all rows, with intervals where they are valid, beside each row's held-out prediction."""
    columns = predictions(result, result.problem.table).columns
    del columns["flags"]
    if result.validation:
        columns["held_out_prediction"] = _held_out(result)
    return as_csv(_rows(result) | columns)


def residuals_csv(result: Result) -> str:
    """Actual less predicted, in the target's own units, with each row's influence where it is defined."""
    columns = {"prediction": result.train.predicted, "residual": result.train.residuals}
    if result.validation:
        columns["held_out_residual"] = result.train.actual - _held_out(result)
    if result.inference:
        influence = result.inference.influence._asdict()
        columns |= {name: influence[name] for name in ("leverage", "standardised", "studentised", "cooks_distance")}
    return as_csv(_rows(result) | columns)


def coefficients_csv(result: Result) -> str:
    found = [coefficient._asdict() for coefficient in result.coefficients]
    names = ["estimate", *(["std_error", "statistic", "p_value", "ci_low", "ci_high"] if result.inference else [])]
    terms = {"term": np.array([each["term"] for each in found], object)}
    return as_csv(terms | {name: np.array([each[name] for each in found], float) for name in names})


def _rows(result: Result) -> dict[str, NDArray[Any]]:
    return {"row": result.problem.rows + 1, "actual": result.train.actual}


def _held_out(result: Result) -> Floats:
    """For each row used, the mean over the times that it was held out; NaN if it never was."""
    assert result.validation
    rows, size = result.validation.rows, result.problem.rows_given
    with np.errstate(invalid="ignore"):
        means = np.bincount(rows, result.validation.predicted, size) / np.bincount(rows, minlength=size)
    return means[result.problem.rows]
