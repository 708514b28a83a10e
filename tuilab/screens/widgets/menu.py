"""A list to choose from, which typing narrows."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from tuilab.engine.text import literal
from tuilab.lab.sheet import Cell, Sheet
from tuilab.screens.widgets.field import Field
from tuilab.screens.widgets.grid import List
from tuilab.screens.widgets.overlay import Overlay


class Choice(NamedTuple):
    """`act` may be a coroutine function."""

    name: str
    about: str
    act: Callable[[], object]


class Menu(Overlay):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", "move", key_display="↑↓"),
        Binding("down,tab", "move(1)", show=False),
        Binding("pageup", "move(-10)", show=False),
        Binding("pagedown", "move(10)", show=False),
        Binding("enter", "choose", "choose"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.field, self.list = Field(self._narrow), List()
        self.keys, self.field.placeholder = self.field, "type to search"
        self._choices: Sequence[Choice] = ()
        self._matching: Sequence[Choice] = ()

    def compose(self) -> ComposeResult:
        yield from (self.field, self.list)

    def offer(self, title: str, choices: Sequence[Choice], first: int = 0) -> None:
        self._choices, self.border_title = choices, Content(literal(title))
        self.styles.height = len(choices) + 3
        self.open()
        self.field.edit("")
        self._narrow("")
        self.list.go_to(first)

    def _narrow(self, typed: str) -> None:
        words = typed.casefold().split()
        matching = [c for c in self._choices if all(word in f"{c.name} {c.about}".casefold() for word in words)]
        # Those that begin as typed come first.
        self._matching = sorted(
            matching, key=lambda c: [not text.casefold().startswith(" ".join(words)) for text in (c.name, c.about)]
        )
        rows = [[Cell(choice.name, "fit"), Cell(choice.about)] for choice in self._matching]
        self.list.row = 0
        self.list.show(replace(Sheet.of([], rows or [["", "Nothing matches."]], (0, 1), 200), elastic=True))

    def action_move(self, rows: int) -> None:
        self.list.action_move(rows)

    async def action_choose(self) -> None:
        if self._matching:
            self.close()
            if inspect.isawaitable(pending := self._matching[self.list.row].act()):
                await pending

    async def on_click(self, event: events.Click) -> None:
        if event.widget is self.list:
            await self.app.run_action("choose", self)
