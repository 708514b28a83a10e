"""Training by gradient descent under the shared stopping rules, for any model that has a surface."""

from collections.abc import Callable

import numpy as np

from tuilab.engine.arrays import Mask
from tuilab.engine.errors import TuilabError, counted
from tuilab.engine.fits import Diverged, Training
from tuilab.engine.models.base import Task
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.descent import Descent, Surface, descend
from tuilab.engine.solvers.stopping import drive
from tuilab.engine.validation import SOLVER_STREAM


def descended(settings: Descent, sample: Sample, surface_over: Callable[[Sample], Surface], task: Task) -> Training:
    """`surface_over` is given the rows that early stopping leaves to descend on."""
    random = np.random.default_rng([task.seed, SOLVER_STREAM])
    watched = None
    if not isinstance(settings.early_stopping, str):
        sample, watched = set_aside(sample, settings.early_stopping, task, random)
    surface = surface_over(sample)
    states = descend(surface, settings, random)
    fit = yield from drive(states, surface.read, settings, settings.usual_steps(surface), watched)
    if fit.ending.reason == "diverged":
        raise Diverged(settings.advice_on_divergence(surface, fit.steps))
    return fit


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
