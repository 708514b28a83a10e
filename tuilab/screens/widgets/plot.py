"""A chart in a border, which holds its title and legend."""

import textwrap
from collections.abc import Iterable

from textual.content import Content
from textual.style import Style

from tuilab.charts.chart import Chart
from tuilab.charts.drawing import SHADES, draw
from tuilab.engine.text import literal, shortened
from tuilab.screens.console import console
from tuilab.screens.widgets.lines import Line, Lines


class Plot(Lines):
    PANEL = True
    _chart = Chart("")
    _message = ""

    def show(self, chart: Chart) -> None:
        if chart is not self._chart:
            self._chart, self._message = chart, ""
            self.repaint()

    def say(self, message: str, title: str = "") -> None:
        """Words in place of a chart."""
        self._chart, self._message = Chart(title), message
        self.repaint()

    def lines(self, width: int, height: int) -> Iterable[Line]:
        look = console(self).look
        chart = self._chart.in_colour(look.colour)
        keys = [Content.styled(literal(key), Style.from_rich_style(self.ink(ink))) for key, ink in chart.legend]
        keys += [Content(f"low [{SHADES}] high")] * bool(chart.shading and not look.shades)
        while sum(key.cell_length + 2 for key in keys) + 2 > width and keys:
            keys.pop()
        if chart.note and (not keys or sum(key.cell_length + 2 for key in keys) + len(chart.note) + 4 <= width):
            keys.append(Content(literal(chart.note)))
        self.titled(shortened(chart.title, width - 4), Content("  ").join(keys))
        if not self._message and (rows := draw(chart, width, height, look).rows):
            return rows
        text = textwrap.wrap(
            look.naming_keys(self._message) or "No room here. f fills the screen." * bool(chart.series),
            max(width - 4, 1),
        )
        blank: list[Line] = [[]] * ((height - len(text)) // 2)
        return [*blank, *([(line.center(width), "muted")] for line in text)]
