"""A sweep gives the same results however it is run, and outlives its workers."""

import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass

import distributed
import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from tuilab.cli import main
from tuilab.contests import dispatch, sweep
from tuilab.contests.dispatch import Job, outcomes
from tuilab.engine import Experiment, KFold, Linear, Ridge, TuilabError

OVER = {"model": ["ridge", "forest", "mlp"], "alpha": [0.01, 1], "trees": [5], "max_steps": [20]}
QUIET = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
}


def swept(cars, **how):
    return sweep(cars, "mpg ~ weight + origin", validation=KFold(3), over=OVER, **how)


def pool():
    return ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))


@dataclass(frozen=True)
class Fatal(Linear):
    """Ends the process that receives it."""

    def __reduce__(self):
        return os._exit, (9,)


def test_results_are_identical_here_in_processes_and_on_executors(cars):
    here = swept(cars, nested=True)
    assert len(here.groups[0].standings) == 5
    assert swept(cars, nested=True, jobs=2) == here
    for executor in (ThreadPoolExecutor(3), pool()):
        with executor:
            assert swept(cars, nested=True, executor=executor) == here


def test_results_do_not_depend_on_the_callers_blas_threads_which_are_left_as_they_were(cars):
    boards = []
    for count in (1, 2):
        with threadpool_limits(count), ThreadPoolExecutor(2) as executor:
            before = threadpool_info()
            over = {"model": ["rbf", "mlp"]}
            boards.append(sweep(cars, cars.formula, None, KFold(2), over=over, executor=executor))
            assert threadpool_info() == before
    assert boards[0] == boards[1]


def test_results_are_identical_on_a_dask_cluster(cars, capsys):
    def points(*flags):
        grid = ["autompg", "--over", "model=ridge,forest", "--over", "alpha=0.1,1", "--trees", "5", "--fresh", "--json"]
        assert main(["sweep", *grid, *flags]) == 0
        return [point | {"seconds": 0} for point in json.loads(capsys.readouterr().out)["points"]]

    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **QUIET) as cluster:
        assert points("--scheduler", cluster.scheduler_address) == points()
        with distributed.Client(cluster) as client:
            assert swept(cars, executor=client.get_executor(pure=False)) == swept(cars)
        assert cluster.scheduler.n_tasks >= 8


def test_losing_the_scheduler_ends_the_sweep(cars, tmp_path):
    file = str(tmp_path / "scheduler.json")
    flags = ["--host=127.0.0.1", "--port=0", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    with subprocess.Popen([sys.executable, "-m", "dask", "scheduler", "--scheduler-file", file, *flags]) as scheduler:
        try:
            with distributed.Client(scheduler_file=file) as client:
                executor = client.get_executor(pure=False)
                submit = executor.submit
                executor.submit = lambda call: (submit(call), scheduler.kill())[0]
                with pytest.raises(TuilabError, match="loses its scheduler"):
                    swept(cars, executor=executor)
        finally:
            scheduler.kill()


def test_the_table_is_not_sent_with_every_point(cars):
    laden = []
    with pool() as executor:
        submit = executor.submit
        executor.submit = lambda call: laden.append(call.args[1] is not None) or submit(call)
        board = sweep(cars, "mpg ~ weight", Ridge(), over={"alpha": range(100)}, executor=executor)
    assert len(board.groups[0].standings) == 100
    assert 1 <= sum(laden) < 25


@pytest.mark.parametrize("own_pool", [False, True])
def test_a_workers_death_costs_one_point(cars, own_pool):
    models = [Ridge(alpha=1), Fatal(), Ridge(alpha=2), Ridge(alpha=3)]
    jobs = {
        n: Job(Experiment(None, "mpg ~ weight", model, KFold()), cars, "key", False) for n, model in enumerate(models)
    }
    with pool() as executor:
        ended = dict(outcomes(jobs, executor if own_pool else 2))
    assert "status 9" in ended.pop(1).reason
    assert ended == dict(outcomes({n: jobs[n] for n in (0, 2, 3)}, 1))


def test_a_worker_with_other_code_is_not_believed(cars, monkeypatch):
    monkeypatch.setattr(dispatch, "code_digest", lambda: "another version")
    with pytest.raises(TuilabError, match="another version of tuilab"):
        swept(cars, jobs=2)


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_stopping_the_command_leaves_no_process_and_keeps_what_was_done(home, stop, status):
    grid = ["autompg", "--model", "forest", "--over", "trees=1,9000,9001", "--jobs", "2"]
    with subprocess.Popen([sys.executable, "-m", "tuilab", "sweep", *grid], stderr=subprocess.PIPE) as command:
        while not list(home.glob("sweeps/*")) and command.poll() is None:
            time.sleep(0.02)
        workers = psutil.Process(command.pid).children()
        command.send_signal(stop)
        # The workers share this pipe, which therefore closes only when the last of them has ended.
        said = command.communicate(timeout=20)[1]
    assert re.fullmatch(b"Stopped with . of 3 points done.* resumes it.\n" * (stop == signal.SIGINT), said)
    assert (len(workers), command.returncode) == (2, status)
