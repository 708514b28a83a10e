"""The command line's grammar. Every setting's flag is made from its declaration."""

import argparse
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib import import_module
from itertools import islice
from typing import Any, NamedTuple, NoReturn

from tuilab.engine.errors import TuilabError, nearest
from tuilab.engine.settings import Setting
from tuilab.engine.text import shown

# Each argument's name or flag, with what argparse is to be told of it.
Arguments = dict[str, dict[str, Any]]

DATA: Arguments = {
    "data": {
        "metavar": "DATA",
        "help": "a file, a bundled set such as autompg, a generator such as curve, or - for standard input",
    }
}
FORMULA: Arguments = {
    "formula": {
        "metavar": "FORMULA",
        "nargs": "?",
        "default": "",
        "help": 'such as "mpg ~ weight + origin"; without it, the one that the data suggests',
    }
}
JSON: Arguments = {"--json": {"action": "store_true", "help": "print one JSON object"}}
JOBS: Arguments = {"--jobs": {"metavar": "N", "default": 1, "help": "how many processes to run at once (default 1)"}}


class Command(NamedTuple):
    """Its module, of the same name, has its `ARGUMENTS` and `main`. It takes the first so many `setting_groups`."""

    usage: str
    help: str
    examples: tuple[str, ...]
    groups: int | None = None


COMMANDS = {
    "describe": Command("DATA", "Show the rows, columns and notices of some data.", ("autompg", "sales.csv --json"), 1),
    "fit": Command(
        "DATA [FORMULA]",
        "Fit and cross-validate one experiment.",
        ('autompg "mpg ~ poly(weight, 2) + origin"', 'boston "MEDV ~ RM" --solver gd --plot'),
    ),
    "run": Command(
        "EXPERIMENT.toml",
        "The same, from a TOML file whose keys are the flags.",
        ("cars.toml", "cars.toml --seed 1 --json"),
    ),
    "compare": Command(
        "DATA [FORMULA]",
        "Rank every suitable model on the same folds.",
        ("autompg", 'boston "MEDV ~ ." --models ridge,forest --json'),
        3,
    ),
    "sweep": Command(
        "DATA [FORMULA]",
        "Try a grid of settings.",
        ("autompg --model tree --over max-depth=2,4,8 --over min-leaf=5,20", "grid.toml --jobs 4"),
    ),
    "predict": Command(
        "MODEL.json DATA",
        "Write a saved fit's predictions as CSV.",
        ("cars.json new-cars.csv", "cars.json new-cars.csv --output predictions.csv"),
        1,
    ),
    "lesson": Command("[NAME]", "Take a guided lesson in the lab.", ("--list", "overfitting", "my-lesson.toml"), 0),
}
LAB = Command(
    "[DATA] [FORMULA]",
    "A regression lab in the terminal. Without a command, it opens the lab.\n\ncommands:\n"
    + "\n".join(f"  {name} {each.usage}".ljust(27) + each.help for name, each in COMMANDS.items())
    + "\n\nThe lab also takes the settings that `tuilab fit --help` lists.",
    ("", "sales.csv", "autompg --solver gd"),
)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise TuilabError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The options, with `command` to run and the given `settings` by name."""
    name = arguments[0] if arguments and arguments[0] in COMMANDS else ""
    command, module = COMMANDS.get(name, LAB), import_module(f"tuilab.cli.{name or 'lab'}")
    parser, added = _parser(f"tuilab {name}".strip(), command), set[str]()
    for argument, details in module.ARGUMENTS.items():
        parser.add_argument(argument, **details)
    own = {argument for argument in module.ARGUMENTS if argument.startswith("--")}
    typed = {word.partition("=")[0] for word in arguments if word.startswith("--") or word == "-h"} - own
    if {"--json", "--plot"} <= own & set(arguments):
        parser.error("--json and --plot cannot be used together")
    # Each model's flags cost its import, so groups are added only until all that was typed is known.
    for title, settings in _setting_groups(command) if typed else ():
        _add_settings(parser, title, settings.values(), added, hidden=not name)
        typed -= {flag.replace("--", start) for flag in added for start in ("--", "--no-")}
        if not typed:
            break
    options, unknown = parser.parse_known_intermixed_args(arguments[bool(name) :])
    for flag in (word.partition("=")[0] for word in unknown if word.startswith("--")):
        raise TuilabError(f"There is no option {flag} here. {nearest(flag, sorted((added | own) - {flag}))}")
    if not name and options.formula and "~" not in options.formula:
        raise TuilabError(f"There is no command {options.data}. {nearest(options.data, COMMANDS)}")
    if unknown:
        parser.error(f"did not expect {unknown[0]}; a formula goes in quotes")
    options.settings = {key: value for key, value in vars(options).items() if f"--{key.replace('_', '-')}" in added}
    options.command = module.main
    return options


def _setting_groups(command: Command) -> Iterator[tuple[str, Mapping[str, Setting]]]:
    # The lab draws its first frame without NumPy, unless it is given settings.
    from tuilab.engine.experiment import setting_groups

    return islice(setting_groups(), command.groups)


def _parser(program: str, command: Command) -> Parser:
    return Parser(
        prog=program,
        usage=f"{program} {command.usage} [options]",
        description=command.help,
        epilog="examples:\n" + "\n".join(f"  {program} {example}" for example in command.examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )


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
