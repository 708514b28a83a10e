"""Textual made fit for a remote terminal: its looks, its signals, and keys that act in the order typed."""

import asyncio
import codecs
import io
import signal
import sys
from collections import deque
from functools import partial
from typing import cast

from textual import events
from textual.app import App
from textual.dom import DOMNode
from textual.drivers import linux_driver
from textual.filter import Monochrome, NoColor

from tuilab.charts.plain import STAND_INS, Look
from tuilab.lab.terminal import Link
from tuilab.screens.themes import PALETTES
from tuilab.screens.widgets.field import Field
from tuilab.screens.widgets.lines import Lines

Typed = events.Key | events.Paste
# While keys are held back, `x` and `q` still act, unless an earlier key may have opened a field to type them in.
URGENT, HARMLESS = ("x", "q"), {*"123456rv", "up", "down", "left", "right", "escape"}


class Driver(linux_driver.LinuxDriver):
    def start_application_mode(self) -> None:
        # Textual decodes keys strictly, and would die of one stray byte.
        lenient = partial(codecs.getincrementaldecoder("utf-8"), "ignore")
        vars(linux_driver)["getincrementaldecoder"] = lambda _: lenient
        loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, partial(self._app.exit, return_code=128 + number))
        super().start_application_mode()  # type: ignore[no-untyped-call]

    def write(self, data: str) -> None:
        cast(Console, self._app).link.carry(data)
        super().write(data)


class Console(App[None]):
    """Textual passes a key from widget to widget through queues, where the next key can overtake it and land in the
    wrong place. Here each key is done with before the next is looked at.
    """

    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, theme: str, unicode: bool) -> None:
        self.link, self.unicode = Link(), unicode
        super().__init__(driver_class=Driver)
        for palette in PALETTES.values():
            self.register_theme(palette.theme)
        self.theme = "plain" if self.no_color else theme
        # Textual chose how to do without colour before it knew the theme.
        self._filters = [NoColor() if isinstance(each, Monochrome) else each for each in self._filters]
        self.held_keys: deque[Typed] = deque()

    @property
    def look(self) -> Look:
        return Look(self.unicode, colour=self.theme != "plain", shades=self.theme != "plain")

    def on_load(self) -> None:
        self.set_encoding()

    def set_encoding(self) -> None:
        """Textual draws on standard error, so that is where characters give way to their stand-ins."""
        if isinstance(sys.__stderr__, io.TextIOWrapper) and not self.is_headless:
            sys.__stderr__.reconfigure(encoding="utf-8" if self.unicode else "ascii", errors=STAND_INS)

    @property
    def holds_keys(self) -> bool:
        """Whether keys should wait for what the earlier ones began."""
        return False

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, Typed):
            await super().on_event(event)
            return
        key, earlier = getattr(event, "key", ""), {getattr(each, "key", "") for each in self.held_keys}
        if self.holds_keys and (key == "ctrl+c" or (key in URGENT and earlier <= HARMLESS)):
            self.held_keys.clear()
            await self.obey(event)
        else:
            self.held_keys.append(event)
            await self.release_keys()

    async def release_keys(self) -> None:
        while self.held_keys and not self.holds_keys:
            await self.obey(self.held_keys.popleft())

    async def obey(self, event: Typed) -> None:
        field = self.focused if isinstance(self.focused, Field) else None
        if isinstance(event, events.Paste):
            if field:
                field.enter(" ".join(event.text.splitlines()))
        elif field and event.is_printable and event.character:
            field.enter(event.character)
        elif active := self.screen.active_bindings.get(event.key):
            await self.run_action(active.binding.action, active.node)

    def action_next_theme(self) -> None:
        names = list(PALETTES)
        self.theme = names[(names.index(self.theme) + 1) % len(names)]
        self.call_after_refresh(self._restyle)

    def action_ascii(self) -> None:
        self.unicode = not self.unicode
        self.set_encoding()
        self._restyle()

    def _restyle(self) -> None:
        for each in self.screen.query(Lines):
            each.restyle()
        self.screen.refresh()


def console(node: DOMNode) -> Console:
    return cast(Console, node.app)
