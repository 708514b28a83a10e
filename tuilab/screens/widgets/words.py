"""Paragraphs that are shown exactly as they are, wrapped to fit."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.geometry import Size

from tuilab.engine.text import literal
from tuilab.engine.text import width as cells
from tuilab.lab.sheet import Paragraph, Pieces
from tuilab.screens.widgets.lines import Line, Lines

FAR = 10**9


class Words(Lines):
    """As tall as its text, unless styled otherwise. Lines of a table are cut short, and do not `wrap`."""

    def __init__(self, id: str | None = None, wrap: bool = True) -> None:
        super().__init__(id=id)
        self._wrap = wrap
        self._paragraphs: list[Pieces] = []
        self._wrapped: dict[int, list[Pieces]] = {}

    @property
    def text(self) -> str:
        return "\n".join([*self._titles, *("".join(text for text, _ in each) for each in self._paragraphs)])

    def show(self, paragraphs: Iterable[Paragraph]) -> None:
        pieces = [[(p, "plain")] if isinstance(p, str) else [p] if isinstance(p, tuple) else p for p in paragraphs]
        if pieces != self._paragraphs:
            width = self.size.width
            height = len(self.wrapped(width)) if width else -1
            self._paragraphs, self._wrapped = pieces, {}
            if not width or len(self.wrapped(width)) != height:
                self.refresh(layout=True)
            self.repaint()

    def wrapped(self, width: int) -> list[Pieces]:
        if width not in self._wrapped:
            self._wrapped[width] = [line for each in self._paragraphs for line in self._broken(each, max(width, 2))]
        return self._wrapped[width]

    def _broken(self, pieces: Pieces, width: int) -> Iterator[Pieces]:
        if not self._wrap or sum(cells(text) for text, _ in pieces) <= width:
            yield pieces
            return
        for line in Text.assemble(*((literal(text), ink) for text, ink in pieces)).wrap(self.app.console, width):
            yield [(line.plain[span.start : span.end], str(span.style)) for span in line.spans]

    def lines(self, width: int, height: int) -> Iterable[Line]:
        return self.wrapped(width)[:height]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.wrapped(width))


class Page(Words, can_focus=True):
    """Words in a border, which scroll."""

    PANEL = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown,space", "page(1)", show=False),
        Binding("home,g", f"move({-FAR})", show=False),
        Binding("end,G", f"move({FAR})", show=False),
    ]

    def __init__(self, heading: str, id: str | None = None, wrap: bool = True) -> None:
        super().__init__(id, wrap)
        self.heading, self.top = heading, 0

    def lines(self, width: int, height: int) -> Iterable[Line]:
        lines = self.wrapped(width)
        self.top = max(0, min(self.top, len(lines) - height))
        below = len(lines) - height - self.top
        self.titled(self.heading, "  ".join(filter(None, ["↑" * bool(self.top), f"↓ {below:,} more" * (below > 0)])))
        return lines[self.top : self.top + height]

    def action_move(self, lines: int) -> None:
        self.top += lines
        self.repaint()

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 1))

    def on_mouse_scroll_down(self) -> None:
        self.action_move(2)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-2)
