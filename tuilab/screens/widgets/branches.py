"""A foldable tree, whose cursor is moved by the screen that holds it."""

from collections.abc import Sequence

from tuilab.engine.errors import counted
from tuilab.engine.explanations import Branch
from tuilab.lab.outline import Trail, outline
from tuilab.screens.widgets.grid import Grid


class Branches(Grid, can_focus=False):
    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._branches: Sequence[Branch] = ()
        self._folded: set[Trail] = set()
        self._trails: list[Trail] = []

    @property
    def shows_cursor(self) -> bool:
        return True

    def grow(self, branches: Sequence[Branch]) -> None:
        self._branches = branches
        sheet, self._trails = outline(branches, self._folded)
        self.show(sheet, f"tree, {counted(sum(not branch.leaf for branch in branches), 'split')}")

    @property
    def in_full(self) -> str:
        """The node under the cursor, which the outline may have had to cut short."""
        return self.sheet.row(self.row)[1][0].lstrip(" ·▸▾") if self.row else ""

    def fold(self) -> None:
        self._folded ^= set(self._trails[self.row : self.row + 1])
        self.grow(self._branches)
