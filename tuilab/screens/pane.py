"""What every screen of the lab has in common."""

from typing import ClassVar

from textual.containers import Vertical
from textual.widget import Widget

from tuilab.lab.session import Session


class Pane(Vertical):
    """A pane's docstring is its help. One with `VIEWS` shows one at a time: its child of that id."""

    VIEWS: ClassVar[tuple[str, ...]] = ()

    def __init__(self, session: Session, id: str) -> None:
        super().__init__(id=id)
        self.session = session
        self.view = self.VIEWS[0] if self.VIEWS else ""

    def sync(self) -> None:
        """Show the session as it now is. Only the pane on show is asked to."""
        raise NotImplementedError

    def take_keys(self) -> None:
        """Focus the first thing that can be."""
        within = self.query_one(f"#{self.view}") if self.view else self
        shown = (w for w in within.walk_children(Widget, with_self=True) if w.can_focus and w.display)
        self.screen.set_focus(next(shown, None))

    def on_mount(self) -> None:
        self._show_view()

    def action_next_view(self) -> None:
        self.view = self.VIEWS[(self.VIEWS.index(self.view) + 1) % len(self.VIEWS)]
        self._show_view()
        self.take_keys()
        self.session.tell(self.session.notice)

    def _show_view(self) -> None:
        for view in self.VIEWS:
            self.query_one(f"#{view}").display = view == self.view
