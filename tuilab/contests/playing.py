"""A contest from start to end, as a stream of boards."""

from collections import deque
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace

from tuilab.contests.board import Board
from tuilab.contests.digests import table_digest
from tuilab.contests.dispatch import JOBS, Job, outcomes
from tuilab.contests.journal import Journal
from tuilab.contests.scoring import Failure, Score
from tuilab.engine import Table, TuilabError
from tuilab.engine.settings import declared
from tuilab.engine.source import Source

Boards = Generator[Board, None, None]
Tables = Mapping[Source | None, Table]

MOST_REASONS = 3
UNVALIDATED = "Experiments are ranked by held-out error, so they need a validation other than none."


def play(
    board: Board, tables: Tables, workers: int | Executor = 1, nested: bool = False, journal: Journal | None = None
) -> Boards:
    """The board before anything is run, and again as each waiting entry ends. They start in the board's order."""
    keys = {source: table_digest(table) for source, table in tables.items()}
    jobs = {
        number: Job(experiment, tables[experiment.data], keys[experiment.data], nested)
        for number, (_, experiment, outcome) in enumerate(board.entries)
        if experiment and outcome is None
    }
    if journal:
        journal.forget_old()
        kept = {number: score for number, job in jobs.items() if (score := journal.read(job))}
        jobs = {number: job for number, job in jobs.items() if number not in kept}
        board = replace(_with(board, kept), resumed=len(kept))
    yield board
    with closing(outcomes(jobs, workers)) as ending:
        for number, outcome in ending:
            if journal and isinstance(outcome, Score):
                try:
                    journal.write(jobs[number], outcome)
                except OSError as error:
                    notice = f"This sweep could not be resumed, since {journal.folder} cannot be written"
                    board, journal = replace(board, notices=(*board.notices, f"{notice}: {error.strerror}.")), None
            board = _with(board, {number: outcome})
            yield board


def final(boards: Iterable[Board]) -> Board:
    """The last board. If nothing on it has a score, the reasons are raised."""
    (board,) = deque(boards, maxlen=1)
    if not board.groups:
        reasons = dict.fromkeys(entry.outcome.reason for entry in board.entries if isinstance(entry.outcome, Failure))
        raise TuilabError(f"No {board.kind} has a score.", *list(reasons)[:MOST_REASONS])
    return board


def refuse_reading(names: Iterable[object]) -> None:
    """On a table that was handed over in Python, a setting for reading would silently do nothing."""
    for name in names:
        if str(name).replace("-", "_") in ("data", *declared(Source)):
            raise TuilabError(
                f"The data is read already, so {name} cannot be set or swept here. "
                "Give it to tuilab.load, or use `tuilab sweep`."
            )


def workers_for(jobs: object, executor: Executor | None) -> int | Executor:
    count = int(JOBS.parse(jobs))
    if executor is None:
        return count
    if not isinstance(executor, Executor):
        raise TuilabError(
            f"The executor must be a concurrent.futures.Executor, not a {type(executor).__name__}. "
            "For a Dask client, give client.get_executor(pure=False)."
        )
    if count > 1:
        raise TuilabError("Jobs are local processes, and a cluster or executor has its own. Give one or the other.")
    return executor


def _with(board: Board, ended: Mapping[int, Score | Failure]) -> Board:
    entries = list(board.entries)
    for number, outcome in ended.items():
        entries[number] = entries[number]._replace(outcome=outcome)
    return replace(board, entries=tuple(entries))
