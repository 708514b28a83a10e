"""The Data screen before data is open: bundled sets, generators and files."""

import os
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from tuilab.catalogue import catalogue
from tuilab.engine import TuilabError
from tuilab.lab.places import Place, listing
from tuilab.lab.sheet import Cell, Sheet
from tuilab.screens.pane import Desk, Pane
from tuilab.screens.widgets.grid import Grid
from tuilab.screens.widgets.words import Words


class ChooserPane(Pane):
    """Choose the data. The sets on the left come with tuilab: real ones first, then generated ones, whose size
    and noise can be changed once they are open. Your own files are on the right.
    """

    TAB, NEEDS_DATA = "data", False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open", tooltip="Open the set or file, or enter the folder."),
        Binding("tab", "next_panel(1)", "sets/files", tooltip="Move between the sets and the files."),
        Binding("L", "app.lessons", "lessons and tour"),
        Binding("slash", "type", "type a path", tooltip="Type the path of a file or folder to open."),
        Binding("s", "app.show('reading')", "reading", tooltip="Set how the next file is read, such as its encoding."),
        Binding("backspace", "up", "up a folder", tooltip="List the files of the parent folder."),
    ]

    def __init__(self, desk: Desk, tried: str) -> None:
        super().__init__(desk, "chooser")
        self.entries, self.folder = catalogue(), Path.cwd()
        self.places: list[Place] = []
        self.tried, self._trouble = tried, ""
        self.sets, self.files, self.about = Grid("sets", moved=self.sync), Grid("files"), Words("about-choice")

    def compose(self) -> ComposeResult:
        yield from (Horizontal(self.sets, self.files), self.about)

    def on_mount(self) -> None:
        rows = [[Cell(e.name, "held" if e.generated else "train"), Cell(e.title)] for e in self.entries]
        self.sets.show(replace(Sheet.of([], rows, left=(0, 1), widest=60), elastic=True), "bundled and generated sets")
        try:
            self._enter(self.folder)
        except TuilabError as error:
            self._trouble = str(error)

    def sync(self) -> None:
        on_sets = self.screen.focused in (self.sets, None)
        self.about.show([self.entries[self.sets.row].about if on_sets else self._trouble or f"In {self.folder}"])

    def on_descendant_focus(self) -> None:
        self.sync()

    def action_open(self) -> None:
        if self.screen.focused is self.sets:
            self.desk.open_data(self.entries[self.sets.row].name)
        elif self.places:
            self._go(self.places[self.files.row].path)

    def action_type(self) -> None:
        def accept(typed: str) -> None:
            self.screen.set_focus(self.files)
            known = typed in [entry.name for entry in self.entries]
            self._go(Path(typed) if known else self.folder / os.path.expanduser(typed))

        self.desk.prompt.ask("path of a file or folder", self.tried, accept, replacing=True, folder=self.folder)

    def action_up(self) -> None:
        self._enter(self.folder.parent)

    def _go(self, path: Path) -> None:
        if os.path.isdir(path):
            self._enter(path.resolve())
        else:
            self.tried = str(path)
            self.desk.open_data(self.tried)

    def _enter(self, folder: Path) -> None:
        self.places, self.folder, self._trouble = listing(folder), folder, ""
        rows = [[Cell(p.label, "muted" if p.is_folder else "plain"), Cell(p.size, "muted")] for p in self.places]
        self.files.row = 0
        self.files.show(Sheet.of([], rows, widest=80), f"files in {folder.name or folder}")
        self.sync()
