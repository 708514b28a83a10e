"""The base of widgets that paint their own lines, sending only what changed over a slow link."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tuilab.engine.text import literal

INKS = ("plain", "muted", "header", "rows", "fit", "train", "held", "good", "warning", "error", "cursor")
Line = Iterable[tuple[str, str]]  # stretches of text, each with its ink


class Lines(Widget):
    COMPONENT_CLASSES: ClassVar[set[str]] = {f"ink--{ink}" for ink in INKS}
    ALLOW_SELECT = False

    _strips: Sequence[Strip] = ()
    _titles: Sequence[str] = ()

    def lines(self, width: int, height: int) -> Iterable[Line]:
        raise NotImplementedError

    def ink(self, name: str) -> Style:
        return self.get_component_rich_style(f"ink--{name}")

    def repaint(self) -> None:
        width, height = self.size
        if not width:
            return
        styles = {name: self.ink(name) for name in INKS}
        before = self._strips
        self._strips = [
            Strip(Segment(literal(text), styles[ink]) for text, ink in line).adjust_cell_length(width, styles["plain"])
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
