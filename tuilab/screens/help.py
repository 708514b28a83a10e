"""Help for the screen on show: what it is for, its keys, and what its figures mean."""

import inspect
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from tuilab.lab.glossary import explained
from tuilab.lab.sheet import Paragraph
from tuilab.screens.commands import distinct, key_name
from tuilab.screens.console import console
from tuilab.screens.pane import Pane
from tuilab.screens.widgets.overlay import Overlay
from tuilab.screens.widgets.words import Page


class Help(Overlay):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab,v,left,right", "turn", "keys/figures"),
        Binding("question_mark,q,enter", "close", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.keys = self.page = Page("help")
        self._pages: list[tuple[str, list[Paragraph]]] = []

    def compose(self) -> ComposeResult:
        yield self.page

    def explain(self, pane: Pane) -> None:
        """On the Results screen the figures come first, and elsewhere the keys."""
        figures: list[Paragraph] = [
            [(f"{term}  ", "fit"), (meaning, "plain")]
            for term, meaning in explained("\n".join(each.text for each in pane.showing()))
        ]
        about = [line for text in (inspect.getdoc(pane) or "").split("\n\n") for line in (" ".join(text.split()), "")]
        keys = [*about, *_keys(pane, anywhere=False), "", ("On any screen", "header"), *_keys(pane, anywhere=True)]
        self._pages = [("keys", keys), ("figures", figures or ["There are no figures on this screen."])]
        if pane.id != "results" or not figures:
            self._pages.reverse()
        self.action_turn()
        self.open()

    def action_turn(self) -> None:
        self._pages.reverse()
        (name, paragraphs), (other, _) = self._pages
        self.page.heading, self.page.top = f"help: {name} (Tab for {other})", 0
        self.page.show(paragraphs)


def _keys(pane: Pane, anywhere: bool) -> list[Paragraph]:
    return [
        [(f"{console(pane).look.naming_keys(key_name(binding.key)):>6}  ", "fit"), (binding.tooltip, "plain")]
        for node, binding, *_ in distinct(pane.screen.active_bindings.values())
        if binding.tooltip and key_name(binding.key) and (node is pane.app) == anywhere
    ]
