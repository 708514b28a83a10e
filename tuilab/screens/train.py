"""The Train screen: loss and fit as they change, and the folds as they come in."""

import time
from collections.abc import Iterator
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from tuilab.engine.errors import counted
from tuilab.engine.text import padded
from tuilab.lab.playback import Playback
from tuilab.lab.session import Session
from tuilab.screens.pane import Pane
from tuilab.screens.widgets.lines import Line, Lines
from tuilab.screens.widgets.plot import Plot

FRAME_SECONDS = 0.1
FEED_WIDTHS = (10, 6, 21, 11)
# In a pane of this size, the folds get a chart of their own.
WIDE, TALL = 110, 29


class Feed(Lines):
    def __init__(self, session: Session) -> None:
        super().__init__(id="feed")
        self.session = session

    def lines(self, width: int, height: int) -> Iterator[Line]:
        if (playback := self.session.playback) is None:
            return
        yield [(f" {text} ", ink) for text, ink in playback.status()]
        for place, (*cells, remark) in enumerate(playback.feed(height - 2)):
            text = " " + "".join(padded(cell, FEED_WIDTHS[j], right=j > 0) for j, cell in enumerate(cells)) + "   "
            yield [(text + remark, "plain")] if place else [(text, "muted"), self._pointer()]

    def _pointer(self) -> tuple[str, str]:
        if (findings := self.session.findings) is None:
            return "", "plain"
        if findings.notices:
            return f"5: results, {counted(len(findings.notices), 'notice')}", "warning"
        return "5: results", "good"


class TrainPane(Pane, can_focus=True):
    """Watch the fit. The engine runs at full speed, and this is a replay paced for the eye: the first fold step
    by step, then each other fold, then the fit to all rows. The results are ready as soon as the engine is.

    A held-out loss that rises while the training loss falls is overfitting.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pause", "pause", tooltip="Pause or play; at the end, play again."),
        Binding("comma", "step(-1)", "step", key_display=",.", tooltip="Go back or forward one frame."),
        Binding("full_stop", "step(1)", show=False),
        Binding("enter", "skip", "end", tooltip="Skip to the latest frame."),
        Binding("left", "along(-1)", "fit along", key_display="←→", tooltip="Draw the fit along another column."),
        Binding("right", "along(1)", show=False),
        Binding("v", "swap", "loss/folds", tooltip="Swap the loss by step and the loss by fold."),
        Binding("x", "app.cancel", "cancel", tooltip="Stop the engine at once; ctrl+c does too."),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session, "train")
        self.loss, self.fit, self.folds, self.feed = Plot(id="loss"), Plot(id="fit"), Plot(id="folds"), Feed(session)
        self._along, self._swapped = 0, False
        self._drawn: object = None
        self._last_tick = 0.0

    def compose(self) -> ComposeResult:
        yield Horizontal(self.loss, self.fit, id="train-charts")
        yield Horizontal(self.feed, self.folds, id="train-feed")

    def on_mount(self) -> None:
        self._clock = self.set_interval(FRAME_SECONDS, self._tick, pause=True)

    def on_resize(self) -> None:
        self.sync()

    def sync(self) -> None:
        playback = self.session.playback
        self._last_tick = time.monotonic()
        self._clock.resume()
        if playback is None:
            self.loss.say("Press r to train.", "loss")
            self.fit.say("To watch it descend, set the solver to gd on the Model screen (3).", "fit")
            self.folds.display = False
            self.feed.repaint()
        else:
            self._draw(playback)

    def _tick(self) -> None:
        playback, now = self.session.playback, time.monotonic()
        if playback and self.display:
            playback.advance(now - self._last_tick)
            self._draw(playback)
        self._last_tick = now
        if not (playback and self.display and (playback.working or not (playback.at_end or playback.paused))):
            self._clock.pause()

    def _draw(self, playback: Playback) -> None:
        reel, at = playback.reel, playback.at
        state = (
            playback,
            at,
            len(reel.frames),
            bool(reel.opening),
            playback.working,
            self._along,
            self._swapped,
            self.size,
        )
        self.feed.repaint()
        if state == self._drawn:
            return
        self._drawn = state
        charts = [*reel.loss_chart(at), *reel.fold_chart(at)][:: -1 if self._swapped else 1]
        roomy = self.size.width >= WIDE and self.size.height >= TALL
        self.folds.display = roomy and bool(reel.steps and reel.opening and reel.opening.folds)
        for plot, shown in (
            (self.loss, charts[:1]),
            (self.folds, charts[1:]),
            (self.fit, reel.fit_chart(at, self._along)),
        ):
            if shown:
                plot.show(shown[0])
            else:
                plot.say("working…" if playback.working else playback.failure or "Solved in one go, with no folds.")

    def action_pause(self) -> None:
        if playback := self.session.playback:
            if playback.at_end and not playback.working:
                playback.seek(0)
                playback.paused = False
            else:
                playback.paused = not playback.paused
            self.sync()

    def action_step(self, frames: int) -> None:
        if playback := self.session.playback:
            playback.seek(playback.at + frames)
            playback.paused = playback.working or not playback.at_end
            self.sync()

    def action_skip(self) -> None:
        if playback := self.session.playback:
            playback.skip()
            self.sync()

    def action_along(self, change: int) -> None:
        self._along += change
        self.sync()

    def action_swap(self) -> None:
        self._swapped = not self._swapped
        self.sync()
