"""A network's weights by gradient descent, under the shared stopping rules."""

from collections.abc import Callable

import numpy as np

from tuilab.engine.fits import Diverged, Training
from tuilab.engine.models.linear import _set_aside
from tuilab.engine.sample import Sample
from tuilab.engine.solvers.descent import Descent, Surface, descend
from tuilab.engine.solvers.stopping import drive
from tuilab.engine.validation import SOLVER_STREAM


def descended(settings: Descent, sample: Sample, surface_over: Callable[[Sample], Surface], seed: int) -> Training:
    """`surface_over` is given the rows that early stopping leaves to descend on."""
    random = np.random.default_rng([seed, SOLVER_STREAM])
    watched = None
    if not isinstance(settings.early_stopping, str):
        sample, watched = _set_aside(sample, settings.early_stopping, random)
    surface = surface_over(sample)
    states = descend(surface, settings, random)
    fit = yield from drive(states, surface.read, settings, settings.usual_steps(surface), watched)
    if fit.ending.reason == "diverged":
        raise Diverged(settings.advice_on_divergence(surface, fit.steps))
    return fit
