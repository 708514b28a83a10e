"""The Data screen: columns with their charts, rows, correlations, and what the data is."""

from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll

from tuilab.engine import Table, TuilabError
from tuilab.engine.errors import counted
from tuilab.engine.formula.expressions import names_in, quoted
from tuilab.engine.preparation import can_be_target
from tuilab.engine.settings import Value
from tuilab.lab import jobs, sheets
from tuilab.lab.session import Session
from tuilab.screens.pane import Pane
from tuilab.screens.widgets.form import Form
from tuilab.screens.widgets.grid import Grid
from tuilab.screens.widgets.plot import Plot
from tuilab.screens.widgets.words import Words


class DataPane(Pane):
    """Look at the data and choose the target. Pearson's r measures how near the points lie to a straight line,
    and Spearman's how steadily they rise or fall. The about view has the settings for reading a file, or a
    generator's size and noise.
    """

    VIEWS = ("columns", "rows", "correlations", "about")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("v", "next_view", "columns/rows/correlations/about", tooltip="Show the next view."),
        Binding("t", "target", "make target", tooltip="Predict the column under the cursor from all the others."),
        Binding("o", "app.show('chooser')", "other data", tooltip="Choose a set, a generator or a file."),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session, "data")
        self.columns, self.rows, self.matrix = Grid("column-list"), Grid("rows"), Grid("correlations")
        self.profile, self.about = Words(id="profile"), Words(id="about-data")
        self.histogram, self.scatter = Plot(id="histogram"), Plot(id="scatter")
        self.form = Form("settings", self._set)
        self._table: Table | None = None
        self._target = ""

    def compose(self) -> ComposeResult:
        yield Horizontal(self.columns, Vertical(self.profile, self.histogram, self.scatter), id="columns")
        yield from (self.rows, self.matrix)
        yield Vertical(self.form, VerticalScroll(self.about), id="about")

    def sync(self) -> None:
        table = self.session.table
        assert table
        if table is not self._table:
            self._table, self._target, self.columns.row = table, table.names[-1], 0
            self.rows.show(sheets.rows_of(table), f"{table.name}: {counted(len(table), 'row')}")
            self.matrix.show(sheets.Sheet(), "no columns of numbers")
        with suppress(TuilabError):
            self._target = names_in(self.session.formula().target)[0]
        if self.view == "columns":
            self.columns.show(sheets.columns_of(table, self._target), counted(len(table), "row"))
            self.on_grid_moved()
        elif self.view == "correlations":
            heading = "Pearson's r"
            self.session.ask(
                jobs.correlations, answered=lambda r: self.matrix.show(sheets.correlation_sheet(*r), heading)
            )
        elif self.view == "about":
            self.form.show(self.session.draft.source_entries(table.name), table.names)
            reading = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in table.reading)
            facts = [table.about, table.credit and f"Credit: {table.credit}", reading and f"Read with {reading}."]
            self.about.show([*filter(None, facts), *((notice, "$text-warning") for notice in table.notices)])

    def on_grid_moved(self) -> None:
        if self.view == "columns" and self._table:
            self.session.ask(jobs.view_column, self._table.names[self.columns.row], self._target, answered=self._show)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "target" or self.view == "columns"

    def action_target(self) -> None:
        assert self._table
        column = self._table.columns[self.columns.row]
        if can_be_target(column):
            draft = self.session.draft.changed("family", None).changed("link", None)
            self.session.edit(replace(draft, formula=f"{quoted(column.name)} ~ ."))
        else:
            self.session.tell(
                TuilabError(f"{column.name} cannot be the target, which needs numbers that vary or two classes.")
            )

    def _show(self, view: jobs.ColumnView) -> None:
        self.profile.show([(view.words[0], "bold"), *view.words[1:]])
        self.histogram.show(view.histogram)
        self.scatter.show(view.scatter)

    def _set(self, name: str, value: Value | None) -> None:
        draft = self.session.draft.changed(name, value)
        self.session.edit(draft)
        self.session.open(draft, lambda _: None)
