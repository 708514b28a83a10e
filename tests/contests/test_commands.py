"""`tuilab compare` and `tuilab sweep`."""

import json
import re
import shlex
import sys
from pathlib import Path

import pexpect
import pytest

from tuilab.cli import main
from tuilab.contests import scoring

PAGE = (Path(__file__).parents[2] / "docs" / "comparing.md").read_text("utf-8")


@pytest.fixture
def said(capsys):
    def said(line, status=0):
        assert main(shlex.split(line)) == status
        out, error = capsys.readouterr()
        return error if status else json.loads(out) if "--json" in line else out

    return said


def test_compare_lists_the_models_best_first(said):
    models = said("compare autompg 'mpg ~ weight' --models mean,linear --cv 5 --seed 2 --json")["models"]
    assert [each["model"] for each in models] == ["linear", "mean"]
    assert (
        models[0]["validation"]["rmse"] == said("fit autompg mpg~weight --cv 5 --seed 2 --json")["validation"]["rmse"]
    )


def test_ctrl_c_prints_the_models_that_were_done(monkeypatch, capsys):
    def interrupted(experiment, table, real=scoring.finished):
        if experiment.model.name == "forest":
            raise KeyboardInterrupt
        return real(experiment, table)

    monkeypatch.setattr(scoring, "finished", interrupted)
    assert main(["compare", "autompg", "--models", "forest,linear,mean"]) == 130
    out, error = capsys.readouterr()
    assert re.search(r"^linear .* best\nmean .* worse\nforest +waiting$", out, re.MULTILINE)
    assert error == "Stopped with 2 of 3 models done.\n"


def test_progress_names_what_is_running_within_the_terminals_width():
    arguments = ["-m", "tuilab", "compare", "autompg", "--models", "linear,tree"]
    shown = pexpect.run(shlex.join([sys.executable, *arguments]), encoding="utf-8", dimensions=(24, 40))
    first, second = shown.split("\r\x1b[K")[1:-1]
    assert first == "0 of 2 models done · running linear"
    assert second.startswith("1 of 2") and len(second) < 40


def test_the_datas_own_family_goes_only_to_the_models_that_take_it(said):
    points = {each["model"]: each for each in said("sweep engel --over model=linear,lad,tree --json")["points"]}
    assert points.keys() == {"linear", "lad", "tree"}
    gamma = said("fit engel 'food ~ log(income)' --family gamma --json")
    assert points["linear"]["validation"]["rmse"] == gamma["validation"]["rmse"]


def test_flags_and_a_file_give_the_same_sweep_and_the_second_resumes(said, tmp_path):
    formulas = ["mpg ~ poly(weight, 2)", "mpg ~ weight", "mpg ~ model"]
    over = f"--over 'formula={formulas[0]},{formulas[1]}' --over 'formula={formulas[2]}' --over alpha=0.1,1"
    flagged = said(f"sweep autompg --model ridge {over} --json")
    (tmp_path / "grid.toml").write_text(f'data = "autompg"\nmodel = "ridge"\nformula = {formulas}\nalpha = [0.1, 1]')
    filed = said(f"sweep {tmp_path}/grid.toml --json")
    assert (flagged["resumed"], filed["resumed"], filed["points"]) == (0, 6, flagged["points"])
    assert said(f"sweep {tmp_path}/grid.toml --fresh --json")["resumed"] == 0
    assert len(said(f"sweep {tmp_path}/grid.toml --alpha 2 --json")["points"]) == 3


def test_a_sweep_prints_a_table_the_caution_and_a_chart(said):
    text = said("sweep autompg --model ridge --over alpha=0.01,10")
    assert re.search(r"^0\.01 .* best\n10 .* worse$", text, re.MULTILINE)
    assert "--nested" in text and "held-out RMSE by alpha" in text


def test_the_settings_of_the_data_can_be_swept(said):
    groups = said("sweep curve --over rows=30,60 --json")["groups"]
    assert [group["about"].split(" · ")[1] for group in groups] == ["30 rows", "60 rows"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare autompg --cv none", "validation other than none"),
        ("compare autompg --jobs 0", "Jobs must be"),
        ("compare autompg --family normal", "Family must be"),
        ("sweep autompg", "needs values"),
        ("sweep autompg --over alpha", "a name and its values"),
        ("sweep autompg --seed 1 --over seed=1,2", "both given and swept"),
        ("sweep autompg --over seed=1,2 --nested --learn-on-all-rows", "must not leak"),
        ("sweep missing.csv --over seed=1,2", "There is no file"),
    ],
)
def test_a_mistake_exits_with_a_message(said, line, message):
    assert message in said(line, status=2)


def test_the_manuals_examples_run(said, tmp_path, monkeypatch, capsys):
    def blocks(language):
        return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)

    monkeypatch.chdir(tmp_path)
    Path("grid.toml").write_text(*blocks("toml"))
    lines = [line for block in blocks("sh") for line in block.splitlines() if line.startswith("tuilab ")]
    assert len(lines) > 3
    for line in lines:
        assert "verdict" in said(line.removeprefix("tuilab "))
    exec("\n".join(blocks("python")), {})
    assert "verdict" in capsys.readouterr().out


def test_swept_files_are_found_beside_the_grid_and_swept_folds_keep_its_groups(said, tmp_path):
    for name, rows in (("a", 20), ("b", 30)):
        (tmp_path / f"{name}.csv").write_text("g,x,y\n" + "".join(f"{i % 5},{i},{i * i}\n" for i in range(rows)))
    (tmp_path / "grid.toml").write_text('data = ["a.csv", "b.csv"]\nformula = "y ~ x"\ngroup-column = "g"\ncv = 4')
    assert [group["about"] for group in said(f"sweep {tmp_path}/grid.toml --over cv=2,3 --json")["groups"]] == [
        f"y · {rows} rows · {folds} folds grouped by g, seed 0" for rows in (20, 30) for folds in (2, 3)
    ]


def test_quotes_keep_a_swept_value_whole_and_are_no_part_of_it(said):
    groups = said("""sweep autompg mpg~weight --over 'exclude="1,2",3' --json""")["groups"]
    assert [group["about"].split(" · ")[1] for group in groups] == ["396 rows", "397 rows"]
