"""Files that a command is asked to write, checked before any long work begins."""

import os
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tuilab.cli.arguments import Arguments
from tuilab.engine import Experiment, Result, TuilabError
from tuilab.keeping.exports import EXPORTS, Export, export_kind

FORCE: Arguments = {"--force": {"action": "store_true", "help": "replace files that exist"}}
SAVING: Arguments = {
    "--save": {"metavar": "MODEL.json", "help": "save the fit, for `tuilab predict MODEL.json DATA`"},
    "--export": {
        "metavar": "KIND[=FILE]",
        "action": "append",
        "default": [],
        "help": "write to FILE, as in report=cars.md, or print in place of the report; may be repeated. The kinds: "
        + "; ".join(f"{each.name} ({each.help})" for each in EXPORTS.values()),
    },
    **FORCE,
}


class Wanted(NamedTuple):
    """An export, and its file or None for standard output."""

    export: Export
    path: Path | None


def wanted_exports(options: Namespace, read: Iterable[str]) -> list[Wanted]:
    """What --save and --export ask for. `read` are the files that the command reads."""
    wanted = []
    for given in [*([] if options.save is None else [f"model={options.save}"]), *options.export]:
        kind, equals, file = given.partition("=")
        wanted.append(Wanted(export_kind(kind), destination(file) if equals else None))
    if wanted and options.curve:
        raise TuilabError("A curve is many fits, so --save and --export do not go with --curve. Leave one out.")
    if sum(each.path is None for each in wanted) + (options.json or options.plot or options.importance) > 1:
        raise TuilabError("Only one thing can be printed. Give each export a file, as in --export report=report.md")
    check_writable([each.path for each in wanted if each.path], read, options.force)
    return wanted


def destination(name: str) -> Path | None:
    """None for `-`, which is standard output."""
    if not name:
        raise TuilabError("The name of a file to write is empty. Give one.")
    return None if name == "-" else Path(os.path.expanduser(name))


def check_writable(paths: Sequence[Path], read: Iterable[str], force: bool) -> None:
    sources, real = [os.path.realpath(os.path.expanduser(name)) for name in read], list(map(os.path.realpath, paths))
    for path, target in zip(paths, real, strict=True):
        folder, exists = os.path.dirname(target), os.path.exists(path)
        if exists and target in sources:
            raise TuilabError(f"{path} is one of this command's own inputs. Write to another file.")
        if real.count(target) > 1:
            raise TuilabError(f"{path} is named for two outputs. Give each its own file.")
        if exists and not os.path.isfile(path):
            raise TuilabError(f"{path} is not an ordinary file. Choose another name, or - to print.")
        if os.path.lexists(path) and not force:
            raise TuilabError(f"{path} exists already. Choose another name, or add --force to replace it.")
        if not os.path.isdir(folder) or not os.access(folder, os.W_OK | os.X_OK):
            raise TuilabError(f"Cannot write {path}: its folder does not exist, or you may not write there.")


def write_exports(wanted: Iterable[Wanted], subject: Experiment | Result, force: bool) -> None:
    # Printing comes last, since it fails if its reader has stopped.
    for export, path in sorted(wanted, key=lambda each: each.path is None):
        write(path, export.text(subject), force)


def write(path: Path | None, text: str, force: bool) -> None:
    if path is None:
        print(text, end="", flush=True)
        return
    from tuilab.keeping.home import write_atomically

    write_atomically(path, text, private=False, overwrite=force)
