"""Least squares by a solver that the user writes, under the engine's stopping rules, validation and review."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.errors import TuilabError
from tuilab.engine.families import Family
from tuilab.engine.fits import Diverged, Ending, Fit, State, Training, drained
from tuilab.engine.folds import SOLVER_STREAM
from tuilab.engine.models.base import Model, Review, Task
from tuilab.engine.models.descending import set_aside
from tuilab.engine.models.linear import Linear
from tuilab.engine.models.linear_review import review_linear
from tuilab.engine.sample import Sample
from tuilab.engine.settings import setting
from tuilab.engine.solvers.stopping import States, Stopping, drive
from tuilab.engine.solvers.surfaces import LinearSurface
from tuilab.engine.target import Target

USUAL_STEPS = 10_000


@dataclass(frozen=True)
class OwnSolver(Stopping, Model):
    """Least squares by your own function, which takes X and y and yields the weights at each step.

    X has the training rows: a column of ones if there is an intercept, and then the terms.
    """

    name = "own solver"
    solve: Callable[[Floats, Floats], Iterable[Floats]]
    _: KW_ONLY
    standardise: bool = setting(True, "Scale the terms alike, so that their units do not matter.", bool)

    def train(self, sample: Sample, task: Task) -> Training:
        watched = None
        if not isinstance(self.early_stopping, str):
            random = np.random.default_rng([task.seed, SOLVER_STREAM])
            sample, watched = set_aside(sample, self.early_stopping, task, random)
        scales = task.scales(sample, self.standardise)
        surface = LinearSurface.over(sample, task.family, task.design.intercept, self.standardise, scales, None)
        # The built-in solvers start from the target's mean. This one is given the target as it is.
        surface = replace(surface, level=0.0)
        fit = yield from drive(self._states(surface), surface.read, self, USUAL_STEPS, watched)
        if fit.ending.reason == "diverged":
            raise Diverged(
                f"Your solver diverged at step {fit.steps:,}. Check that it steps against the gradient, "
                "and then try a smaller learning rate."
            )
        return fit

    def _states(self, surface: LinearSurface) -> States:
        steps = self.solve(*_plain_problem(surface))
        if isinstance(steps, np.ndarray) or not isinstance(steps, Iterable):
            raise TuilabError("Your solver must give its weights at each step. Write yield w, not return w.")
        last = None
        for step, yielded in enumerate(steps):
            # A copy, since the solver may go on to change its array in place.
            w = np.array(yielded, dtype=float)
            if w.shape != (surface.size,):
                raise TuilabError(
                    f"Your solver gave weights of shape {w.shape} at step {step:,}. "
                    f"It must give one for each column of X, in shape ({surface.size},)."
                )
            with np.errstate(all="ignore"):
                loss = surface.measure(w)[0]
                moved = np.inf if last is None else float(np.linalg.norm(w - last) / (np.linalg.norm(w) or 1))
            yield State(step, w, loss, loss / 2, moved)
            last = w
        if last is None:
            raise TuilabError("Your solver ended without yielding any weights. Yield the first before its loop.")
        return Ending("converged", "the solver ended by itself")

    def review(self, fit: Fit, sample: Sample, task: Task) -> Review:
        advice = "If it was still moving, allow more steps or a larger rate. If it was at rest, check its gradient."
        return review_linear(fit, drained(Linear().train(sample, task)), sample, task, advice)

    def family_for(self, target: Target) -> Family:
        return Family()

    def objective(self, family: Family) -> str:
        return Linear().objective(family)


def _plain_problem(surface: LinearSurface) -> tuple[Floats, Floats]:
    """X and y with any offset and row weights folded in, so that the mean of (X w - y)² is the loss."""
    sample = surface.sample
    X = np.column_stack([np.ones((len(sample), int(surface.intercept))), (sample.X - surface.centres) / surface.scales])
    roots = np.ones(len(X)) if sample.weights is None else np.sqrt(sample.weights / sample.weights.mean())
    return X * roots[:, None], sample.net_y * roots
