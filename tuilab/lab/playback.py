"""Replays a run's frames at a pace that a person can follow, however fast the engine made them."""

import math

from tuilab.charts.frames import Frame
from tuilab.charts.reel import Reel
from tuilab.engine.text import brief, number

# Playing from step s to step e·s takes this long, so the first steps are slow and a long tail is quick.
SECONDS_PER_E_FOLD = 0.9
STEPS_SEEN_SINGLY, STEP_SECONDS = 15, 0.15
SECONDS_FOR_FOLDS = 1.5
LONGEST_FOLD_SECONDS = 0.2
BAR_CELLS = 10


class Playback:
    """`at` is the place of the frame on show. `working` is true until the engine has sent its last frame."""

    def __init__(self) -> None:
        self.reel = Reel()
        self.at = 0
        self.paused = False
        self.working = True
        self.failure = ""
        self._time_in_hand = 0.0

    @property
    def at_end(self) -> bool:
        return self.at >= len(self.reel.frames) - 1

    @property
    def frame(self) -> Frame | None:
        return self.reel.frames[self.at] if self.reel.frames else None

    def advance(self, seconds: float) -> None:
        """Time spent waiting for the engine counts too, so a slow fit is shown as it happens."""
        if self.paused:
            return
        self._time_in_hand += seconds
        while not self.at_end and self._time_in_hand >= (wait := self._wait_before(self.at + 1)):
            self._time_in_hand -= wait
            self.at += 1

    def seek(self, at: int) -> None:
        self.at, self._time_in_hand = max(0, min(at, len(self.reel.frames) - 1)), 0.0

    def skip(self) -> None:
        """To the latest frame, and from there on keep up with the engine."""
        self.seek(len(self.reel.frames))
        self.paused, self._time_in_hand = False, math.inf

    def _wait_before(self, at: int) -> float:
        frames = self.reel.frames
        if at < self.reel.steps:
            wait = SECONDS_PER_E_FOLD * math.log((frames[at].step + 3) / (frames[at - 1].step + 3))
            return max(wait, STEP_SECONDS) if at <= STEPS_SEEN_SINGLY else wait
        if not frames[at].outcome:
            return 0.0
        return min(LONGEST_FOLD_SECONDS, SECONDS_FOR_FOLDS / max(len(self.reel.fold_ends), 1))

    def status(self) -> list[tuple[str, str]]:
        """Pieces of the status line, each with its ink."""
        frame, opening = self.frame, self.reel.opening
        if self.paused:
            state = ("paused", "warning")
        elif self.working or not self.at_end:
            state = ("training", "train")
        else:
            state = (self.failure, "error") if self.failure or not frame else (frame.outcome, "good")
        pieces = [(state[0].ljust(9), state[1])]
        if frame and opening:
            if frame.step or not frame.outcome:
                pieces.append((f"step {frame.step:,}".ljust(11), "plain"))
            if opening.folds:
                done = opening.folds if frame.fold is None else frame.fold + bool(frame.outcome)
                filled = BAR_CELLS * done // opening.folds
                pieces.append((f"folds {done:,}/{opening.folds:,} {'█' * filled}{'░' * (BAR_CELLS - filled)}", "plain"))
            scored = (each for each in self.reel.frames[self.at :: -1] if each.rmse is not None)
            if latest := next(scored, None):
                pieces.append((f"held-out RMSE {number(latest.rmse)}", "held"))
        return pieces

    def feed(self, lines: int) -> list[list[str]]:
        """A header, then the latest frames."""
        loss = self.reel.opening.loss_name if self.reel.opening else "loss"
        rows = [["fit", "step", f"train {loss}", "held out", ""]]
        for frame in self.reel.frames[max(0, self.at + 1 - lines) : self.at + 1]:
            which = "all rows" if frame.fold is None else f"fold {frame.fold + 1:,}"
            dials = {"rate": frame.rate, "alpha": frame.alpha}
            remark = frame.outcome or ", ".join(f"{name} {brief(value, 3)}" for name, value in dials.items() if value)
            step = "-" if frame.outcome and not frame.step else f"{frame.step:,}"
            rows.append([which, step, number(frame.loss, 6), number(frame.held_out_loss, 6), remark])
        return rows
