"""The bottom line: the keys that work now."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textual import events

from tuilab.lab.sheet import Pieces
from tuilab.screens.widgets.lines import Line, Lines


class Hint(NamedTuple):
    key: str
    shown_as: str
    words: Pieces

    @property
    def width(self) -> int:
        return len(self.shown_as) + 3 + sum(len(text) for text, _ in self.words)


class Keys(Lines):
    _hints: Sequence[Hint] = ()

    def show(self, hints: Sequence[Hint]) -> None:
        if hints != self._hints:
            self._hints = hints
            self.repaint()

    def lines(self, width: int, height: int) -> Iterator[Line]:
        yield [
            piece
            for hint, end in self._ends()
            if end <= width + 1
            for piece in ((f" {hint.shown_as} ", "fit"), *hint.words, (" ", "plain"))
        ]

    def on_click(self, event: events.Click) -> None:
        if hint := next((hint for hint, end in self._ends() if event.x < end <= self.size.width + 1), None):
            self.app.simulate_key(hint.key)

    def _ends(self) -> Iterator[tuple[Hint, int]]:
        end = 0
        for hint in self._hints:
            end += hint.width
            yield hint, end
