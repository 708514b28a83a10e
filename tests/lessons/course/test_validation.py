"""What each step of `tuilab lesson validation` says, and what it says will happen."""

import numpy as np
from pytest import approx

from tests.lessons.student import Claims

at = Claims("validation")


@at("Marking your own work")
def test_noise_is_fitted_exactly_and_predicted_badly(lab):
    assert lab.train.r2 == approx(1) and lab.rmse > 2 * lab.baseline.rmse


@at("One split")
def test_the_next_split_changes_the_first_digit(lab):
    assert abs(lab.right().as_quoted("resplit").rmse - lab.rmse) > 1
    assert len(lab.validation.rows) == approx(100, abs=5)


@at("Ten folds")
def test_folds_differ_but_their_pooled_score_hardly_moves(lab):
    second = lab.right().as_quoted("reshuffled")
    errors = [fold.rmse for fold in lab.validation.folds]

    assert sorted(lab.validation.rows) == list(range(506)) and len(errors) == 10 and np.ptp(errors) > 2
    assert np.ptp([lab.rmse, second.rmse, second.right().as_quoted("again").rmse]) < 0.05


@at("Leave one out")
def test_no_seed_moves_it_and_ten_folds_come_close(lab):
    assert lab.right().rmse == lab.rmse == approx(lab.quoted("folds").rmse, rel=0.01)


@at("Training for too long")
def test_the_held_out_loss_turns_while_the_training_loss_falls(lab):
    held_out = np.array([step.held_out_loss for step in lab.steps])
    turn = held_out.argmin()

    assert min(held_out[0], held_out[-1]) > 1.5 * held_out[turn]
    assert lab.losses[-1] < lab.losses[turn] / 2


@at("Early stopping")
def test_stopping_early_fits_worse_and_predicts_better(lab):
    long = lab.quoted("network")

    assert lab.stop_reason == "stopped early" and lab.fit.steps < long.fit.steps
    assert lab.train.rmse > long.train.rmse and lab.rmse < 0.7 * long.rmse


@at("Too good to be true")
def test_a_leak_finds_something_in_noise(lab):
    assert lab.validation.r2 > 0.3 and 0 < len(lab.kept) < 30


@at("Sealing the leak")
def test_without_the_leak_nothing_is_found(lab):
    assert lab.set(learn_on_all_rows=True).as_quoted("leak").validation.r2 > 0 > lab.validation.r2
