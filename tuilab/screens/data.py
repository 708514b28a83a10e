"""The Data screen: columns with their charts, rows, correlations, and what the data is."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.timer import Timer

from tuilab.engine import Table, TuilabError
from tuilab.engine.errors import counted
from tuilab.engine.formula.expressions import names_in, quoted
from tuilab.engine.preparation import can_be_target
from tuilab.engine.settings import Value
from tuilab.lab import jobs, sheets
from tuilab.lab.kinds import with_next_kind
from tuilab.lab.phrasing import without_flags
from tuilab.lab.sheet import Sheet
from tuilab.screens.pane import VIEW_KEYS, Desk, Pane, Sight
from tuilab.screens.widgets.form import Form
from tuilab.screens.widgets.grid import Grid
from tuilab.screens.widgets.plot import Plot
from tuilab.screens.widgets.rows import Rows
from tuilab.screens.widgets.words import Page, Words

LOWEST_FOR_TWO_CHARTS = 19
MANY_ROWS, RESTING_SECONDS = 100_000, 0.4


class DataPane(Pane):
    """Look at the data and choose the target. Pearson's r measures how near the points lie to a straight line,
    and Spearman's how steadily they rise or fall. The about view has the settings for reading a file, or a
    generator's size and noise.
    """

    VIEWS = ("columns", "rows", "correlations", "about")
    ONLY_IN: ClassVar[dict[str, str]] = {"target": "columns", "kind": "columns", "filter": "rows", "exclude": "rows"}
    BINDINGS: ClassVar[list[BindingType]] = [
        *VIEW_KEYS,
        Binding("t", "target", "target", tooltip="Predict the column under the cursor from all the others."),
        Binding("c", "kind", "kind", tooltip="Read the column as numbers, categories or text."),
        Binding("slash", "filter", "filter", tooltip="Use only the rows that meet a condition."),
        Binding("e", "exclude", "exclude", tooltip="Leave the row under the cursor out of the fit, or take it back."),
        Binding("o", "app.show('chooser')", "other data", tooltip="Open other data: a set, a generator or a file."),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "data")
        self.columns = Grid("column-list", moved=self._preview)
        self.rows, self.matrix = Rows(self.session), Grid("correlations")
        self.profile, self.about = Words("profile"), Page("about")
        self.histogram, self.scatter = Plot(id="histogram"), Plot(id="scatter")
        self.form = Form("settings", self._set)
        self._table: Table | None = None
        self._target = ""
        self._resting: Timer | None = None

    def compose(self) -> ComposeResult:
        yield Horizontal(self.columns, Vertical(self.profile, self.histogram, self.scatter), id="columns")
        yield from (self.rows, self.matrix)
        yield Vertical(self.form, self.about, id="about")

    def look_at(self, sight: Sight) -> None:
        super().look_at(sight)
        assert self.session.table
        if self.view == "about" and self.session.notice and not self.session.notice.error:
            self.session.notice = None
        self.sync()
        if sight.row is not None:
            self.rows.find(sight.row)
        elif sight.chart in self.session.table.names:
            self.columns.go_to(self.session.table.names.index(sight.chart))

    def on_resize(self) -> None:
        if self.display:
            self.sync()

    def sync(self) -> None:
        table = self.session.table
        assert table
        if table is not self._table:
            if not self._table or self._table.names != table.names:
                features = (
                    j for j, column in enumerate(table.columns) if not column.identifier and column.kind != "text"
                )
                self._target, self.columns.row = table.names[-1], next(features, 0)
            self._table, self.columns.heading = table, counted(len(table), "row")
            self.matrix.show(Sheet(), "no columns of numbers")
        with suppress(TuilabError):
            self._target = names_in(self.session.formula().target)[0]
        if self.view == "columns":
            self.histogram.display = not 0 < self.size.height < LOWEST_FOR_TWO_CHARTS
            self.columns.show(sheets.columns_of(table, self._target), self.columns.heading)
            self._preview()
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
            self.about.show([*filter(None, facts), *((without_flags(notice), "warning") for notice in table.notices)])

    def _preview(self) -> None:
        """Of many rows the charts come first, and the figures once the cursor rests."""
        many = self._table is not None and len(self._table) > MANY_ROWS
        self._ask(in_full=not many)
        if self._resting:
            self._resting.stop()
        self._resting = self.set_timer(RESTING_SECONDS, partial(self._ask, in_full=True)) if many else None

    def _ask(self, in_full: bool) -> None:
        if self.view == "columns" and self._table and self._table is self.session.table:
            subject = self._table.names[self.columns.row], self._target, self.session.draft.row_choice()
            self.session.ask(jobs.view_column, *subject, in_full, answered=self._show, failed=self._object)

    def action_filter(self) -> None:
        hint = "Such as: weight > 3000 and origin in (1, 3). Leave it empty for all rows."
        self.desk.prompt.ask("use the rows where", self.session.draft.row_choice().where, self.rows.filter, hint)

    def action_exclude(self) -> None:
        self.rows.exclude()

    def action_target(self) -> None:
        assert self._table
        column = self._table.columns[self.columns.row]
        if column.name == self._target and self.session.panel.formula:
            self.session.tell(f"{column.name} is the target already. Its terms are on the Features screen (2).")
        elif can_be_target(column):
            draft = self.session.draft.changed("family", None).changed("link", None)
            self.session.edit(replace(draft, formula=f"{quoted(column.name)} ~ ."))
        else:
            raise TuilabError(f"{column.name} cannot be the target, which needs numbers that vary or two classes.")

    def action_kind(self) -> None:
        assert self._table
        self.session.edit(with_next_kind(self.session.draft, self._table.columns[self.columns.row]))

    def _object(self, error: TuilabError) -> None:
        self.profile.show([])
        self.histogram.say(error.args[0])
        self.scatter.say("Correct the choice of rows in the rows view, or on the Model screen.")

    def _show(self, view: jobs.ColumnView) -> None:
        self.profile.show([(view.words[0], "header"), *view.words[1:]])
        self.columns.show(self.columns.sheet, view.rows)
        self.histogram.show(view.histogram)
        self.scatter.show(view.scatter)

    def _set(self, name: str, value: Value | None) -> None:
        self.session.edit(self.session.draft.changed(name, value))
