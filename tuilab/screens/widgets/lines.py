"""The base of widgets that paint their own lines, sending only what changed over a slow link."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice, zip_longest
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from tuilab.engine.text import literal
from tuilab.screens.themes import PALETTES

Line = Iterable[tuple[str, str]]  # stretches of text, each with its ink


class Lines(Widget):
    """One that is a `PANEL` has a border, and can fill the screen."""

    ALLOW_MAXIMIZE = True
    PANEL: ClassVar[bool] = False

    _strips: Sequence[Strip] = ()
    _titles: Sequence[str] = ()
    _painted: Size | None = None

    def lines(self, width: int, height: int) -> Iterable[Line]:
        raise NotImplementedError

    @property
    def text(self) -> str:
        return "\n".join([*self._titles, *(strip.text for strip in self._strips)])

    def ink(self, name: str) -> Style:
        """An ink's style. After a space may come the shade that it lies on."""
        ink, _, shade = name.partition(" ")
        inks = PALETTES[self.app.theme].inks
        return self.rich_style + inks[ink] + inks.get(shade)

    def repaint(self) -> None:
        if self.is_mounted and self.size == self._painted and (width := self.size.width):
            before = self._strips
            self._paint()
            pairs = enumerate(zip_longest(before, self._strips))
            if changed := [_changed_span(old, new, y, width) for y, (old, new) in pairs if old != new]:
                self.refresh(*changed)
        else:
            self._painted = None
            self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        """What has just appeared or changed its size is painted in the same frame."""
        if self.size != self._painted and self.size.width:
            self._paint()
        return super().render_lines(crop)

    def _paint(self) -> None:
        width, height = self._painted = self.size
        style = cache(self.ink)
        self._strips = [
            Strip(Segment(literal(text), style(ink)) for text, ink in line).adjust_cell_length(width, style("plain"))
            for line in islice(self.lines(width, height), height)
        ]

    def restyle(self) -> None:
        self._titles = ()
        self.repaint()

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if y < len(self._strips) else Strip.blank(self.size.width, self.rich_style)

    def titled(self, title: str, subtitle: str | Content = "") -> None:
        """Set the border's texts, which as plain strings would be read as markup."""
        titles = [Content(literal(text)) if isinstance(text, str) else text for text in (title, subtitle)]
        if [each.plain for each in titles] != self._titles:
            self._titles = [each.plain for each in titles]
            self.border_title, self.border_subtitle = (each or None for each in titles)


def _changed_span(old: Strip | None, new: Strip | None, y: int, width: int) -> Region:
    """From the first cell that differs to the last, or with wide characters about, the whole line."""
    cells = [[(letter, style) for text, style, _ in strip or () for letter in text] for strip in (old, new)]
    if any(len(each) != width for each in cells):
        return Region(0, y, width, 1)
    differing = [x for x, (one, other) in enumerate(zip(*cells, strict=True)) if one != other] or [0]
    return Region(differing[0], y, differing[-1] + 1 - differing[0], 1)
