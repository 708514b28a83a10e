import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import tuilab
from tests.keeping.cases import FORMAT_1, PLAIN, case, result_of
from tuilab.charts.frames import record
from tuilab.charts.reel import Reel
from tuilab.engine import KFold, Linear, TuilabError
from tuilab.keeping.predicting import FinalModel
from tuilab.keeping.runs import Curve, Run, data_state, differences, why_incomparable
from tuilab.keeping.store import Store

# Files stop growing at 2,000 bytes: the write fails, as on a full disk, or the signal kills the process within it.
LIMITED_WRITER = """
import resource, signal, sys, tuilab
from tuilab.keeping.store import Store
store = Store()
(run,) = store.listing().runs
model = store.model(run)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[1]))
try:
    store.keep(run, model) if sys.argv[2] == "keep" else store.rename(run, "other")
except tuilab.TuilabError as error:
    print(error)
"""


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("TUILAB_HOME", str(tmp_path / "home"))
    return Store()


def keep(store, name="linear"):
    return store.keep(Run.of(case(name), name), FinalModel.of(case(name)))


def names(store):
    return [run.name for run in store.listing().runs]


def run_of(**settings):
    return Run.of(result_of(**{"formula": PLAIN} | settings))


def test_runs_are_listed_newest_first_with_their_scores_and_are_private(store):
    assert store.listing() == ([], [])
    first, _ = keep(store), keep(store, "forest")
    assert names(store) == ["forest", "linear"]
    listed, held_out = store.listing().runs[1], case("linear").validation
    assert (listed.id, listed.time, listed.basis) == (first.id, first.time, first.basis)
    assert listed.fold_rmse.tolist() == [fold.rmse for fold in held_out.folds]
    assert [path.stat().st_mode & 0o777 for path in (store.folder, store.path(first))] == [0o700, 0o600]


def test_listing_does_not_read_the_models(store):
    run = keep(store, "forest")
    first_line = store.path(run).read_text().splitlines()[0]
    store.path(run).write_text(first_line + "\nnot JSON}\n")
    assert names(store) == ["forest"]
    with pytest.raises(TuilabError, match="not JSON"):
        store.model(run)


def test_a_damaged_file_is_reported_beside_the_good_ones(store):
    keep(store)
    (store.folder / "torn.json").write_text("{")
    runs, (problem,) = store.listing()
    assert (len(runs), "torn.json" in problem, (store.folder / "torn.json").read_text()) == (1, True, "{")


def test_a_renamed_run_keeps_its_model(store):
    run = store.rename(keep(store), ' "best",\nso far ')
    assert names(store) == ['"best",\nso far']
    table = case("linear").problem.table
    np.testing.assert_array_equal(store.model(run).predict(table), case("linear").predict(table))
    with pytest.raises(TuilabError, match="needs a name"):
        store.rename(run, " ")


def test_deleting_can_be_undone_however_old_the_run_is(store):
    run = keep(store)
    os.utime(store.path(run), (0, 0))
    store.delete(run)
    assert names(store) == []
    with pytest.raises(TuilabError, match="another lab"):
        Store().delete(run)
    store.restore(run)
    assert names(store) == ["linear"]


def test_what_was_deleted_long_ago_is_cleared_away_and_nothing_else(store):
    old, _ = keep(store), store.delete(keep(store, "tree"))
    for path in store.folder.iterdir():
        os.utime(path, (0, 0))
    new = keep(store)
    assert set(store.folder.iterdir()) == {store.path(old), store.path(new)}


def test_labs_that_share_a_folder_do_not_disturb_each_other(store):
    run, model = Run.of(case("linear")), FinalModel.of(case("linear"))

    def work(number):
        Store().rename(Store().keep(run, model), str(number))
        Store().delete(Store().keep(run, model))
        return Store().listing().problems

    with ThreadPoolExecutor(4) as labs:
        assert not any(labs.map(work, range(12)))
    assert sorted(map(int, names(store))) == list(range(12))


@pytest.mark.parametrize("action", ["keep", "rename"])
@pytest.mark.parametrize("handling", ["SIG_IGN", "SIG_DFL"], ids=["full disk", "killed"])
def test_a_write_that_ends_halfway_loses_nothing(store, handling, action):
    path = store.path(keep(store))
    before = path.read_bytes()
    done = subprocess.run([sys.executable, "-Bc", LIMITED_WRITER, handling, action], capture_output=True, text=True)
    if handling == "SIG_DFL":
        assert done.returncode == -signal.SIGXFSZ
    else:
        assert done.stdout.startswith("Cannot write") and list(store.folder.iterdir()) == [path]
    assert (names(store), store.listing().problems, path.read_bytes()) == (["linear"], [], before)


def test_a_watched_run_keeps_a_short_loss_curve(store):
    reel, model = Reel(), Linear(solver="gd", learning_rate=0.001, max_steps=2000)
    *frames, result = record(tuilab.run(tuilab.load(FORMAT_1 / "training.csv"), PLAIN, model, KFold(2)))
    for frame in frames:
        reel.add(frame)
    store.keep(replace(Run.of(result), curve=Curve.of(reel)), FinalModel.of(result))
    curve = store.listing().runs[0].curve
    assert (curve.steps[0], curve.steps[-1]) == (0, 2000) and len(curve.steps) <= 100
    assert (np.diff(curve.train) < 0).all() and curve.held_out[-1] < curve.held_out[0]


def test_differences_are_what_was_set_differently():
    ridge = run_of(model="ridge", alpha=0.5, seed=3)
    assert set(differences(run_of(), ridge)) >= {
        ("model", "linear", "ridge"),
        ("alpha", "-", "0.5"),
        ("seed", "0", "3"),
    }
    assert differences(run_of(), run_of(model="tree")) == [("model", "linear", "tree")]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"model": "tree", "formula": "log(y) ~ z"}, ""),
        ({"seed": 1}, "They were scored on different folds."),
        ({"formula": "y ~ patchy"}, "They were scored on different rows."),
        ({"weights": "z"}, "They were scored on different rows."),
        ({"formula": "I(y/z) ~ x"}, "One predicts y and the other y/z."),
        ({"cv": "none"}, "One was not validated."),
    ],
)
def test_runs_compare_only_on_the_same_rows_folds_and_scale(settings, reason):
    assert why_incomparable(run_of(), run_of(**settings)) == reason


def test_changed_data_is_noticed_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = shutil.copy(FORMAT_1 / "training.csv", tmp_path / "rows.csv")
    run = run_of(data="rows.csv")
    monkeypatch.chdir(FORMAT_1)
    assert (run.experiment.data.name, data_state(run)) == (str(path), "same")
    path.write_text(path.read_text().replace("red", "blue", 1))
    assert data_state(run) == "changed"
    assert [each.setting for each in differences(run, run_of(data=str(path)))] == ["rows' hash"]
    path.unlink()
    assert data_state(run) == "missing"
    assert data_state(run_of(data="autompg", formula="mpg ~ .")) == "same"
    assert data_state(Run.of(tuilab.fit({"x": [1, 2, 3], "y": [1, 3, 2]}, "y ~ x"))) == "unknown"
