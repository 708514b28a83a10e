"""Replays a run's frames at a pace that a person can follow, however fast the engine made them."""

import math

from tuilab.charts.frames import Frame
from tuilab.charts.reel import Reel
from tuilab.engine import Experiment

# Playing from step s to step e·s takes this long, so the first steps are slow and a long tail is quick.
SECONDS_PER_E_FOLD = 0.9
STEPS_SEEN_SINGLY, STEP_SECONDS = 15, 0.15
SECONDS_FOR_FOLDS = 1.5
LONGEST_FOLD_SECONDS = 0.2
SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8)


class Playback:
    """`at` is the place of the frame on show. `working` is true until the engine has sent its last frame.

    It is `outdated` while the run that will replace it gets going. `chosen` is what auto settings came to.
    """

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.reel = experiment, Reel()
        self.at, self.speed = 0, 1.0
        self.paused = self.outdated = False
        self.working = True
        self.failure = ""
        self.chosen: dict[str, float] = {}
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
        self._time_in_hand += seconds * self.speed
        while not self.at_end and self._time_in_hand >= (wait := self._wait_before(self.at + 1)):
            self._time_in_hand -= wait
            self.at += 1

    def seek(self, at: int) -> None:
        self.at, self._time_in_hand = max(0, min(at, len(self.reel.frames) - 1)), 0.0

    def skip(self) -> None:
        """To the latest frame, and from there on keep up with the engine."""
        self.seek(len(self.reel.frames))
        self.paused, self._time_in_hand = False, math.inf

    def play_or_pause(self) -> None:
        """At the end, play again."""
        again = self.at_end and not self.working
        self.seek(0 if again else self.at)
        self.paused = not (again or self.paused)

    def step(self, frames: int) -> None:
        self.seek(self.at + frames)
        self.paused = self.working or not self.at_end

    def change_speed(self, rungs: int) -> None:
        self.speed = SPEEDS[max(0, min(SPEEDS.index(self.speed) + rungs, len(SPEEDS) - 1))]

    @property
    def moving(self) -> bool:
        return self.working or not (self.at_end or self.paused)

    def _wait_before(self, at: int) -> float:
        frames = self.reel.frames
        if at < self.reel.steps:
            wait = SECONDS_PER_E_FOLD * math.log((frames[at].step + 3) / (frames[at - 1].step + 3))
            return max(wait, STEP_SECONDS) if at <= STEPS_SEEN_SINGLY else wait
        if not frames[at].outcome:
            return 0.0
        return min(LONGEST_FOLD_SECONDS, SECONDS_FOR_FOLDS / max(len(self.reel.fold_ends), 1))
