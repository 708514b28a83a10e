"""The frames of one run, and its charts as they stood at any of them."""

from bisect import bisect_right

import numpy as np

from tuilab.charts import fits
from tuilab.charts.chart import Axis, Chart, Series, extent
from tuilab.charts.frames import Frame, Opening
from tuilab.charts.terrain import Terms
from tuilab.charts.weights import named_lines
from tuilab.engine.arrays import Floats

# Beyond this many steps the early ones, where most happens, would be squeezed into a corner.
MOST_LINEAR_STEPS = 100
# A loss that spans more than this factor is shown on a log axis.
WIDEST_LINEAR_LOSS = 100
# A fold's two marks stand a little to each side, or equal errors would hide one of them.
APART = 0.17


class Reel:
    """Each chart is None if the run has nothing of that kind.

    `at` is the place of the last frame to show, and by default all are shown. Axes fit all the frames, so they
    hold still during a replay. They also fit the run `before`, whose curves show faintly.
    """

    def __init__(self) -> None:
        self.before: Reel | None = None
        self.opening: Opening | None = None
        self.terms: Terms | None = None
        self.frames: list[Frame] = []
        self.steps = 0  # the first so many frames are the steps of the first fit
        self.fold_ends: list[int] = []

    def follow(self, before: "Reel") -> None:
        self.before, before.before = before, None

    def add(self, item: Opening | Terms | Frame) -> None:
        if isinstance(item, Opening):
            self.opening = item
        elif isinstance(item, Terms):
            self.terms = item
        else:
            if not item.outcome and self.steps == len(self.frames):
                self.steps += 1
            elif item.outcome and item.fold is not None:
                self.fold_ends.append(len(self.frames))
            self.frames.append(item)

    @property
    def weighed(self) -> list[Frame]:
        """The frames of the first fit that have weights: its steps, or if it took none, its end."""
        return [frame for frame in self.frames[: self.steps or 1] if frame.weights is not None]

    def loss_chart(self, at: int | None = None, flipped: bool = False) -> Chart | None:
        """The loss is on a log axis if it spans much, or the other way if `flipped`."""
        if not self.opening or not self.steps:
            return None
        steps = self.frames[: self.steps]
        shown = slice(None if at is None else at + 1)
        x, (train, held_out) = _numbers(steps), _losses(steps)
        series = [Series(x[shown], train[shown], "line", "train", "train")]
        if not np.isnan(held_out).all():
            series.append(Series(x[shown], held_out[shown], "marked line", "held", "held out"))
        heights, earlier = [train, held_out], self.before.frames[: self.before.steps] if self.before else []
        if earlier and _along_alpha(earlier) == _along_alpha(steps):
            series.insert(0, Series(_numbers(earlier), _losses(earlier)[0], "line", "muted", "before"))
            # A run that blew up would flatten this one.
            x, heights = np.append(x, series[0].x), [*heights, np.minimum(series[0].y, earlier[0].loss)]
        values = np.concatenate(heights)
        low, high = extent(values) or (0.0, 1.0)
        up = Axis("linear", (low, high))
        # A log axis that followed the training loss far below the held-out loss would flatten that one's turn.
        least = (extent(held_out) or (low, high))[0]
        if (low > 0 and WIDEST_LINEAR_LOSS * least < high) != flipped:
            up = Axis("log", extent(values[values > 0]))
        return Chart(f"{self.opening.loss_name} {self._by}", tuple(series), _across(x, steps), up)

    def weights_chart(self, at: int) -> Chart | None:
        if not self.terms or len(frames := self.weighed) < 2 or not self.terms.scales.any():
            return None
        shown = np.flatnonzero(self.terms.scales)
        x, weights = _numbers(frames), (np.array([frame.weights for frame in frames]) * self.terms.scales)[:, shown]
        count = bisect_right([frame.step for frame in frames], self.frames[min(at, self.steps - 1)].step)
        order = np.argsort(-np.abs(weights[-1]), kind="stable")
        lines = named_lines(x[:count], weights[:count], [self.terms.names[j] for j in shown], order)
        note, up = "standardised" * (len(shown) < len(self.terms.names)), Axis(limits=extent(weights.ravel()))
        return Chart(f"weights {self._by}", tuple(lines), _across(x, frames), up, note)

    def fold_chart(self, at: int | None = None) -> Chart | None:
        if not self.opening or not self.fold_ends:
            return None
        folds = [self.frames[place] for place in self.fold_ends]
        shown = slice(None if at is None else bisect_right(self.fold_ends, at))
        x = np.array([frame.fold for frame in folds], float) + 1
        train, held_out = _losses(folds)
        series = (
            Series(x[shown] - APART, train[shown], "points", "train", "train"),
            Series(x[shown] + APART, held_out[shown], "crosses", "held", "held out"),
        )
        across = Axis(limits=(0.5, self.opening.folds + 0.5), whole=True)
        up = Axis(limits=extent(train, held_out, np.zeros(1)))
        return Chart(f"{self.opening.loss_name} by fold", series, across, up)

    def fit_chart(self, at: int = -1, view: str | int | None = None) -> Chart | None:
        """In one of the backdrop's views, or else its first."""
        if not self.opening or not self.frames:
            return None
        backdrop, frame = self.opening.backdrop, self.frames[at]
        choices = fits.views(backdrop)
        view = view if view is not None and view in choices else choices[0]
        chart = fits.fit_chart(backdrop, frame.snapshot, view, frame.held_out)
        before = self.before
        if isinstance(view, str) and view not in backdrop.discrete and before and before.opening and before.frames:
            grid, curve = before.opening.backdrop.grids.get(view), before.frames[-1].snapshot.curves.get(view)
            if grid is not None and curve is not None:
                ghost = Series(grid.astype(float), curve, "line", "muted", "before")
                return fits.with_lines(chart, ghost)
        return chart

    @property
    def _by(self) -> str:
        assert self.opening
        first = self.frames[0]
        which = f", fold {first.fold + 1}" if first.fold is not None and self.opening.folds > 1 else ""
        return f"by {'alpha' if _along_alpha(self.frames[: self.steps]) else self.opening.step_name}{which}"


def steps_axis(last: float) -> Axis:
    return Axis("log1p" if last > MOST_LINEAR_STEPS else "linear", (0, max(last, 1)), whole=True)


def _along_alpha(frames: list[Frame]) -> bool:
    """Whether the steps are those of a path, which runs from the strongest penalty to the weakest."""
    return all(frame.alpha for frame in frames)


def _across(x: Floats, frames: list[Frame]) -> Axis:
    return Axis("log", extent(x)) if _along_alpha(frames) else steps_axis(x.max())


def _numbers(frames: list[Frame]) -> Floats:
    along_alpha = _along_alpha(frames)
    return np.array([frame.alpha if along_alpha else frame.step for frame in frames], float)


def _losses(frames: list[Frame]) -> Floats:
    return np.array([(frame.loss, frame.held_out_loss) for frame in frames], float).T
