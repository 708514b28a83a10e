"""`tuilab compare`: every suitable model on the same folds."""

from argparse import SUPPRESS, Namespace
from collections.abc import Iterator
from contextlib import closing

from tuilab.cli.inputs import DATA, FORMULA, JOBS, JSON, Arguments, experiment_and_table, print_json
from tuilab.cli.progress import progress_line
from tuilab.contests import Board, comparison
from tuilab.contests.comparing import FAMILY_SETTINGS
from tuilab.contests.playing import Boards, final, workers_for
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
    """Show progress, and then print the last board."""
    with closing(boards), progress_line(patient=False) as tell:

        def told() -> Iterator[Board]:
            for board in boards:
                done = len(board.entries) - board.waiting
                tell(f"{done:,} of {counted(len(board.entries), board.kind)} done")
                yield board

        board = final(told())
    if as_json:
        print_json(board.to_dict())
    else:
        print(board)
    return board
