"""How the next file is to be read, and opening data with that."""

import os
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from tuilab.catalogue import descriptions
from tuilab.engine.settings import Value
from tuilab.lab.draft import Draft
from tuilab.screens.pane import Desk, Pane, Sight
from tuilab.screens.widgets.form import Form
from tuilab.screens.widgets.menu import Choice


class ReadingPane(Pane):
    """Set how the next file is read. Most files need none of this, and one that does gets a message that names the
    setting. Once a file is open, the same settings are in Data's about view.
    """

    TAB, NEEDS_DATA = "data", False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "again", "read it again", tooltip="Try again to open the file that could not be read."),
        Binding("s,escape", "app.show('chooser')", "back to the files"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "reading")
        self.form, self.draft = Form("how to read a file", self._set), Draft()

    def compose(self) -> ComposeResult:
        yield self.form

    def sync(self) -> None:
        self.form.heading = f"how to read {os.path.basename(self.draft.data) or 'the next file'}"
        self.form.show(self.draft.source_entries())

    def open_data(self, data: str) -> None:
        """What is open already keeps its experiment."""
        draft = self.session.draft
        same = self.session.table and os.path.abspath(os.path.expanduser(draft.data)) == os.path.abspath(data)
        draft = draft if same else draft.for_data(data)
        entries = [] if data in descriptions() else self.draft.source_entries()
        chosen = {entry.setting.name: entry.value for entry in entries if entry.value != entry.setting.default}
        self.open(replace(draft, values={**draft.values, **chosen}))

    def open(self, draft: Draft) -> None:
        def opened() -> None:
            self.draft = Draft()
            self.desk.look_at(Sight("data"))

        def failed() -> None:
            self.draft = draft
            choices = [
                Choice(
                    each.encoding,
                    f"{each.about}: {each.text}",
                    partial(self.open, draft.changed("encoding", each.encoding)),
                )
                for each in self.session.encodings
            ]
            if choices:
                self.session.tell(None)
                self.desk.menu.offer("This file is not UTF-8. Which of these reads right?", choices)

        self.session.open(draft, opened, failed)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "again" or bool(self.draft.data)

    def action_again(self) -> None:
        self.open(self.draft)

    def _set(self, name: str, value: Value | None) -> None:
        self.draft = self.draft.changed(name, value)
        self.sync()
