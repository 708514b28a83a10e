"""The Results screen: scores beside the baseline, coefficients, statistics, charts, the worst rows and curves."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from tuilab.charts.curves import curve_chart
from tuilab.lab.findings import Findings
from tuilab.lab.phrasing import without_flags
from tuilab.lab.sheet import Paragraph, Sheet
from tuilab.lab.sheets import worst_sheet
from tuilab.screens.pane import VIEW_KEYS, Desk, Pane, Sight
from tuilab.screens.widgets.grid import Grid
from tuilab.screens.widgets.plot import Plot
from tuilab.screens.widgets.words import Page, Words

NARROWEST_CHART = 38
# In a lower pane the coefficients stand beside the scores, since beneath them few would show.
LOWEST_STACKED = 18
# Below this height, these scores are left to the details if borders and the verdict leave the coefficients short.
ROOMY, LESSER_SCORES, LINES_BESIDES = 28, ("MSE", "median error"), 7


class ResultsPane(Pane):
    """Judge the fit by its held-out scores: each row was predicted by a model that never saw it.

    The coefficients are those of the fit to all rows, in the columns' own units. The details have the equation,
    intervals and robust errors. The rows are those predicted worst. A curve runs the experiment again at each value of
    one setting.
    """

    VIEWS = ("summary", "details", "charts", "rows", "curves")
    ONLY_IN: ClassVar[dict[str, str]] = {"sort": "summary", "visit": "rows", "trace": "curves"}
    BINDINGS: ClassVar[list[BindingType]] = [
        *VIEW_KEYS,
        Binding("s", "sort", "sort", tooltip="Sort the coefficients by size, by name or by p."),
        Binding("enter", "visit", "see in Data", tooltip="Go to this row in the data, where e excludes it."),
        Binding("enter", "trace", "draw", tooltip="Work out the curve under the cursor."),
        Binding("e", "app.export", "export"),
        Binding("question_mark", "app.help", "explain"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "results")
        self.caution, self.facts, self.verdict = Words(), Words("facts"), Words()
        self.scores, self.ranking, self.ranking_beside, self.glance = Grid("scores"), Grid(), Grid(), Plot()
        self.top, self.middle = (
            Horizontal(self.scores, self.facts, self.ranking_beside),
            Horizontal(self.ranking, self.glance),
        )
        self.notes, self.details, self.worst = (
            Page("notes", "notes"),
            Page("details", "details", wrap=False),
            Grid("rows"),
        )
        self.titles, self.chart = Grid("chart-titles", moved=self._choose_chart), Plot()
        self.variables, self.curve = Grid("curve-titles", moved=self._choose_curve), Plot()
        self.body = Vertical()
        self.scores.can_focus = False
        self._order, self._wanted = 0, ""

    def compose(self) -> ComposeResult:
        yield self.caution
        with self.body:
            yield Vertical(self.top, self.verdict, self.middle, self.notes, id="summary")
            yield from (self.details, self.worst)
            yield Horizontal(self.titles, self.chart, id="charts")
            yield Horizontal(self.variables, self.curve, id="curves")

    def look_at(self, sight: Sight) -> None:
        super().look_at(sight)
        self._wanted = sight.chart or self._wanted

    def on_resize(self) -> None:
        self.sync()

    def sync(self) -> None:
        self.session.examine()
        findings = self.session.findings
        self.caution.show([(caution, "warning")] if (caution := self._caution(findings)) else [])
        self.body.display = findings is not None
        if findings is None:
            return
        if self.view == "summary":
            self._summarise(findings)
        elif self.view == "details":
            self.details.show(findings.details or ["Working…"])
        elif self.view == "rows":
            assert self.session.table
            heading = "the rows predicted worst" if findings.details else "working…"
            self.worst.show(worst_sheet(findings.worst, self.session.table, findings.inputs), heading)
        elif self.view == "charts":
            self._list(self.titles, [chart.name for chart in findings.charts], "charts")
        else:
            self._list(self.variables, list(findings.variables), "curve over")

    def _summarise(self, findings: Findings) -> None:
        header, *rows = findings.scores
        ranking = findings.ranking
        notes: list[Paragraph] = [(without_flags(each), "warning") for each in findings.notices]
        notes += findings.footnotes
        beside = bool(ranking.rows) and 0 < self.size.height < LOWEST_STACKED
        if not beside and self.size.height < len(rows) + len(ranking.rows) + LINES_BESIDES + 5 * bool(notes):
            rows = [row for row in rows if row[0] not in LESSER_SCORES] if self.size.height < ROOMY else rows
        scores = Sheet.of(header, rows)
        self.scores.show(scores, "scores")
        self.scores.styles.width = scores.span
        self.top.styles.height = "1fr" if beside else len(rows) + 3
        self.facts.titled("fit")
        self.facts.show(findings.heading)
        self.verdict.show([[(f"{findings.verdict.word.capitalize()}: ", "header"), (findings.verdict.reason, "plain")]])
        order = ranking.orders[self._order % len(ranking.orders)]
        sheet, title = (
            ranking.sheet(order),
            ranking.title
            + findings.scale * (ranking.title == "coefficients")
            + f" {order}" * (order != ranking.orders[0]),
        )
        (self.ranking_beside if beside else self.ranking).show(sheet, title)
        self.facts.display = self.middle.display = not beside
        self.ranking_beside.display, self.ranking.display = beside, bool(ranking.rows)
        self.glance.display = self.app.size.width - sheet.span >= NARROWEST_CHART
        self.glance.show(findings.charts[0])
        self.ranking.styles.width = max(sheet.span, len(title) + 6) if self.glance.display else "1fr"
        self.notes.show(notes)
        self.notes.display = bool(findings.notices or (findings.footnotes and not beside))

    def _list(self, grid: Grid, names: list[str], heading: str) -> None:
        """The cursor keeps to its name from run to run, as soon as the list has it."""
        grid.show(Sheet.listing([name if grid is self.titles else name.replace("_", " ") for name in names]), heading)
        wanted = self._wanted
        grid.go_to(names.index(wanted) if wanted in names else grid.row)
        self._wanted = wanted

    def _choose_chart(self) -> None:
        if findings := self.session.findings:
            self.chart.show(findings.charts[self.titles.row])
            self._wanted = findings.charts[self.titles.row].name

    def _choose_curve(self) -> None:
        if not (findings := self.session.findings):
            return
        name = self._wanted = list(findings.variables)[self.variables.row]
        if points := self.session.curves.get(name):
            self.curve.show(curve_chart(points, name))
        elif f"drawing {name}" in self.session.work.doing:
            self.curve.say("Working… x cancels.")
        else:
            self.curve.say(f"{findings.variables[name]} Press Enter to draw the error against it.")

    def action_sort(self) -> None:
        self._order += 1
        self.sync()

    def action_visit(self) -> None:
        if (findings := self.session.findings) and findings.worst:
            self.desk.look_at(Sight("data", "rows", row=findings.worst[self.worst.row].row))

    def action_trace(self) -> None:
        if findings := self.session.findings:
            self.session.trace(list(findings.variables)[self.variables.row])

    def _caution(self, findings: Findings | None) -> str:
        playback = self.session.playback
        if findings is None and playback and playback.failure:
            return f"The run {'was ' * (playback.failure == 'cancelled')}{playback.failure}, so there are no results."
        if findings is None and self.session.work.idle:
            return "No results yet. Press r to run."
        if findings is None:
            frame, opening = (playback.reel.frames[-1:], playback.reel.opening) if playback else ([], None)
            folds = (
                f", at fold {frame[0].fold + 1:,} of {opening.folds:,}" if frame and opening and frame[0].fold else ""
            )
            return f"Working{folds}. The results will appear here."
        if findings.experiment != self.session.draft.experiment_if_sound():
            return "These results are from before your last change. Press r to run it."
        return ""
