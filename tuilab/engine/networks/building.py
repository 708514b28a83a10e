"""Building an RBF network's units by a recipe, with whatever it leaves open chosen on the training rows."""

from collections import deque
from collections.abc import Generator, Iterator
from functools import cached_property

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.design import LARGEST_MATRIX_BYTES
from tuilab.engine.errors import TuilabError, counted
from tuilab.engine.fits import Busy
from tuilab.engine.folds import SOLVER_STREAM
from tuilab.engine.models.base import Task
from tuilab.engine.networks import centres as placing
from tuilab.engine.networks.judging import FEWEST_ROWS_TO_CHOOSE, LIGHT_ALPHA, Judge, Verdict
from tuilab.engine.networks.recipe import WIDTH_RULES, Recipe
from tuilab.engine.networks.refining import refined
from tuilab.engine.networks.search import best_count, best_width, radius_of
from tuilab.engine.networks.units import Units, squared_distances
from tuilab.engine.networks.widths import by_neighbours, by_spread
from tuilab.engine.sample import Sample

# Choices, and the placements that are slow, are made on a random sample of at most this many rows.
MOST_PILOT_ROWS = 5_000
# Auto tries up to so many centres, whose cost grows with their cube. It tries half as many for a binary target,
# and half again where trials are judged on folds, unless the rows are plenty.
MOST_CENTRES, PLENTY_OF_ROWS = 512, 2_000
# Refined centres each do the work of several fixed ones, and overfit sooner.
MOST_REFINED_CENTRES = 32
FEWEST_CANDIDATES = 1_000
# More rows than the sample's need a weaker penalty in proportion, but below this share it may no longer be firm.
MOST_EASING = 0.25
# Solving holds about this many squares of the centres, and this many copies of the outputs that it needs at once.
SQUARES_HELD, COPIES_HELD = 8, 3


class Builder:
    """`points` are the training rows in the network's space, and `weakest` is the judge's.

    `streamed` says that the output weights will be found without holding the outputs on all rows.
    """

    def __init__(self, recipe: Recipe, points: Sample, task: Task, streamed: bool, weakest: float) -> None:
        self.recipe, self.points, self.task, self.weakest = recipe, points, task, weakest
        self.rows_held = min(len(points), MOST_PILOT_ROWS) if streamed else len(points)
        self.random = np.random.default_rng([task.seed, SOLVER_STREAM])
        self.order = self.random.permutation(len(points))
        self.alpha = 0.0 if isinstance(recipe.alpha, str) else recipe.alpha
        self.width = 0.0 if isinstance(recipe.width, str) else recipe.width
        self.chosen: dict[str, float] = {}

    def build(self) -> Generator[Floats | Units | str, None, Units]:
        """Yield the centres as they move or are added, then any refined units, and settle `alpha` on the way."""
        recipe = self.recipe
        for centres in (yield from self._placing()):
            yield centres
        if "centres" in self.chosen:
            self.chosen["centres"] = len(centres)
        if recipe.placement not in ("k-means", "random") and self._open:
            self._adopt((yield from self._verdict(centres)))
        units = self.units(centres)
        if recipe.width == "alternating":
            del self.chosen["width"]
            family, intercept = self.task.family, self.task.design.intercept
            for units in refined(self.units(centres), self.pilot, family, intercept, self.alpha, recipe.refinements):
                yield units
        return units

    def units(self, centres: Floats) -> Units:
        """With the recipe's widths. While one is yet to be chosen, the neighbours rule stands in for it."""
        recipe = self.recipe
        if self.width:
            widths = np.full(len(centres), self.width)
        elif recipe.width == "spread":
            widths = by_spread(centres, self.radius)
        elif recipe.width == "nearest":
            widths = recipe.gamma * by_neighbours(centres, 1, self.radius)
        else:
            widths = by_neighbours(centres, recipe.neighbours, self.radius)
        return Units(recipe.kernel, centres, widths)

    def shown_alpha(self, units: Units) -> float:
        """`alpha`, or a light one while that is yet to be chosen."""
        pending = self.recipe.alpha == "auto" and "alpha" not in self.chosen
        return _light_alpha(units) if pending else self.alpha

    @cached_property
    def pilot(self) -> Sample:
        return self.points if len(self.points) <= MOST_PILOT_ROWS else self.points.take(self._pilot_rows)

    @cached_property
    def radius(self) -> float:
        return radius_of(self.pilot.X)

    @cached_property
    def judge(self) -> Judge:
        keys = None if self.task.keys is None else self.task.keys[self._pilot_rows]
        alpha = None if isinstance(self.recipe.alpha, str) else self.recipe.alpha
        return Judge.of(self.pilot, self.task._replace(keys=keys), alpha, self.weakest)

    @property
    def _pilot_rows(self) -> Indices:
        return np.sort(self.order[:MOST_PILOT_ROWS])

    @property
    def _tunes_width(self) -> bool:
        return self.recipe.width in ("auto", "alternating")

    @property
    def _open(self) -> bool:
        return self._tunes_width or self.recipe.alpha == "auto"

    def _placing(self) -> Busy[Iterator[Floats]]:
        """Makes the choices that must come first, and gives the steps of placing the centres."""
        recipe, X = self.recipe, self.points.X
        if recipe.placement == "rows":
            return self._one_by_one(placing.distinct(X, np.arange(len(X)), len(X)))
        if recipe.placement == "incremental":
            radius = recipe.radius
            if isinstance(radius, str):
                radius = self.chosen["radius"] = self._covering_radius((yield from self._best_trial()).units.centres)
            return self._incremental(radius)
        count = yield from self._count()
        if recipe.placement == "ols":
            return self._by_least_squares(count)
        start = self._start(count)
        if recipe.placement == "random":
            return self._one_by_one(start)
        return placing.k_means(X, self.points.weights, start)

    def _start(self, count: int) -> Floats:
        """So many different rows, or all that there are. The same count always gives the same rows."""
        if self.recipe.placement != "random" and count < len(self.pilot):
            draws = np.random.default_rng([self.task.seed, SOLVER_STREAM, 1]).random(count)
            if len(start := placing.spread_out(self.pilot.X, draws)) == count:
                return start
        return placing.distinct(self.points.X, self.order, count)

    def _count(self) -> Busy[int]:
        """How many centres to place. Any width and alpha that are open are chosen with it, on trial centres."""
        asked = self.recipe.centres
        if isinstance(asked, str):
            best = yield from self._best_trial()
            self._adopt(best)
            count = len(best.units.widths)
            if len(self.points) >= 2 * len(self.pilot) and self.recipe.placement != "ols":
                # All the rows can bear more centres than the sample that chose them.
                count = min(2 * count, self._most)
            self.chosen["centres"] = count
            return count
        if not self._fits_in_memory(asked):
            asked = self._checked(len(placing.distinct(self.points.X, self.order, asked)))
        if self._open:
            self._adopt((yield from self._trial(asked, None)))
        return asked

    @property
    def _most(self) -> int:
        halvings = (not self.task.family.squared) + (bool(self.judge.folds) and len(self.pilot) < PLENTY_OF_ROWS)
        most = MOST_REFINED_CENTRES if self.recipe.width == "alternating" else MOST_CENTRES // 2**halvings
        while most > 1 and not self._fits_in_memory(most):
            most //= 2
        return most

    def _best_trial(self) -> Busy[Verdict]:
        if len(self.points) < FEWEST_ROWS_TO_CHOOSE:
            return self._trial(len(self.points), None)
        return best_count(self._trial, self._most)

    def _trial(self, count: int, near: Verdict | None) -> Busy[Verdict]:
        return self._verdict(self._trial_centres(count), near)

    def _trial_centres(self, count: int) -> Floats:
        """They owe nothing to the target, so they stand in for those of ols, whose held-out error is flattered."""
        centres = self._start(count)
        if self.recipe.placement == "random":
            return centres
        return deque(placing.k_means(self.pilot.X, self.pilot.weights, centres), maxlen=1)[0]

    def _verdict(self, centres: Floats, near: Verdict | None = None) -> Busy[Verdict]:
        yield f"trying {counted(len(centres), 'centre')}"
        if len(self.points) < FEWEST_ROWS_TO_CHOOSE:
            return Verdict(0.0, _light_alpha(self.units(centres)), self.units(centres))
        if self._tunes_width and not self.width:
            return (yield from best_width(self.judge, self.recipe.kernel, centres, near))
        return self.judge.verdict(self.units(centres), near)

    def _adopt(self, verdict: Verdict) -> None:
        if self._tunes_width:
            self.width = self.chosen["width"] = float(verdict.units.widths.max())
        if self.recipe.alpha == "auto":
            eased = 1.0 if self.weakest else max(len(self.pilot) / len(self.points), MOST_EASING)
            self.alpha = self.chosen["alpha"] = verdict.alpha * eased

    def _one_by_one(self, centres: Floats) -> Iterator[Floats]:
        return (centres[: count + 1] for count in range(self._checked(len(centres))))

    def _by_least_squares(self, count: int) -> Iterator[Floats]:
        candidates = placing.distinct(self.points.X, self.order, max(FEWEST_CANDIDATES, count))
        width = self.width
        if self.recipe.width in WIDTH_RULES:
            width = float(np.median(self.units(self._trial_centres(count)).widths))
        units = Units(self.recipe.kernel, candidates, np.full(len(candidates), width))
        return placing.orthogonal_least_squares(self.pilot, units, count, self.task.design.intercept)

    def _incremental(self, radius: float) -> Iterator[Floats]:
        recipe, X = self.recipe, self.pilot.X
        start = placing.distinct(self.points.X, self.order, min(recipe.first_centres, len(X)))
        orders = (self.random.permutation(len(X)) for _ in range(recipe.centre_passes))
        for centres in placing.incremental(X, orders, start, radius, recipe.centre_rate, recipe.centre_decay):
            self._checked(len(centres))
            yield centres

    def _covering_radius(self, centres: Floats) -> float:
        """One that gives about as many centres as these: the distance within which they have nearly all rows."""
        squares = np.quantile(squared_distances(centres, self.pilot.X).min(axis=0), 0.9)
        return max(float(abs(squares)) ** 0.5, float(by_neighbours(centres, 1, self.radius).min()) / 2)

    def _bytes(self, count: int) -> int:
        return 8 * count * (SQUARES_HELD * count + COPIES_HELD * self.rows_held)

    def _fits_in_memory(self, count: int) -> bool:
        return self._bytes(count) <= LARGEST_MATRIX_BYTES

    def _checked(self, count: int) -> int:
        if not self._fits_in_memory(count):
            raise TuilabError(
                f"{counted(count, 'centre')} on {counted(len(self.points), 'row')} would take "
                f"{self._bytes(count) / 2**30:,.0f} GiB, and the limit is {LARGEST_MATRIX_BYTES // 2**30} GiB. "
                "Use placement k-means with centres auto, which keeps to a few hundred."
            )
        return count


def _light_alpha(units: Units) -> float:
    return LIGHT_ALPHA * float(units.peaks.mean()) ** 2
