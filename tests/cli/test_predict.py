import csv
import io
import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from tuilab.cli import fit, main

DOCS = Path(__file__).parents[2] / "docs"
CODES = {"007": 0, "010": 10, "NA": 20, "EU": 30}
# y = 2x + the code's own amount + the days since 13 January, exactly.
TRAINING = "y;x;code;when\n" + "".join(
    f"{2 * (i % 5) + amount + i};{i % 5};{code};{13 + i}/01/2024\n"
    for i, (code, amount) in enumerate([*CODES.items()] * 4)
)


@pytest.fixture
def tuilab(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        found = main(arguments)
        out, err = capsys.readouterr()
        assert found == status, err
        return err if status else out

    return run


@pytest.fixture
def predict(tuilab):
    Path("training.csv").write_text(TRAINING)
    tuilab("fit", "training.csv", "y ~ x + code + when", "--missing-markers=-999", "--keep-markers=NA", "--save=m.json")

    def run(text, *options, status=0, file="new.csv"):
        Path(file).write_text(text)
        printed = tuilab("predict", "m.json", file, *options, status=status)
        rows = [] if status else list(csv.DictReader(io.StringIO(printed)))
        return [(row["prediction"] and round(float(row["prediction"]), 4), row["flags"]) for row in rows] or printed

    return run


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("when,extra,CODE,x\n14/01/2024,a,EU,1\n15/01/2024,b,007,2\n", [(33, ""), (6, "")]),
        ("x,code,when\n1,010,2024-01-13\n", [(12, "")]),
        ("x,code,when\n1,NA,2024-01-13\n", [(22, "")]),
        ("x,code,when\n1,EU,01/02/2024\n", [(51, "extrapolation in when")]),
        ("x,code,when\n-999,EU,2024-01-13\n", [("", "gap in x")]),
        ("x,code,when\n1,,\n2,,\n", [("", "gap in code; gap in when")] * 2),
        ("x,code,when\n?,EU,2024-01-13\n", [("", "gap in x")]),
        ("x,code,when\n1,EU,2024-01-13\nsome,EU,2024-01-13\n", [(32, ""), ("", "gap in x")]),
    ],
)
def test_new_rows_are_read_as_the_training_rows_were(predict, text, expected):
    assert predict(text) == expected


def test_another_format_or_standard_input_will_do(predict, tuilab, monkeypatch):
    arff = "@relation r\n@attribute x real\n@attribute code {EU}\n@attribute when string\n@data\n1,EU,2024-01-13\n"
    assert predict(arff, file="new.arff") == [(32, "")]
    expected = tuilab("predict", "m.json", "new.arff")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"x,code,when\n1,EU,2024-01-13\n")))
    assert tuilab("predict", "m.json", "-") == expected


def test_a_reading_setting_replaces_that_of_training(predict):
    assert predict("x,code,when\n1,EU,01/14/2024\n", "--date-order", "mdy") == [(33, "")]


def test_mistakes_are_named(predict, tuilab):
    assert "no column code in the data. Did you mean codes?" in predict("x,codes,when\n1,EU,2024-01-13\n", status=2)
    assert "Level must be" in predict(TRAINING, "--level", "95", status=2)
    assert "not a saved fit" in tuilab("predict", "training.csv", "m.json", status=2)
    assert "No such file" in tuilab("predict", "other.json", "training.csv", status=2)


def test_predictions_go_to_a_file_only_with_consent(predict, tuilab):
    assert tuilab("predict", "m.json", "training.csv", "--output", "out.csv") == ""
    assert Path("out.csv").read_text() == tuilab("predict", "m.json", "training.csv")
    assert "--force" in predict(TRAINING, "--output", "out.csv", status=2)
    predict("x,code,when\n1,EU,2024-01-13\n", "--output", "out.csv", "--force")
    assert len(Path("out.csv").read_text().splitlines()) == 2
    assert "own inputs" in predict(TRAINING, "--output", "new.csv", "--force", status=2)


def test_a_bundled_set_gets_a_row_for_each_of_its_rows_and_notes_go_to_stderr(tuilab, capsys):
    assert json.loads(tuilab("fit", "autompg", "log(mpg) ~ horsepower + origin", "--save", "m.json", "--json"))
    assert main(["predict", "m.json", "autompg"]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("prediction,") and len(out.splitlines()) == 399
    assert "units of mpg" in err and "Gap in horsepower on 6 rows" in err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--save taken", "--force"),
        ("--export report=taken", "--force"),
        ("--save nowhere/m.json", "folder does not exist"),
        ("--save . --force", "not an ordinary file"),
        ("--save a --export toml=./a", "two outputs"),
        ("--export report --json", "Only one thing"),
        ("--export reprot", "Did you mean report"),
        ("--export report=", "empty"),
        ("--save a --curve learning", "--curve"),
        ("--model forest --export coefficients=a", "has no coefficients"),
    ],
)
def test_a_refusal_comes_before_the_fit(tuilab, monkeypatch, options, message):
    Path("taken").write_text("mine")
    monkeypatch.setattr(fit, "stream", lambda *_, **__: pytest.fail("fitted"))
    assert message in tuilab("fit", "autompg", *options.split(), status=2)
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


def test_an_export_without_a_file_takes_the_reports_place(tuilab):
    Path("cars.toml").write_text(tuilab("fit", "autompg", "mpg ~ weight", "--seed", "2", "--export", "toml"))
    report = tuilab("run", "cars.toml", "--plot", "--export", "report=r.md", "--export", "command=c.sh")
    assert "10 folds, seed 2" in report
    assert Path("c.sh").read_text() == "tuilab fit autompg 'mpg ~ weight' --seed 2\n"
    assert tuilab("run", "cars.toml", "--export", "report") == Path("r.md").read_text("utf-8")


def test_the_examples_in_the_manual_run(tuilab, capsys):
    def blocks(language):
        page = (DOCS / "predicting.md").read_text("utf-8")
        return "".join(re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE))

    printed = [tuilab(*shlex.split(line, comments=True)[1:]) for line in blocks("sh").splitlines()]
    assert any(text.startswith("prediction,") for text in printed)
    exec(blocks("python"), {})
    assert "extrapolation in weight" in capsys.readouterr().out
