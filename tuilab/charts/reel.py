"""The frames of one run, and its charts as they stood at any of them."""

from bisect import bisect_right

import numpy as np

from tuilab.charts import fits
from tuilab.charts.chart import Axis, Chart, Series, extent
from tuilab.charts.frames import Frame, Opening
from tuilab.engine.arrays import Floats

# Beyond this many steps the early ones, where most happens, would be squeezed into a corner.
MOST_LINEAR_STEPS = 100
# A loss that spans more than this factor is shown on a log axis.
WIDEST_LINEAR_LOSS = 100
# A fold's two marks stand a little to each side, or equal errors would hide one of them.
APART = 0.17


class Reel:
    """Each chart is a list of one, or empty if the run has nothing of that kind.

    `at` is the place of the last frame to show, and by default all are shown. Axes fit all the frames, so
    they hold still during a replay.
    """

    def __init__(self) -> None:
        self.opening: Opening | None = None
        self.frames: list[Frame] = []
        self.steps = 0  # the first so many frames are the steps of the first fit
        self.fold_ends: list[int] = []

    def add(self, item: Opening | Frame) -> None:
        if isinstance(item, Opening):
            self.opening = item
            return
        if not item.outcome and self.steps == len(self.frames):
            self.steps += 1
        elif item.outcome and item.fold is not None:
            self.fold_ends.append(len(self.frames))
        self.frames.append(item)

    def loss_chart(self, at: int | None = None) -> list[Chart]:
        if not self.opening or not self.steps:
            return []
        steps = self.frames[: self.steps]
        shown = slice(None if at is None else at + 1)
        x = np.array([frame.step for frame in steps], float)
        train, held_out = _losses(steps)
        series = [Series(x[shown], train[shown], "line", "train", "train")]
        if not np.isnan(held_out).all():
            series.append(Series(x[shown], held_out[shown], "marked line", "held", "held out"))
        low, high = extent(train, held_out) or (0.0, 1.0)
        across = Axis("log1p" if x[-1] > MOST_LINEAR_STEPS else "linear", (0, max(x[-1], 1)), whole=True)
        up = Axis("log" if 0 < WIDEST_LINEAR_LOSS * low < high else "linear", (low, high))
        which = f", fold {steps[0].fold + 1}" if steps[0].fold is not None and self.opening.folds > 1 else ""
        by = f"by {self.opening.step_name}" if steps[-1].alpha is None else "as alpha falls"
        return [Chart(f"{self.opening.loss_name} {by}{which}", tuple(series), across, up)]

    def fold_chart(self, at: int | None = None) -> list[Chart]:
        if not self.opening or not self.fold_ends:
            return []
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
        return [Chart(f"{self.opening.loss_name} by fold", series, across, up)]

    def fit_chart(self, at: int = -1, view: int = 0) -> list[Chart]:
        """`view` counts through the backdrop's views."""
        if not self.opening or not self.frames:
            return []
        backdrop, frame = self.opening.backdrop, self.frames[at]
        choices = fits.views(backdrop)
        return [fits.fit_chart(backdrop, frame.snapshot, choices[view % len(choices)], frame.held_out)]


def _losses(frames: list[Frame]) -> Floats:
    return np.array([(frame.loss, frame.held_out_loss) for frame in frames], float).T
