"""A foldable tree."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType

from tuilab.engine.errors import counted
from tuilab.engine.explanations import Branch
from tuilab.lab.outline import Trail, outline
from tuilab.screens.widgets.grid import Grid


class Branches(Grid):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "enter,left,right",
            "fold",
            "fold",
            key_display="Enter",
            tooltip="Fold or unfold the branch under the cursor.",
        ),
    ]

    def __init__(self, moved: Callable[[], None]) -> None:
        super().__init__(moved=moved)
        self._branches: Sequence[Branch] = ()
        self._folded: set[Trail] = set()
        self._trails: list[Trail] = []

    def grow(self, branches: Sequence[Branch]) -> None:
        self._branches = branches
        sheet, self._trails = outline(branches, self._folded)
        self.show(sheet, f"tree, {counted(sum(not branch.leaf for branch in branches), 'split')}")

    @property
    def in_full(self) -> str:
        """The node under the cursor, which the outline may have had to cut short."""
        return self.sheet.row(self.row)[2][0].lstrip(" ·▸▾") if self.row else ""

    def action_fold(self) -> None:
        self._folded ^= set(self._trails[self.row : self.row + 1])
        self.grow(self._branches)
