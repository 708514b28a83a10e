"""Each hard input loads, or is refused, as tests/inputs/expected.json says.

Set TUILAB_MORE_INPUTS to another folder with an expected.json of that form to check it too.
"""

import json
import os
import re
import unicodedata
from pathlib import Path

import numpy as np
import pytest

from tuilab.engine.errors import TuilabError
from tuilab.readers import load

FOLDERS = [Path(__file__).parents[1] / "inputs", *filter(None, [os.environ.get("TUILAB_MORE_INPUTS")])]
CASES = {
    Path(folder, name): case
    for folder in FOLDERS
    for name, case in json.loads(Path(folder, "expected.json").read_text(encoding="utf-8"))["files"].items()
}
# Its case allows either a refusal or, where workbooks are read, this.
RENAMED_WORKBOOK = "workbook_renamed.csv"


def cases(outcome):
    return [
        pytest.param(path, case, id=path.name)
        for path, case in CASES.items()
        if case["outcome"] == outcome and path.name != RENAMED_WORKBOOK
    ]


def mentions(text, parts):
    return all(part.casefold() in text.casefold() for part in parts)


@pytest.mark.parametrize(("path", "case"), cases("load"))
def test_the_file_loads_as_expected(path, case):
    table = load(path)

    assert len(table) == case["rows"]
    assert len(table.names) == len(case["columns"])
    for column, expected in zip(table.columns, case["columns"], strict=True):
        assert expected["name"] in (None, column.name)
        assert (column.kind, column.missing) == (expected["kind"], expected["missing"])
        if "mean" in expected:
            assert np.nanmean(column.values) == pytest.approx(expected["mean"], rel=1e-9)
        elif "levels" in expected:
            # The readers give every accent its composed form.
            levels = {unicodedata.normalize("NFC", level): n for level, n in expected["levels"].items()}
            assert dict(zip(column.levels, column.counts, strict=True)) == levels
            if path.suffix == ".arff":
                assert list(column.levels) == list(levels)
        else:
            assert column.levels[column.values[0]] == expected["first"]
            assert len(column.levels) == expected["distinct"]
    if path.suffix != ".arff":
        left_out = [i for i, column in enumerate(table.columns) if column.identifier or column.kind == "text"]
        assert left_out == case.get("not_features", [])
    assert table.target == case.get("default_target", table.names[-1] if path.suffix == ".arff" else "")
    assert (None if table.weights is None else table.weights.sum()) == case.get("weight_sum")


@pytest.mark.parametrize(("path", "case"), cases("load"))
def test_the_user_is_told_what_is_expected_and_an_ordinary_file_has_no_notice(path, case):
    table = load(path)

    for expected in case.get("notices", []):
        assert any(mentions(notice, expected["mentions"]) for notice in table.notices), expected["about"]
    if "notices" not in case and not any(c.identifier or c.kind == "text" for c in table.columns):
        assert table.notices == ()


@pytest.mark.parametrize(("path", "case"), cases("refuse"))
def test_the_file_is_refused_with_its_cause(path, case):
    with pytest.raises(TuilabError) as refusal:
        load(path)

    message = str(refusal.value).replace(path.name, "")
    assert mentions(message, case["mentions"])
    if "line" in case:
        assert re.search(rf"(?i)line {case['line']}\b", message)


def test_a_workbook_is_known_by_its_content():
    table = load(FOLDERS[0] / RENAMED_WORKBOOK)

    assert (len(table), table.names) == (3, ["x", "y"])
    assert "Excel" in table.notices[0]
