"""The fits listed for the hard inputs: each gives the right numbers, warns, or is refused with its cause."""

import json
from pathlib import Path

import numpy as np
import pytest

import tuilab
from tuilab.engine import KFold, Lasso, LeaveOneOut, Linear, TuilabError, fit

INPUTS = Path(__file__).parents[1] / "inputs"
FITS = [
    pytest.param(name, case, id=f"{name}-{place}")
    for name, file in json.loads((INPUTS / "expected.json").read_text("utf-8"))["files"].items()
    for place, case in enumerate(file.get("fits", []))
    if case["model"] in ("ols", "glm", "gd", "lasso")
]


def fitted(table, case):
    if case["model"] == "lasso":
        model = Lasso(alpha=case.get("lambda", "auto"))
    else:
        settings = {name: case[name] for name in ("family", "link", "learning_rate") if name in case}
        model = Linear(solver="gd" if case["model"] == "gd" else "exact", **settings)
    terms = [f"poly({name}, {case['degree']})" if "degree" in case else name for name in case["features"]]
    validation = None
    if "cv" in case:
        validation = LeaveOneOut() if case["cv"]["scheme"] == "leave-one-out" else KFold(case["cv"]["k"])
    return fit(table, f"{case['target']} ~ {' + '.join(terms)}", model, validation)


def assert_mentions(text, case):
    for word in case["mentions"]:
        assert word.lower() in text.lower()


@pytest.mark.parametrize(("name", "case"), [each for each in FITS if each.values[1]["outcome"] == "refuse"])
def test_a_fit_that_cannot_be_made_is_refused_with_its_cause(name, case):
    table = tuilab.load(INPUTS / name)
    with pytest.raises(TuilabError) as caught:
        fitted(table, case)
    assert_mentions(str(caught.value), case)


@pytest.mark.parametrize(("name", "case"), [each for each in FITS if each.values[1]["outcome"] != "refuse"])
def test_a_fit_has_the_expected_numbers_and_warnings(name, case):
    table = tuilab.load(INPUTS / name)
    result = fitted(table, case)
    if case["outcome"] == "warn":
        warnings = [notice for notice in result.notices if notice not in table.notices]
        assert warnings
        assert_mentions(" ".join(warnings), case)
    else:
        assert result.stop_reason == "converged"

    def close(expected):
        return pytest.approx(expected, rel=case.get("rtol", 0), abs=case.get("atol", 0))

    weights = result.fit.predictor.weights
    found = {
        "rows_used": result.rows_used,
        "rank": 1 + len(weights) - len(result.fitted.dropped),
        "rss": result.train.deviance,
        "deviance": result.train.deviance,
        "r2": result.train.r2,
        "objective": result.train.mse / 2 + case.get("lambda", 0) * np.abs(weights) @ result.sample.X.std(axis=0),
    }
    for key in found.keys() & case.keys():
        assert found[key] == close(case[key]), key
    for term, estimate in case.get("coef", {}).items():
        assert result.estimates[term] == close(estimate), term
    for level, mean in case.get("fitted_by_level", {}).items():
        assert result.predict({case["features"][0]: [level]})[0] == close(mean)
    if validation := case.get("cv"):
        held_out = result.validation
        assert np.isfinite(held_out.predicted).sum() == validation.get("predictions", result.rows_used)
        scores = held_out.take(np.flatnonzero(~np.isin(held_out.rows + 1, validation.get("skip_rows", []))))
        for key in {"rmse", "r2"} & validation.keys():
            assert getattr(scores, key) == close(validation[key])
        low, high = validation.get("r2_between", (-np.inf, 1))
        assert low <= scores.r2 <= high
