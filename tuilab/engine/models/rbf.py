"""Radial basis function networks."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tuilab.engine.errors import counted, listed
from tuilab.engine.families import Family
from tuilab.engine.fits import BusyTraining, Fit, LinearPredictor, Predictor, Progress, State, Training, itself, mapped
from tuilab.engine.models.base import Model, Review, Task
from tuilab.engine.models.descending import descended
from tuilab.engine.models.linear_review import AT_THE_OPTIMUM, judge_descent, null_loss
from tuilab.engine.networks.building import Builder
from tuilab.engine.networks.centres import distinct
from tuilab.engine.networks.judging import too_few_to_choose
from tuilab.engine.networks.output import output_weights, ridge_on
from tuilab.engine.networks.recipe import WIDTH_RULES, Recipe
from tuilab.engine.networks.space import Space
from tuilab.engine.networks.units import KERNELS, Coverage, RadialPredictor, Units
from tuilab.engine.sample import Sample
from tuilab.engine.settings import setting
from tuilab.engine.solvers.descent import GRADIENT_SOLVERS, Descent, Surface
from tuilab.engine.solvers.irls import solution
from tuilab.engine.solvers.surfaces import LinearSurface
from tuilab.engine.text import brief

# A descent is slow where the curvature is slight, so for one, auto keeps alpha above this share of the total.
WEAKEST_TO_DESCEND = 1e-3
MOST_STEPS, MOST_PASSES = 5_000, 50
# Each step that is shown costs a fit. The gap to the next is this share of the steps so far...
SHOWN_GAP = 1 / 16
# ...or all of them, once a fit has more than this many outputs.
MANY_OUTPUTS = 2_000_000


@dataclass(frozen=True, kw_only=True)
class RBF(Descent, Recipe, Model):
    """A radial basis function network: a weighted sum of bumps about centres."""

    name = "rbf"
    solver: str = setting(
        "exact",
        "Exact solves at once; the others are gradient descent, to be watched.",
        words=("exact", *GRADIENT_SOLVERS),
    )

    def train(self, sample: Sample, task: Task) -> BusyTraining:
        space = Space.learned(task.scaling or sample.summary, task.design, self.standardise)
        points, exact = space.sample(sample), self.solver == "exact"
        if self.width in ("auto", "alternating"):
            # Very wide units often fit best. Together they act as a polynomial, and are as wild far from the rows.
            space = space.held_near(sample.X)
        builder = Builder(self, points, task, exact and task.family.squared, 0.0 if exact else WEAKEST_TO_DESCEND)
        shown = task.watched and exact
        units, steps = yield from _built(builder, space, sample if shown else None)
        network = partial(RadialPredictor, space, units, covered=Coverage.of(units, points.X))
        if exact:
            yield "solving for the weights"
            fit = output_weights(units, points, task.family, task.design.intercept, builder.alpha)._replace(steps=steps)
        else:
            fit = yield from _read_as(network, self.descend_on(units, points, task, builder.alpha))
        predictor = network(solution(fit))
        if shown:
            yield _progress(steps, predictor, builder.alpha, sample)
        return fit._replace(predictor=predictor, chosen=tuple(sorted(builder.chosen.items(), key=_as_in_a_heading)))

    def descend_on(self, units: Units, points: Sample, task: Task, alpha: float) -> Training:
        """The output weights by gradient descent. Its predictors take the units' outputs as their terms."""

        def surface_over(outputs: Sample) -> LinearSurface:
            scales, penalty = np.ones(len(units.widths)), ridge_on(units, alpha)
            return LinearSurface.over(outputs, task.family, task.design.intercept, self.standardise, scales, penalty)

        return descended(self, units.sample(points), surface_over, task)

    def usual_steps(self, surface: Surface) -> int:
        return min(super().usual_steps(surface), MOST_PASSES if self.batch(surface.rows) < surface.rows else MOST_STEPS)

    def review(self, fit: Fit, sample: Sample, task: Task) -> Review:
        network = fit.predictor
        assert isinstance(network, RadialPredictor)
        points, ending = network.space.sample(sample), fit.ending
        alpha = dict(fit.chosen)["alpha"] if isinstance(self.alpha, str) else self.alpha
        notices = too_few_to_choose(fit, sample)
        notices += [self._on_count(network, points), self._on_widths(network)]
        if ending.separated:
            notices.append(
                "Separation: the units predict some rows perfectly, so their weights have no finite estimate. "
                "Set alpha to auto or above 0."
            )
        elif not alpha and len(network.units.widths) + task.design.intercept >= len(sample):
            notices.append(
                "With as many weights as rows and no penalty, the network can pass through every row, and says "
                "little about new ones. Use fewer centres, or set alpha to auto."
            )
        if self.solver != "exact":
            best = solution(output_weights(network.units, points, task.family, task.design.intercept, alpha))
            reached, least = (
                2 * _objective(each, alpha, sample)[1] for each in (network, network._replace(output=best))
            )
            name = "penalised " * bool(alpha) + task.family.loss_name
            ending, _, notice = judge_descent(ending, reached, least, AT_THE_OPTIMUM * null_loss(sample, task), name)
            notices.append(notice)
        return Review(ending, tuple(filter(None, notices)), "a network's weights belong to its units, not to terms")

    def _on_count(self, network: RadialPredictor, points: Sample) -> str:
        count = len(network.units.widths)
        if isinstance(self.centres, str) or count >= self.centres:
            return ""
        found = len(distinct(points.X, np.arange(len(points)), self.centres))
        causes = [f"the rows have only {counted(found, 'distinct input')}"] * (found < self.centres)
        causes += ["no other unit adds anything"] * (count < found)
        return f"The network has {counted(count, 'centre')} and not {self.centres:,}, since {listed(causes)}."

    def _on_widths(self, network: RadialPredictor) -> str:
        if self.width in WIDTH_RULES and len(network.units.widths) == 1:
            return (
                f"The {self.width} rule needs two centres, and there is one, so its width is taken from the spread "
                "of the rows. Use more centres, or give a width."
            )
        if self.width in ("auto", "alternating") or not network.covered.fault:
            return ""
        if network.covered.fault == "too small":
            return (
                f"The widths are too small: {network.covered.unreached:.0%} of the training rows are out of "
                "reach, and all get much the same prediction. Use wider or more units, or set width to auto."
            )
        return (
            "The widths are too large: every unit gives nearly the same on every row, so the network can hardly "
            "follow local detail. Use narrower units, or set width to auto."
        )

    def objective(self, family: Family) -> str:
        units, penalty = "Σ w g(|x − c|)", "" if self.alpha == 0 else " + α Σw²/2"
        kernel = f"g(u) = {KERNELS[self.kernel].formula}"
        if family.squared:
            return f"Σ(y − b − {units})² / 2n{penalty},  {kernel}"
        return f"deviance / 2n{penalty},  {family.link_name}(μ) = b + {units},  {kernel}"

    def describe(self, family: Family) -> str:
        count = "" if isinstance(self.centres, str) else f"{self.centres:,} "
        parts = [
            self.name
            + f" ({self.kernel})" * (self.kernel != "gaussian")
            + f" by {self.solver}" * (self.solver != "exact"),
            "a centre on each row" if self.placement == "rows" else f"{count}centres by {self.placement}",
        ]
        for name, value in (("width", self.width), ("alpha", self.alpha)):
            if value != "auto":
                parts.append(f"{name} {value if isinstance(value, str) else brief(value)}")
        return ", ".join(parts)


def _built(
    builder: Builder, space: Space, shown_on: Sample | None
) -> Generator[Progress | str, None, tuple[Units, int]]:
    """The finished units and the steps taken. With rows to show them on, steps are shown with exact weights."""
    building, step, due, task = builder.build(), 0, 0.0, builder.task
    while True:
        try:
            stage = next(building)
        except StopIteration as end:
            return end.value, step
        if isinstance(stage, str):
            yield stage
            continue
        if shown_on is None or step < due:
            yield "placing centres"
        else:
            units = stage if isinstance(stage, Units) else builder.units(stage)
            output = solution(
                output_weights(units, builder.pilot, task.family, task.design.intercept, builder.shown_alpha(units))
            )
            network = RadialPredictor(space, units, output, Coverage.of(units, builder.points.X))
            yield _progress(step, network, builder.alpha, shown_on)
            due = step * (2 if len(shown_on) * len(units.widths) > MANY_OUTPUTS else 1 + SHOWN_GAP)
        step += 1


def _objective(network: RadialPredictor, alpha: float, sample: Sample) -> tuple[float, float]:
    """The loss, and the objective."""
    loss, weights = network.loss(sample), network.output.weights
    return loss, (loss + alpha * float(weights @ weights)) / 2 if alpha else loss / 2


def _progress(step: int, network: RadialPredictor, alpha: float, sample: Sample) -> Progress:
    return Progress(State(step, network, *_objective(network, alpha, sample)), itself)


def _read_as(network: Callable[[LinearPredictor], Predictor], training: Training) -> Training:
    """The same training, with each step read as the whole network."""
    return mapped(lambda progress: progress._replace(read=partial(_composed, network, progress.read)), training)


def _composed(outer: Callable[[Any], Predictor], inner: Callable[[Any], Any], weights: Any) -> Predictor:
    return outer(inner(weights))


def _as_in_a_heading(choice: tuple[str, float]) -> int:
    return ("centres", "radius", "width", "alpha").index(choice[0])
