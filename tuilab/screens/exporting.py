"""The questions that lead to an export: what, where, and whether to replace a file."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tuilab.engine import TuilabError
from tuilab.keeping.exports import EXPORTS, Export
from tuilab.keeping.runs import Run
from tuilab.lab import errands
from tuilab.lab.kept import Kept
from tuilab.lab.session import Notice
from tuilab.screens.pane import Desk
from tuilab.screens.widgets.menu import Choice


def ask_where(desk: Desk, title: str, name: str, data: list[str], write: Callable[[Path, bool], None]) -> None:
    """`write` is given the path, and whether the user let it be replaced. The `data` files never are."""

    def accept(typed: str) -> None:
        path = Path(os.path.expanduser(typed))
        if not typed or os.path.isdir(path):
            raise TuilabError("Type the name of a file.")
        if not os.path.isdir(path.parent):
            raise TuilabError(f"There is no folder {path.parent}. Type another path.")
        if not os.path.lexists(path):
            write(path, False)
            return
        if os.path.realpath(path) in (os.path.realpath(os.path.expanduser(each)) for each in data):
            raise TuilabError(f"{typed} is your data, and would be lost. Choose another name.")
        choices = [
            Choice("keep it", "and choose another name", partial(ask_where, desk, title, typed, data, write)),
            Choice("replace it", "which loses what it holds", partial(write, path, True)),
        ]
        desk.menu.offer(f"{typed} exists already", choices)

    desk.prompt.ask(title, name, accept, replacing=True, folder=Path.cwd())


class Exporter:
    def __init__(self, desk: Desk, kept: Kept, subject: errands.Subject, to_clipboard: Callable[[str], None]) -> None:
        self.desk, self.kept, self.subject, self.to_clipboard = desk, kept, subject, to_clipboard
        self.experiment = subject.experiment if isinstance(subject, Run) else subject

    def offer(self) -> None:
        usable = (each for each in EXPORTS.values() if not each.refusal(self.experiment))
        title = f"export {self.subject.name}" if isinstance(self.subject, Run) else "export"
        self.desk.menu.offer(title, [Choice(each.name, each.help, partial(self._offer_ways, each)) for each in usable])

    def copy(self, export: Export = EXPORTS["command"]) -> None:
        def receive(text: str) -> None:
            self.to_clipboard(text)
            advice = "Sent to the clipboard. If it does not paste, E saves it to a file."
            self.desk.session.tell(Notice((*[text.strip()] * (export.name == "command"), advice)))

        self.kept.use("copying", errands.copy, self.subject, export, each=receive)

    def _offer_ways(self, export: Export) -> None:
        def write(path: Path, overwrite: bool) -> None:
            self.kept.use("saving", errands.save, self.subject, export, path, overwrite, each=self.desk.session.tell)

        data = Path(self.experiment.data.name if self.experiment.data else "").name.partition(".")[0]
        name = re.sub(r"[^\w]+", "-", f"{data} {export.name}").strip("-").removesuffix("-toml") + export.suffix
        choices = [
            Choice("save", "to a file", partial(ask_where, self.desk, "save as", name, self.kept.data_files, write)),
            Choice("copy", "to your own computer's clipboard, through the terminal", partial(self.copy, export)),
        ]
        self.desk.menu.offer(f"export: {export.name}", choices)
