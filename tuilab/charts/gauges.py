"""How near each stopping rule is to firing."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from tuilab.engine.fits import Limits, State
from tuilab.engine.text import brief


class Gauge(NamedTuple):
    """The rule fires when `nearness` reaches 1. If it counts steps, `limit` is its setting."""

    name: str
    nearness: float
    reading: str
    limit: float | None = None


def gauges(state: State, limits: Limits | None, first_loss: float) -> Iterator[Gauge]:
    if limits is None:
        return
    yield Gauge("max steps", state.step / limits.steps, f"{state.step:,} of {limits.steps:,}", limits.steps)
    if limits.tolerance and (state.rate is not None or math.isfinite(state.moved)):
        # Steps shrink by a steady factor, so the way from 1 down to the tolerance is counted in digits.
        digits = math.log(min(max(state.moved, 1e-300), 1)) / min(math.log(limits.tolerance), -1e-9)
        length = brief(state.moved, 2) if math.isfinite(state.moved) else "none yet"
        yield Gauge("tolerance", min(digits, 1), f"step {length}, stops at {brief(limits.tolerance)}")
    if math.isfinite(limits.loss):
        way = (first_loss - state.loss) / (first_loss - limits.loss) if first_loss > limits.loss else 1.0
        yield Gauge("target loss", min(max(way, 0), 1), f"{brief(state.loss)}, stops at {brief(limits.loss)}")
    if math.isfinite(limits.patience):
        waited = state.step - limits.best_step
        yield Gauge(
            "patience", waited / limits.patience, f"{waited:,} of {limits.patience:,.0f} with no gain", limits.patience
        )
