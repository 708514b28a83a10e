"""The next value of a setting, up or down, for the arrow keys."""

from collections.abc import Sequence

from tuilab.engine import TuilabError
from tuilab.engine.ladders import FINE, ladder
from tuilab.engine.settings import Setting, Value

# Where a number starts when it is turned away from a word such as auto.
FIRST_NUMBER = {int: 10, float: 0.1}


def turned(setting: Setting, value: Value, direction: int, columns: Sequence[str] = ()) -> Value:
    """Words go round in a ring. Numbers move along round values, and turn back into the default word below them."""
    try:
        value = setting.parse(value)
    except TuilabError:
        return setting.default
    if setting.type is bool:
        return not value
    if setting.type is None or setting.type is str:
        ring = list(dict.fromkeys([*setting.words, setting.default, *(columns if setting.names_column else ())]))
        return ring[(ring.index(value) + direction) % len(ring)] if value in ring else setting.default
    if setting.name.endswith("seed") and isinstance(value, int):
        return int(min(max(value + direction, 0), setting.below - 1))
    rungs = ladder(setting, FINE)
    if isinstance(value, str):
        return min(rungs, key=lambda rung: abs(rung - FIRST_NUMBER[setting.type or float]))
    beyond = [rung for rung in rungs[::direction] if (rung - value) * direction > 0]
    if beyond:
        return beyond[0]
    return setting.words[0] if setting.words and direction < 0 else value
