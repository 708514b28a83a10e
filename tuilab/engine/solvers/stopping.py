"""The stopping rules, and the one loop that applies them to any solver."""

import math
import sys
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from typing import Any

from tuilab.engine.fits import Ending, Fit, Limits, Predictor, Progress, State, Training
from tuilab.engine.sample import Sample
from tuilab.engine.settings import Condition, Settings, setting

States = Generator[State, None, Ending]

# A loss this many times the first will not come back.
BLOWN_UP = 1e3
# The step that blows up is passed on too, so that the jump can be seen, unless it is near overflow.
LARGEST_SHOWN = 1e100
USUAL_PATIENCE = 50


def _descends(values: Mapping[str, Any]) -> bool:
    return values.get("solver") != "exact"


DESCENDS = Condition(_descends, "with a gradient solver, such as solver gd")


@dataclass(frozen=True, kw_only=True)
class Stopping(Settings):
    """Rules that combine: the first to fire ends the fit."""

    max_steps: int | str = setting(
        "auto",
        "Stop after this many steps. With batches, a step is one pass.",
        int,
        words=("auto",),
        at_least=1,
        when=DESCENDS,
    )
    tolerance: float = setting(
        1e-9,
        "Stop when a step is shorter than this share of the weights; 0 is off.",
        float,
        at_least=0,
        when=DESCENDS,
    )
    target_loss: float | str = setting(
        "off",
        "Stop when the training MSE (or mean deviance) is down to this.",
        float,
        words=("off",),
        at_least=0,
        when=DESCENDS,
    )
    patience: int | str = setting(
        "auto",
        "Stop after this many steps with no gain. Auto: 50 with early stopping.",
        int,
        words=("auto",),
        at_least=1,
        when=DESCENDS,
    )
    early_stopping: float | str = setting(
        "off",
        "Set aside this share of the training rows; keep the weights best on it.",
        float,
        words=("off",),
        above=0,
        below=1,
        when=DESCENDS,
    )


def drive(
    states: States,
    read: Callable[[Any], Predictor],
    rules: Stopping,
    usual_steps: int,
    watched: Sample | None = None,
    may_diverge: bool = True,
) -> Training:
    """Pass on each state until a rule fires or the solver ends. With `watched` rows, keep the best on them."""
    limit = rules.max_steps if isinstance(rules.max_steps, int) else usual_steps
    goal = -math.inf if isinstance(rules.target_loss, str) else rules.target_loss
    usual_patience = math.inf if watched is None else USUAL_PATIENCE
    patience = rules.patience if isinstance(rules.patience, int) else usual_patience
    first = best = state = next(states)
    least, ceiling = math.inf, min(BLOWN_UP * abs(first.objective) if may_diverge else math.inf, sys.float_info.max)
    while True:
        if not state.objective <= ceiling:
            if state.objective < LARGEST_SHOWN:
                yield Progress(state, read)
            return Fit(read(first.weights), Ending("diverged", "the loss blew up"), state.step)
        score = state.objective if watched is None else read(state.weights).loss(watched)
        if score < least:
            best, least = state, score
        yield Progress(state, read, Limits(limit, goal, rules.tolerance, patience, best.step))
        if state.loss <= goal:
            ending = Ending("converged", "the loss reached its target", on_purpose=True)
        elif state.moved < rules.tolerance:
            ending = Ending("converged", "steps became shorter than the tolerance")
        elif state.step - best.step >= patience:
            ending = Ending("stalled", f"no improvement for {patience:,} steps")
        elif state.step >= limit:
            ending = Ending("out of steps", f"the limit is {limit:,}")
        else:
            try:
                state = next(states)
                continue
            except StopIteration as end:
                ending = end.value
        if ending.reason == "out of steps" and _climbing(first, best, state):
            ending = Ending("diverged", "the loss kept rising")
        elif watched is not None and best is not state:
            detail = f"kept step {best.step:,}, the best on the rows set aside"
            return Fit(read(best.weights), Ending("stopped early", detail, on_purpose=True), state.step)
        elif watched is not None and ending.reason == "converged":
            ending = ending._replace(on_purpose=True)
        return Fit(read(state.weights), ending, state.step)


def _climbing(first: State, best: State, last: State) -> bool:
    """A rate only just too large takes longer than the step limit to blow the loss up."""
    return last.objective > 2 * first.objective and last.step > best.step + USUAL_PATIENCE
