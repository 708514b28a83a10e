"""The sigmoid network with one hidden layer, trained by back-propagation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from tuilab.engine.families import Family
from tuilab.engine.fits import Busy, BusyTraining, Fit
from tuilab.engine.models.base import Model, Review, Task
from tuilab.engine.models.descending import descended
from tuilab.engine.models.linear_review import null_loss
from tuilab.engine.networks.conditioning import Conditioning
from tuilab.engine.networks.judging import FEWEST_ROWS_TO_CHOOSE, LIGHT_ALPHA, too_few_to_choose
from tuilab.engine.networks.perceptron import NetworkSurface
from tuilab.engine.networks.space import Space
from tuilab.engine.sample import Sample, scattered
from tuilab.engine.settings import declared, setting
from tuilab.engine.solvers.descent import GRADIENT_SOLVERS, Descent, Surface
from tuilab.engine.text import brief

# With more rows than this, Adam takes them in batches, and alpha is chosen on so many of them.
MANY_ROWS, LARGE_BATCH = 2_000, 256
# A network's loss falls for ever, ever more slowly, so a fit is planned to take about this many steps.
ADAM_STEPS, PLAIN_STEPS = 800, 5_000
UPDATES_IN_BATCHES, FEWEST_PASSES, MOST_PASSES = 20_000, 10, 2_000
PILOTS, PILOT_STEPS = 3, 200
# The first pilot's penalty, as a multiple of 1/rows, and the range within which alpha is kept.
FIRST_PENALTY, LEAST_ALPHA, MOST_ALPHA = 0.1, 1e-9, 1.0
# The evidence takes the units as fixed, though they bend towards the noise, so its alpha is too low by about this.
CAUTION = 2
# A network that leaves this share of the mean's loss has learned nothing.
NOTHING_LEARNED = 0.98

START, BATCH_SIZE = (declared(Descent)[name] for name in ("start", "batch_size"))


@dataclass(frozen=True, kw_only=True)
class MLP(Descent, Conditioning, Model):
    """A neural network with one hidden layer of sigmoid units."""

    name = "mlp"
    hidden: int = setting(32, "How many sigmoid units the hidden layer has.", int, at_least=1, at_most=1_000)
    solver: str = setting("adam", "Which kind of gradient descent finds the weights.", words=GRADIENT_SOLVERS)
    batch_size: int | str = setting(
        "auto",
        "Rows in each update. Auto: 32 for minibatch, 256 for adam on many rows.",
        int,
        words=BATCH_SIZE.words,
        at_least=1,
        when=BATCH_SIZE.when,
    )
    start: str = setting("normal", START.help, words=START.words)

    def train(self, sample: Sample, task: Task) -> BusyTraining:
        space = Space.learned(task.scaling or sample.summary, task.design, self.standardise)

        def surface_over(alpha: float, rows: Sample) -> NetworkSurface:
            return NetworkSurface(rows, space, task.family, task.design.intercept, self.hidden, alpha)

        alpha = (yield from _by_evidence(surface_over, sample, task)) if isinstance(self.alpha, str) else self.alpha
        # Only with Adam's own rate does a slow fall mean that little is left. Plain steps crawl over plateaus.
        until_level = self.solver == "adam" and self.max_steps == self.learning_rate == self.decay == "auto"
        fit = yield from descended(self, sample, partial(surface_over, alpha), task, until_level)
        return fit._replace(chosen=(("alpha", alpha),) if isinstance(self.alpha, str) else ())

    def batch(self, rows: int) -> int:
        if self.solver == "adam" and self.batch_size == "auto" and rows > MANY_ROWS:
            return LARGE_BATCH
        return super().batch(rows)

    def usual_steps(self, surface: Surface) -> int:
        if (batch := self.batch(surface.rows)) < surface.rows:
            return min(max(UPDATES_IN_BATCHES * batch // surface.rows, FEWEST_PASSES), MOST_PASSES)
        return min(ADAM_STEPS if self.solver == "adam" else PLAIN_STEPS, super().usual_steps(surface))

    def review(self, fit: Fit, sample: Sample, task: Task) -> Review:
        notices, ending = too_few_to_choose(fit, sample), fit.ending
        if self.start == "zero":
            ending = ending._replace(reason="stalled") if ending.reason == "converged" else ending
            notices.append(
                "From zero weights all hidden units are alike and have no gradient, so the network stays a constant. "
                "Start from normal or uniform weights."
            )
        elif fit.predictor.loss(sample) > NOTHING_LEARNED * null_loss(sample, task) > 0:
            notices.append(
                "The network fits hardly better than the mean. Either the terms say little, or the descent is on a "
                "plateau or in a local minimum. Try more steps, more hidden units, a smaller alpha or another seed."
            )
        return Review(ending, tuple(notices), "a network's weights belong to its units, not to terms")

    def objective(self, family: Family) -> str:
        network, penalty = "Σ w s(a + u·x)", "" if self.alpha == 0 else " + α Σv²/2"
        weights = "" if self.alpha == 0 else ",  v = a, u and w, scaled"
        if family.squared:
            return f"Σ(y − b − {network})² / 2n{penalty},  s = sigmoid{weights}"
        return f"deviance / 2n{penalty},  {family.link_name}(μ) = b + {network}{weights}"

    def describe(self, family: Family) -> str:
        numbers = {"rate": self.learning_rate, "alpha": self.alpha}
        given = [f"{name} {brief(value)}" for name, value in numbers.items() if not isinstance(value, str)]
        return ", ".join([f"{self.name} by {self.solver}", f"{self.hidden:,} hidden", *given])


def _by_evidence(surface_over: Callable[[float, Sample], NetworkSurface], sample: Sample, task: Task) -> Busy[float]:
    """MacKay's rule (Bayesian interpolation, 1992), applied after each of a few short fits.

    With γ = Σ λ/(λ + alpha) over the curvatures λ, the number of weights that the rows determine,
    alpha = γ σ² / (n |v|²). The noise σ² is n MSE/(n - γ), or 1 for a binary target.
    """
    if len(sample) < FEWEST_ROWS_TO_CHOOSE:
        return LIGHT_ALPHA
    pilot = sample if len(sample) <= MANY_ROWS else sample.take(scattered(MANY_ROWS, len(sample)))
    rows, brief_fit = len(pilot), MLP(max_steps=PILOT_STEPS)
    alpha = FIRST_PENALTY / rows
    for _ in range(PILOTS):
        for state, *_ in descended(brief_fit, pilot, partial(surface_over, alpha), task):  # noqa: B007
            yield "choosing alpha"
        surface = surface_over(alpha, pilot)
        curvatures = surface.curvature_spectrum(state.weights)
        determined = float((curvatures / (curvatures + alpha)).sum())
        noise = state.loss / surface.spread**2 / max(rows - determined - 1, 1) if surface.family.squared else 1 / rows
        size = float(state.weights[1:] @ state.weights[1:])
        alpha = min(max(CAUTION * determined * noise / size, LEAST_ALPHA), MOST_ALPHA) if size else MOST_ALPHA
    return alpha * rows / len(sample)
