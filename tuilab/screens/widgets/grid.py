"""A scrolling table with a cursor, which draws only the rows in view."""

from collections.abc import Callable, Iterator
from typing import ClassVar, Literal

from textual import events
from textual.binding import Binding, BindingType

from tuilab.engine.text import literal, padded, shortened
from tuilab.engine.text import width as cells
from tuilab.lab.sheet import Cell, Row, Sheet
from tuilab.screens.widgets.lines import Line, Lines
from tuilab.screens.widgets.words import FAR

NARROWEST_NAMES = len("(intercept)")


class Grid(Lines, can_focus=True):
    """With a cursor on cells, `column` counts the columns after the first."""

    PANEL = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("left,h", "across(-1)", show=False),
        Binding("right,l", "across(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home,g", f"move({-FAR})", show=False),
        Binding("end,G", f"move({FAR})", show=False),
    ]

    def __init__(
        self, id: str | None = None, cursor: Literal["row", "cell"] = "row", moved: Callable[[], None] = lambda: None
    ) -> None:
        super().__init__(id=id)
        self.moved = moved
        self.sheet, self.cursor, self.heading = Sheet(), cursor, ""
        self.row = self.column = 0
        self._top = self._first = 0
        self._spans: list[tuple[int, int]] = []

    @property
    def shows_cursor(self) -> bool:
        return self.screen.focused is self

    def show(self, sheet: Sheet, heading: str = "") -> None:
        self.sheet, self.heading = sheet, heading
        self.row = max(0, min(self.row, sheet.count - 1))
        self.repaint()

    def lines(self, width: int, height: int) -> Iterator[Line]:
        sheet = self.sheet
        room = max(1, height - bool(sheet.header))
        self._top = max(0, min(max(self._top, self.row - room + 1), self.row, sheet.count - room))
        self._spans = self._lay_out(width) if sheet.widths else []
        more = "→" if self._spans and self._spans[-1][0] < len(sheet.widths) - 1 else ""
        place = f"{self.row + 1:,}/{sheet.count:,}" if sheet.count > room else ""
        self.titled(shortened(self.heading, width - 4), " ".join(filter(None, ["←" * (self._first > 0), place, more])))
        if sheet.header:
            yield self._line([Cell(text, "header") for text in sheet.header], False, width)
        for index in range(self._top, min(sheet.count, self._top + room)):
            yield self._line(sheet.row(index), index == self.row and self.shows_cursor, width)

    def _lay_out(self, width: int) -> list[tuple[int, int]]:
        """The columns in view and their widths. The first gives up room sooner than let others scroll away."""
        first, *rest = self.sheet.widths
        if self.sheet.elastic:
            rest[-1] = max(1, width - first - sum(rest[:-1]) - 2 * len(self.sheet.widths))
        gaps = [each + 2 for each in rest]
        if width - 2 - sum(gaps) >= min(first, NARROWEST_NAMES):
            first = min(first, width - 2 - sum(gaps))
        elif rest:
            first = min(first, max(width // 4, NARROWEST_NAMES))
        room = width - 2 - first
        if self.cursor == "cell":
            self._first = min(max(self._first, _earliest_start(gaps[: self.column + 1], room)), self.column)
        self._first = min(self._first, _earliest_start(gaps, room))
        spans = [(0, min(first, width - 2))]
        for place in range(self._first, len(rest)):
            if gaps[place] > room and len(spans) > 1:
                break
            spans.append((place + 1, min(rest[place], max(room - 2, 1))))
            room -= gaps[place]
        return spans

    def _line(self, row: Row, current: bool, width: int) -> Line:
        line = []
        for place, size in self._spans:
            cell = row[place]
            text, ink = (cell, "plain") if isinstance(cell, str) else cell
            text = literal(text)
            if self.sheet.elastic and place == len(row) - 1:
                text = shortened(text, size, at_end=True)
            if self.sheet.centred and place:
                text = text.center(size)
            lit = current and (self.cursor == "row" or place == self.column + 1)
            line.append((f" {padded(text, size, right=place not in self.sheet.left)} ", "cursor" if lit else ink))
        if current and self.cursor == "row":
            line.append((" " * (width - sum(cells(text) for text, _ in line)), "cursor"))
        return line

    def go_to(self, row: int, column: int | None = None) -> None:
        self.row = max(0, min(row, self.sheet.count - 1))
        self.column = self.column if column is None else max(0, min(column, len(self.sheet.widths) - 2))
        self.repaint()
        self.moved()

    def action_move(self, rows: int) -> None:
        self.go_to(self.row + rows)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 2))

    def action_across(self, columns: int) -> None:
        self._first = max(0, self._first + columns * (self.cursor == "row"))
        self.go_to(self.row, self.column + columns)

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            edge, column = 0, None
            for place, size in self._spans:
                column = place - 1 if offset.x >= edge else column
                edge += size + 2
            self.go_to(self._top + offset.y - bool(self.sheet.header), column)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self.repaint()


class List(Grid, can_focus=False):
    """A grid whose cursor is moved by what holds it."""

    @property
    def shows_cursor(self) -> bool:
        return True


def _earliest_start(widths: list[int], room: int) -> int:
    """The first column from which all the rest fit, or else the last."""
    start = max(len(widths) - 1, 0)
    while start and sum(widths[start - 1 :]) <= room:
        start -= 1
    return start
