"""A line to type in."""

from collections.abc import Callable

from rich.highlighter import Highlighter
from rich.text import Text
from textual.widgets import Input

from tuilab.engine.text import literal


class _Literally(Highlighter):
    def highlight(self, text: Text) -> None:
        text.plain = literal(text.plain)


class Field(Input):
    """It does not blink, which would keep a slow link busy. Enter, Esc, Tab, ↑ and ↓ are left to whatever holds it."""

    def __init__(self, changed: Callable[[str], None] = lambda _: None) -> None:
        super().__init__(compact=True, select_on_focus=False, highlighter=_Literally())
        self.cursor_blink = False
        self._changed: Callable[[str], None] = lambda _: None
        self._when_changed = changed

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not action.startswith(("submit", "copy", "scroll_", "page_"))

    def edit(self, text: str, replacing: bool = False) -> None:
        """Take the keys, starting from this text. If `replacing`, typing starts afresh."""
        self._changed = lambda _: None
        self.value, self.cursor_position = text, len(text)
        self._changed = self._when_changed
        if replacing:
            self.select_all()
        self.screen.set_focus(self, scroll_visible=False)

    def enter(self, text: str) -> None:
        self.replace(text, *self.selection)

    def watch_value(self, value: str) -> None:
        self._changed(value)
