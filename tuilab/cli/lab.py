"""`tuilab` with no command: the lab."""

import argparse
import gc
import os
import sys
from typing import Any

from tuilab.cli.arguments import DATA, FORMULA, Arguments
from tuilab.engine import TuilabError
from tuilab.engine.errors import listed
from tuilab.keeping.home import HOME_VARIABLE
from tuilab.lab import terminal
from tuilab.lab.start import Start


class Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        # Looking the version up takes a third as long as a whole fit, so it is done only when asked.
        from importlib.metadata import version

        print("tuilab", version("tuilab"))
        parser.exit()


THEMES = ("dark", "light", "plain")
LOOKS: Arguments = {
    "--theme": {
        "choices": THEMES,
        "help": "plain keeps to the terminal's own colours (default: $TUILAB_THEME, or dark)",
    },
    "--ascii": {"action": "store_true", "help": "draw with ASCII alone, for a font without braille or box lines"},
    "--home": {"metavar": "FOLDER", "help": f"where runs are kept (default: ${HOME_VARIABLE}, or your data folder)"},
}
ARGUMENTS: Arguments = {
    "data": {**DATA["data"], "nargs": "?", "default": ""},
    **FORMULA,
    **LOOKS,
    "--version": {"action": Version, "nargs": 0, "help": "show the version and exit"},
}


def main(options: argparse.Namespace) -> None:
    if options.data == "-":
        raise TuilabError("The lab reads its keys from standard input, so it needs the data in a file.")
    if options.settings:
        from tuilab.engine import Experiment

        # A mistake is better told now than on a screen.
        Experiment.from_settings({"data": options.data, **options.settings})
    open_lab(options, Start(options.data, options.formula, options.settings))


def open_lab(options: argparse.Namespace, start: Start) -> None:
    """`options` has those of `LOOKS`."""
    if not (sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()):
        raise TuilabError(
            "The lab needs a terminal, with no input or output redirected; over SSH, ask for one with ssh -t. "
            "Without one, use `tuilab describe`, `tuilab fit`, `tuilab compare` or `tuilab run`."
        )
    if options.home:
        os.environ[HOME_VARIABLE] = os.path.abspath(os.path.expanduser(options.home))
    # The themes keep to 256 colours, whose codes are half as long as those of true colour.
    os.environ["TEXTUAL_COLOR_SYSTEM"] = "256"
    theme = options.theme or os.environ.get("TUILAB_THEME") or terminal.usual_theme()
    if theme not in THEMES:
        raise TuilabError(f"TUILAB_THEME must be {listed(THEMES, last='or')}, not {theme}.")
    terminal.exit_on_hang_up()
    gc.disable()
    from tuilab.app import Lab

    lab = Lab(start, theme, unicode=not options.ascii and terminal.shows_unicode())
    gc.freeze()
    gc.enable()
    lab.run()
    sys.exit(lab.return_code)
