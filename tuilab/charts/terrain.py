"""The loss over the one or two weights that travel most, and a solver's path across it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tuilab.charts.chart import Axis, Chart, Series
from tuilab.engine.arrays import Floats
from tuilab.engine.design import INTERCEPT
from tuilab.engine.events import Event, Finished, FoldDone, Step, Trial
from tuilab.engine.fits import LinearPredictor, Progress
from tuilab.engine.sample import Sample, scattered

CURVE_POINTS, PLANE_POINTS = 121, 25
CONTOURS, CONTOUR_POINTS = 4, 150
# Only the first and the latest steps are joined up, or a long zigzag would be one blot.
JOINED = 7
MARGIN = 0.25
# A weight that travels less than this share of the furthest is standing still.
STILL = 1e-6
# The loss is measured hundreds of times, so on at most so many rows: of a linear model, and of a network.
MOST_ROWS, MOST_NETWORK_ROWS = 20_000, 500
# A diverging path is followed for one step, and on until its loss is this many times the first.
STEEPEST = 30
# What the intercept is called when it is measured at the means of the terms.
LEVEL = "(level)"


class Terms(NamedTuple):
    """What the weights of a run are called, and what each is multiplied by to be standardised."""

    names: list[str]
    scales: Floats


def weights_of(progress: Progress) -> Floats | None:
    """A linear model's coefficients, or a network's weights if they are one vector."""
    weights = progress.state.weights
    if isinstance(predictor := progress.read(weights), LinearPredictor):
        return predictor.coefficients
    return weights if isinstance(weights, np.ndarray) and weights.ndim == 1 else None


def terms_of(trial: Trial, linear: bool, size: int) -> Terms:
    if linear:
        return Terms([INTERCEPT, *trial.design.labels], np.append(0.0, trial.training.summary.deviations[:-1]))
    return Terms([f"w{j + 1}" for j in range(size)], np.ones(size))


@dataclass(frozen=True, eq=False)
class Terrain:
    """`losses` lie over `sides`, one for each of the `names`, with the other weights as they ended.

    `path` is (frames, sides), and `heights` is the loss under it.
    """

    names: list[str]
    sides: list[Floats]
    losses: Floats
    path: Floats
    heights: Floats
    others: int

    def chart(self, at: int, loss_name: str) -> Chart:
        path = self.path[: at + 1]
        across, up = (Axis(limits=(side[0], side[-1]), stretches=False) for side in (self.sides[0], self.sides[-1]))
        if len(self.sides) == 1:
            ground = Series(self.sides[0], self.losses, "line", "muted")
            x, y, up = path[:, 0], self.heights[: at + 1], Axis(limits=(self.losses.min(), self.losses.max()))
        else:
            ground, (x, y) = Series(*self._contours(), "dots", "muted"), path.T
        joined = np.minimum(np.arange(len(x)), np.arange(len(x))[::-1]) <= JOINED
        line, now = (
            Series(np.where(joined, x, np.nan), y, "line", "train", "path"),
            Series(x[-1:], y[-1:], "points", "fit", "now"),
        )
        series = ground, Series(x, y, "dots", "train"), line, now
        title = f"surface: {' by '.join(reversed(self.names))}"
        return Chart(title, series, across, up, f"{self.others:,} held" if self.others else loss_name)

    def _contours(self) -> tuple[Floats, Floats]:
        """Dots where the grid's lines cross levels that would be evenly spaced rings on a bowl."""
        heights = np.sqrt(self.losses - self.losses.min())
        top = np.quantile(heights, 0.7) or 1.0
        fine = np.linspace(0, PLANE_POINTS - 1, CONTOUR_POINTS)
        spread = np.maximum(0, 1 - np.abs(fine[:, None] - np.arange(PLANE_POINTS)))
        bands = np.minimum(spread @ heights @ spread.T * CONTOURS / top, 1.5 * CONTOURS).astype(int)
        rows, columns = np.nonzero((bands[:-1, :-1] != bands[1:, :-1]) | (bands[:-1, :-1] != bands[:-1, 1:]))
        x, y = (np.linspace(side[0], side[-1], CONTOUR_POINTS) for side in self.sides)
        return x[columns], y[rows]


def survey(events: Iterable[Event], path: Floats, centred: bool) -> Terrain | None:
    """For the first fit among the events, whose `weights_of` went along `path`.

    If `centred`, as when terms are standardised, the intercept follows the weights so that the mean stays put.
    """
    for event in events:
        if isinstance(event, Step):
            if (weights := weights_of(event.progress)) is None:
                continue
            trial, predictor = event.trial, event.fitted.predictor
            if not isinstance(predictor, LinearPredictor):
                read, rows = event.progress.read, _some(trial.training, MOST_NETWORK_ROWS)
                terms = terms_of(trial, False, len(weights))
                return _terrain(path, terms.names, np.ptp(path, axis=0), lambda v: read(v).loss(rows))  # noqa: B023
        elif isinstance(event, FoldDone):
            trial, predictor = event.trial, event.fit.predictor
        elif isinstance(event, Finished):
            trial, predictor = Trial(None, event.result.design, event.result.sample, None), event.result.fit.predictor
        else:
            continue
        return _linear(trial, predictor, path, centred) if isinstance(predictor, LinearPredictor) else None
    return None


def _linear(trial: Trial, predictor: LinearPredictor, path: Floats, centred: bool) -> Terrain | None:
    sample, (names, scales) = trial.training, terms_of(trial, True, 0)
    rows = sample if type(predictor) is LinearPredictor and predictor.family.squared else _some(sample, MOST_ROWS)
    centres = sample.summary.means[:-1] * (centred and trial.design.intercept)
    path = np.column_stack([path[:, 0] + path[:, 1:] @ centres, path[:, 1:]])
    names = [LEVEL if centres.any() else INTERCEPT, *names[1:]]
    jumped, still = len(path) == 1, np.allclose(path, path[0], rtol=STILL, atol=0)
    if still:
        # Solved in one jump, or begun at the answer. The view reaches back to weights of zero.
        path = np.vstack([path[:1] * (np.arange(len(names)) == 0) * (len(names) > 1), path])
    units = np.append(trial.design.intercept, scales[1:])
    travel = np.ptp(path, axis=0) * units
    # With terms to show, the intercept gets a side only if one is left over.
    travel[0] = min(travel[0], 2 * STILL * travel[1:].max(initial=0) or travel[0])

    def loss(v: Floats) -> float:
        return predictor._replace(intercept=float(v[0] - v[1:] @ centres), weights=v[1:]).loss(rows)

    terrain = _terrain(path, names, travel, loss, units if centred else None)
    if terrain and still and not jumped:
        return replace(terrain, path=terrain.path[1:], heights=terrain.heights[1:])
    return terrain


def _terrain(
    path: Floats, names: list[str], travel: Floats, loss: Callable[[Floats], float], units: Floats | None = None
) -> Terrain | None:
    """Measured in `units`, if there are any, both sides are equally long, so that a round bowl looks round."""
    order = np.argsort(-travel, kind="stable")
    moving = order[travel[order] > STILL * travel.max(initial=0)]
    if not len(moving):
        return None
    chosen = np.sort(moving[:2])
    with np.errstate(all="ignore"):
        losses = np.array([loss(v) for v in path])
        end = path[np.nanargmin(losses)] if losses[-1] > losses[0] else path[-1]

        def at(place: Iterable[float]) -> float:
            v = end.copy()
            v[chosen] = list(place)
            return loss(v)

        first_step = (np.arange(len(path)) == 1) & np.isfinite(losses)
        seen = path[first_step | ~(losses > STEEPEST * losses[0])][:, chosen]
        # The end of the path is in the middle, so that a valley shows both its sides.
        reach = (1 + MARGIN) * np.maximum(
            np.abs(seen - end[chosen]).max(axis=0), 1e-9 * np.ptp(path[:, chosen], axis=0)
        )
        if units is not None:
            reach = (reach * units[chosen]).max() / units[chosen]
        points = CURVE_POINTS if len(chosen) == 1 else PLANE_POINTS
        sides = [np.linspace(middle - r, middle + r, points) for middle, r in zip(end[chosen], reach, strict=True)]
        grid = np.stack(np.meshgrid(*sides), axis=-1)
        ground, heights = (np.apply_along_axis(at, -1, places) for places in (grid, path[:, chosen]))
    highest = ground[np.isfinite(ground)].max(initial=0)
    ground = np.nan_to_num(ground, nan=highest, posinf=highest)
    return Terrain([names[j] for j in chosen], sides, ground, path[:, chosen], heights, len(moving) - len(chosen))


def _some(sample: Sample, most: int) -> Sample:
    return sample.take(scattered(most, len(sample))) if len(sample) > most else sample
