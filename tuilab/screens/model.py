"""The Model screen: the model, its solver, when to stop, and how to validate."""

from functools import partial

from textual.app import ComposeResult

from tuilab.engine import TuilabError
from tuilab.engine.settings import Value
from tuilab.lab import jobs
from tuilab.screens.pane import Desk, Pane, Sight
from tuilab.screens.widgets.form import Form
from tuilab.screens.widgets.menu import Choice
from tuilab.screens.widgets.words import Words


class ModelPane(Pane):
    """Choose how to fit. Only the settings that apply are listed, so more appear when the solver is a kind of
    gradient descent. Values that differ from the default are coloured.
    """

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "model")
        self.form, self.objective = Form("settings", self._set), Words(id="objective")

    def compose(self) -> ComposeResult:
        yield from (self.form, self.objective)

    def look_at(self, sight: Sight) -> None:
        self.sync()
        self.form.go_to(sight.knob)

    def sync(self) -> None:
        assert self.session.table
        entries = self.session.draft.entries()
        self.form.show(entries, self.session.table.names)
        try:
            self.session.ask(jobs.outline, self.session.draft.experiment(), answered=self._accept, failed=self._object)
        except TuilabError as error:
            self._object(error)

    def choices(self) -> list[Choice]:
        settings = (entry.setting for entry in self.session.draft.entries())
        return [
            Choice("", f"Set {each.label}. {each.help}", partial(self.desk.look_at, Sight("model", knob=each.name)))
            for each in settings
        ]

    def _set(self, name: str, value: Value | None) -> None:
        self.session.edit(self.session.draft.changed(name, value))

    def _accept(self, outline: jobs.Outline) -> None:
        self.objective.show([(f"minimise  {outline.objective}", "fit")])

    def _object(self, error: TuilabError) -> None:
        told = str(error) == self.form.entry.error
        self.objective.show([] if told else [(line, "error") for line in str(error).split("\n")])
