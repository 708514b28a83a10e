"""The base of widgets that paint their own lines, sending only what changed over a slow link."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tuilab.engine.text import literal

INKS = ("plain", "muted", "header", "rows", "fit", "train", "held", "good", "warning", "error", "cursor")
SHADES = tuple(f"shade{step}" for step in range(7))
Line = Iterable[tuple[str, str]]  # stretches of text, each with its ink


class Lines(Widget):
    COMPONENT_CLASSES: ClassVar[set[str]] = {f"ink--{ink}" for ink in INKS + SHADES}
    ALLOW_SELECT = False

    _strips: Sequence[Strip] = ()
    _titles: Sequence[str] = ()

    def lines(self, width: int, height: int) -> Iterable[Line]:
        raise NotImplementedError

    def ink(self, name: str) -> Style:
        """An ink's style. After a space may come the shade that it lies on."""
        ink, _, shade = name.partition(" ")
        style = self.get_component_rich_style(f"ink--{ink}")
        return style + Style(bgcolor=self.ink(shade).bgcolor) if shade else style

    def repaint(self) -> None:
        width, height = self.size
        if not width:
            return
        style = cache(self.ink)
        before = self._strips
        self._strips = [
            Strip(Segment(literal(text), style(ink)) for text, ink in line).adjust_cell_length(width, style("plain"))
            for line in self.lines(width, height)
        ]
        if changed := [y for y in range(height) if before[y : y + 1] != self._strips[y : y + 1]]:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if y < len(self._strips) else Strip.blank(self.size.width, self.rich_style)

    def titled(self, title: str, subtitle: str | Content = "") -> None:
        """Set the border's texts, which as plain strings would be read as markup."""
        titles = [Content(literal(text)) if isinstance(text, str) else text for text in (title, subtitle)]
        if [each.plain for each in titles] != self._titles:
            self._titles = [each.plain for each in titles]
            self.border_title, self.border_subtitle = (each or None for each in titles)

    def on_resize(self) -> None:
        self.repaint()

    def on_show(self) -> None:
        self.repaint()
