"""Seeded random keys and sizes, on every screen with every model."""

import os
import random

import pytest

from tuilab.app import Lab
from tuilab.engine.models import MODELS

SCREENS = "1 2 3 4 4 4 5 5 6 r r v v v"
KEYS = "t a i e d o s c f g G l m u U x y K P E L n p w b z + - * / ? : , . tab space enter enter escape escape escape"
KEYS = [*SCREENS.split(), *KEYS.split(), *["up", "down", "down", "left", "right", "right"] * 2]
DATA = ["penguins", "coin", "curve", "xor", "engel"]
# For a longer walk: TUILAB_WALK=2000 pytest tests/screens/test_random_keys.py
STEPS = int(os.environ.get("TUILAB_WALK", 60))


@pytest.mark.parametrize(("seed", "model"), list(enumerate(MODELS)))
async def test_random_keys_and_sizes_never_crash_the_lab(lab, seed, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A long walk comes upon Quit in the palette.
    monkeypatch.setattr(Lab, "action_quit", lambda lab: None)
    chance = random.Random(seed + STEPS)
    async with lab("curve" if model == "lad" else DATA[seed % len(DATA)], model=model, cv=3) as user:
        await user.press("r")
        await user.settles()
        for step in range(STEPS):
            # In a menu, random keys would seldom choose anything.
            keys = chance.choices(["escape", "down", "enter"] if user.app.menu.display else KEYS, k=1 + step % 2)
            await user.type(keys)
            assert "which is a bug" not in str(user.session.notice)
            if step % 25 == 24:
                await user.pilot.resize_terminal(chance.randint(1, 150), chance.randint(1, 45))
        assert user.app.is_running
