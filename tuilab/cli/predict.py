"""`tuilab predict`: a saved fit's predictions for new rows, as CSV. Notes on how to read them go to stderr."""

import sys
from argparse import Namespace

from tuilab.cli.arguments import DATA, Arguments
from tuilab.cli.outputs import FORCE, check_writable, destination, write
from tuilab.cli.progress import progress_line
from tuilab.engine.report import wrapped
from tuilab.engine.settings import Setting
from tuilab.keeping.saved import load_model

LEVEL = Setting(0.95, "the level of the intervals; 0.95 unless given", float, above=0, below=1, name="level")
ARGUMENTS: Arguments = {
    "saved": {"metavar": "MODEL.json", "help": "a file from `tuilab fit --save`, or a kept run"},
    **DATA,
    "--output": {"metavar": "FILE", "default": "-", "help": "write the CSV here, and not to standard output"},
    "--keep": {"metavar": "COLUMNS", "default": "", "help": "columns of DATA to put first, such as id,name, or '*'"},
    "--level": {"metavar": "X", "default": LEVEL.default, "help": LEVEL.help},
    **FORCE,
}


def main(options: Namespace) -> None:
    level, path = float(LEVEL.parse(options.level)), destination(options.output)
    check_writable([path] if path else [], [options.saved, options.data], options.force)
    model = load_model(options.saved)
    with progress_line() as tell:
        table = model.read(
            options.data, keep=options.keep, progress=lambda share: tell(f"reading, {share:.0%}"), **options.settings
        )
    predictions = model.predictions(table, level, options.keep)
    write(path, predictions.to_csv(), options.force)
    sys.stderr.writelines(f"{line}\n" for line in wrapped(predictions.notes, mark="! "))
