"""The Results screen: scores beside the baseline, coefficients, statistics, charts and curves."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll

from tuilab.charts.curves import curve_chart
from tuilab.lab.findings import Findings
from tuilab.lab.session import Session
from tuilab.lab.sheets import Sheet
from tuilab.screens.pane import Pane
from tuilab.screens.widgets.grid import Grid
from tuilab.screens.widgets.plot import Plot
from tuilab.screens.widgets.words import Words

NARROWEST_CHART = 38


class ResultsPane(Pane):
    """Judge the fit by its held-out scores: each row was predicted by a model that never saw it. The baseline
    predicts the mean, on the same folds. Fold SD is how much a score varies from fold to fold.

    The coefficients are those of the fit to all rows, in the columns' own units. The details have intervals,
    robust errors and the worst rows. A curve runs the experiment again at each value of one setting.
    """

    VIEWS = ("summary", "details", "charts", "curves")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("v", "next_view", "summary/details/charts/curves", tooltip="Show the next view."),
        Binding("tab", "notes", "notes", tooltip="Move between the coefficients and the notes, to scroll."),
        Binding("enter", "trace", "draw", tooltip="Work out the curve under the cursor."),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session, "results")
        self.caution, self.facts, self.notes, self.details = Words(), Words(id="facts"), Words(), Words(id="tables")
        self.scores, self.coefficients, self.glance = Grid("scores"), Grid("coefficients"), Plot(id="glance")
        self.titles, self.chart = Grid("chart-titles"), Plot()
        self.variables, self.curve = Grid("curve-titles"), Plot()
        self.top, self.bottom = Horizontal(self.scores, self.facts), VerticalScroll(self.notes, id="notes")
        self.scores.can_focus = False
        self.facts.border_title = "fit"

    def compose(self) -> ComposeResult:
        yield self.caution
        yield Vertical(self.top, Horizontal(self.coefficients, self.glance), self.bottom, id="summary")
        yield VerticalScroll(self.details, id="details")
        yield Horizontal(self.titles, self.chart, id="charts")
        yield Horizontal(self.variables, self.curve, id="curves")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.view == {"trace": "curves", "notes": "summary"}.get(action, self.view)

    def action_notes(self) -> None:
        self.screen.focus_next()

    def on_resize(self) -> None:
        self.sync()

    def sync(self) -> None:
        findings = self.session.findings
        self.caution.show([(caution := self._caution(findings), "$text-warning")])
        self.caution.display = bool(caution)
        self.set_class(findings is None, "-empty")
        if findings:
            self._summarise(findings)
            self.details.show(findings.details or ["Working…"])
            self.titles.show(Sheet.listing([chart.name for chart in findings.charts]), "charts")
            self.variables.show(Sheet.listing([name.replace("_", " ") for name in findings.variables]), "curve over")
            self.on_grid_moved()

    def _summarise(self, findings: Findings) -> None:
        header, *rows = findings.scores
        scores = Sheet.of(header, rows)
        self.scores.show(scores, "scores")
        self.scores.styles.width = scores.span
        self.top.styles.height = len(rows) + 3
        self.facts.show(findings.heading)
        self.glance.show(findings.charts[0])
        title, table = findings.table
        sheet = Sheet.of(table[0], table[1:], widest=60) if table else Sheet()
        self.coefficients.show(sheet, title)
        self.coefficients.display = bool(table)
        self.glance.display = self.app.size.width - sheet.span >= NARROWEST_CHART
        self.coefficients.styles.width = max(sheet.span, len(title) + 6) if self.glance.display else "1fr"
        self.notes.show([*((notice, "$text-warning") for notice in findings.notices), *findings.footnotes])
        self.bottom.display = bool(findings.notices or findings.footnotes)

    def on_grid_moved(self) -> None:
        if not (findings := self.session.findings):
            return
        self.chart.show(findings.charts[self.titles.row])
        name = list(findings.variables)[self.variables.row]
        if points := self.session.curves.get(name):
            self.curve.show(curve_chart(points, name))
        elif self.session.tracing == name:
            self.curve.say("Working… x cancels.")
        else:
            self.curve.say(f"{findings.variables[name]} Press Enter to draw the error against it.")

    def action_trace(self) -> None:
        if findings := self.session.findings:
            self.session.trace(list(findings.variables)[self.variables.row])

    def _caution(self, findings: Findings | None) -> str:
        if findings is None:
            working = self.session.playback and self.session.playback.working
            return "Training. The results will appear here." if working else "No results yet. Press r to run."
        if findings.experiment != self.session.draft.experiment_if_sound():
            return "These results are from before your last change. Press r to run it."
        return ""
