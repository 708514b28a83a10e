"""The reference cases, as pytest parameters."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import tuilab

HERE = Path(__file__).parent


def cases(file, starting=""):
    found = json.loads((HERE / f"{file}.json").read_text())["cases"]
    chosen = [pytest.param(case, id=case["id"]) for case in found if case["id"].startswith(starting)]
    assert chosen
    return chosen


@cache
def data(name):
    return tuilab.load(HERE / "data" / name)


def formula(case):
    nominal = case.get("treat_as_nominal", [])
    terms = [f"factor({name})" if name in nominal else name for name in case["columns"]]
    return f"{case['target']} ~ {' + '.join(terms)}"


def assert_matches(got, case, key, expected=None, rtol="rtol"):
    tolerance = case["tolerance"]
    expected = case["expected"][key] if expected is None else expected
    atol = tolerance.get("atol", 0) if rtol == "rtol" else 1e-300
    np.testing.assert_allclose(np.array(got, float), expected, rtol=tolerance[rtol], atol=atol, err_msg=key)
