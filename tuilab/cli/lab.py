"""`tuilab` with no command: the lab."""

import argparse
import sys
from typing import Any

from tuilab.cli.inputs import DATA, FORMULA, Arguments
from tuilab.engine import TuilabError


class Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        # Looking the version up takes a third as long as a whole fit, so it is done only when asked.
        from importlib.metadata import version

        print("tuilab", version("tuilab"))
        parser.exit()


ARGUMENTS: Arguments = {
    "data": {**DATA["data"], "nargs": "?", "default": ""},
    **FORMULA,
    "--version": {"action": Version, "nargs": 0, "help": "show the version and exit"},
}


def main(options: argparse.Namespace) -> None:
    if options.data == "-":
        raise TuilabError("The lab reads its keys from standard input, so it needs the data in a file.")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise TuilabError("The lab needs a terminal. Without one, use `tuilab describe`, `tuilab fit` or `tuilab run`.")
    from tuilab.app import Lab
    from tuilab.lab.draft import Draft

    Lab(Draft.from_settings(options.data, options.formula, options.settings)).run()
