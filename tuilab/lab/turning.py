"""The next value of a setting, up or down, for the arrow keys."""

from collections.abc import Sequence

from tuilab.engine import TuilabError
from tuilab.engine.settings import Setting, Value

SHARES = (0, 0.05, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1)
ROUND_NUMBERS = (0, *(float(f"{digit}e{power}") for power in range(-12, 13) for digit in (1, 2, 5)))
COUNTS = (*range(11), 15, *(int(number) for number in ROUND_NUMBERS if 20 <= number <= 1e9))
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
    is_share = min(setting.at_most, setting.below) <= 1
    ladder = [
        rung
        for rung in (COUNTS if setting.type is int else SHARES if is_share else ROUND_NUMBERS)
        if _takes(setting, rung)
    ]
    if isinstance(value, str):
        return min(ladder, key=lambda rung: abs(rung - FIRST_NUMBER[setting.type or float]))
    beyond = [rung for rung in ladder[::direction] if (rung - value) * direction > 0]
    if beyond:
        return beyond[0]
    return setting.words[0] if setting.words and direction < 0 else value


def _takes(setting: Setting, number: float) -> bool:
    try:
        setting.parse(number)
    except TuilabError:
        return False
    return True
