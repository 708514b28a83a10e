"""Scoring many experiments: here, in local processes, or on any executor."""

import os
import socket
import threading
from collections import deque
from collections.abc import Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from functools import partial
from typing import NamedTuple

from threadpoolctl import ThreadpoolController

from tuilab.contests.digests import code_digest
from tuilab.contests.processes import Processes
from tuilab.contests.scoring import Failure, Score, attempt
from tuilab.engine import Experiment, Table, TuilabError
from tuilab.engine.settings import Setting

JOBS = Setting(1, "How many processes to run at once.", int, at_least=1, at_most=256, name="jobs")
OTHER_CODE = Failure("failed", "Its worker has another version of tuilab. Install the same one on every machine.")
CANCELLED = (
    "The executor cancelled the work, as Dask does when it loses its scheduler. "
    "Start it again: a sweep that keeps its scores, as the command does, will resume."
)


class Job(NamedTuple):
    """`key` is the digest of the table."""

    experiment: Experiment
    table: Table
    key: str
    nested: bool


Outcomes = Generator[tuple[int, Score | Failure], None, None]

# The number of BLAS threads decides the order of sums, and so the last digits. Many also crowd out other workers.
_one_thread = partial(ThreadpoolController().limit, limits=1, user_api="blas")
# In a worker, the last table that it was sent, by its key.
_held: dict[str, Table] = {}


def outcomes(jobs: Mapping[int, Job], workers: int | Executor) -> Outcomes:
    """Each job's number and outcome, as it ends. Closing this stops the work, as far as the executor allows."""
    # Threads of this process share one limit, which must be set from here.
    with _one_thread():
        if isinstance(workers, Executor):
            if left := (yield from _on_executor(jobs, workers, 0)):
                # A broken pool does not say which job broke it, and takes no more.
                with Processes(1) as processes:
                    yield from _on_executor(left, processes, 1)
        elif workers == 1:
            for number, job in jobs.items():
                yield number, attempt(job.experiment, job.table, job.nested)
        else:
            with Processes(workers) as processes:
                yield from _on_executor(jobs, processes, workers)


def _on_executor(
    jobs: Mapping[int, Job], executor: Executor, known: int
) -> Generator[tuple[int, Score | Failure], None, dict[int, Job]]:
    """Gives back the jobs that are left if the executor breaks. `known` is how many workers it is known to have.

    A job first goes without its table, and again with it only if its worker lacked it. An executor does not tell its
    size, and jobs sent all at once would all come back for the table. So the number in flight grows with the workers
    that have answered, and is kept above it in order that an idle one is found.
    """
    left, queued, seen = dict(jobs), deque((number, False) for number in jobs), set[str]()
    flying: dict[Future[tuple[str, Score | Failure | None]], int] = {}
    try:
        while queued or flying:
            while queued and len(flying) < (known or 2 * len(seen) + 2):
                number, laden = queued.popleft()
                experiment, table, key, nested = jobs[number]
                # As a partial the arguments are opaque to Dask, which would otherwise take them apart.
                call = partial(_work, experiment, table if laden else None, key, nested, code_digest())
                flying[executor.submit(call)] = number
            for future in wait(flying, return_when=FIRST_COMPLETED).done:
                number = flying.pop(future)
                if future.cancelled():
                    # A Dask client that has lost its scheduler still takes work, but never answers.
                    raise TuilabError(CANCELLED)
                try:
                    worker, outcome = future.result()
                    seen.add(worker)
                except BrokenExecutor:
                    raise
                except Exception as error:
                    outcome = _lost(error)
                if outcome is None:
                    queued.appendleft((number, True))
                else:
                    del left[number]
                    yield number, outcome
    except BrokenExecutor:
        pass
    finally:
        _held.clear()
        for future in flying:
            future.cancel()
    return left


def _lost(error: Exception) -> Failure:
    cause = str(error).removesuffix(".") or type(error).__name__
    return Failure("failed", f"Its worker gave no answer: {cause}. If memory ran out, run fewer jobs at once.")


def _work(
    experiment: Experiment, table: Table | None, key: str, nested: bool, code: str
) -> tuple[str, Score | Failure | None]:
    """Who the worker is, and the outcome, which is None if it lacks the table."""
    worker = f"{socket.gethostname()} {os.getpid()} {threading.get_ident()}"
    if code != code_digest():
        return worker, OTHER_CODE
    if table is not None:
        _held.clear()
        _held[key] = table
    elif (table := _held.get(key)) is None:
        return worker, None
    with _one_thread():
        return worker, attempt(experiment, table, nested)
