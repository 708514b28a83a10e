import asyncio
from contextlib import asynccontextmanager

import pytest

from tuilab.app import Lab
from tuilab.lab.draft import Draft


class User:
    """Presses keys and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.session = pilot, pilot.app.session

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.pilot.app.screen._compositor.render_strips())

    async def press(self, keys):
        await self.pilot.press(*keys.split())

    async def type(self, text):
        await self.pilot.press(*text)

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
        rows = self.pilot.app.focused
        rows.go_to([entry.setting.label for entry in rows.form.entries].index(label))
        await self.pilot.pause()


@pytest.fixture
def lab():
    @asynccontextmanager
    async def start(data="", formula="", size=(80, 24), **settings):
        async with Lab(Draft.from_settings(str(data), formula, settings)).run_test(size=size) as pilot:
            yield User(pilot)

    return start
