import csv
import io
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tuilab import load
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


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    ("text", "encoding", "expected"),
    [
        ("größe\n3.216\n", "cp1252", [3216]),
        ("id;größe\n1;3.216\n", "cp1252", [3216]),
        ("größe\n3.216\n", "utf-8", [3216]),
        ("größe\n3216.5\n", "cp1252", [3216.5]),
        ("id,größe\n1,3.216\n2,2.5\n3,1.125\n", "utf-8", [3.216, 2.5, 1.125]),
    ],
)
def test_a_file_is_read_like_that_of_training_unless_it_shows_otherwise(
    tuilab, monkeypatch, piped, text, encoding, expected
):
    Path("training.csv").write_text("y;größe\n1000,5;1.000,5\n2000;2.000\n4000,25;4.000,25\n7,5;7,5\n", "cp1252")
    tuilab("fit", "training.csv", "y ~ größe", "--encoding", "cp1252", "--save", "m.json")
    Path("new.csv").write_text(text, encoding)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode(encoding))))
    rows = csv.DictReader(io.StringIO(tuilab("predict", "m.json", "-" if piped else "new.csv")))
    assert [float(row["prediction"]) for row in rows] == pytest.approx(expected)


def test_kept_columns_come_first_and_stay_text(predict, tuilab):
    Path("new.csv").write_text("id,x,code,when,flags\n1.10,1,EU,14/01/2024,=A1\n02,,007,,\n")

    def kept(columns):
        rows = list(csv.reader(io.StringIO(tuilab("predict", "m.json", "new.csv", "--keep", columns))))
        return [row[: rows[0].index("prediction")] for row in rows]

    assert kept("flags,ID") == [["given_flags", "id"], ["'=A1", "1.10"], ["", "02"]]
    assert kept("x,c*,when") == [["x", "code", "when"], ["1", "EU", "2024-01-14"], ["", "007", ""]]
    assert "Did you mean id?" in tuilab("predict", "m.json", "new.csv", "--keep", "idd", status=2)


def test_advice_on_fitting_is_not_given_with_predictions(predict, capsys):
    Path("new.csv").write_text("x,code,when,empty,row id\n" + "".join(f"1,EU,2024-01-13,,{i}\n" for i in range(40)))
    assert len(load("new.csv").notices) >= 2
    assert main(["predict", "m.json", "new.csv"]) == 0
    assert capsys.readouterr().err.count("! ") == 1


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_behind_standard_output_is_a_plain_error(predict):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "tuilab", "predict", "m.json", "training.csv"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and done.stderr.startswith("tuilab: ") and len(done.stderr.splitlines()) == 1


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
        ("--importance --curve learning", "--curve"),
        ("--importance --export toml", "Only one thing"),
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


@pytest.mark.parametrize(("cell", "expected"), [("2,500", 2500), ("2,5", 2.5)])
def test_a_decimal_point_between_semicolons_is_remembered(tuilab, cell, expected):
    Path("training.csv").write_text("y;x\n1000.5;1,000.5\n2000;2,000\n4000.25;4,000.25\n")
    tuilab("fit", "training.csv", "y ~ x", "--save", "m.json")
    Path("new.csv").write_text(f"id;x\n1;{cell}\n")
    (row,) = csv.DictReader(io.StringIO(tuilab("predict", "m.json", "new.csv")))
    assert float(row["prediction"]) == pytest.approx(expected)


def test_one_columns_date_order_is_not_forced_on_another_that_differed_in_training(tuilab):
    days = range(1, 29)
    Path("training.csv").write_text("y,a,b\n" + "".join(f"{i},{i}/01/2024,02/{i * i % 28 + 1}/2024\n" for i in days))
    tuilab("fit", "training.csv", "y ~ a + b", "--save", "m.json")
    rows = csv.DictReader(io.StringIO(tuilab("predict", "m.json", "training.csv")))
    assert [float(row["prediction"]) for row in rows] == pytest.approx(list(days))
    Path("new.csv").write_text("a,b\n03/01/2024,02/05/2024\n")
    assert "whether the day or the month" in tuilab("predict", "m.json", "new.csv", status=2)
