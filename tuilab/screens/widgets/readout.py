"""The Train screen's last lines, where the mouse can take and turn a knob."""

from collections.abc import Callable

from textual import events

from tuilab.lab.stage import Stage
from tuilab.screens.widgets.words import Words


class Readout(Words):
    def __init__(self, stage: Stage, changed: Callable[[], None]) -> None:
        super().__init__("readout", wrap=False)
        self.stage, self.changed = stage, changed

    def on_click(self, event: events.Click) -> None:
        edge, lines = 0, self.wrapped(self.size.width)
        for text, _ in lines[-1] if event.y == len(lines) - 1 else ():
            named = [knob for knob in self.stage.session.panel.knobs if text.startswith(f" {knob.setting.label} ")]
            if named and edge <= event.x < edge + len(text):
                self.stage.knob_name = max((knob.name for knob in named), key=len)
                self.changed()
            edge += len(text)

    def on_mouse_scroll_up(self) -> None:
        self.stage.turn(1)

    def on_mouse_scroll_down(self) -> None:
        self.stage.turn(-1)
