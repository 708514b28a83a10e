import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tuilab.catalogue import catalogue
from tuilab.cli import main
from tuilab.engine.experiment import all_settings
from tuilab.engine.models import MODELS

INPUTS = Path(__file__).parents[1] / "inputs"


@pytest.fixture
def tuilab(capsys):
    def run(*arguments):
        assert main(list(map(str, arguments))) == 0
        out, err = capsys.readouterr()
        assert err == ""
        return json.loads(out, parse_constant=pytest.fail) if "--json" in arguments else out

    return run


def test_fit_reports_the_boston_line(tuilab):
    report = tuilab("fit", "boston", "MEDV ~ RM")
    assert all(part in report for part in ("9.1021", "-34.671", "10 folds, seed 0", "held out", "baseline"))
    assert max(map(len, report.splitlines())) < 80


def test_fit_as_json_has_the_public_keys(tuilab):
    printed = tuilab("fit", "autompg", "mpg ~ weight + origin", "--json", "--cv", "loo")
    assert (printed["rows_used"], printed["stop_reason"], printed["notices"]) == (398, "converged", [])
    assert [c["term"] for c in printed["coefficients"]] == ["(intercept)", "weight", "origin=3", "origin=2"]
    assert {"estimate", "std_error", "p_value"} <= printed["coefficients"][0].keys()
    assert printed["train"]["rmse"] < printed["validation"]["rmse"] < printed["baseline"]["rmse"]
    assert printed["validation"]["log_loss"] is None
    assert tuilab("fit", "autompg", "mpg ~ weight", "--json", "--cv", "none")["validation"] is None


@pytest.mark.parametrize("name", [entry.name for entry in catalogue()])
def test_every_bundled_set_has_a_sound_first_fit(tuilab, name):
    printed = tuilab("fit", name, "--json", "--details")
    assert printed["stop_reason"] == "converged" and printed["inference_withheld"] is None
    if name not in ("uncorrelated", "coin", "pure-noise"):
        assert printed["validation"]["mse"] < printed["baseline"]["mse"]
    assert "┤" in tuilab("fit", name, "--plot", "--details")


def test_describe_gives_kinds_gaps_and_levels(tuilab):
    printed = tuilab("describe", "autompg", "--json")
    by_name = {column["name"]: column for column in printed["columns"]}
    assert printed["rows"] == 398
    assert by_name["origin"]["levels"] == {"1": 249, "3": 79, "2": 70}
    assert (by_name["horsepower"]["missing"], round(by_name["horsepower"]["mean"], 4)) == (6, 104.4694)
    assert "horsepower" in tuilab("describe", "autompg")


def test_plot_draws_the_descent(tuilab):
    assert "MSE by step, fold 1" in tuilab("fit", "boston", "MEDV ~ RM", "--solver", "gd", "--plot")


def test_run_reads_the_same_settings_from_toml_and_finds_data_beside_it(tuilab, tmp_path):
    (tmp_path / "d.csv").write_text("x,y\n" + "".join(f"{i},{i * i % 7 + i}\n" for i in range(20)))
    file = tmp_path / "e.toml"
    file.write_text('data = "d.csv"\nformula = "y ~ x"\nsolver = "gd"\nmax-steps = 3\nstandardise = false\ncv = 4\n')
    flags = "fit", tmp_path / "d.csv", "y ~ x", "--solver", "gd", "--max-steps", "3", "--no-standardise", "--json"
    assert tuilab("run", file, "--json") == tuilab(*flags, "--cv", "4")
    assert tuilab("run", file, "--json", "--holdout", "0.3") == tuilab(*flags, "--holdout", "0.3")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["fit", "nowhere.csv", "y ~ x"], "no file or bundled set nowhere.csv"),
        (["fit", "autompg", "mpg ~ wieght"], "Did you mean weight?"),
        (["fit", "autompg", "mpg ~ weight +"], "missing here"),
        (["fit", "autompg", "mpg", "~", "weight"], "a formula goes in quotes"),
        (["fit", "autompg", "--solver", "gd", "--learning-rate", "-1"], "Learning rate must be a number above 0"),
        (["fit", "autompg", "--solver", "gd", "--learning-rate", "50"], "diverged"),
        (["fit", "autompg", "--solvr", "gd"], "Did you mean --solver?"),
        (["fit", "autompg", "--fold-column", "sight"], "no column sight"),
        (["fit"], "required: DATA"),
        (["run", "nowhere.toml"], "Cannot read nowhere.toml"),
        (["run", str(INPUTS / "total_row.csv")], "is not TOML"),
        (["fti", "autompg"], "Did you mean fit?"),
        (["autompg"], "needs a terminal"),
    ],
)
def test_a_mistake_exits_2_with_one_plain_message(capsys, arguments, words):
    assert main(arguments) == 2
    out, err = capsys.readouterr()
    assert out == "" and err.startswith("tuilab: ") and words in err and len(err.splitlines()) <= 3


@pytest.mark.parametrize("command", [["describe"], ["fit", "--plot", "--details"]])
def test_control_characters_in_the_data_are_never_printed(tuilab, command):
    printed = tuilab(command[0], INPUTS / "escape_codes_in_cells.csv", *command[1:])
    assert "PASS" in printed and "\x1b" not in printed and "\x07" not in printed


def test_help_lists_every_setting(capsys):
    with pytest.raises(SystemExit):
        main(["fit", "--help"])
    printed = capsys.readouterr().out
    assert all(setting.flag in printed for setting in all_settings().values())


def test_standard_input_is_fitted_without_loading_the_lab():
    script = (
        "import sys, tuilab.cli as c; c.main(['fit', '-', 'y ~ x', '--json']); print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], input="x,y\n1,3\n2,5\n3,7\n4,9\n", capture_output=True, text=True
    )
    assert json.loads(done.stdout)["coefficients"][1]["estimate"] == pytest.approx(2)
    assert not {"textual", "plotext", "rich"} & set(done.stderr.split())


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("data", "formula"), [("curve", "y ~ x"), ("xor", "y ~ x1 * x2")])
def test_every_model_reports_and_plots(tuilab, model, data, formula):
    if (model, data) != ("lad", "xor"):
        arguments = "fit", data, formula, "--rows", "60", "--cv", "2", "--model", model, "--details"
        assert tuilab(*arguments, "--json")["model"] == model
        assert "┤" in tuilab(*arguments, "--plot")


def test_a_curve_is_printed_as_a_table_or_as_json(tuilab):
    arguments = "fit", "diabetes", "--model", "ridge", "--curve", "alpha=0.01,100"
    weak, strong = tuilab(*arguments, "--json")["points"]
    assert weak["train"]["rmse"] < strong["train"]["rmse"]
    assert f"{strong['validation']['rmse']:.2f}" in tuilab(*arguments, "--plot")


@pytest.mark.parametrize(
    ("written", "flags", "meant"),
    [
        ('group-column = "model"', "--cv 3", "--group-column model --cv 3"),
        ('time-column = "acceleration"', "--cv 3", "--time-column acceleration --cv 3"),
        ('group-column = "model"\ncv = 4', "--group-column cylinders", "--group-column cylinders --cv 4"),
        ('group-column = "model"\ncv = 4', "--repeats 2", "--repeats 2 --cv 4"),
        ('group-column = "model"\ncv = 4', "--cv loo", "--cv loo"),
        ('cv = "loo"', "--group-column model", "--group-column model"),
        ("holdout = 0.3", "--cv 3", "--cv 3"),
    ],
)
def test_a_flag_replaces_only_the_validation_keys_that_cannot_go_with_it(tuilab, tmp_path, written, flags, meant):
    (file := tmp_path / "e.toml").write_text(f'data = "autompg"\nformula = "mpg ~ weight"\n{written}')
    assert tuilab("run", file, *flags.split()) == tuilab("fit", "autompg", "mpg ~ weight", *meant.split())


def test_a_data_file_whose_name_starts_with_a_tilde_is_found(tuilab, tmp_path):
    (tmp_path / "~old.csv").write_text("x,y\n1,3\n2,5\n3,8\n")
    (tmp_path / "e.toml").write_text('data = "~old.csv"')
    assert tuilab("run", tmp_path / "e.toml", "--json")["rows_used"] == 3


def test_a_reader_who_stops_early_does_not_cost_the_files(tmp_path):
    exports = "--export", "predictions", "--export", f"coefficients={tmp_path / 'c.csv'}"
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        done = subprocess.run([sys.executable, "-m", "tuilab", "fit", "engel", *exports], stdout=pipe)
    assert done.returncode == 141 and "log(income)" in (tmp_path / "c.csv").read_text()
