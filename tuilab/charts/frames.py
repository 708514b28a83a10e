"""A run as a bounded number of small frames, fit to be drawn, replayed or sent to another process."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from tuilab.charts.backdrop import Backdrop, Camera, Snapshot
from tuilab.engine.arrays import Mask
from tuilab.engine.events import Event, Finished, FoldDone, Started, Step
from tuilab.engine.result import Result
from tuilab.engine.validation import Folds

# Every step is kept at first, then ever fewer: each kept step is this share later than the last.
THINNING = 0.03
# Of the fits after the first, a step is kept only this often, to show that work goes on.
HEARTBEAT_SECONDS = 0.25
MOST_FOLDS = 200
# Frames of a large model are slow to make. After the first seconds, they get this share of the time.
FREE_SECONDS, SHARE_OF_TIME = 1.0, 0.15


@dataclass(frozen=True, eq=False)
class Opening:
    backdrop: Backdrop
    folds: int
    loss_name: str
    step_name: str


@dataclass(frozen=True, eq=False)
class Frame:
    """A model during or after one fit. `fold` is None for the fit to all rows.

    `held_out` marks the backdrop's rows that this fit does not see. A finished fit has its `outcome`, and
    `rmse` pools the folds so far.
    """

    fold: int | None
    step: int
    loss: float
    held_out_loss: float | None
    snapshot: Snapshot
    held_out: Mask | None
    rate: float | None = None
    alpha: float | None = None
    outcome: str = ""
    rmse: float | None = None


def record(events: Iterable[Event]) -> Iterator[Opening | Frame | Result]:
    """The steps of the first fit, the end of each fit, and the result."""
    recorder = None
    for event in events:
        if isinstance(event, Started):
            problem, folds = event
            recorder = _Recorder(Backdrop.of(problem), folds)
            model = problem.experiment.model
            yield Opening(
                recorder.backdrop, folds.count if folds else 0, model.loss_name(problem.family), model.step_name
            )
        elif recorder and isinstance(event, Step):
            yield from recorder.step(event)
        elif recorder and isinstance(event, FoldDone):
            yield from recorder.fold(event)
        elif recorder and isinstance(event, Finished):
            yield from recorder.finish(event.result)
            yield event.result


class _Recorder:
    def __init__(self, backdrop: Backdrop, folds: Folds | None) -> None:
        self.backdrop, self.folds, self.camera = backdrop, folds, Camera(backdrop)
        self.started, self.spent = time.monotonic(), 0.0
        self.first_fit = True
        self.skipped: Step | None = None
        self.next_step = 0.0
        self.last_sent = time.monotonic()
        self.squares = self.weight = 0.0

    def step(self, step: Step) -> Iterator[Frame]:
        if self.first_fit:
            self.skipped = step
            if step.number >= self.next_step and self._has_time():
                self.next_step = step.number * (1 + THINNING)
                yield from self._catch_up()
        elif time.monotonic() > self.last_sent + HEARTBEAT_SECONDS and self._has_time():
            yield self._frame(step)

    def fold(self, done: FoldDone) -> Iterator[Frame]:
        yield from self._catch_up()
        self.first_fit = False
        trial, scores, predictor = done.trial, done.scores, done.fit.predictor
        weight = len(scores.actual) if scores.weights is None else float(scores.weights.sum())
        self.squares, self.weight = self.squares + weight * scores.mse, self.weight + weight
        assert self.folds and trial.held_out and trial.fold is not None
        if trial.fold % (1 + self.folds.count // MOST_FOLDS) == 0:
            self.last_sent = time.monotonic()
            yield Frame(
                trial.fold,
                done.fit.steps,
                predictor.loss(trial.training),
                predictor.loss(trial.held_out),
                self.camera.take(done.fitted),
                self._held_out(trial.fold),
                outcome=done.fit.ending.word,
                rmse=(self.squares / self.weight) ** 0.5,
            )

    def finish(self, result: Result) -> Iterator[Frame]:
        yield from self._catch_up()
        loss, rmse = result.fit.predictor.loss(result.sample), result.validation.rmse if result.validation else None
        yield Frame(
            None,
            result.fit.steps,
            loss,
            None,
            self.camera.take(result.fitted),
            None,
            outcome=result.review.ending.word,
            rmse=rmse,
        )

    def _catch_up(self) -> Iterator[Frame]:
        if self.skipped:
            yield self._frame(self.skipped)
            self.skipped = None

    def _has_time(self) -> bool:
        return self.spent < FREE_SECONDS + SHARE_OF_TIME * (time.monotonic() - self.started)

    def _frame(self, step: Step) -> Frame:
        start, state = time.monotonic(), step.progress.state
        fitted, held_out = step.fitted, step.trial.held_out
        frame = Frame(
            step.fold,
            step.number,
            step.loss,
            None if held_out is None else fitted.predictor.loss(held_out),
            self.camera.take(fitted),
            None if step.fold is None else self._held_out(step.fold),
            state.rate,
            state.alpha,
        )
        self.last_sent = time.monotonic()
        self.spent += self.last_sent - start
        return frame

    def _held_out(self, fold: int) -> Mask:
        assert self.folds
        marked = np.zeros(self.backdrop.total, bool)
        marked[self.folds.held_out(fold)] = True
        return marked[self.backdrop.rows]
