"""Knobs, the transport, undo, and the ways to find a command."""

import re

import pytest

import tuilab
from tuilab.engine import KFold, Linear, Ridge, fit, run
from tuilab.engine.events import Step


def held_out(formula, model=None, data="autompg", **settings):
    return fit(tuilab.load(data), formula, model, KFold(), **settings).validation.rmse


async def test_turning_the_degree_refits_and_leaves_a_trail(lab):
    async with lab("autompg", "mpg ~ weight") as user:
        await user.press("r")
        await user.settles()
        for degree in (2, 3):
            await user.press("right")
            await user.sees(f"▸ degree {degree}", f"held-out RMSE {held_out(f'mpg ~ poly(weight, {degree})'):.3f}")
        await user.sees("RMSE by degree", "best tried: 2", "─ before")
        await user.press("u")
        await user.sees("poly(weight, 2)", f"held-out RMSE {held_out('mpg ~ poly(weight, 2)'):.3f}")
        await user.press("U")
        await user.sees("poly(weight, 3)")


async def test_quick_turns_end_on_the_last_value_and_only_that_is_fitted_to_the_end(lab):
    async with lab("autompg", "mpg ~ .", model="ridge", alpha=0.01) as user:
        await user.press("4 right right right right right right")
        await user.sees("▸ alpha 1 ", f"held-out RMSE {held_out('mpg ~ .', Ridge(alpha=1)):.3f}")
        await user.press("6")
        await user.sees("No run is kept yet")


async def test_a_typed_knob_value_is_checked_and_typing_fires_no_command(lab):
    async with lab("autompg", model="ridge") as user:
        await user.press("4 t q r 5 x enter")
        await user.sees("Alpha must be", "qr5x")
        await user.press("ctrl+u 3 enter")
        await user.sees("▸ alpha 3 ", "folds 10/10")


async def test_the_transport_steps_through_the_solvers_own_losses(lab):
    steps = run(tuilab.load("autompg"), "mpg ~ weight", Linear(solver="gd", learning_rate=0.1))
    losses = [event.loss for event in steps if isinstance(event, Step)]
    async with lab("autompg", "mpg ~ weight", solver="gd", learning_rate=0.1, cv="none") as user:
        await user.press("r")
        await user.settles()
        await user.press("g . . . ,")
        await user.sees("paused     step 2 ", f"{losses[2]:.4f}", "stops at")
        assert f"{losses[3]:.4f}" not in user.screen
        await user.press("G")
        await user.sees(f"converged  step {len(losses) - 1}")


async def test_each_left_view_can_be_reached_and_fill_the_screen(lab):
    async with lab("autompg", "mpg ~ weight + horsepower", solver="gd") as user:
        await user.press("r")
        await user.settles()
        for title in ("MSE by fold", "trail", "weights by step", "surface: ", "stopping rules", "MSE by step"):
            await user.press("G v")
            await user.sees(title)
        await user.press("f")
        await user.until(lambda: re.search("MSE by step, fold 1 ─{50}", user.screen))
        await user.press("escape")
        await user.sees("MSE by step", "mpg over horsepower by weight")


async def test_a_worst_row_is_visited_and_excluded(lab):
    cars = tuilab.load("autompg")
    worst = fit(cars, "mpg ~ weight", None, KFold()).worst_rows[0].row + 1
    async with lab("autompg", "mpg ~ weight") as user:
        await user.press("r 5 V V")
        await user.sees("the rows predicted worst")
        await user.press("enter e")
        await user.sees(f"× {worst}", "1 excluded")
        await user.press("r")
        await user.sees(f"{held_out('mpg ~ weight', exclude=str(worst)):.3f}")


async def test_coefficients_sort_and_help_explains_the_figures_on_show(lab):
    async with lab("autompg", "mpg ~ acceleration + weight") as user:
        await user.press("r 5 s")
        await user.sees("coefficients by size", "Underfit", "pattern along weight")
        assert re.findall(r"│ (\S+) +-?\d.*│.*│", user.screen)[-3:] == ["weight", "acceleration", "(intercept)"]
        await user.press("?")
        await user.sees("fold SD  The standard deviation")
        await user.press("tab")
        await user.sees("Sort the coefficients")


async def test_the_palette_runs_a_command_of_another_screen(lab):
    async with lab("autompg") as user:
        await user.type(":meet a cond")
        await user.press("enter")
        await user.type("weight > 5000")
        await user.press("enter")
        await user.sees("1 of 398 rows")


async def test_undo_covers_the_formula_the_reading_and_the_data(lab):
    async with lab("autompg", "mpg ~ weight") as user:
        await user.type("2e + origin")
        await user.press("enter 1 down c o down enter")
        await user.sees("penguins ·")
        await user.press("u")
        await user.until(lambda: user.session.table.name == "autompg")
        assert user.session.table["displacement"].kind == "categorical"
        await user.press("u u")
        await user.sees("mpg ~ weight ·")
        assert user.session.table["displacement"].kind == "numeric"


@pytest.mark.parametrize("theme", ["light", "plain"])
async def test_the_other_themes_draw(lab, theme):
    async with lab("autompg", theme=theme) as user:
        await user.sees("398 rows")
        assert ("╔" in user.screen) == (theme == "plain")


async def test_a_knob_on_auto_turns_from_what_auto_came_to_and_a_stale_fit_says_so(lab):
    async with lab("autompg", "mpg ~ weight", solver="gd") as user:
        await user.press("r G down down down")
        await user.sees("▸ max steps auto (100000)")
        await user.press("right")
        await user.sees("▸ max steps 200000", "folds 10/10")
        await user.press("3 right 4")
        await user.sees("from before your last change")
