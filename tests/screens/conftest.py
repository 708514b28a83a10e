import asyncio
from contextlib import asynccontextmanager

import pytest
from textual import events
from textual.keys import _character_to_key

from tuilab.app import Lab
from tuilab.lab.start import Start


class User:
    """Presses keys and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app, self.session = pilot, pilot.app, pilot.app.session

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.pilot.app.screen._compositor.render_strips())

    async def press(self, keys):
        await self.type(keys.split())

    async def type(self, keys):
        """All at once, as a quick typist's keys arrive over a slow link."""
        for key in keys:
            named = (_character_to_key(key), key) if len(key) == 1 else (key, " " if key == "space" else None)
            self.app.post_message(events.Key(*named))
        await self.pilot.pause()

    async def settles(self):
        await self.until(lambda: self.session.table and self.session.work.idle and not self.app.held_keys)
        await self.pilot.pause()

    async def until(self, condition):
        for _ in range(1500):
            if condition():
                return
            await asyncio.sleep(0.02)
        pytest.fail(f"Waited in vain. The screen is:\n{self.screen}")

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def choose(self, label):
        """Move to a row of the form in focus."""
        self.app.focused.parent.go_to(label.replace(" ", "_"))
        await self.pilot.pause()


@pytest.fixture
def lab():
    @asynccontextmanager
    async def start(data="", formula="", size=(80, 24), lesson=None, theme="dark", **settings):
        async with Lab(Start(str(data), formula, settings, lesson), theme).run_test(size=size) as pilot:
            while not hasattr(pilot.app, "session"):
                await pilot.pause()
            yield User(pilot)

    return start
