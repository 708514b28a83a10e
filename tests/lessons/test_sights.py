"""What the words of a step point at can be seen."""

import numpy as np
from pytest import approx

from tests.lessons.student import Claims, result_of
from tests.screens import conftest
from tuilab.charts import results
from tuilab.charts.drawing import as_text
from tuilab.charts.frames import Frame, Opening, record
from tuilab.charts.reel import Reel
from tuilab.charts.terrain import survey
from tuilab.engine.running import stream
from tuilab.lessons import find

lab = conftest.lab


def chart_at(lesson, title):
    step = Claims(lesson).lab(title).step
    return next(chart for chart in results.closer_look(result_of(step.experiment())) if chart.name == step.chart)


def surface(at, path):
    return survey(stream(at.setup, at.table), np.array(path, float), at.setup.model.standardise)


def test_no_line_hides_any_of_anscombes_eleven_rows():
    assert as_text(chart_at("correlation", "Anscombe's quartet"), 57, 14).count("●") == 11


def test_a_straight_line_is_seen_to_leave_the_range_of_a_probability():
    low, high = chart_at("logistic", "A line is not a probability").y.limits

    assert low < -0.24 and high > 1.5


def test_a_fit_that_begins_at_its_answer_has_a_valley_around_it():
    terrain = surface(Claims("logistic").lab("The logit"), [[np.log(5.5)]] * 2)

    assert terrain.sides[0][0] < 0 and terrain.path.ravel() == approx([np.log(5.5)] * 2)


def test_a_round_bowl_looks_round():
    at = Claims("gradient-descent").lab("Scaling")
    losses = surface(at, [[at["MEDV"].mean(), 0, 0], list(at.estimates.values())]).losses
    middle = len(losses) // 2

    assert losses[middle, 0] == approx(losses[0, middle])


def test_a_first_step_that_blows_up_is_in_view():
    at = Claims("gradient-descent").lab("Zigzag")

    assert surface(at, [[0, 0, 0], [0, 70, 40]]).sides[0][-1] > 70


def test_a_tiny_training_loss_does_not_flatten_the_turn_of_the_held_out_loss():
    at, reel = Claims("validation").lab("Training for too long"), Reel()
    for item in record(stream(at.setup, at.table)):
        if isinstance(item, Opening | Frame):
            reel.add(item)

    assert reel.frames[reel.steps - 1].loss < reel.frames[0].loss / 100 and reel.loss_chart().y.scale == "linear"


async def test_a_curve_is_drawn_on_arrival_and_the_next_step_finds_results_at_the_summary(lab):
    async with lab(lesson=find("overfitting")) as user:
        await user.settles()
        await user.press("n n n n n")
        await user.sees("RMSE by degree", "best at 5")
        await user.press("n")
        await user.sees("RMSE by rows")
        await user.press("5")
        await user.sees("─ scores ─")


async def test_a_formula_stays_on_one_line(lab):
    async with lab(lesson=find("gradient-descent")) as user:
        await user.sees("w ← w \N{MINUS SIGN} rate \N{MULTIPLICATION SIGN} gradient")
