import pytest

import tuilab
from tuilab.charts.frames import record
from tuilab.engine import Experiment, KFold, Linear, run
from tuilab.lab.playback import Playback
from tuilab.lab.readouts import status


def recorded(model):
    playback = Playback(Experiment(None, "mpg ~ .", model))
    *items, result = record(run(tuilab.load("autompg"), "mpg ~ .", model, KFold(5)))
    for item in items:
        playback.reel.add(item)
    playback.working = False
    return playback, result


def test_a_long_descent_keeps_its_first_steps_its_last_and_few_between():
    playback, _ = recorded(Linear(solver="gd", learning_rate=1e-4, max_steps=20_000))
    steps = [frame.step for frame in playback.reel.frames[: playback.reel.steps]]
    assert steps[:30] == list(range(30)) and steps[-1] == 20_000 and len(steps) < 300


def test_the_last_fold_pools_to_the_reported_score():
    playback, result = recorded(Linear())
    assert playback.reel.frames[playback.reel.fold_ends[-1]].score == pytest.approx(result.validation.rmse)


@pytest.mark.parametrize("solver", ["exact", "gd"])
def test_a_fit_of_milliseconds_takes_seconds_to_play(solver):
    playback, _ = recorded(Linear(solver=solver))
    ticks = 0
    while not playback.at_end:
        playback.advance(0.1)
        ticks += 1
    assert 8 <= ticks <= 100
    assert status(playback)[0][0].strip() == "converged"


def test_a_paused_replay_holds_still():
    playback, _ = recorded(Linear(solver="gd"))
    playback.paused = True
    playback.advance(5)
    assert playback.at == 0
