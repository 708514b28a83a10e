"""`tuilab compare`: every suitable model on the same folds."""

import sys
from argparse import SUPPRESS, Namespace
from contextlib import closing

from tuilab.cli.arguments import DATA, FORMULA, JOBS, JSON, Arguments
from tuilab.cli.inputs import experiment_and_table, print_json
from tuilab.cli.progress import progress_line
from tuilab.contests import Board, comparison
from tuilab.contests.comparing import FAMILY_SETTINGS
from tuilab.contests.playing import Boards, final, workers_for
from tuilab.contests.wording import named
from tuilab.engine.errors import counted
from tuilab.engine.experiment import MODEL
from tuilab.engine.models.linear import Linear
from tuilab.engine.settings import declared

ARGUMENTS: Arguments = {
    **DATA,
    **FORMULA,
    "--models": {"metavar": "A,B", "default": "", "help": f"only these, however slow; from {MODEL.accepts}"},
    **{
        each.flag: {"metavar": "NAME", "default": SUPPRESS, "help": f"{each.help} One of {each.accepts}."}
        for each in (declared(Linear)[name] for name in FAMILY_SETTINGS)
    },
    **JOBS,
    **JSON,
}


def main(options: Namespace) -> None:
    workers = workers_for(options.jobs, None)
    family = {name: value for name, value in vars(options).items() if name in FAMILY_SETTINGS}
    experiment, table = experiment_and_table(
        {"data": options.data, "formula": options.formula, **family, **options.settings}
    )
    report(comparison(experiment, table, options.models.replace(",", " ").split(), workers), options.json)


def report(boards: Boards, as_json: bool) -> Board:
    """Show progress, and then print the last board. Ctrl+C does not lose what was done."""
    board = next(boards)
    try:
        with closing(boards), progress_line(patient=False) as tell:
            while board.waiting:
                tell(_progress(board))
                board = next(boards)
    except KeyboardInterrupt:
        if board.kind == "model" and board.groups and not as_json:
            print(board)
        resumes = " The same command without --fresh resumes it." * (board.kind == "point" and not board.notices)
        print(f"Stopped with {_done(board)}.{resumes}", file=sys.stderr)
        raise
    final([board])
    if as_json:
        print_json(board.to_dict())
    else:
        print(board)
    return board


def _done(board: Board) -> str:
    return f"{len(board.entries) - board.waiting:,} of {counted(len(board.entries), board.kind)} done"


def _progress(board: Board) -> str:
    """Entries start in order, so the first that waits is running."""
    running = next(entry for entry in board.entries if entry.outcome is None)
    parts = [_done(board), f"running {named(running.settings)}"]
    # Ranking a whole grid again at each point would take longer than many points do.
    if board.kind == "model" and board.groups:
        parts.append(f"best so far {named(board.standings[0].entry.settings)}")
    return " · ".join(parts)
