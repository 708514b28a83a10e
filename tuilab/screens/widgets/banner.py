"""The top two lines: the tabs, and the experiment in hand."""

from collections.abc import Iterator, Sequence

from textual import events

from tuilab.engine.text import shortened
from tuilab.engine.text import width as cells
from tuilab.screens.console import console
from tuilab.screens.widgets.lines import Line, Lines

TABS = ("data", "features", "model", "train", "results", "runs")
EVERYWHERE = ((":", "commands"), ("r", "run"), ("?", "help"), ("q", "quit"))
SHORTEST_PART = 12


class Banner(Lines):
    _tab = ""
    _experiment: Sequence[str] = ()

    def show(self, tab: str, experiment: Sequence[str]) -> None:
        self._tab, self._experiment = tab, experiment
        self.repaint()

    def lines(self, width: int, height: int) -> Iterator[Line]:
        tabs = [(label, "cursor" if tab == self._tab else "plain") for tab, label in _labels()]
        keys = [piece for key, word in EVERYWHERE for piece in ((f" {key}", "fit"), (f" {word} ", "plain"))]
        while (room := width - sum(len(text) for text, _ in tabs + keys)) < 0 and keys:
            del keys[:2]
        yield [*tabs, (" " * room, "plain"), *keys]
        # The longest part, usually the formula, gives way so that the others stay whole.
        parts = list(self._experiment)
        most = min(max(map(cells, parts), default=0), width)
        while most > SHORTEST_PART and sum(min(cells(part), most) + 3 for part in parts) - 1 > width:
            most -= 1
        parts = [shortened(part, most, at_end=bool(place)) for place, part in enumerate(parts)]
        yield [(" " + (" · " if console(self).unicode else " | ").join(parts), "plain")]

    async def on_click(self, event: events.Click) -> None:
        edge = 0
        for tab, label in _labels():
            if event.y == 0 and edge <= event.x < edge + len(label):
                await self.app.run_action(f"show('{tab}')")
            edge += len(label)


def _labels() -> list[tuple[str, str]]:
    return [(tab, f" {digit} {tab.capitalize()} ") for digit, tab in enumerate(TABS, 1)]
