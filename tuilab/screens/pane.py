"""What every screen of the lab has in common, and what it may ask of the lab."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol

from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widget import Widget

from tuilab.screens.widgets.lines import Lines
from tuilab.screens.widgets.menu import Choice, Menu
from tuilab.screens.widgets.prompt import Prompt

if TYPE_CHECKING:
    from tuilab.lab.session import Session


class Sight(NamedTuple):
    """A place to look. `chart` names a chart or a column, `knob` a setting, and `row` counts from 0."""

    screen: str
    view: str = ""
    chart: str = ""
    knob: str = ""
    row: int | None = None


class Desk(Protocol):
    session: "Session"
    pane: "Pane"
    menu: Menu
    prompt: Prompt

    def look_at(self, sight: Sight) -> None: ...

    def open_data(self, data: str) -> None: ...


class Pane(Vertical, can_focus=True):
    """A pane's docstring is its help. One with `VIEWS` shows one at a time: its child of that id.

    `ONLY_IN` names the view that an action belongs to. `TAB` is the tab to light, if not the pane's own.
    """

    VIEWS: ClassVar[tuple[str, ...]] = ()
    ONLY_IN: ClassVar[Mapping[str, str]] = {}
    TAB: ClassVar[str] = ""
    NEEDS_DATA: ClassVar[bool] = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "next_panel(1)", show=False, tooltip="Move to the next panel."),
        Binding("shift+tab", "next_panel(-1)", show=False),
    ]

    def __init__(self, desk: Desk, id: str) -> None:
        super().__init__(id=id)
        self.desk = desk
        self.view = self.VIEWS[0] if self.VIEWS else ""
        self.display = False

    @property
    def session(self) -> "Session":
        return self.desk.session

    def sync(self) -> None:
        """Show the session as it now is. Only the pane on show is asked to."""
        raise NotImplementedError

    def look_at(self, sight: Sight) -> None:
        """Called whenever the pane comes on show, or is to show something else."""
        self.view = sight.view or self.view
        for view in self.VIEWS:
            self.query_one(f"#{view}").display = view == self.view

    def choices(self) -> list[Choice]:
        """What the palette offers of this pane besides its keys and views."""
        return []

    def showing(self) -> list[Lines]:
        return list(_showing(self))

    def stops(self) -> list[Widget]:
        """What can have the keys, in the order that Tab takes."""
        return [each for each in self.showing() if each.can_focus] or [self]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.ONLY_IN.get(action, self.view) == self.view

    def action_next_view(self, change: int = 1) -> None:
        self.desk.look_at(Sight(str(self.id), self.VIEWS[(self.VIEWS.index(self.view) + change) % len(self.VIEWS)]))

    def action_next_panel(self, change: int) -> None:
        stops, focused = self.stops(), self.screen.focused
        place = stops.index(focused) + change if focused in stops else 0
        self.screen.set_focus(stops[place % len(stops)], scroll_visible=False)


VIEW_KEYS: list[BindingType] = [
    Binding("v", "next_view(1)", "view", tooltip="Show the next view."),
    Binding("V", "next_view(-1)", show=False, tooltip="Show the previous view."),
]


def _showing(within: Widget) -> Iterator[Lines]:
    for child in within.children:
        if child.display:
            yield from [child] if isinstance(child, Lines) else _showing(child)
