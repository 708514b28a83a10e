"""Text that is shown exactly as it is."""

from collections.abc import Iterable
from typing import ClassVar

from rich.highlighter import Highlighter
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Static

from tuilab.engine.text import literal


class Words(Static):
    def show(self, lines: Iterable[str | tuple[str, str]]) -> None:
        """Each line is text, or text with a style."""
        styled = [(line, "") if isinstance(line, str) else line for line in lines]
        content = Content("\n").join(Content.styled(literal(text), style) for text, style in styled)
        if not (isinstance(self.content, Content) and content.is_same(self.content)):
            self.update(content)


class _Literally(Highlighter):
    def highlight(self, text: Text) -> None:
        text.plain = literal(text.plain)


class Field(Input):
    """A line to type in. It does not blink, which would keep a slow link busy, and Esc leaves it."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "submit", "accept"), Binding("escape", "leave", "leave")]

    class Left(Message):
        pass

    def __init__(self, id: str, placeholder: str = "") -> None:
        super().__init__(id=id, placeholder=placeholder, compact=True, select_on_focus=False, highlighter=_Literally())
        self.cursor_blink = self.display = False

    def edit(self, text: str, replacing: bool = False) -> None:
        """Take the keys, starting from this text. If `replacing`, typing starts afresh."""
        self.display, self.value = True, text
        self.cursor_position = len(text)
        if replacing:
            self.select_all()
        self.screen.set_focus(self)

    def action_leave(self) -> None:
        self.post_message(self.Left())
