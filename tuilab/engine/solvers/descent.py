"""Gradient descent: on all rows, in batches or row by row, plain or with momentum or Adam."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeAlias

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.fits import Ending, Predictor, State
from tuilab.engine.settings import Condition, setting
from tuilab.engine.solvers.stopping import DESCENDS, States, Stopping
from tuilab.engine.solvers.surfaces import LinearSurface
from tuilab.engine.text import brief

GRADIENT_SOLVERS = ("gd", "minibatch", "widrow-hoff", "momentum", "adam")
USUAL_BATCH = 32
# Kingma and Ba's constants (Adam, 2015).
ADAM_MEAN, ADAM_SQUARE, ADAM_FLOOR = 0.9, 0.999, 1e-8
# Adam's steps are about the rate long whatever the gradient, so its rate is a share of the way to go.
ADAM_STRIDE = 0.05
# With batches, an automatic rate ends this many times smaller than it began, which quietens their noise.
USUAL_COOLING = 50
MOST_HALVINGS = 60
# Steps are measured beside the weights, taken as at least this share of the usual way, in case the optimum is 0.
LEAST_SIZE = 1e-6
# With 1/steepest alone, a single input would be solved in one jump. Adding this many times the flattest
# curvature closes a quarter of the gap a step there, and costs nothing where curvatures differ widely.
GENTLENESS = 3
# An automatic rate on a loss with kinks is halved after this many steps without a new least.
PLATEAU = 25

# The proximal step of an L1 penalty, from the weights and the rate that moved each. Without one it changes nothing.
Shrink: TypeAlias = Callable[[Floats, Floats | float], Floats]
# An update rule turns weights, a gradient, its own memory (None at first) and a rate into new weights and memory.
Rule: TypeAlias = Callable[[Floats, Floats, Any, float, Shrink], tuple[Floats, Any]]


class Surface(Protocol):
    """An objective over `size` weights, from a loss on `rows` rows. `LinearSurface` says what each member means."""

    @property
    def size(self) -> int: ...
    @property
    def rows(self) -> int: ...
    @property
    def unit(self) -> float: ...
    @property
    def smooth(self) -> bool: ...
    @property
    def quadratic(self) -> bool: ...
    def read(self, v: Floats) -> Predictor: ...
    def objective(self, loss: float, v: Floats) -> float: ...
    def measure(self, v: Floats) -> tuple[float, Floats]: ...
    def gradient(self, v: Floats, rows: Indices) -> Floats: ...
    def with_ridge(self, gradient: Floats, v: Floats) -> Floats: ...
    def shrunk(self, v: Floats, rate: Floats | float) -> Floats: ...
    def curvatures(self, batch: int) -> tuple[float, float]: ...


def plain(v: Floats, gradient: Floats, memory: None, rate: float, shrink: Shrink) -> tuple[Floats, None]:
    return shrink(v - rate * gradient, rate), memory


def heavy_ball(momentum: float) -> Rule:
    def rule(v: Floats, gradient: Floats, velocity: Floats | None, rate: float, shrink: Shrink) -> tuple[Floats, Any]:
        velocity = gradient if velocity is None else momentum * velocity + gradient
        ahead = v - rate * velocity
        new = shrink(ahead, rate)
        # What carries over is the move that was made, so the penalty's part in it counts too.
        return new, velocity if new is ahead else (v - new) / rate

    return rule


def adam(unit: float) -> Rule:
    def rule(v: Floats, gradient: Floats, memory: Any, rate: float, shrink: Shrink) -> tuple[Floats, Any]:
        t, mean, square = memory or (0, 0.0, 0.0)
        t += 1
        mean = ADAM_MEAN * mean + (1 - ADAM_MEAN) * gradient
        square = ADAM_SQUARE * square + (1 - ADAM_SQUARE) * gradient**2
        rates = rate / (np.sqrt(square / (1 - ADAM_SQUARE**t)) + ADAM_FLOOR * unit)
        return shrink(v - rates * mean / (1 - ADAM_MEAN**t), rates), (t, mean, square)

    return rule


@dataclass(frozen=True, kw_only=True)
class Descent(Stopping):
    solver: str = setting("gd", "How the weights are found.", words=GRADIENT_SOLVERS)
    learning_rate: float | str = setting(
        "auto",
        "What the gradient is multiplied by. Auto takes it from the curvature.",
        float,
        words=("auto",),
        above=0,
        at_most=1e12,
        when=DESCENDS,
    )
    decay: float | str = setting(
        "auto",
        "Step t uses rate/(1 + decay·t); 0 is fixed. Auto decays noisy steps.",
        float,
        words=("auto",),
        at_least=0,
        when=DESCENDS,
    )
    batch_size: int | str = setting(
        "auto",
        "Rows in each update. Auto is 32 for minibatch, and otherwise all.",
        int,
        words=("auto",),
        at_least=1,
        when=Condition.on("solver", "minibatch", "momentum", "adam"),
    )
    momentum: float = setting(
        0.9,
        "The share of the last step that carries into the next.",
        float,
        at_least=0,
        below=1,
        when=Condition.on("solver", "momentum"),
    )
    shuffle: bool = setting(
        True,
        "Take the rows in a new random order on each pass.",
        bool,
        when=Condition.on("solver", "minibatch", "widrow-hoff", "momentum", "adam"),
    )
    start: str = setting(
        "zero",
        "First weights: zero, drawn from N(0, 1), or uniform in [-1, 1].",
        words=("zero", "normal", "uniform"),
        when=DESCENDS,
    )

    def batch(self, rows: int) -> int:
        usual = {"widrow-hoff": 1, "minibatch": USUAL_BATCH}.get(self.solver, rows)
        return min(rows, self.batch_size if isinstance(self.batch_size, int) else usual)

    def in_blocks(self, surface: Surface) -> bool:
        """Whether the updates, one for each row, are linear, so that a block of them can be taken at once."""
        plain_rows = self.batch(surface.rows) == 1 and self.solver not in ("momentum", "adam")
        linear = isinstance(surface, LinearSurface) and not (surface.l1 or surface.l2)
        return plain_rows and linear and surface.quadratic

    def usual_steps(self, surface: Surface) -> int:
        """Enough to converge on ordinary data, and few enough to end in seconds where a step reads every row."""
        if (batch := self.batch(surface.rows)) < surface.rows:
            rows = 200_000 if self.in_blocks(surface) else min(200_000, 20_000 * batch)
            return int(np.clip(rows // surface.rows, 10, 500))
        return 100_000 if surface.quadratic else int(np.clip(20_000_000 // surface.rows, 500, 20_000))

    def usual_rate(self, surface: Surface) -> float:
        if self.solver == "adam":
            return ADAM_STRIDE * surface.unit
        batch = self.batch(surface.rows)
        # Momentum adds up the noise of 1/(1 - momentum) batches.
        damping = 1 - self.momentum if self.solver == "momentum" and batch < surface.rows else 1.0
        steepest, flattest = surface.curvatures(batch)
        return damping / (steepest + GENTLENESS * flattest or 1.0)

    def advice_on_divergence(self, surface: Surface, step: int) -> str:
        if not step:
            return (
                "Gradient descent cannot start: the first weights give means that the family does not allow. "
                "Start at zero with an intercept, or use the exact solver."
            )
        used = self.usual_rate(surface) if isinstance(self.learning_rate, str) else self.learning_rate
        return (
            f"Gradient descent diverged at step {step:,}: the learning rate {brief(used)} overshoots. "
            f"Try {brief(min(self.usual_rate(surface), used / 2), 2)}, or auto."
        )


def descend(surface: Surface, settings: Descent, random: "np.random.Generator") -> States:
    """Step by the update rule. An automatic rate is halved, and the step retaken, if the objective jumps."""
    automatic = isinstance(settings.learning_rate, str)
    first_rate = settings.usual_rate(surface) if automatic else float(settings.learning_rate)
    batch = settings.batch(surface.rows)
    whole = batch == surface.rows
    rule = {"momentum": heavy_ball(settings.momentum), "adam": adam(surface.unit)}.get(settings.solver, plain)
    decay = settings.decay
    if isinstance(decay, str):
        passes = settings.max_steps if isinstance(settings.max_steps, int) else settings.usual_steps(surface)
        decay = USUAL_COOLING / max(passes, USUAL_COOLING / 5) if automatic and not whole else 0.0

    def one_pass(v: Floats, memory: Any, rate: float) -> tuple[Floats, Any]:
        order = random.permutation(surface.rows) if settings.shuffle else np.arange(surface.rows)
        if isinstance(surface, LinearSurface) and settings.in_blocks(surface):
            return surface.row_by_row(v, order, rate), memory
        for start in range(0, surface.rows, batch):
            rows = order[start : start + batch]
            share = len(rows) / batch
            gradient = surface.with_ridge(surface.gradient(v, rows), v) * share
            shrink = surface.shrunk if share == 1 else partial(_shrunk_by_share, surface, share)
            v, memory = rule(v, gradient, memory, rate, shrink)
        return v, memory

    measure, memory = surface.measure, None
    v = _first_weights(settings.start, surface.size, random)
    loss, gradient = measure(v)
    first = least = objective = surface.objective(loss, v)
    least_size = (LEAST_SIZE * surface.unit) ** 2
    # Only plain steps on all rows of a smooth loss are sure to lower it when the rate is right.
    monotone = whole and rule is plain and surface.smooth
    yield State(0, v, loss, objective, rate=first_rate)
    step = halvings = last_gain = 0
    while halvings < MOST_HALVINGS:
        rate = first_rate * 0.5**halvings / (1 + decay * step)
        with np.errstate(all="ignore"):
            if whole:
                new, after = rule(v, surface.with_ridge(gradient, v), memory, rate, surface.shrunk)
            else:
                new, after = one_pass(v, memory, rate)
            new_loss, new_gradient = measure(new)
            reached = surface.objective(new_loss, new)
            move = new - v
            moved = math.sqrt(move.dot(move) / (new.dot(new) + least_size))
        if automatic and not reached <= (objective + 1e-12 * first if monotone else 2 * first):
            halvings, memory = halvings + 1, None
            continue
        step, v, memory, objective, gradient = step + 1, new, after, reached, new_gradient
        yield State(step, v, new_loss, objective, moved, rate)
        if objective < least:
            least, last_gain = objective, step
        elif automatic and not surface.smooth and step - last_gain >= PLATEAU:
            halvings, last_gain = halvings + 1, step
    return Ending("stalled", "no learning rate lowers the loss")


def _shrunk_by_share(surface: Surface, share: float, v: Floats, rate: Floats | float) -> Floats:
    """A short last batch has its share of the penalty, as it has of the loss."""
    return surface.shrunk(v, rate * share)


def _first_weights(start: str, size: int, random: "np.random.Generator") -> Floats:
    if start == "normal":
        return random.standard_normal(size)
    return random.uniform(-1, 1, size) if start == "uniform" else np.zeros(size)
