"""Training by gradient descent under the shared stopping rules, for any model that has a surface."""

import math
from collections.abc import Callable

import numpy as np

from tuilab.engine.arrays import Mask
from tuilab.engine.errors import TuilabError, counted
from tuilab.engine.fits import Diverged, Ending, Training
from tuilab.engine.folds import SOLVER_STREAM
from tuilab.engine.models.base import Task
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.descent import Descent, Surface, descend
from tuilab.engine.solvers.stopping import States, drive

# A gain is next to nothing if it is this share of the objective, or of a slight part of what that was at first.
LEVEL, SLIGHT = 0.005, 0.001
LONGEST_OVERRUN = 10


def descended(
    settings: Descent, sample: Sample, surface_over: Callable[[Sample], Surface], task: Task, until_level: bool = False
) -> Training:
    """`surface_over` is given the rows that early stopping leaves to descend on.

    With `until_level`, the usual number of steps is a plan and not a limit.
    """
    random = np.random.default_rng([task.seed, SOLVER_STREAM])
    watched = None
    if not isinstance(settings.early_stopping, str):
        sample, watched = set_aside(sample, settings.early_stopping, task, random)
    surface = surface_over(sample)
    states, steps = descend(surface, settings, random), settings.usual_steps(surface)
    if until_level:
        states, steps = _until_level(states, steps), LONGEST_OVERRUN * steps
    fit = yield from drive(states, surface.read, settings, steps, watched)
    if fit.ending.reason == "diverged":
        raise Diverged(settings.advice_on_divergence(surface, fit.steps))
    return fit


def _until_level(states: States, planned: int) -> States:
    """End once an eighth of the planned steps gains next to nothing. The first half is left to cross any plateau."""
    leasts: list[float] = []
    span = math.ceil(planned / 8)
    while True:
        try:
            state = next(states)
        except StopIteration as end:
            return end.value
        yield state
        leasts.append(min([state.objective, *leasts[-1:]]))
        if 2 * state.step >= planned and leasts[-1 - span] - leasts[-1] < LEVEL * max(leasts[-1], SLIGHT * leasts[0]):
            return Ending("converged", f"the loss levelled off, with next to no gain in {counted(span, 'step')}")


def set_aside(sample: Sample, share: float, task: Task, random: "np.random.Generator") -> tuple[Sample, Sample]:
    """The training rows, split into those to train on and those that early stopping watches."""
    count = round(share * len(sample))
    if not 0 < count < len(sample):
        raise TuilabError(
            f"Early stopping cannot set aside {share:g} of {counted(len(sample), 'training row')}. "
            "Choose a share nearer the middle."
        )
    aside = _whole_keys(count, task, random)
    if aside is None:
        aside = np.zeros(len(sample), bool)
        aside[random.permutation(len(sample))[:count]] = True
    return sample.take(np.flatnonzero(~aside)), sample.take(np.flatnonzero(aside))


def _whole_keys(count: int, task: Task, random: "np.random.Generator") -> Mask | None:
    """About `count` rows, as whole groups or as the latest times, if the folds keep to those."""
    if task.keys is None:
        return None
    _, places, sizes = np.unique(task.keys, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return None
    order = np.arange(len(sizes))[::-1] if task.forward else random.permutation(len(sizes))
    taken = 1 + int(np.abs(sizes[order].cumsum()[:-1] - count).argmin())
    return np.isin(places, order[:taken])
