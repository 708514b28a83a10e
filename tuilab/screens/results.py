"""The Results screen: scores beside the baseline, coefficients, and charts."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll

from tuilab.lab.findings import Findings
from tuilab.lab.session import Session
from tuilab.lab.sheets import Sheet
from tuilab.screens.pane import Pane
from tuilab.screens.widgets.grid import Grid
from tuilab.screens.widgets.plot import Plot
from tuilab.screens.widgets.words import Words


class ResultsPane(Pane):
    """Judge the fit by its held-out scores: each row was predicted by a model that never saw it. The baseline
    predicts the mean, on the same folds. Fold SD is how much a score varies from fold to fold.

    The coefficients are those of the fit to all rows, in the columns' own units.
    """

    VIEWS = ("summary", "charts")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("v", "next_view", "summary/charts", tooltip="Show the next view."),
        Binding("tab", "app.focus_next", "notes", tooltip="Move between the coefficients and the notes, to scroll."),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session, "results")
        self.heading, self.facts, self.notes = Words(id="heading"), Words(id="facts"), Words(id="notes")
        self.scores, self.coefficients, self.glance = Grid("scores"), Grid("coefficients"), Plot(id="glance")
        self.titles, self.plot = Grid("chart-titles"), Plot(id="chart")
        self.scores.can_focus = False

    def compose(self) -> ComposeResult:
        self.facts.border_title = "fit"
        yield self.heading
        top = Horizontal(self.scores, self.facts, id="top")
        yield Vertical(top, Horizontal(self.coefficients, self.glance), VerticalScroll(self.notes), id="summary")
        yield Horizontal(self.titles, self.plot, id="charts")

    def sync(self) -> None:
        findings = self.session.findings
        self.heading.show([(caution := self._caution(findings), "$text-warning")])
        self.heading.display = bool(caution)
        self.set_class(findings is None, "-empty")
        if findings is None:
            return
        header, *rows = findings.scores
        scores = Sheet.of(header, rows)
        self.scores.show(scores, "scores")
        self.scores.styles.width = sum(scores.widths) + 2 * len(scores.widths) + 2
        self.query_one("#top").styles.height = len(rows) + 3
        self.facts.show(findings.heading)
        self.glance.show(findings.charts[0])
        header, *rows = findings.coefficients
        self.coefficients.show(Sheet.of(header, rows, widest=60), "coefficients")
        self.notes.show([*((notice, "$text-warning") for notice in findings.notices), *findings.footnotes])
        self.query_one(VerticalScroll).display = bool(findings.notices or findings.footnotes)
        self.titles.show(Sheet.of([], [[chart.title] for chart in findings.charts], widest=60), "charts")
        self.on_grid_moved()

    def on_grid_moved(self) -> None:
        if self.session.findings:
            self.plot.show(self.session.findings.charts[self.titles.row])

    def _caution(self, findings: Findings | None) -> str:
        if findings is None:
            working = self.session.playback and self.session.playback.working
            return "Training. The results will appear here." if working else "No results yet. Press r to run."
        if findings.experiment != self.session.draft.experiment_if_sound():
            return "These results are from before your last change. Press r to run it."
        return ""
