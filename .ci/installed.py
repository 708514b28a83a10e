"""Checks that an installed tuilab finds its data and styles, and that its lab can start the engine."""

import asyncio

from tuilab.app import Lab
from tuilab.lab.start import Start


async def first_fit() -> None:
    lab = Lab(Start())
    async with lab.run_test() as pilot, asyncio.timeout(60):
        await pilot.press("enter", "r")
        while lab.holds_keys or lab.session.findings is None:
            await asyncio.sleep(0.05)
        print(*lab.session.findings.heading, sep="\n")


asyncio.run(first_fit())
