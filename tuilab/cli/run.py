"""`tuilab run`: an experiment from a TOML file."""

from argparse import Namespace
from pathlib import Path

from tuilab.cli.arguments import Arguments
from tuilab.cli.experiment_file import read_settings
from tuilab.cli.fit import OUTPUTS, report

ARGUMENTS: Arguments = {"file": {"metavar": "EXPERIMENT.toml", "help": "data, formula and any settings"}, **OUTPUTS}


def main(options: Namespace) -> None:
    report(read_settings(Path(options.file), options.settings), options, options.file)
