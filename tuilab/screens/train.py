"""The Train screen: loss and fit as they change, and the folds as they come in."""

import time
from collections.abc import Iterator
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from tuilab.charts.chart import Chart
from tuilab.engine.errors import counted
from tuilab.engine.text import padded
from tuilab.lab.playback import Playback
from tuilab.lab.session import Session
from tuilab.screens.pane import Pane
from tuilab.screens.widgets.branches import Branches
from tuilab.screens.widgets.lines import Line, Lines
from tuilab.screens.widgets.plot import Plot

FRAME_SECONDS = 0.1
FEED_WIDTHS = (10, 6, 21, 11)
# In a pane of this size, the folds get a chart of their own.
WIDE, TALL = 110, 29


class Feed(Lines):
    def __init__(self, session: Session, branches: Branches) -> None:
        super().__init__(id="feed")
        self.session, self.branches = session, branches

    def lines(self, width: int, height: int) -> Iterator[Line]:
        if (playback := self.session.playback) is None:
            return
        yield [(f" {text} ", ink) for text, ink in playback.status()]
        coverage = playback.frame.snapshot.remark if playback.frame else ""
        if reading := self.branches.in_full if self.branches.display else coverage and f"coverage: {coverage}":
            yield [(f" {reading}", "fit")]
        for place, (*cells, remark) in enumerate(playback.feed(height - 2 - bool(reading))):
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
        Binding(
            "left",
            "along(-1)",
            "fit view",
            key_display="←→",
            tooltip="Draw the fit along another column, or another way.",
        ),
        Binding("right", "along(1)", show=False),
        Binding("v", "swap", "left view", tooltip="Show the loss by step, the loss by fold, or a tree."),
        Binding("f", "fold", "fold", tooltip="Fold or unfold the tree's branch under the cursor, which ↑↓ move."),
        Binding("up", "climb(-1)", show=False),
        Binding("down", "climb(1)", show=False),
        Binding("x", "app.cancel", "cancel", tooltip="Stop the engine at once; ctrl+c does too."),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session, "train")
        self.branches = Branches("branches")
        self.loss, self.fit, self.folds, self.feed = (
            Plot(id="loss"),
            Plot(id="fit"),
            Plot(id="folds"),
            Feed(session, self.branches),
        )
        self.branches.display = self._had_tree = False
        self._along = self._turn = 0
        self._drawn: object = None
        self._last_tick = 0.0

    def compose(self) -> ComposeResult:
        yield Horizontal(self.branches, self.loss, self.fit, id="train-charts")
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
            self.folds.display = self.branches.display = False
            self.loss.display = True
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
            self._turn,
            self.size,
        )
        self.feed.repaint()
        if state == self._drawn:
            return
        self._drawn = state
        roomy = self.size.width >= WIDE and self.size.height >= TALL
        branches = playback.frame.snapshot.branches if playback.frame else ()
        # None stands for the tree, which comes first where there is one.
        panes = [*[None] * bool(branches), *reel.loss_chart(at), *reel.fold_chart(at)]
        turn = self._turn % max(len(panes), 1)
        main, *others = (panes[turn:] + panes[:turn]) or [Chart("")]
        others = [chart for chart in others if chart]
        self.branches.display, self.loss.display = main is None, main is not None
        self.folds.display = roomy and bool(others)
        if main is None:
            self.branches.grow(branches)
            self.feed.repaint()
        for plot, shown in ((self.loss, [main]), (self.folds, others), (self.fit, reel.fit_chart(at, self._along))):
            if shown and shown[0] and shown[0].series:
                plot.show(shown[0])
            else:
                plot.say("working…" if playback.working else playback.failure or "Solved in one go, with no folds.")
        if self._had_tree != self.branches.display:
            self._had_tree = self.branches.display
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("fold", "climb") or self.branches.display

    def action_fold(self) -> None:
        self.branches.fold()

    def action_climb(self, rows: int) -> None:
        self.branches.action_move(rows)
        self.feed.repaint()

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
        self._turn += 1
        self.sync()
