"""Help for the screen on show: what it is for, and its keys."""

import inspect
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen

from tuilab.screens.pane import Pane
from tuilab.screens.widgets.words import Words


class Help(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,q,enter", "dismiss")]

    def __init__(self, pane: Pane) -> None:
        super().__init__()
        paragraphs = (inspect.getdoc(pane) or "").split("\n\n")
        bindings = {
            each.binding.action: each.binding
            for each in reversed(pane.screen.active_bindings.values())
            if each.binding.key != "ctrl+q"
        }
        self._lines: list[str | tuple[str, str]] = [
            line for text in paragraphs for line in (" ".join(text.split()), "")
        ]
        self._lines += [
            f"{pane.app.get_key_display(binding):>7}  {binding.tooltip}"
            for binding in reversed(bindings.values())
            if binding.tooltip
        ]

    def compose(self) -> ComposeResult:
        words = Words()
        words.show(self._lines)
        box = VerticalScroll(words)
        box.border_title, box.border_subtitle = "help", "Esc closes"
        yield box
