"""The table's rows, which can be filtered by a condition or excluded one by one."""

from typing import ClassVar

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from tuilab.engine import TuilabError
from tuilab.engine.errors import counted
from tuilab.engine.rows import as_ranges
from tuilab.lab.session import Session
from tuilab.lab.sheets import rows_of
from tuilab.screens.widgets.grid import Grid
from tuilab.screens.widgets.words import Field, Words


class Rows(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "filter", tooltip="Use only the rows that meet a condition."),
        Binding("e", "exclude", "exclude", tooltip="Leave the row under the cursor out of the fit, or take it back."),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(id="rows")
        self.session = session
        self.grid, self.objection = Grid("row-grid"), Words()
        self.field = Field("where", "such as: weight > 3000 and origin in (1, 3)")
        self.field.border_title = "use the rows where"
        self._shown, self._struck = np.empty(0, np.intp), np.empty(0, bool)

    def compose(self) -> ComposeResult:
        yield from (self.grid, self.field, self.objection)

    def sync(self) -> None:
        table, choice = self.session.table, self.session.draft.row_choice()
        assert table
        self._shown, self._struck, objection = np.arange(len(table)), np.zeros(len(table), bool), []
        try:
            self._struck = choice.struck(table)
            self._shown = np.flatnonzero(choice.meeting(table))
        except TuilabError as error:
            objection = str(error).split("\n")
        self.objection.display = bool(objection)
        self.objection.show((line, "$text-error") for line in objection)
        heading = counted(len(table), "row")
        if choice.where and not objection:
            heading = f"{len(self._shown):,} of {heading}, where {choice.where}"
        if struck := int(self._struck[self._shown].sum()):
            heading += f"; {struck:,} excluded"
        self.grid.show(rows_of(table, self._shown, self._struck), heading)

    def action_exclude(self) -> None:
        if len(self._shown) and not self.objection.display:
            self._struck[self._shown[self.grid.row]] ^= True
            self.session.edit(self.session.draft.changed("exclude", as_ranges(self._struck) or None))

    def action_filter(self) -> None:
        self.field.edit(self.session.draft.row_choice().where)

    def on_input_submitted(self, event: Field.Submitted) -> None:
        self.session.edit(self.session.draft.changed("where", event.value.strip() or None))
        if not self.objection.display:
            self.on_field_left()

    def on_field_left(self) -> None:
        self.screen.set_focus(self.grid)

    def on_input_blurred(self) -> None:
        self.field.display = self.screen.focused is self.field
