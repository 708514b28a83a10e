"""The lab: its screens, and the keys that work on all of them."""

from typing import ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.theme import Theme
from textual.widgets import Footer

from tuilab.engine import TuilabError
from tuilab.lab.draft import Draft
from tuilab.lab.session import Session
from tuilab.screens.chooser import ChooserPane
from tuilab.screens.data import DataPane
from tuilab.screens.features import FeaturesPane
from tuilab.screens.help import Help
from tuilab.screens.model import ModelPane
from tuilab.screens.pane import Pane
from tuilab.screens.results import ResultsPane
from tuilab.screens.train import TrainPane
from tuilab.screens.widgets.banner import TABS, Banner
from tuilab.screens.widgets.words import Words

THEME = Theme(
    "tuilab",
    primary="#5fafff",
    secondary="#ff87af",
    accent="#ffd75f",
    warning="#ffaf5f",
    error="#ff5f5f",
    success="#87d787",
    foreground="#d0d0d0",
    background="#121212",
    surface="#1c1c1c",
    panel="#262626",
)


class Lab(App[None]):
    CSS_PATH = "screens/lab.tcss"
    TITLE = "tuilab"
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("1", "show('data')", show=False, key_display=f"1-{len(TABS)}", tooltip="Go to a screen."),
        *(Binding(str(digit), f"show('{tab}')", show=False) for digit, tab in enumerate(TABS[1:], 2)),
        Binding("r", "train", show=False, tooltip="Run the experiment, from any screen."),
        Binding("x", "cancel", show=False),
        Binding("ctrl+c", "cancel", show=False, priority=True),
        Binding("escape", "dismiss", show=False, tooltip="Dismiss a message."),
        Binding("question_mark", "help", show=False),
        Binding("q", "quit", show=False, tooltip="Quit."),
    ]

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.register_theme(THEME)
        self.theme = THEME.name
        self.session = session = Session(draft, self._sync)
        self.banner, self.message, self.chooser = Banner(), Words(id="message"), ChooserPane(session)
        others = DataPane, FeaturesPane, ModelPane, TrainPane, ResultsPane
        self.panes: dict[str, Pane] = {
            "chooser": self.chooser,
            **{t: p(session) for t, p in zip(TABS, others, strict=True)},
        }
        self.pane: Pane = self.chooser
        self._when_open = ""

    def compose(self) -> ComposeResult:
        yield self.banner
        for pane in self.panes.values():
            pane.display = pane is self.pane
            yield pane
        yield self.message
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.message.border_subtitle = "Esc dismisses"
        self.action_show("chooser")
        if self.session.draft.data:
            self.chooser.open(self.session.draft)
        self.call_after_refresh(self.session.warm)

    async def on_unmount(self) -> None:
        await self.session.close()

    def on_chooser_pane_opened(self) -> None:
        wanted, self._when_open = self._when_open, ""
        if wanted == "run":
            self.action_train()
        else:
            self.action_show(wanted or "data")

    def action_show(self, name: str) -> None:
        if name != "chooser" and self.pane is self.chooser and self.session.opening:
            self._when_open = name
        elif name != "chooser" and self.session.table is None:
            self.session.tell(TuilabError("There is no data yet. Choose some and press Enter."))
        else:
            self.pane.display = False
            self.pane = self.panes[name]
            self.pane.display = True
            self._sync()
            self.pane.take_keys()

    def action_train(self) -> None:
        if self.session.opening:
            # Keys typed ahead of a slow load should still count.
            self._when_open = "run"
            return
        try:
            self.session.run()
        except TuilabError as error:
            self.session.tell(error)
        else:
            self.action_show("train")

    def action_cancel(self) -> None:
        self._when_open = ""
        self.session.cancel()

    def action_dismiss(self) -> None:
        if self.session.notice or self.session.encodings:
            self.session.encodings = []
            self.session.tell(None)
        elif self.pane is self.chooser and self.session.table:
            self.action_show("data")

    def action_help(self) -> None:
        self.push_screen(Help(self.pane))

    def _sync(self) -> None:
        session = self.session
        if not self.banner.is_mounted:
            return
        self.banner.show("data" if self.pane is self.chooser else str(self.pane.id), session.summary())
        self.message.display = session.notice is not None
        if session.notice:
            self.message.set_class(session.notice.error, "-error")
            self.message.show(session.notice.lines)
        self.pane.sync()
