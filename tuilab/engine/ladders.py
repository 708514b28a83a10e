"""Round values for a numeric setting: fine rungs for the arrow keys, and coarse ones for a curve."""

from collections.abc import Sequence
from contextlib import suppress

from tuilab.engine.errors import TuilabError
from tuilab.engine.settings import Setting

ROUND_NUMBERS = (0, *(float(f"{digit}e{power}") for power in range(-12, 13) for digit in (1, 2, 5)))
# A count that goes no higher than this is turned one by one.
FEW = 50
FINE: dict[str, Sequence[float]] = {
    "count": (*range(11), 15, *(int(number) for number in ROUND_NUMBERS if 20 <= number <= 1e9)),
    "share": (0, 0.05, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1),
    "size": ROUND_NUMBERS,
}
COARSE: dict[str, Sequence[float]] = {
    "count": (1, 2, 5, 10, 20, 50, 100, 200, 500),
    "share": (0, 0.1, 0.25, 0.5, 0.75, 0.9, 1),
    "size": (1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100),
}


def ladder(setting: Setting, rungs: dict[str, Sequence[float]]) -> list[float]:
    """Those of the rungs that suit the setting and lie within its range."""
    kind = "count" if setting.type is int else "share" if min(setting.at_most, setting.below) <= 1 else "size"
    taken = []
    few = kind == "count" and rungs is FINE and setting.at_most <= FEW
    for rung in range(FEW + 1) if few else rungs[kind]:
        with suppress(TuilabError):
            taken.append(setting.parse(rung))
    return [rung for rung in taken if not isinstance(rung, str)]
