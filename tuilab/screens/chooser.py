"""The Data screen before data is open: bundled sets, generators and files."""

import os
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.message import Message

from tuilab.engine import TuilabError
from tuilab.engine.settings import Value
from tuilab.lab.draft import Draft
from tuilab.lab.places import Place, listing
from tuilab.lab.session import Session
from tuilab.lab.sheets import Cell, Sheet
from tuilab.readers import catalogue
from tuilab.screens.pane import Pane
from tuilab.screens.widgets.form import Form
from tuilab.screens.widgets.grid import Grid
from tuilab.screens.widgets.words import Field, Words


class ChooserPane(Pane):
    """Choose the data. The sets on the left come with tuilab: real ones first, then generated ones, whose size
    and noise can be changed once they are open. Your own files are on the right.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open", tooltip="Open the set or file, or enter the folder."),
        Binding("tab", "app.focus_next", "sets/files", tooltip="Move between the sets and the files."),
        Binding("slash", "type", "type a path", tooltip="Type the path of a file or folder."),
        Binding("s", "settings", "reading", tooltip="Set how the next file is read, such as its encoding."),
        Binding("backspace", "up", "up a folder", tooltip="Show the parent folder."),
    ]

    class Opened(Message):
        pass

    def __init__(self, session: Session) -> None:
        super().__init__(session, "chooser")
        self.entries, self.folder = catalogue(), Path.cwd()
        self.places: list[Place] = []
        self.reading = Draft()
        self.sets, self.files, self.about = Grid("sets"), Grid("files"), Words(id="about-choice")
        self.form = Form("how to read a file", self._set_reading)
        self.lists, self.encodings = Horizontal(self.sets, self.form, self.files), Grid("encodings")
        self.encodings.display = False
        self._failed = Draft()
        self.path = Field("path", "path of a file or folder")

    def compose(self) -> ComposeResult:
        yield from (self.lists, self.encodings, self.path, self.about)

    def on_mount(self) -> None:
        rows = [[Cell(e.name, "held" if e.generated else "train"), Cell(e.title)] for e in self.entries]
        self.sets.show(replace(Sheet.of([], rows, left=(0, 1), widest=60), elastic=True), "bundled and generated sets")
        self.form.display = False
        self.path.border_title = "path"
        self._enter(self.folder)

    def sync(self) -> None:
        self.form.show(self.reading.source_entries())
        self.about.show([self.entries[self.sets.row].about if self.sets.has_focus else f"In {self.folder}"])
        if self.encodings.display and not self.session.encodings:
            self.screen.set_focus(self.files)
        self.encodings.display = bool(self.session.encodings)
        self.lists.display = self.about.display = not self.encodings.display

    def open(self, draft: Draft) -> None:
        def then(opened: bool) -> None:
            if opened:
                self.reading, self.path.display = Draft(), False
                self.post_message(self.Opened())
            else:
                self.reading = self._failed = draft
                self.path.display, self.path.value = True, draft.data
                if self.session.encodings:
                    rows = [
                        [Cell(p.encoding, "train"), Cell(p.about, "muted"), Cell(p.text)]
                        for p in self.session.encodings
                    ]
                    sheet = replace(Sheet.of([], rows, left=(0, 1, 2), widest=200), elastic=True)
                    self.encodings.show(sheet, "Which of these reads right? Enter opens it, Esc goes back")
                    self.screen.set_focus(self.encodings)

        self.session.open(draft, then)

    def action_open(self) -> None:
        if self.encodings.display:
            self.open(self._failed.changed("encoding", self.session.encodings[self.encodings.row].encoding))
        elif self.sets.has_focus:
            self.open(self.session.draft.for_data(self.entries[self.sets.row].name))
        elif self.places:
            self._go(self.places[self.files.row].path)

    def action_type(self) -> None:
        self.path.edit(self.path.value)

    def action_up(self) -> None:
        self._enter(self.folder.parent)

    def action_settings(self) -> None:
        self.sets.display, self.form.display = self.form.display, self.sets.display
        self.screen.set_focus(self.form.rows if self.form.display else self.files)

    def on_input_submitted(self, event: Field.Submitted) -> None:
        self.screen.set_focus(self.files)
        typed = event.value.strip()
        known = typed in [entry.name for entry in self.entries]
        self._go(Path(typed) if known else self.folder / os.path.expanduser(typed))

    def on_field_left(self) -> None:
        self.screen.set_focus(self.form.rows if self.form.display else self.files)
        self.path.display = False

    def on_grid_moved(self) -> None:
        self.sync()

    def on_descendant_focus(self) -> None:
        self.sync()

    def _go(self, path: Path) -> None:
        if os.path.isdir(path):
            self.path.display, self.path.value = False, ""
            self._enter(path.resolve())
            return
        draft = self.session.draft.for_data(str(path))
        chosen = {entry.setting.name: entry.value for entry in self.reading.source_entries()}
        self.open(replace(draft, values={**draft.values, **chosen}))

    def _set_reading(self, name: str, value: Value | None) -> None:
        self.reading = self.reading.changed(name, value)
        self.sync()

    def _enter(self, folder: Path) -> None:
        try:
            self.places, self.folder = listing(folder), folder
        except TuilabError as error:
            self.session.tell(error)
            return
        rows = [[Cell(p.label, "muted" if p.is_folder else "plain"), Cell(p.size, "muted")] for p in self.places]
        self.files.row = 0
        self.files.show(Sheet.of([], rows, widest=80), f"files in {folder.name or folder}")
        self.sync()
