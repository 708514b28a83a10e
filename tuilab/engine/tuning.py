"""The path of a penalised fit over alpha, and the choice of alpha by cross-validation within the training rows."""

import math
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.families import Family
from tuilab.engine.fits import LinearPredictor, Progress, State, drained
from tuilab.engine.models.base import Task
from tuilab.engine.penalties import Penalty
from tuilab.engine.sample import Partition, Sample
from tuilab.engine.solvers import irls
from tuilab.engine.solvers.glm_paths import glm_paths
from tuilab.engine.solvers.penalised import least_squares_paths
from tuilab.engine.summary import PIECE_VALUES

ALPHAS = 60
FEWEST_ALPHAS_A_DECADE, MOST_ALPHAS = 6, 240
# The last alpha, as a share of the one at which a penalty begins to let go. With more terms than rows, a lasso
# passes through every row long before.
DEPTH, WIDE_DEPTH = 1e-5, 1e-3
# A ridge penalty this many times the total curvature leaves next to nothing of the weights.
CRUSHING = 100
# Slow paths are solved, scored and shown this many alphas at a time.
STAGE = 5
# A slow path ends once alpha is this many times below the best, if the held-out loss is clearly worse there.
PAST_THE_BEST = 10


class Trace(NamedTuple):
    """Falling alphas, and at each the coefficients (intercept first) on all the rows.

    With inner folds, also the mean held-out loss and its standard error.
    """

    alphas: Floats
    coefficients: Floats
    held_out: Floats | None = None
    errors: Floats | None = None

    def best(self, one_standard_error: bool) -> int:
        """The place of the least held-out loss, or of the largest alpha within a standard error of it."""
        if self.held_out is None or self.errors is None:
            return 0
        least = int(self.held_out.argmin())
        allowance = self.errors[least] if one_standard_error else 0
        return int((self.held_out <= self.held_out[least] + allowance).argmax())


def trace(
    sample: Sample, task: Task, l1_ratio: float, standardise: bool, given: float | None = None, onward: bool = True
) -> Generator[Progress, None, Trace]:
    """Follow the path from the largest alpha down, showing each fit to all the rows.

    Without a `given` alpha the inner folds are fitted too. With one, the path passes through it, and goes
    further only if `onward`.
    """
    family, intercept = task.family, task.design.intercept
    partition = Partition(sample, task.inner_folds(sample)) if given is None and len(sample) > 1 else None
    samples = [sample]
    if partition:
        samples = [*map(partition.training, range(partition.folds.count)), sample]
    # The folds' summaries come first, since that of all the rows then costs nothing.
    summaries = [each.summary for each in samples]
    penalty = Penalty(0.0, l1_ratio, np.array([task.scales(each, standardise) for each in samples]))
    if partition and not family.squared:
        # The same rows in the folds' order, so that only one copy of them is made.
        sample = partition.sorted
        sample.summary = summaries[-1]
    overall = Penalty(0.0, l1_ratio, penalty.scales[-1])
    null = _null_fit(sample, family, intercept)
    alphas = _alphas(sample, null, intercept, overall)
    if given:
        alphas = np.concatenate([alphas[alphas > given], [given], alphas[(alphas < given) & onward]])
    stages: Iterator[Floats]
    if family.squared:
        stages = least_squares_paths(summaries, intercept, penalty, alphas, STAGE)
    else:
        stages = glm_paths(sample, partition.folds if partition else None, null, intercept, penalty, alphas, STAGE)
    coefficients, scores = np.empty((0, len(null.weights) + 1)), np.empty((2, 0))
    for stage in stages:
        yield from _steps(stage[-1], len(coefficients), alphas, sample, family, overall)
        coefficients = np.concatenate([coefficients, stage[-1]])
        if partition:
            scores = np.concatenate([scores, _held_out(partition, family, stage[:-1])], axis=1)
            best = scores[0].argmin()
            if alphas[best] > PAST_THE_BEST * alphas[len(coefficients) - 1] and scores[0, -1] > scores[:, best].sum():
                break
    return Trace(alphas[: len(coefficients)], coefficients, *(scores if partition else ()))


def _steps(
    points: Floats, first: int, alphas: Floats, sample: Sample, family: Family, penalty: Penalty
) -> Iterator[Progress]:
    """Some successive points of the path, the first of which is at `alphas[first]`."""
    alphas, losses = alphas[first : first + len(points)], _losses(sample, family, points)
    objectives = losses / 2 + alphas * penalty.size(points[:, 1:])
    for k, (alpha, loss, objective) in enumerate(
        zip(alphas.tolist(), losses.tolist(), objectives.tolist(), strict=True)
    ):
        yield Progress(State(first + k, (points[k], family), loss, objective, alpha=alpha), _predictor)


def _predictor(weights: tuple[Floats, Family]) -> LinearPredictor:
    coefficients, family = weights
    return LinearPredictor(float(coefficients[0]), coefficients[1:], family)


def _null_fit(sample: Sample, family: Family, intercept: bool) -> LinearPredictor:
    """The best fit with all weights 0, or where the family does not allow that, a start that it does."""
    zero = LinearPredictor(0.0, np.zeros(len(sample.summary.means) - 1), family)
    if family.squared:
        return zero._replace(intercept=float(sample.summary.means[-1]) * intercept)
    if not intercept and math.isfinite(zero.loss(sample)):
        return zero
    start = irls.null_model(sample, family, intercept)
    if not intercept or sample.offset is None:
        return start
    bare = Sample([], sample.y, sample.weights, sample.offset)
    level = irls.solution(drained(irls.train(bare, True, start._replace(weights=np.empty(0))))).intercept
    return zero._replace(intercept=level)


def _alphas(sample: Sample, null: LinearPredictor, intercept: bool, penalty: Penalty) -> Floats:
    """Evenly spaced in logarithm, from where the weights are nothing to where the penalty is.

    The L1 part is measured against the gradient at the null model and the L2 part against the curvature there.
    """
    summary, family = sample.summary, null.family
    rows = summary.factor if intercept else summary.uncentred()
    sizes = np.linalg.norm(rows[:, :-1], axis=0) / penalty.scales / summary.weight**0.5
    if family.squared:
        pulls, curvature = rows[:, -1] @ rows[:, :-1] / summary.weight, 1.0
    else:
        working, residuals = family.working(sample.y, null.predict(sample.X, sample.offset))
        pull = working * residuals * (1 if sample.weights is None else sample.weights)
        pulls = (pull @ sample.X - intercept * pull.sum() * summary.means[:-1]) / summary.weight
        curvature = sample.mean(working)
    if not len(sizes := sizes[sizes > 0]):
        return np.ones(1)
    ranges = []
    if penalty.l1_ratio and (hardest := float(np.abs(pulls / penalty.scales).max())):
        depth = DEPTH if len(sample) > len(sizes) else WIDE_DEPTH
        ranges.append(np.array([1 + 1e-9, depth * sizes.min() / sizes.max()]) * hardest / penalty.l1_ratio)
    if penalty.l1_ratio < 1:
        ends = np.array([CRUSHING * sizes @ sizes, DEPTH * sizes.min() ** 2])
        ranges.append(ends * curvature / (1 - penalty.l1_ratio))
    first, last = np.min(ranges, axis=0) if ranges else (0.0, 0.0)
    if not 0 < last < first < np.inf:
        return np.ones(1)
    count = min(MOST_ALPHAS, max(ALPHAS, round(FEWEST_ALPHAS_A_DECADE * math.log10(first / last))))
    return first * (last / first) ** np.linspace(0, 1, count)


def _losses(sample: Sample, family: Family, coefficients: Floats, by_rows: bool = False) -> Floats:
    """The mean deviance for each row of coefficients; infinite where some mean is impossible."""
    if family.squared and not by_rows:
        return sample.summary.mean_square(coefficients[:, 0], coefficients[:, 1:])
    losses, step = np.zeros(len(coefficients)), PIECE_VALUES // len(coefficients)
    for start in range(0, len(sample), step):
        some = sample.take(slice(start, start + step))
        eta = coefficients[:, 1:] @ some.X.T + coefficients[:, :1]
        deviances = family.deviances(some.y, family.mean(eta if some.offset is None else eta + some.offset))
        losses += deviances.sum(axis=1) if some.weights is None else deviances @ some.weights
    return np.where(np.isnan(losses), np.inf, losses / sample.weight)


def _held_out(partition: Partition, family: Family, coefficients: Floats) -> Floats:
    """For coefficients (folds, alphas, 1 + terms): the pooled held-out loss at each alpha, and its standard error."""
    count = partition.folds.count
    if family.squared and partition.well_conditioned:
        parts = partition.moments
        signed = np.concatenate([coefficients[:, :, 1:], np.full((*coefficients.shape[:2], 1), -1.0)], axis=2)
        sizes = parts.weight[:count]
        bias = coefficients[:, :, 0] + np.matvec(signed, parts.means[:count])
        losses = np.vecdot(signed @ parts.scatter[:count], signed) / sizes[:, None] + bias**2
    else:
        held = [partition.held_out(fold) for fold in range(count)]
        sizes = np.array([each.weight for each in held])
        losses = np.array([_losses(held[fold], family, coefficients[fold], by_rows=True) for fold in range(count)])
    with np.errstate(all="ignore"):
        mean = sizes @ losses / sizes.sum()
        variance = sizes @ (losses - mean) ** 2 / sizes.sum() / max(count - 1, 1)
    return np.array([mean, np.sqrt(np.where(np.isfinite(variance), variance, 0))])
