"""A question that is answered by typing a line, at the foot of the screen."""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from tuilab.engine import TuilabError
from tuilab.engine.errors import listed
from tuilab.engine.text import literal
from tuilab.lab.places import completed
from tuilab.screens.widgets.field import Field
from tuilab.screens.widgets.overlay import Overlay
from tuilab.screens.widgets.words import Words


class Prompt(Overlay):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", "accept"),
        Binding("tab", "complete", "complete"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.field, self.hint = Field(), Words()
        self.keys = self.field
        self._accept: Callable[[str], None] = lambda _: None
        self._question = ("", "")
        self._folder: Path | None = None
        self._unfinished: dict[tuple[str, str], str] = {}

    def compose(self) -> ComposeResult:
        yield from (self.field, self.hint)

    def ask(
        self,
        title: str,
        text: str,
        accept: Callable[[str], None],
        hint: str = "",
        replacing: bool = False,
        folder: Path | None = None,
    ) -> None:
        """If `accept` raises an error, the question stays. With a `folder`, the answer is a path from there.

        Unless typing is `replacing` the text, what is left unfinished is there when the question is asked again.
        """
        self._question, self._accept, self.border_title = (title, text), accept, Content(literal(title))
        self._folder, hint = folder, f"In {folder}" if folder else hint
        self.hint.show([(hint, "muted")] * bool(hint))
        self.open()
        self.field.edit(text if replacing else self._unfinished.pop(self._question, text), replacing)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "complete" or self._folder is not None

    def action_complete(self) -> None:
        assert self._folder
        longer, names = completed(self.field.value, self._folder)
        self.field.edit(longer)
        self.hint.show([(listed(names, most=12, last="or") or "No name begins so.", "muted")])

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
