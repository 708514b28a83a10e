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
from tuilab.lab.draft import Draft
from tuilab.lab.kinds import with_next_kind
from tuilab.lab.session import Session
from tuilab.screens.pane import Pane
from tuilab.screens.widgets.form import Form
from tuilab.screens.widgets.grid import Grid
from tuilab.screens.widgets.plot import Plot
from tuilab.screens.widgets.rows import Rows
from tuilab.screens.widgets.words import Words


class DataPane(Pane):
    """Look at the data and choose the target. Pearson's r measures how near the points lie to a straight line,
    and Spearman's how steadily they rise or fall. The about view has the settings for reading a file, or a
    generator's size and noise.
    """

    VIEWS = ("columns", "rows", "correlations", "about")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("v", "next_view", "columns/rows/correlations/about", tooltip="Show the next view."),
        Binding("t", "target", "target", tooltip="Predict the column under the cursor from all the others."),
        Binding("c", "kind", "kind", tooltip="Read the column as categories, as text, or as it was."),
        Binding("o", "app.show('chooser')", "other data", tooltip="Choose a set, a generator or a file."),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session, "data")
        self.columns, self.rows, self.matrix = Grid("column-list"), Rows(session), Grid("correlations")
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
            if not self._table or self._table.names != table.names:
                self._target, self.columns.row = table.names[-1], 0
            self._table = table
            self.matrix.show(sheets.Sheet(), "no columns of numbers")
        with suppress(TuilabError):
            self._target = names_in(self.session.formula().target)[0]
        if self.view == "columns":
            self.columns.show(sheets.columns_of(table, self._target), counted(len(table), "row"))
            self.on_grid_moved()
        elif self.view == "rows":
            self.rows.sync()
        elif self.view == "correlations":
            heading = "Pearson's r"
            self.session.ask(
                jobs.correlations,
                self.session.draft.row_choice(),
                answered=lambda r: self.matrix.show(sheets.correlation_sheet(*r), heading),
            )
        elif self.view == "about":
            self.form.show(self.session.draft.source_entries(table.name), table.names)
            reading = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in table.reading)
            facts = [table.about, table.credit and f"Credit: {table.credit}", reading and f"Read with {reading}."]
            self.about.show([*filter(None, facts), *((notice, "$text-warning") for notice in table.notices)])

    def on_grid_moved(self) -> None:
        if self.view == "columns" and self._table:
            self.session.ask(
                jobs.view_column,
                self._table.names[self.columns.row],
                self._target,
                self.session.draft.row_choice(),
                answered=self._show,
                failed=self._object,
            )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("target", "kind") or self.view == "columns"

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

    def action_kind(self) -> None:
        assert self._table
        if not self.session.opening:
            self._read_again(with_next_kind(self.session.draft, self._table.columns[self.columns.row]))

    def _object(self, error: TuilabError) -> None:
        self.profile.show([])
        self.histogram.say(error.args[0])
        self.scatter.say("Correct the choice of rows in the rows view, or on the Model screen.")

    def _show(self, view: jobs.ColumnView) -> None:
        self.profile.show([(view.words[0], "bold"), *view.words[1:]])
        self.histogram.show(view.histogram)
        self.scatter.show(view.scatter)

    def _set(self, name: str, value: Value | None) -> None:
        self._read_again(self.session.draft.changed(name, value))

    def _read_again(self, draft: Draft) -> None:
        self.session.edit(draft)
        self.session.open(draft, lambda _: None)
