"""The lab, driven by keys at 80x24."""

import json
import re
from pathlib import Path

import pytest

import tuilab
from tuilab.engine import KFold, fit

ARFF = Path(__file__).parents[1] / "reference" / "data" / "autoMpg.arff"
INPUTS = Path(__file__).parents[1] / "inputs"
SCREENS = {
    k: v["screen"] for k, v in json.loads((INPUTS / "expected.json").read_text())["files"].items() if "screen" in v
}


async def test_a_file_is_fitted_exactly_and_then_by_descent_that_is_seen_to_converge(lab):
    rmse = f"{fit(tuilab.load(ARFF), 'class ~ .', None, KFold()).validation.rmse:.3f}"
    async with lab(ARFF) as user:
        await user.press("r")
        await user.sees("MSE by fold", "predicted by actual class", "folds 10/10", f"held-out RMSE {rmse}")
        await user.press("3 down right r")
        await user.sees("linear by gd", "MSE by step", "━ train", "+ held out", "training")
        steps, fits = set(), set()

        def converged():
            steps.update(re.findall(r"training +step ([\d,]+)", user.screen))
            fits.add(tuple(line[40:] for line in user.screen.splitlines()[3:14]))
            return re.search(r"converged +step", user.screen)

        await user.until(converged)
        assert len(steps) > 5 and len(fits) > 5
        await user.press("c c")
        await user.sees("class by displacement", "━ fit")
        await user.press("5")
        await user.sees(rmse, "baseline", "(intercept)", "37.284", "Dropped 6 of 398 rows")


async def test_enter_and_r_are_a_first_fit(lab):
    async with lab() as user:
        await user.press("enter r 5")
        await user.sees("autompg · mpg ~")
        await user.press("5")
        await user.sees("held out", "weight^2")


async def test_the_data_screen_shows_profiles_rows_and_correlations_and_sets_the_target(lab):
    async with lab("autompg") as user:
        await user.sees("398 rows")
        await user.press("down down down")
        await user.sees("1613 to 5140", "histogram", "mpg by weight", "Pearson -0.832  Spearman -0.875")
        await user.press("t")
        await user.sees("weight ~ .")
        await user.press("v end")
        await user.sees("398/398", "2720")
        await user.press("v")
        await user.sees("Pearson's r", "-0.83")


async def test_a_generator_takes_its_size_in_the_lab(lab):
    async with lab("curve") as user:
        await user.sees("histogram")
        await user.press("v v v enter 3 3 enter")
        await user.until(lambda: len(user.session.table) == 33)


async def test_the_browser_enters_folders_and_opens_files(lab, tmp_path, monkeypatch):
    (tmp_path / "lab [1]").mkdir()
    (tmp_path / "lab [1]" / "heat.csv").write_text("volts,heat\n1,2.5\n2,4\n3,6.5\n")
    monkeypatch.chdir(tmp_path)
    async with lab() as user:
        await user.press("tab enter")
        await user.sees("files in lab [1]", "heat.csv")
        await user.press("enter")
        await user.sees("heat.csv · heat ~ .", "3 rows")


async def test_the_grid_and_the_formula_edit_each_other(lab):
    async with lab("autompg", "mpg ~ displacement") as user:
        await user.sees("398 rows")
        await user.press("2 right space +")
        await user.sees("mpg ~ poly(displacement, 3)", "3 terms")
        await user.press("e")
        await user.type(" + horsepower^2")
        await user.press("enter")
        await user.sees("4 terms and the intercept, on 392 of 398 rows")
        assert re.search(r"horsepower +· +· +●", user.screen)


async def test_a_missing_file_is_told_and_its_path_is_kept(lab):
    async with lab("nowhere.csv") as user:
        await user.sees("There is no file or bundled set nowhere.csv")
        await user.press("escape slash")
        await user.until(lambda: "There is no file" not in user.screen and "nowhere.csv" in user.screen)


async def test_a_bad_formula_is_told_and_kept(lab):
    async with lab("autompg", "mpg ~ ") as user:
        await user.sees("398 rows")
        await user.press("2 e")
        await user.type("wieght q1")
        await user.press("escape r space")
        await user.sees("Did you mean weight?")
        assert user.session.draft.formula == "mpg ~ wieght q1"


async def test_a_bad_setting_is_told_and_kept(lab):
    async with lab("autompg", solver="gd") as user:
        await user.sees("398 rows")
        await user.press("3")
        await user.choose("learning rate")
        await user.press("enter - 1 enter r")
        await user.sees("Learning rate must be a number above 0")
        assert re.search(r"learning rate +-1", user.screen)


async def test_divergence_keeps_the_loss_chart_and_advises(lab):
    async with lab("autompg", solver="gd", learning_rate=1.5) as user:
        await user.press("r")
        await user.sees("Gradient descent diverged", "learning rate 1.5", "MSE by step")


@pytest.mark.parametrize("key", ["x", "ctrl+c"])
async def test_cancel_stops_an_endless_fit_and_the_lab_carries_on(lab, key):
    async with lab("autompg", solver="gd", tolerance=0, max_steps=10**9) as user:
        await user.press("r")
        await user.sees("MSE by step")
        await user.press(key)
        await user.sees("cancelled")
        await user.press("3 down left r")
        await user.sees("folds 10/10")


async def test_the_death_of_the_engine_is_told(lab):
    async with lab("autompg", solver="gd", tolerance=0, max_steps=10**9) as user:
        await user.press("r")
        await user.sees("MSE by step")
        user.session.work.trainer._process.kill()
        await user.sees("process died")


@pytest.mark.parametrize("name", SCREENS)
async def test_names_and_cells_are_shown_as_they_are(lab, name):
    async with lab(INPUTS / name) as user:
        await user.sees("rows")
        await user.until(lambda: user.session.table)
        seen = user.screen
        for key in (
            "v",
            "right",
            "right",
            "v",
            "v",
            "2",
            "e",
            "escape",
            "r",
            "enter",
            "c",
            "5",
            "v",
            "v",
            "v",
            "6",
            "P",
            "y",
        ):
            await user.press(key)
            await user.settles()
            seen += user.screen
        assert [text for text in SCREENS[name]["shows"] if text not in seen] == []
        assert "\x1b" not in seen


async def test_rows_are_filtered_and_excluded_in_the_lab(lab):
    async with lab("autompg") as user:
        await user.sees("398 rows")
        await user.press("v slash")
        await user.type("origin=3")
        await user.press("enter e down e")
        await user.sees("79 of 398 rows, where origin=3; 2 excluded")
        await user.press("r 5")
        await user.sees("77 of 398 rows", "Rows excluded: 15, 19.")


async def test_a_column_changes_its_kind_and_back(lab):
    async with lab(ARFF) as user:
        await user.sees("398 rows")
        await user.press("down")
        for kind in ("categorical", "text", "numeric"):
            await user.press("c")
            await user.until(lambda kind=kind: user.session.table["displacement"].kind == kind)
        assert user.session.draft.source().changed() == {}


async def test_a_file_in_another_encoding_is_previewed_and_opened(lab, tmp_path):
    (tmp_path / "towns.csv").write_text("město,výška\nŘíčany,341\nPlzeň,310\n", "cp1250")
    async with lab(tmp_path / "towns.csv") as user:
        await user.sees("This file is not UTF-8", "cp1252", "mìsto", "město,výška Říčany")
        await user.press("down enter")
        await user.sees("towns.csv · výška ~ .", "město")


@pytest.mark.parametrize(
    ("model", "texts"),
    [("tree", ["▾ all rows", "value"]), ("rbf", ["▲ centres", "coverage"]), ("lasso", ["MSE by alpha", "alpha"])],
)
async def test_a_model_has_its_own_live_view(lab, model, texts):
    async with lab("three-pieces", "y ~ x", model=model) as user:
        await user.press("r")
        await user.sees(*texts)
        if model == "tree":
            await user.press("tab enter")
            await user.sees("▸ all rows")


async def test_results_have_details_charts_and_curves(lab):
    async with lab("breast-cancer") as user:
        await user.press("r")
        await user.sees("5 shows the results")
        await user.press("5 v")
        await user.sees("Confusion matrix", "AIC")
        await user.press("v down")
        await user.sees("ROC", "AUC 0.97")
        await user.press("v v enter")
        await user.sees("log loss by training rows")


async def test_a_file_that_was_refused_is_read_again_with_another_setting(lab, tmp_path):
    (tmp_path / "uneven.csv").write_text("x,y\n" + "1,2\n3,5\n4,4\n" * 4 + "7,8,9,10\n")
    async with lab(tmp_path / "uneven.csv") as user:
        await user.sees("Line 14")
        await user.press("s")
        await user.choose("uneven rows")
        await user.press("right r")
        await user.sees("12 rows")
