"""The command line's grammar. Every setting's flag is made from its declaration."""

import argparse
import textwrap
from collections.abc import Callable, Collection, Sequence
from itertools import islice
from typing import Any, NamedTuple, NoReturn

from tuilab.cli import commands
from tuilab.engine.errors import TuilabError, nearest
from tuilab.engine.experiment import setting_groups
from tuilab.engine.settings import Setting
from tuilab.engine.text import shown

DATA_HELP = "a file, a bundled set such as autompg, a generator such as curve, or - for standard input"
FORMULA_HELP = 'such as "mpg ~ weight + origin"; without it, the one that the data suggests'
CURVE_HELP = (
    "in place of the report, the error at each value of a setting, of `degree`, or of `learning` (shares of rows)"
)
OUTPUTS = {"--json", "--plot", "--details", "--curve"}


class Command(NamedTuple):
    run: Callable[[argparse.Namespace], None]
    usage: str
    help: str
    examples: tuple[str, ...]


COMMANDS = {
    "describe": Command(
        commands.describe,
        "DATA",
        "Show the rows, columns and notices of some data.",
        ("autompg", "sales.csv --json"),
    ),
    "fit": Command(
        commands.fit,
        "DATA [FORMULA]",
        "Fit and cross-validate one experiment.",
        ('autompg "mpg ~ poly(weight, 2) + origin"', 'boston "MEDV ~ RM" --solver gd --plot'),
    ),
    "run": Command(
        commands.run,
        "EXPERIMENT.toml",
        "The same, from a TOML file whose keys are the flags.",
        ("cars.toml", "cars.toml --seed 1 --json"),
    ),
}
LAB = Command(
    commands.lab,
    "[DATA] [FORMULA]",
    "A regression lab in the terminal. Without a command, it opens the lab.\n\ncommands:\n"
    + "\n".join(f"  {name} {each.usage}".ljust(24) + each.help for name, each in COMMANDS.items())
    + "\n\nThe lab also takes the settings that `tuilab fit --help` lists.",
    ("", "sales.csv", "autompg --solver gd"),
)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise TuilabError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


class Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        # Looking the version up takes a third as long as a whole fit, so it is done only when asked.
        from importlib.metadata import version

        print("tuilab", version("tuilab"))
        parser.exit()


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The options, with `command` to run and the given `settings` by name."""
    name = arguments[0] if arguments and arguments[0] in COMMANDS else ""
    parser, added = _parser(name), set[str]()
    typed = {word.partition("=")[0] for word in arguments if word.startswith("--") or word == "-h"} - OUTPUTS
    # Each model's flags cost its import, so groups are added only until all that was typed is known.
    for title, settings in islice(setting_groups(), 0 if not typed else 1 if name == "describe" else None):
        _add_settings(parser, title, settings.values(), added, hidden=not name)
        typed -= {flag.replace("--", start) for flag in added for start in ("--", "--no-")}
        if not typed:
            break
    options, unknown = parser.parse_known_intermixed_args(arguments[bool(name) :])
    for flag in (word.partition("=")[0] for word in unknown if word.startswith("--")):
        raise TuilabError(f"There is no option {flag} here. {nearest(flag, sorted((added | OUTPUTS) - {flag}))}")
    if not name and options.formula and "~" not in options.formula:
        raise TuilabError(f"There is no command {options.data}. {nearest(options.data, COMMANDS)}")
    if unknown:
        parser.error(f"did not expect {unknown[0]}; a formula goes in quotes")
    options.settings = {key: value for key, value in vars(options).items() if f"--{key.replace('_', '-')}" in added}
    return options


def _parser(name: str) -> Parser:
    command = COMMANDS.get(name, LAB)
    program = f"tuilab {name}".strip()
    parser = Parser(
        prog=program,
        usage=f"{program} {command.usage} [options]",
        description=command.help,
        epilog="examples:\n" + "\n".join(f"  {program} {example}" for example in command.examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(command=command.run)
    if name == "run":
        parser.add_argument("file", metavar="EXPERIMENT.toml", help="data, formula and any settings")
    else:
        parser.add_argument("data", metavar="DATA", nargs=None if name else "?", default="", help=DATA_HELP)
    if name in ("fit", ""):
        parser.add_argument("formula", metavar="FORMULA", nargs="?", default="", help=FORMULA_HELP)
    if name:
        output = parser.add_mutually_exclusive_group()
        output.add_argument("--json", action="store_true", help="print one JSON object")
        if name != "describe":
            output.add_argument("--plot", action="store_true", help="add charts to the report")
            parser.add_argument("--details", action="store_true", help="add intervals, robust errors and diagnostics")
            parser.add_argument("--curve", metavar="NAME[=A,B,...]", help=CURVE_HELP)
    else:
        parser.add_argument("--version", action=Version, nargs=0, help="show the version and exit")
    return parser


def _add_settings(parser: Parser, title: str, settings: Collection[Setting], added: set[str], hidden: bool) -> None:
    """Values stay text here, so that a bad one gets the same message as in the lab and in Python."""
    shared = [setting.flag for setting in settings if setting.flag in added]
    also = textwrap.fill(f"Also {', '.join(shared)}, with this model's defaults.", 76, break_on_hyphens=False)
    group = parser.add_argument_group(title, also if shared and not hidden else None)
    for setting in (setting for setting in settings if setting.flag not in shared):
        added.add(setting.flag)
        words = f" One of {setting.accepts}." if setting.type is None else ""
        # These choose a way to validate by being given, so no default stands in for them.
        usual = setting.default != "" and (title != "validation" or setting.name == "cv")
        help = f"{setting.help}{words}{f' Default: {shown(setting.default)}.' * usual}".replace("%", "%%")
        details: dict[str, Any] = {"default": argparse.SUPPRESS, "help": argparse.SUPPRESS if hidden else help}
        if setting.type is bool:
            group.add_argument(setting.flag, action=argparse.BooleanOptionalAction, **details)
        else:
            names = {int: "N", float: "X", str: "COLUMN" if setting.names_column else "TEXT", None: "NAME"}
            group.add_argument(setting.flag, metavar=names[setting.type], **details)
