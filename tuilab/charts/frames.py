"""A run as a bounded number of small frames, fit to be drawn, replayed or sent to another process."""

import time
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from tuilab.charts.backdrop import Backdrop, Camera, Snapshot
from tuilab.charts.gauges import Gauge, gauges
from tuilab.charts.terrain import Terms, terms_of, weights_of
from tuilab.engine.arrays import Floats, Mask
from tuilab.engine.events import Event, Finished, FoldDone, Started, Step, Trial
from tuilab.engine.fits import Diverged, LinearPredictor, Predictor
from tuilab.engine.folds import Folds
from tuilab.engine.result import Result
from tuilab.engine.verdict import error

# So many steps are all kept, and then ever fewer: each kept step is this share later than the last.
ALL_KEPT, THINNING = 60, 0.03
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
    score_name: str


@dataclass(frozen=True, eq=False)
class Frame:
    """A model during or after one fit. `fold` is None for the fit to all rows.

    `held_out` marks the backdrop's rows that this fit does not see. A finished fit has its `outcome` and the
    `reason` for that, and `score` pools the folds so far. Only frames of the first fit have `weights`.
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
    reason: str = ""
    score: float | None = None
    weights: Floats | None = None
    gauges: tuple[Gauge, ...] = ()


def record(events: Iterable[Event]) -> Iterator[Opening | Terms | Frame | Result]:
    """The steps of the first fit, the end of each fit, and the result."""
    events = iter(events)
    started = next(events)
    assert isinstance(started, Started)
    problem, folds = started
    recorder, model, target = _Recorder(Backdrop.of(problem), folds), problem.experiment.model, problem.blueprint.target
    loss_name = model.loss_name(problem.family) + f" of {target.label}" * target.transformed
    yield Opening(
        recorder.backdrop,
        folds.count if folds else 0,
        loss_name,
        model.step_name,
        "log loss" if target.classes else "RMSE",
    )
    try:
        for event in events:
            if isinstance(event, Step):
                yield from recorder.step(event)
            elif isinstance(event, FoldDone):
                yield from recorder.fold(event)
            elif isinstance(event, Finished):
                yield from recorder.finish(event.result)
                yield event.result
    except Diverged:
        yield from recorder.catch_up()
        raise


class _Recorder:
    def __init__(self, backdrop: Backdrop, folds: Folds | None) -> None:
        self.backdrop, self.folds, self.camera = backdrop, folds, Camera(backdrop)
        self.started, self.spent = time.monotonic(), 0.0
        self.first_fit, self.named = True, False
        self.first_loss: float | None = None
        self.skipped: Step | None = None
        self.next_step = 0.0
        self.last_sent = time.monotonic()
        self.losses = self.weight = 0.0

    def step(self, step: Step) -> Iterator[Terms | Frame]:
        if self.first_fit:
            self.skipped = step
            if step.number >= self.next_step and self._has_time():
                self.next_step = step.number * (1 + THINNING * (step.number >= ALL_KEPT))
                yield from self.catch_up()
        elif time.monotonic() > self.last_sent + HEARTBEAT_SECONDS and self._has_time():
            yield self._frame(step)

    def fold(self, done: FoldDone) -> Iterator[Terms | Frame]:
        yield from self.catch_up()
        trial, scores, predictor = done.trial, done.scores, done.fit.predictor
        weights = yield from self._solved(trial, predictor)
        weight = len(scores.actual) if scores.weights is None else float(scores.weights.sum())
        self.losses, self.weight = (
            self.losses + weight * (scores.mse if scores.log_loss is None else scores.log_loss),
            self.weight + weight,
        )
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
                reason=done.fit.ending.detail,
                score=(self.losses / self.weight) ** (0.5 if scores.log_loss is None else 1),
                weights=weights,
            )

    def finish(self, result: Result) -> Iterator[Terms | Frame]:
        yield from self.catch_up()
        weights = yield from self._solved(Trial(None, result.design, result.sample, None), result.fit.predictor)
        loss, score = result.fit.predictor.loss(result.sample), error(result.validation) if result.validation else None
        yield Frame(
            None,
            result.fit.steps,
            loss,
            None,
            self.camera.take(result.fitted),
            None,
            outcome=result.review.ending.word,
            reason=result.review.ending.detail,
            score=score,
            weights=weights,
        )

    def catch_up(self) -> Iterator[Terms | Frame]:
        if self.skipped:
            step, self.skipped = self.skipped, None
            weights = weights_of(step.progress)
            if weights is not None and not self.named:
                self.named = True
                yield terms_of(step.trial, isinstance(step.fitted.predictor, LinearPredictor), len(weights))
            yield self._frame(step, weights)

    def _solved(self, trial: Trial, predictor: Predictor) -> Generator[Terms, None, Floats | None]:
        """End a fit. If it is the first and took no steps, these are the only weights of the run."""
        first, self.first_fit = self.first_fit, False
        if not first or self.named or not isinstance(predictor, LinearPredictor):
            return None
        yield terms_of(trial, True, 0)
        return predictor.coefficients

    def _has_time(self) -> bool:
        return self.spent < FREE_SECONDS + SHARE_OF_TIME * (time.monotonic() - self.started)

    def _frame(self, step: Step, weights: Floats | None = None) -> Frame:
        start, state = time.monotonic(), step.progress.state
        fitted, held_out = step.fitted, step.trial.held_out
        self.first_loss = step.loss if self.first_loss is None else self.first_loss
        frame = Frame(
            step.fold,
            step.number,
            step.loss,
            None if held_out is None else fitted.predictor.loss(held_out),
            self.camera.take(fitted),
            None if step.fold is None else self._held_out(step.fold),
            state.rate,
            state.alpha,
            weights=weights,
            gauges=tuple(gauges(state, step.progress.limits, self.first_loss)),
        )
        self.last_sent = time.monotonic()
        self.spent += self.last_sent - start
        return frame

    def _held_out(self, fold: int) -> Mask:
        assert self.folds
        marked = np.zeros(self.backdrop.total, bool)
        marked[self.folds.held_out(fold)] = True
        return marked[self.backdrop.rows]
