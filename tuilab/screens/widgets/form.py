"""A form made from the declarations of settings: one row each, and a line of help for the row in hand."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from tuilab.engine.settings import Value
from tuilab.lab.draft import Entry
from tuilab.lab.sheets import form_sheet
from tuilab.lab.turning import turned
from tuilab.screens.widgets.grid import Grid
from tuilab.screens.widgets.words import Field, Words

# Longer lists of choices are cut short in their row on a narrow terminal, so the help repeats them.
CHOICES_IN_A_ROW = 32


class FormRows(Grid):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "turn(-1)", "change", key_display="←→", tooltip="Go to the next choice or number."),
        Binding("right,l,space", "turn(1)", show=False),
        Binding("enter", "type", "type", tooltip="Type a value."),
        Binding("d,backspace,delete", "reset", "default", tooltip="Put the setting back to its default."),
    ]

    def __init__(self, form: "Form") -> None:
        super().__init__("form-rows")
        self.form = form

    def action_turn(self, direction: int) -> None:
        entry = self.form.entry
        self.form.changed(entry.setting.name, turned(entry.setting, entry.value, direction, self.form.columns))

    def action_type(self) -> None:
        entry = self.form.entry
        if entry.setting.type in (None, bool):
            self.action_turn(1)
        else:
            self.form.field.border_title = f"{entry.setting.label}: {entry.setting.accepts}"
            self.form.field.edit(str(entry.value), replacing=True)

    def action_reset(self) -> None:
        self.form.changed(self.form.entry.setting.name, None)


class Form(Vertical):
    """`changed` is called with a setting's name and its new value, or None for its default."""

    def __init__(self, heading: str, changed: Callable[[str, Value | None], None]) -> None:
        super().__init__()
        self.heading, self.changed = heading, changed
        self.entries: Sequence[Entry] = ()
        self.columns: Sequence[str] = ()
        self.rows, self.field, self.help = FormRows(self), Field("form-field"), Words(id="form-help")

    def compose(self) -> ComposeResult:
        yield from (self.rows, self.field, self.help)

    @property
    def entry(self) -> Entry:
        return self.entries[self.rows.row]

    def show(self, entries: Sequence[Entry], columns: Sequence[str] = ()) -> None:
        names = [entry.setting.name for entry in entries]
        if self.entries and self.entry.setting.name in names:
            self.rows.row = names.index(self.entry.setting.name)
        self.entries, self.columns = entries, columns
        self.rows.show(form_sheet(entries), self.heading)
        self.on_grid_moved()

    def on_grid_moved(self) -> None:
        entry = self.entry
        choices = ", ".join(entry.setting.words)
        more = [(choices, "$foreground 60%")] if len(choices) > CHOICES_IN_A_ROW else []
        self.help.show([(entry.error, "$text-error") if entry.error else entry.setting.help, *more])

    def on_input_submitted(self, event: Field.Submitted) -> None:
        event.stop()
        self.changed(self.entry.setting.name, event.value.strip() or None)
        self.on_field_left()

    def on_field_left(self) -> None:
        self.screen.set_focus(self.rows)

    def on_input_blurred(self) -> None:
        self.field.display = self.screen.focused is self.field
