"""The table's rows, as far as they meet the draft's condition, with those that are excluded struck out."""

import numpy as np

from tuilab.engine import TuilabError
from tuilab.engine.errors import counted
from tuilab.engine.rows import as_ranges
from tuilab.lab.session import Session
from tuilab.lab.sheets import rows_of
from tuilab.screens.widgets.grid import Grid


class Rows(Grid):
    def __init__(self, session: Session) -> None:
        super().__init__("rows")
        self.session = session
        self._shown, self._struck = np.empty(0, np.intp), np.empty(0, bool)
        self._objection: TuilabError | None = None

    def sync(self) -> None:
        table, choice = self.session.table, self.session.draft.row_choice()
        assert table
        self._shown, self._struck, self._objection = np.arange(len(table)), np.zeros(len(table), bool), None
        heading = counted(len(table), "row")
        try:
            self._struck = choice.struck(table)
            self._shown = np.flatnonzero(choice.meeting(table))
            heading = f"{len(self._shown):,} of {heading}, where {choice.where}" if choice.where else heading
        except TuilabError as error:
            self._objection, heading = error, error.args[0]
        if struck := int(self._struck[self._shown].sum()):
            heading += f"; {struck:,} excluded"
        self.show(rows_of(table, self._shown, self._struck), heading)

    def find(self, row: int) -> None:
        """Go to a row of the table, counted from 0."""
        self.go_to(int(np.searchsorted(self._shown, row)))

    def exclude(self) -> None:
        if self._objection:
            raise self._objection
        if len(self._shown):
            self._struck[self._shown[self.row]] ^= True
            self.session.edit(self.session.draft.changed("exclude", as_ranges(self._struck) or None))

    def filter(self, condition: str) -> None:
        """A condition with a mistake is refused."""
        assert self.session.table
        draft = self.session.draft.changed("where", condition or None)
        draft.row_choice().meeting(self.session.table)
        self.session.edit(draft)
