"""The Train screen: the fit as it changes, the transport that replays it, and the knobs."""

import time
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget

from tuilab.charts.chart import Chart
from tuilab.engine.text import shown
from tuilab.lab import readouts
from tuilab.lab.playback import Playback
from tuilab.lab.sheet import Paragraph
from tuilab.lab.stage import FIT_VIEWS, Remark, Stage
from tuilab.screens.console import console
from tuilab.screens.pane import Desk, Pane, Sight
from tuilab.screens.widgets.branches import Branches
from tuilab.screens.widgets.plot import Plot
from tuilab.screens.widgets.readout import Readout
from tuilab.screens.widgets.words import Page, Words

FRAME_SECONDS = 0.1
# From the first height a pane has a feed of steps, and from the second, if it is wide, a third chart beside that.
FEED_HEIGHT, TALL, WIDE = 20, 29, 110
TRANSPORT = ("pause", "step", "rewind", "skip", "speed", "next_view", "next_chart", "flip")


class TrainPane(Pane):
    """Watch the fit. The engine runs at full speed, and this is a replay paced for the eye: the first fold step
    by step, then each other fold, then the fit to all rows.

    The bottom line has the knobs. Turning one refits at once, and leaves a trail of the errors at each setting. A
    held-out error that rises while the training error falls is overfitting.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pause", "pause", tooltip="Pause or play; at the end, play again."),
        Binding("comma", "step(-1)", "step", key_display=",.", tooltip="Step back."),
        Binding("full_stop", "step(1)", show=False, tooltip="Step forward."),
        Binding("up,k", "knob(-1)", "knob", key_display="↑↓", tooltip="Take the previous knob."),
        Binding("down,j", "knob(1)", show=False, tooltip="Take the next knob."),
        Binding("left", "turn(-1)", "turn", key_display="←→", tooltip="Turn the knob down, and refit."),
        Binding("right", "turn(1)", show=False, tooltip="Turn the knob up, and refit."),
        Binding(
            "v", "next_view(1)", "left view", tooltip="Change the left view: loss, folds, trail, weights, surface…"
        ),
        Binding("V", "next_view(-1)", show=False),
        Binding("c", "next_chart(1)", "right chart", tooltip="Draw the fit along another column, or another way."),
        Binding("tab", "next_panel(1)", "tree", tooltip="Move between the tree and the knobs."),
        Binding("f", "app.fill", "full"),
        Binding("t", "type", "type", tooltip="Type the knob's value."),
        Binding("d", "reset", "default", tooltip="Put the knob back to its default."),
        Binding("g,home", "rewind", "ends", key_display="gG", tooltip="Go to the start of the run."),
        Binding("G,end,enter", "skip", show=False, tooltip="Go to the end of the run."),
        Binding("plus,equals_sign", "speed(1)", "speed", key_display="+-", tooltip="Play faster."),
        Binding("minus", "speed(-1)", show=False, tooltip="Play slower."),
        Binding("l", "flip", "log", tooltip="Put the loss on a log axis, or a linear one."),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "train")
        self.stage = Stage(self.session)
        self.branches, self.rules = Branches(moved=self.sync), Page("stopping rules")
        self.left, self.fit, self.third = Plot(), Plot(), Plot()
        self.feed, self.readout = Words("feed", wrap=False), Readout(self.stage, self.sync)
        self.lower = Horizontal(self.feed, self.third, id="train-lower")
        self.rules.can_focus = False
        self._drawn: object = None
        self._fit_drawn: object = None
        self._last_tick = 0.0

    def compose(self) -> ComposeResult:
        yield Horizontal(self.branches, self.rules, self.left, self.fit)
        yield from (self.lower, self.readout)

    def on_mount(self) -> None:
        self._clock = self.set_interval(FRAME_SECONDS, self._tick, pause=True)

    def on_resize(self) -> None:
        self.sync()

    def look_at(self, sight: Sight) -> None:
        self._last_tick = time.monotonic()
        if sight.view or sight.chart or sight.knob:
            self.stage.asked, self.stage.knob_name = sight.view, sight.knob
            self.stage.along = FIT_VIEWS.get(sight.chart, sight.chart or None)

    def stops(self) -> list[Widget]:
        return [self, *[self.branches] * self.branches.display]

    def sync(self) -> None:
        if not (self.display and self.session.table):
            return
        playback, (width, height) = self.session.playback, self.size
        self._drawn = self._state
        self.third.display = width >= WIDE and height >= TALL
        self.lower.display = bool(playback) and height >= FEED_HEIGHT
        self.lower.styles.height = feed = height // 3 if self.third.display else 4
        if playback:
            self._chart(playback)
            self.feed.show(readouts.feed(playback, feed - 1))
            if playback.moving:
                self._clock.resume()
        else:
            self.branches.display, self.rules.display, self.left.display, self._fit_drawn = False, False, True, None
            self.left.say("Press r to train, or turn a knob with ← and →.", "loss")
            self.fit.say("To watch it descend, set the solver to gd on the Model screen (3).", "fit")
        knobs = readouts.knob_line(self.session.panel.knobs, self.stage.knob, self.stage.chosen, width or 80)
        self.readout.show([*(self._readings(playback) if playback else []), knobs])

    @property
    def _state(self) -> object:
        playback = self.session.playback
        return playback and (playback, playback.at, len(playback.reel.frames), playback.working)

    def _tick(self) -> None:
        playback, now = self.session.playback, time.monotonic()
        # A clock that stood still does not make up for it.
        seconds, self._last_tick = min(now - self._last_tick, 2 * FRAME_SECONDS), now
        if playback and self.display:
            playback.advance(seconds)
        if not (playback and self.display and (playback.moving or self._state != self._drawn)):
            self._clock.pause()
        elif self._state != self._drawn and console(self).link.clear:
            self.session.changed()

    def _chart(self, playback: Playback) -> None:
        stage, frame = self.stage, playback.frame
        view, *others = stage.views(playback) or [""]
        self.branches.display, self.rules.display = view == "tree", view == "rules"
        self.left.display = view not in ("tree", "rules")
        nothing = Remark("working…" if playback.working else playback.failure or "It was solved in one go.")
        if view == "tree" and frame:
            self.branches.grow(frame.snapshot.branches)
        elif view == "rules":
            self.rules.show(readouts.rule_lines(playback, (self.rules.size.width or self.size.width // 2 - 4) - 1))
        else:
            _put(self.left, stage.chart(playback, view) or nothing)
        if self.third.display:
            third = next((each for each in others if each not in ("tree", "rules")), "")
            _put(self.third, stage.chart(playback, third) or nothing)
        if (wanted := (frame or nothing, stage.fit_view(playback))) != self._fit_drawn:
            self._fit_drawn = wanted
            _put(self.fit, playback.reel.fit_chart(playback.at, wanted[1]) or nothing)

    def _readings(self, playback: Playback) -> list[Paragraph]:
        """The status, and above it the most telling of the other readings, if there is room."""
        frame = playback.frame
        reading: Paragraph = ""
        if playback.experiment != self.session.draft.experiment_if_sound() and not playback.outdated:
            reading = (" This fit is from before your last change. Press r to run it.", "warning")
        elif self.screen.focused is self.branches:
            reading = (f" {self.branches.in_full}", "fit")
        elif frame and frame.snapshot.remark:
            reading = readouts.coverage(playback, frame.snapshot.remark)
        elif not playback.moving and playback.at_end:
            reading = readouts.pointer(self.session.findings) if self.lower.display and self.session.ran else ""
        elif frame and frame.gauges and self.lower.display:
            reading = readouts.rule_line(frame.gauges)
        return [*[reading] * bool(reading or self.lower.display), readouts.status(playback)]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "next_panel":
            return self.branches.display
        return action not in TRANSPORT or self.session.playback is not None

    @property
    def _playback(self) -> Playback:
        assert self.session.playback
        return self.session.playback

    def action_pause(self) -> None:
        self._playback.play_or_pause()
        self.sync()

    def action_step(self, frames: int) -> None:
        self._playback.step(frames)
        self.sync()

    def action_rewind(self) -> None:
        self.action_step(-self._playback.at)

    def action_skip(self) -> None:
        self._playback.skip()
        self.sync()

    def action_speed(self, change: int) -> None:
        self._playback.change_speed(change)
        self.sync()

    def action_next_view(self, change: int = 1) -> None:
        self.stage.next_view(self._playback, change)
        self.sync()

    def action_next_chart(self, change: int) -> None:
        self.stage.next_fit_view(self._playback, change)
        self.sync()

    def action_flip(self) -> None:
        self.stage.flipped, self.stage.asked = not self.stage.flipped, "loss"
        self.sync()

    def action_knob(self, change: int) -> None:
        self.stage.choose_knob(change)
        self.sync()

    def action_turn(self, direction: int) -> None:
        self.stage.turn(direction)

    def action_type(self) -> None:
        def accept(typed: str) -> None:
            self.stage.set_knob(knob.setting.parse(typed) if knob and typed else None)

        if knob := self.stage.knob:
            setting = knob.setting
            self.desk.prompt.ask(f"{setting.label}: {setting.accepts}", shown(knob.value), accept, replacing=True)

    def action_reset(self) -> None:
        self.stage.set_knob(None)


def _put(plot: Plot, content: Chart | Remark) -> None:
    if isinstance(content, Remark):
        plot.say(*content)
    else:
        plot.show(content)
