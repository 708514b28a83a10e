"""What each step of `tuilab lesson overfitting` says, and what it says will happen."""

import numpy as np
from pytest import approx

from tests.lessons.student import Claims
from tuilab.engine import validation_curve

at = Claims("overfitting")


@at("Too simple")
def test_the_line_learns_no_noise_and_misses_both_ends(lab):
    residuals = lab.train.residuals[np.argsort(lab["RM"])]

    assert lab.rmse == approx(lab.train.rmse, rel=0.02)
    assert np.mean(residuals[:15] > 0) > 0.6 and np.mean(residuals[-15:] > 0) > 0.6


@at("Powers")
def test_held_out_error_falls_then_rises_unevenly(lab):
    nine = lab.turned_to(9).as_quoted("nine")
    changes = np.diff([lab.typed(degree).rmse for degree in range(4, 10)])

    assert lab.rmse < lab.quoted("line").rmse
    assert nine.train.rmse < lab.train.rmse and nine.rmse > 1.05 * lab.rmse
    assert changes.min() < 0 < changes.max()


@at("Training error only falls")
def test_no_power_raises_the_training_error(lab):
    assert (np.diff([lab.typed(degree).train.rmse for degree in range(4, 13)]) < 0).all()
    assert lab.turned_to(12).as_quoted("twelve").rmse > 5 * lab.rmse > 5.5 * lab.train.rmse


@at("One row")
def test_the_row_with_fewest_rooms_carries_the_error(lab):
    assert lab.rmse > 5 * lab.baseline.rmse
    assert lab.validation.median_error == approx(at.lab("Powers").validation.median_error, rel=0.1)
    assert lab.worst_rows[0].row == lab["RM"].argmin() and lab.worst_rows[0].share > 0.95


@at("Is the row to blame?")
def test_the_next_row_takes_its_place(lab):
    fewest, next_fewest = np.argsort(lab["RM"])[:2]

    assert set(range(506)) - set(lab.validation.rows) == {fewest}
    assert lab.worst_rows[0].row == next_fewest and lab.rmse > 2 * lab.baseline.rmse


@at("Choosing the degree")
def test_the_curve_is_lowest_near_5_and_at_the_noise(lab):
    points = validation_curve(lab.table, lab.draft.formula, over="degree")
    train, held_out = (np.array([scores["rmse"] for scores in each]) for each in list(zip(*points, strict=True))[1:3])

    assert min(train[0], held_out[0]) > 0.6
    assert 1 + np.argmax(held_out < 1.1 * held_out.min()) in (4, 5) and held_out[4] < 1.1 * held_out.min()
    assert held_out[-1] - train[-1] > 2 * (held_out[4] - train[4])
    assert held_out.min() == approx(0.3, abs=0.05)


@at("More rows")
def test_with_more_rows_the_errors_meet_at_the_noise(lab):
    many = lab.turned_to(1000).as_quoted("many")

    assert lab.train.rmse < 0.2 and lab.rmse > 1
    assert [many.train.rmse, many.rmse] == approx([0.3, 0.3], abs=0.03)
