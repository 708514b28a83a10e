"""Keeping, comparing, exporting and predicting in the lab."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tuilab
from tuilab.engine import KFold, fit
from tuilab.keeping.home import home
from tuilab.keeping.store import Store


def names():
    return [run.name for run in Store().listing().runs]


async def test_runs_are_kept_once_named_contrasted_deleted_and_restored(lab):
    async with lab("autompg", "mpg ~ weight") as user:
        for keys in ("r", "r", "right", "K"):
            await user.press(keys)
            await user.settles()
        await user.press("6")
        await user.sees("mpg ~ weight", "RMSE 4.219")
        await user.type("t[b]ent")
        await user.press("enter")
        await user.sees("[b]ent")
        await user.press("m down")
        await user.sees("RMSE 4.219 → RMSE 4.369", "formula", "RMSE by fold")
        await user.press("d")
        assert names() == ["[b]ent"]
        await user.press("u")
        assert names() == ["[b]ent", "linear on autompg"]


async def test_runs_on_different_rows_are_not_ranked(lab):
    async with lab("autompg", "mpg ~ weight") as user:
        for keys in ("r", "1 v e r", "6"):
            await user.press(keys)
            await user.settles()
        await user.press("m down")
        await user.sees("They were scored on different rows")


async def test_a_run_reopens_in_another_lab_which_notices_changed_data(lab, tmp_path):
    data = tmp_path / "heat.csv"
    data.write_text("x,y\n" + "".join(f"{i},{i * i % 17}\n" for i in range(30)))
    async with lab(data, "y ~ x + x^2") as user:
        await user.press("r")
        await user.settles()
    data.write_text(data.read_text() + "31,5\n")
    (Store().folder / "broken.json").write_text("{")
    async with lab() as user:
        await user.press("6")
        await user.sees("linear on heat.csv", "Cannot open")
        await user.press("enter")
        await user.sees("The data has changed", "y ~ x + x^2", "No better than the mean")
        assert len(user.session.table) == 31


async def test_the_leaderboard_fills_and_its_best_model_can_be_taken(lab):
    async with lab("three-pieces", "y ~ x", cv=3) as user:
        await user.press("C")
        await user.settles()
        best = re.search(r"│ (\S+) .* best", user.screen)[1]
        await user.press("enter")
        await user.sees(f"y ~ x · {best} ·", "folds 3/3")


async def test_the_exported_command_gives_the_labs_numbers_and_nothing_is_overwritten(lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.sh").write_text("precious")
    async with lab("autompg", model="lasso", where="weight > 2000") as user:
        await user.press("r")
        await user.settles()
        await user.press("E enter enter")
        await user.type("mine.sh")
        await user.press("enter")
        await user.sees("mine.sh exists already")
        await user.press("enter")
        await user.type("other.sh")
        await user.press("enter")
        await user.sees("Wrote other.sh")
        await user.press("y 5")
        await user.until(lambda: user.app.clipboard)
        assert user.app.clipboard == Path("other.sh").read_text() and Path("mine.sh").read_text() == "precious"
        path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        printed = subprocess.check_output(f"{user.app.clipboard.strip()} --json", shell=True, env=os.environ | path)
        await user.sees(f"{json.loads(printed)['validation']['rmse']:.3f}")


async def test_a_typed_row_and_a_file_are_predicted(lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("new.csv").write_text("origin,weight\n3,2000\n1,9000\n")
    result = fit(tuilab.load("autompg"), "mpg ~ weight + origin", None, KFold())
    expected = result.predict({"weight": [2000, 9000], "origin": ["3", "1"]})
    async with lab("autompg", "mpg ~ weight + origin") as user:
        await user.press("P enter 9 0 0 0 enter")
        await user.sees(f"mpg  {expected[1]:.2f}", "95% new value", "extrapolation in weight")
        await user.type("onew.csv")
        await user.press("enter enter")
        await user.sees("Wrote 2 predictions")
    rows = csv.DictReader(Path("new-predictions.csv").read_text().splitlines())
    assert [float(row["prediction"]) for row in rows] == pytest.approx(expected)


async def test_the_open_data_is_never_overwritten_and_the_cursor_follows_a_new_run(lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("heat.csv").write_text(rows := "x,y\n" + "".join(f"{i},{i * i % 17}\n" for i in range(30)))
    async with lab("heat.csv") as user:
        for keys in ("r", "right K", "K 6", "down 4 right", "K", "6"):
            await user.press(keys)
            await user.settles()
        assert user.app.suite.runs.run.experiment.formula == "y ~ poly(x, 3)"
        await user.press("E enter enter h e tab enter")
        await user.sees("heat.csv is your data")
    assert Path("heat.csv").read_text() == rows


async def test_the_offer_to_resume_gives_way_to_another_fit_and_can_still_be_taken(lab):
    (home() / "drafts").mkdir(parents=True)
    left = {"format": 1, "data": "engel", "formula": "food ~ income", "values": {}}
    (home() / "drafts" / "left.json").write_text(json.dumps(left))
    async with lab("anscombe") as user:
        await user.settles()
        await user.sees("Press R to resume")
        await user.press("r")
        await user.sees("held-out RMSE")
        assert "resume" not in user.screen
        await user.press("R")
        await user.sees("engel · food")
