"""A question that is answered by typing a line, at the foot of the screen."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from tuilab.engine import TuilabError
from tuilab.engine.text import literal
from tuilab.screens.widgets.field import Field
from tuilab.screens.widgets.overlay import Overlay
from tuilab.screens.widgets.words import Words


class Prompt(Overlay):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "accept", "accept")]

    def __init__(self) -> None:
        super().__init__()
        self.field, self.hint = Field(), Words()
        self.keys = self.field
        self._accept: Callable[[str], None] = lambda _: None
        self._question = ("", "")
        self._unfinished: dict[tuple[str, str], str] = {}

    def compose(self) -> ComposeResult:
        yield from (self.field, self.hint)

    def ask(
        self, title: str, text: str, accept: Callable[[str], None], hint: str = "", replacing: bool = False
    ) -> None:
        """If `accept` raises an error, the question stays. What is left unfinished is there when it is asked again."""
        self._question, self._accept, self.border_title = (title, text), accept, Content(literal(title))
        self.hint.show([(hint, "muted")] * bool(hint))
        self.open()
        self.field.edit(self._unfinished.pop(self._question, text), replacing)

    def action_accept(self) -> None:
        self.close()
        try:
            self._accept(self.field.value.strip())
        except TuilabError as error:
            self.hint.show((line, "error") for line in str(error).split("\n"))
            self.open()

    def action_close(self) -> None:
        self._unfinished[self._question] = self.field.value
        self.close()
