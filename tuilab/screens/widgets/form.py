"""A form made from the declarations of settings: one row each, and a line of help for the row in hand."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from tuilab.engine.settings import Value
from tuilab.engine.text import shown
from tuilab.lab.draft import Entry, meaning
from tuilab.lab.sheets import form_sheet
from tuilab.lab.turning import turned
from tuilab.screens.widgets.grid import Grid
from tuilab.screens.widgets.menu import Choice, Menu
from tuilab.screens.widgets.prompt import Prompt
from tuilab.screens.widgets.words import Words

# Longer lists of choices are cut short in their row on a narrow terminal, so the help repeats them.
CHOICES_IN_A_ROW = 32


class FormRows(Grid):
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "across"


class Form(Vertical):
    """`changed` is called with a setting's name and its new value, or None for its default."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "turn(-1)", "change", key_display="←→", tooltip="Go to the previous choice or number."),
        Binding("right,l,space", "turn(1)", show=False, tooltip="Go to the next choice or number."),
        Binding("enter", "type", "type or choose", tooltip="Type a value, or choose one from a list."),
        Binding("d,backspace,delete", "reset", "default", tooltip="Put the setting back to its default."),
    ]

    def __init__(self, heading: str, changed: Callable[[str, Value | None], None]) -> None:
        super().__init__()
        self.heading, self.changed = heading, changed
        self.entries: Sequence[Entry] = ()
        self.columns: Sequence[str] = ()
        self.rows, self.help = FormRows(moved=self._explain), Words("form-help")

    def compose(self) -> ComposeResult:
        yield from (self.rows, self.help)

    @property
    def entry(self) -> Entry:
        return self.entries[self.rows.row]

    def show(self, entries: Sequence[Entry], columns: Sequence[str] = ()) -> None:
        current = self.entry.setting.name if self.entries else ""
        self.entries, self.columns = entries, columns
        self.rows.show(form_sheet(entries), self.heading)
        self.go_to(current)

    def go_to(self, name: str) -> None:
        names = [entry.setting.name for entry in self.entries]
        self.rows.go_to(names.index(name) if name in names else self.rows.row)

    def action_turn(self, direction: int) -> None:
        self.changed(self.entry.setting.name, turned(self.entry.setting, self.entry.value, direction, self.columns))

    def action_type(self) -> None:
        setting, value = self.entry.setting, self.entry.value
        if setting.type is bool:
            self.action_turn(1)
        elif setting.type is None:
            choices = [
                Choice(word, meaning(setting, word), partial(self.changed, setting.name, word))
                for word in setting.words
            ]
            first = setting.words.index(str(value)) if value in setting.words else 0
            self.screen.query_one(Menu).offer(setting.label, choices, first)
        else:
            title, text = f"{setting.label}: {setting.accepts}", shown(value) if value != "" else ""
            prompt = self.screen.query_one(Prompt)
            prompt.ask(title, text, lambda typed: self.changed(setting.name, typed or None), replacing=True)

    def action_reset(self) -> None:
        self.changed(self.entry.setting.name, None)

    def _explain(self) -> None:
        entry = self.entry
        choices = ", ".join(entry.setting.words)
        more = [(choices, "muted")] if len(choices) > CHOICES_IN_A_ROW else []
        self.help.show([(entry.error, "error") if entry.error else entry.setting.help, *more])
