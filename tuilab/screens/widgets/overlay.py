"""The base of what takes all the keys until it is closed: a menu, a prompt or help."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget


class Overlay(Widget):
    """`keys` is its part that has the focus."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+c", "close", "close")]

    def __init__(self) -> None:
        super().__init__()
        self.keys: Widget = self
        self.display = False
        self._before: Widget | None = None

    @property
    def is_modal(self) -> bool:
        return True

    def open(self) -> None:
        if not self.display:
            self._before, self.display = self.screen.focused, True
        self.screen.set_focus(self.keys, scroll_visible=False)

    def close(self) -> None:
        self.display = False
        self.screen.set_focus(self._before, scroll_visible=False)

    def action_close(self) -> None:
        self.close()
