import csv
import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from markdown_it import MarkdownIt

import tuilab
from tests.keeping.cases import CASES, FORMAT_1, MODELS, PLAIN, case, result_of
from tuilab.cli import main
from tuilab.engine import OwnSolver, TuilabError
from tuilab.keeping.exports import EXPORTS
from tuilab.keeping.spreadsheet import as_csv

ODD_NAMES = ["-y", "=1+1", "it's $HOME", 'a|b "c" <b>*d*</b>', "@x_ [e](f) `g` \\", "www.h.org ~~i~~ &amp;"]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def numbers_of(text, name):
    return np.array([row[name] or "nan" for row in rows_of(text)], float)


def write_workbook(path, sheets):
    """In the OpenDocument format, which takes least."""

    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    def sheet(name, rows):
        body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        return f'<table:table table:name="{name}">{body}</table:table>'

    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f"<office:body>{''.join(map(sheet, sheets, sheets.values()))}</office:body>")


def assert_recipes_repeat(result, folder, capsys):
    def printed(*arguments):
        assert main([*arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    expected = json.loads(json.dumps(result.to_dict()))
    # The shell itself takes the command apart, and hands back its words.
    script = "tuilab() { printf '%s\\0' \"$@\"; }\n" + tuilab.export(result, "command")
    assert printed(*subprocess.check_output(["sh", "-c", script]).decode().split("\0")[:-1]) == expected
    (folder / "again.toml").write_text(tuilab.export(result, "toml"), "utf-8")
    assert printed("run", str(folder / "again.toml")) == expected
    exec(tuilab.export(result, "python"), names := {})
    assert names["result"].to_dict() == result.to_dict()
    assert capsys.readouterr().out == f"{result}\n"


@pytest.fixture
def odd(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, chance = '-it\'s "$HOME"\n`id` \x1b[0m\u202e é.csv', np.random.default_rng(0)
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([ODD_NAMES, *chance.uniform(1, 2, (30, len(ODD_NAMES))).round(3).tolist()])
    settings = {"weights": "=1+1", "missing_markers": "-999,--", "where": "`it's $HOME` > 1.05", "standardise": False}
    return result_of(data=name, formula="-`-y`~.+`=1+1`", solver="gd", max_steps=5, **settings)


@pytest.mark.parametrize("name", [*MODELS, "poisson", "factor", "imputed", "selected"])
def test_each_recipe_gives_the_same_numbers(name, tmp_path, capsys):
    assert_recipes_repeat(case(name), tmp_path, capsys)


@pytest.mark.parametrize(
    "settings",
    [
        {"cv": "none"},
        {"cv": "loo"},
        {"repeats": 2, "seed": 7},
        {"group_column": "colour"},
        {"time_column": "day"},
        {"data": "curve", "formula": "y ~ x", "rows": 30, "noise": 0.25, "data_seed": 4},
    ],
    ids=str,
)
def test_recipes_keep_the_validation_and_the_data(settings, tmp_path, capsys):
    assert_recipes_repeat(result_of(**{"formula": PLAIN} | settings), tmp_path, capsys)


def test_recipes_hold_odd_names_and_paths_as_text(odd, tmp_path, capsys):
    assert_recipes_repeat(odd, tmp_path, capsys)
    assert not any(mark in tuilab.export(odd, kind) for kind in EXPORTS for mark in "\x1b\u202e")


@pytest.mark.parametrize("sort", ["text", "workbook"])
def test_recipes_keep_how_a_file_was_read_and_run_as_programs_from_another_folder(sort, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [["größe", "zone", "y"], *([i * i % 11, 1 + i % 3, i + i % 5] for i in range(30))]
    if sort == "text":
        Path("rows").write_text("".join("|".join(map(str, row)) + "\n" for row in rows), "cp1252")
        reading = {"encoding": "cp1252", "separator": "|"}
    else:
        write_workbook("rows", {"notes": [["a", "b"], [1, 2]], "2024": rows})
        reading = {"sheet": "2024"}
    choices = {"as_categories": "zone", "exclude": "3, 7-9", "where": "größe > 0", "model": "forest", "trees": 3}
    result = result_of(data="rows", formula="y ~ .", seed=5, **reading, **choices)
    assert result.rows_used == 23 and result.problem.table["zone"].coded
    Path("away").mkdir()
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for kind, program in {"command": ["sh"], "toml": ["tuilab", "run"], "python": [sys.executable]}.items():
        Path("away", kind).write_text(tuilab.export(result, kind), "utf-8")
        printed = subprocess.check_output([*program, kind], cwd="away", env=os.environ | path, text=True)
        assert printed == f"{result}\n"


def test_a_solver_of_ones_own_has_coefficients_and_can_be_saved(tmp_path):
    def solve(X, y):
        yield np.linalg.lstsq(X, y)[0]

    result = tuilab.fit({"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}, "y ~ x", OwnSolver(solve))
    assert numbers_of(tuilab.export(result, "coefficients"), "estimate") == pytest.approx([1, 2])
    tuilab.save(result, tmp_path / "fit.json")
    assert tuilab.load_model(tmp_path / "fit.json").predict({"x": [10]}) == pytest.approx([21])


def test_a_recipe_leaves_out_defaults():
    result = result_of(data="autompg", formula="mpg ~ .", model="ridge", alpha=2)
    assert tuilab.export(result, "command") == "tuilab fit autompg 'mpg ~ .' --model ridge --alpha 2 --cv 3\n"


def test_rows_given_in_python_have_a_report_but_no_recipe():
    result = tuilab.fit({"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}, "y ~ x")
    assert "## Scores" in tuilab.export(result, "report")
    with pytest.raises(TuilabError, match="in Python"):
        tuilab.export(result, "toml")
    with pytest.raises(TuilabError, match="Run the experiment first"):
        tuilab.export(result.experiment, "report")


@pytest.mark.parametrize("name", [*MODELS, "binary-linear", "transformed"])
def test_every_model_has_its_tables_and_a_report(name):
    result = case(name)
    predictions, residuals = tuilab.export(result, "predictions"), tuilab.export(result, "residuals")
    np.testing.assert_allclose(numbers_of(predictions, "prediction"), result.train.predicted, rtol=1e-9)
    errors = numbers_of(predictions, "actual") - numbers_of(predictions, "held_out_prediction")
    assert np.mean(errors**2) == pytest.approx(result.validation.mse)
    np.testing.assert_array_equal(numbers_of(residuals, "held_out_residual"), errors)
    assert bool(EXPORTS["coefficients"].refusal(result.experiment)) == (not result.coefficients)
    report = tuilab.export(result, "report")
    assert all(part in report for part in (CASES[name]["formula"], "## Scores", "## Charts", "┤", "tuilab fit "))


def test_rows_keep_their_numbers_and_only_those_held_out_have_such_a_prediction():
    result = result_of(formula="y ~ patchy", time_column="row-order")
    text = tuilab.export(result, "predictions")
    assert numbers_of(text, "row").tolist() == [row + 1 for row in range(60) if row % 9]
    assert np.isnan(numbers_of(text, "held_out_prediction")[[0, -1]]).tolist() == [True, False]


def test_coefficients_keep_every_digit():
    text, found = tuilab.export(case("linear"), "coefficients"), case("linear").coefficients
    assert [row["term"] for row in rows_of(text)] == [each.term for each in found]
    for name in ("estimate", "std_error", "p_value", "ci_low"):
        assert numbers_of(text, name).tolist() == [getattr(each, name) for each in found]


def test_text_is_never_a_formula_and_negative_numbers_stay_numbers():
    texts = ["=1+1", " +a", "-2+3", "@b", "\t=c", "d;=e", "-1.5", 'f,"g"']
    rows = rows_of(as_csv({"=name": np.array(texts, object), "n": np.array([-1.5] * 7 + [-np.inf])}))
    assert [row["'=name"] for row in rows] == ["'=1+1", "' +a", "'-2+3", "'@b", "␉=c", "d;'=e", "-1.5", 'f,"g"']
    assert [row["n"] for row in rows] == ["-1.5"] * 7 + [""]


def test_a_report_shows_odd_names_as_they_are(odd):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(tuilab.export(odd, "report"))
    inline = [child for token in tokens if token.type == "inline" for child in token.children]
    assert {child.type for child in inline} == {"text"}
    assert set(ODD_NAMES[1:]) <= {child.content for child in inline}
    assert tokens[-1].content == tuilab.export(odd, "command")


def test_a_saved_model_is_an_export_too(tmp_path):
    (tmp_path / "fit.json").write_text(tuilab.export(case("lad"), "model"))
    new = tuilab.load(FORMAT_1 / "new.csv")
    np.testing.assert_array_equal(tuilab.load_model(tmp_path / "fit.json").predict(new), case("lad").predict(new))
