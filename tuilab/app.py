"""The lab: its screens, and the keys that work on all of them."""

from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from tuilab.engine import TuilabError
from tuilab.lab.start import Start
from tuilab.screens import commands
from tuilab.screens.chooser import ChooserPane
from tuilab.screens.console import Console
from tuilab.screens.pane import Pane, Sight
from tuilab.screens.widgets.banner import TABS, Banner
from tuilab.screens.widgets.field import Field
from tuilab.screens.widgets.keys import Keys
from tuilab.screens.widgets.menu import Menu
from tuilab.screens.widgets.overlay import Overlay
from tuilab.screens.widgets.prompt import Prompt
from tuilab.screens.widgets.words import Words

if TYPE_CHECKING:
    from tuilab.lab.session import Session
    from tuilab.screens.suite import Suite


def _key(keys: str, action: str, tooltip: str = "") -> Binding:
    return Binding(keys, action, show=False, tooltip=tooltip)


class Lab(Console):
    CSS_PATH = "screens/lab.tcss"
    TITLE = "tuilab"
    ALLOW_IN_MAXIMIZED_VIEW = "Banner, Keys, Overlay, Words"
    BINDINGS: ClassVar[list[BindingType]] = [
        _key("r", "train", "Run the experiment."),
        Binding("ctrl+c", "cancel", show=False, priority=True),
        _key("x", "cancel", "Cancel the work at once, as ctrl+c does."),
        _key("u", "undo(True)", "Undo the last change to the experiment."),
        _key("U", "undo(False)", "Redo what was undone."),
        _key("y", "copy", "Copy the command that repeats the fit."),
        _key("E", "export", "Export a report, a script, the model or tables."),
        _key("C", "compare", "Compare every model on the same folds."),
        _key("K", "keep", "Keep this fit among the runs."),
        _key("P", "predict", "Predict for a typed row or a file."),
        _key("L", "lessons", "List the lessons and the tour."),
        _key("n", "lesson('next')", "Go to the lesson's next step."),
        _key("p", "lesson('previous')", "Go to the lesson's previous step."),
        _key("w", "lesson('answer')", "Show or hide the step's answer."),
        _key("b", "lesson('again')", "Go back to the step's own experiment and screen."),
        _key("z", "lesson('fold')", "Hide or show the lesson's text."),
        _key("R", "resume", "Resume the experiment that was cut off."),
        _key("f", "fill", "Fill the screen with each panel in turn."),
        *(_key(str(digit), f"show('{tab}')", f"Go to {tab.capitalize()}.") for digit, tab in enumerate(TABS, 1)),
        _key("colon,ctrl+p", "commands", "Find any command by name."),
        _key("question_mark", "help", "Show help: the keys, and what each figure means."),
        _key("escape", "dismiss", "Dismiss a message, or leave the full screen."),
        _key("unbound_theme", "next_theme", "Change the theme: dark, light or plain."),
        _key("unbound_ascii", "ascii", "Draw with ASCII alone, or with Unicode."),
        _key("q,ctrl+q", "quit", "Quit."),
    ]

    def __init__(self, start: Start, theme: str = "dark", unicode: bool = True) -> None:
        super().__init__(theme, unicode)
        self.banner, self.message, self.keys = Banner(), Words("message"), Keys()
        self.menu, self.prompt = Menu(), Prompt()
        self.pane: Pane = ChooserPane(self, start.data)
        self.panes: dict[str, Pane] = {"chooser": self.pane}
        self.session: Session
        self.suite: Suite
        self._start, self._open, self._quitting = start, False, False
        self._filled: int | None = None
        self._left = "chooser"

    def compose(self) -> ComposeResult:
        self.pane.display, self.message.display = True, False
        yield from (self.banner, self.pane, self.message, self.keys)

    def on_mount(self) -> None:
        self.banner.show("data", [f"opening {self._start.data}"] if self._start.data else [])
        self._dress()
        self.call_after_refresh(self.call_later, self._furnish)

    async def _furnish(self) -> None:
        """All that the first frame does not need waits until it is drawn."""
        from tuilab.screens.suite import Suite

        self.suite = suite = Suite(self, self._start, self._sync)
        await self.session.work.warm()
        self.panes |= {str(pane.id): pane for pane in suite.panes}
        await self.screen.mount_all([*suite.panes, suite.lesson], before=self.message)
        await self.screen.mount_all([self.prompt, self.menu, suite.help])
        self._open = True
        suite.begin()
        self._sync()

    async def on_unmount(self) -> None:
        if self._open:
            self._open = False
            await self.suite.close(finished=self._quitting)

    @property
    def holds_keys(self) -> bool:
        return not self._open or bool(self.session.opening) or self.suite.predict.waits

    async def run_action(self, *arguments: Any, **named: Any) -> bool:
        """An action may raise a user's mistake, which is then told."""
        try:
            return await super().run_action(*arguments, **named)
        except TuilabError as error:
            self.session.tell(error)
            return True
        finally:
            self._dress()

    def look_at(self, sight: Sight) -> None:
        pane = self.panes[sight.screen]
        if pane.NEEDS_DATA:
            self.session.require_data()
        if self.session.notice and self.session.notice.passing:
            self.session.notice = None
        self._filled = self._filled if pane is self.pane else None
        self._left = self._left if pane is self.pane else str(self.pane.id)
        self.pane.display, self.pane = False, pane
        pane.display = True
        pane.look_at(sight)
        self._sync()

    def open_data(self, data: str) -> None:
        self.suite.reading.open_data(data)

    def _sync(self) -> None:
        if not (self._open and self.is_running):
            return
        self.banner.show(self.pane.TAB or str(self.pane.id), self.session.summary())
        notice = self.suite.notice
        self.message.display = bool(notice)
        if notice:
            self.message.set_class(notice.error, "-error")
            self.message.titled("", "Esc dismisses")
            self.message.show(notice.lines)
        self.pane.sync()
        self.suite.sync()
        if self.held_keys and not self.holds_keys:
            self.call_later(self.release_keys)
        self._dress()

    def _dress(self) -> None:
        """Give the keys to something on show, and tell which ones work."""
        if not self.is_running:
            return
        screen, stops = self.screen, self.pane.stops()
        overlays = [each.keys for each in screen.children if isinstance(each, Overlay) and each.display]
        if screen.focused not in (overlays or stops):
            screen.set_focus((overlays or stops)[0], scroll_visible=False)
        panels = [each for each in self.pane.showing() if each.PANEL]
        self._filled = self._filled if self._filled is not None and self._filled < len(panels) else None
        screen.maximized = None if self._filled is None else panels[self._filled]
        self.keys.show(commands.hints(self.pane))

    def on_descendant_focus(self) -> None:
        self._dress()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if not self._open:
            # Shown, but not to be done yet.
            return action == "quit" or None
        if isinstance(self.focused, Field):
            return action == "cancel"
        if action == "lesson":
            return self.suite.lesson.course is not None
        return action != "resume" or self.suite.abandoned is not None

    def action_show(self, name: str) -> None:
        self.look_at(Sight("chooser" if name == "data" and not self.session.table else name))

    def action_train(self) -> None:
        self.suite.kept.run()
        if self.pane.id != "results":
            self.look_at(Sight("train"))

    def action_cancel(self) -> None:
        self.session.cancel()

    def action_undo(self, back: bool) -> None:
        self.session.undo(back, then=lambda: self.suite.train.stage.refit() if self.pane.id == "train" else None)

    def action_copy(self) -> None:
        self.suite.exporter(self.copy_to_clipboard).copy()

    def action_export(self) -> None:
        self.suite.exporter(self.copy_to_clipboard).offer()

    def action_compare(self) -> None:
        self.suite.kept.compare()
        self.look_at(Sight("runs", "leaderboard"))

    def action_keep(self) -> None:
        self.suite.kept.keep()

    def action_predict(self) -> None:
        self.suite.predict.begin(self.suite.subject)

    def action_lessons(self) -> None:
        self.suite.lesson.offer()

    def action_lesson(self, what: str) -> None:
        self.suite.lesson.act(what)

    def action_resume(self) -> None:
        self.suite.resume()

    def action_fill(self) -> None:
        self._filled = 0 if self._filled is None else self._filled + 1
        panels = [each for each in self.pane.showing() if each.PANEL][self._filled :]
        if panels and panels[0] in self.pane.stops():
            self.screen.set_focus(panels[0], scroll_visible=False)

    def action_commands(self) -> None:
        self.menu.offer("commands", list(commands.palette(self.pane, self.panes.values())))

    def action_help(self) -> None:
        self.suite.help.explain(self.pane)

    def action_dismiss(self) -> None:
        if self.suite.notice:
            self.suite.dismiss()
        elif self._filled is not None:
            self._filled = None
        elif self.pane.TAB and (self.session.table or self.pane.id != "chooser"):
            self.look_at(Sight(self._left if self.pane.id == "predict" else self.pane.TAB))

    async def action_quit(self) -> None:
        self._quitting = True
        self.exit()
