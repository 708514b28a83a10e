"""The Runs screen: kept runs, how two of them differ, and the leaderboard of all models."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from tuilab.contests import wording
from tuilab.keeping.runs import Run
from tuilab.lab import run_views
from tuilab.lab.draft import Draft
from tuilab.lab.kept import COMPARING, Kept
from tuilab.lab.sheet import Cell, Sheet
from tuilab.screens.pane import VIEW_KEYS, Desk, Pane, Sight
from tuilab.screens.widgets.grid import Grid
from tuilab.screens.widgets.plot import Plot
from tuilab.screens.widgets.words import Page

ON_A_RUN = ("reopen", "mark", "name", "delete", "other_chart")


class RunsPane(Pane):
    """Each run that you start with r is kept here, and K keeps the fit that a knob has led to. With a run under the
    cursor, export and predict are of that run.

    The leaderboard tries every suitable model on the same rows and folds as your experiment.
    """

    VIEWS, NEEDS_DATA = ("runs", "leaderboard"), False
    ONLY_IN: ClassVar[dict[str, str]] = {**dict.fromkeys([*ON_A_RUN, "restore"], "runs"), "take": "leaderboard"}
    BINDINGS: ClassVar[list[BindingType]] = [
        *VIEW_KEYS,
        Binding("c", "app.compare", "compare"),
        Binding("enter", "reopen", "open", tooltip="Open the run's data and experiment, and fit it again."),
        Binding("enter", "take", "use this model", tooltip="Make this model the experiment's, and run it."),
        Binding("m,space", "mark", "mark", tooltip="Mark the run, to see how others differ from it."),
        Binding("t", "name", "name", tooltip="Give the run a name."),
        Binding("d,delete", "delete", "delete", tooltip="Delete the run."),
        Binding("u", "restore", "undo", tooltip="Bring back the run last deleted."),
        Binding("e", "app.export", "export"),
        Binding("P", "app.predict", "predict"),
        Binding("o", "other_chart", "other chart", tooltip="Chart the loss by step, or the error by fold."),
    ]

    def __init__(self, desk: Desk, kept: Kept) -> None:
        super().__init__(desk, "runs")
        self.kept = kept
        self.list, self.facts, self.chart = Grid("run-list", moved=self._moved), Page("run"), Plot()
        self.board, self.notes = Grid("board"), Page("notes", "board-notes")
        self._turn = 0

    def compose(self) -> ComposeResult:
        yield Vertical(self.list, Horizontal(self.facts, self.chart), id="runs")
        yield Vertical(self.board, self.notes, id="leaderboard")

    @property
    def run(self) -> Run | None:
        """The one under the cursor."""
        runs = self.kept.runs
        return runs[self.list.row] if self.display and self.view == "runs" and self.list.row < len(runs) else None

    def look_at(self, sight: Sight) -> None:
        super().look_at(sight)
        self.kept.refresh()

    def on_resize(self) -> None:
        self.sync()

    def sync(self) -> None:
        if self.view == "runs":
            self.list.show(run_views.runs_sheet(self.kept.runs, self.kept.marked), "runs, newest first")
            ids, wanted = [run.id for run in self.kept.runs], self.kept.wanted
            if wanted and wanted.id in ids:
                self.list.go_to(ids.index(wanted.id))
            self._describe()
        else:
            self._rank()

    def _moved(self) -> None:
        self.kept.wanted = self.run
        self._describe()

    def _describe(self) -> None:
        run, marked, listing = self.run, self.kept.marked, self.kept.listing
        problems = [(problem, "warning") for problem in listing.problems] if listing else []
        pair = [marked, run] if marked and run and marked is not run else []
        self.facts.heading = "marked → this" if pair else "run"
        if run is None:
            self.facts.show(
                [*problems, "No run is kept yet. Press r to run the experiment." if listing else "Reading…"]
            )
            self.chart.say("Press c to compare every model on the same folds.")
            return
        self.facts.show([*problems, *(run_views.contrast(*pair) if pair else run_views.facts(run))])
        if charts := run_views.charts(pair or [run]):
            self.chart.show(charts[self._turn % len(charts)])
        else:
            self.chart.say("They have no curve in common." if pair else "It took no steps and has no folds.")

    def _rank(self) -> None:
        board, working = self.kept.board, COMPARING in self.session.work.doing
        if board is None:
            self.board.show(Sheet(), "leaderboard")
            self.notes.show(["Working…" if working else "Press c to compare every model on the same folds."])
            return
        header, *lines = board.lines(max(self.app.size.width - 4, 20))
        inks = ("good" if each.verdict == "best" else "plain" if each.score else "muted" for each in board.standings)
        rows = [[Cell(line, ink)] for line, ink in zip(lines, inks, strict=True)]
        title, *grounds = wording.heading(board)
        self.board.show(Sheet.of([header], rows, widest=1000), title)
        self.board.styles.max_height = len(rows) + 3
        stopped = ["Stopped before the end. Press c to begin again."] * bool(board.waiting and not working)
        warnings = [(warning, "warning") for warning in (*stopped, *wording.warnings(board))]
        self.notes.show([*((ground, "header") for ground in grounds), *wording.notes(board), *warnings])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        has = {**dict.fromkeys(ON_A_RUN, self.run), "restore": self.kept.deleted, "take": self.kept.board}
        return bool(has.get(action, True)) and super().check_action(action, parameters)

    def action_reopen(self) -> None:
        assert self.run
        self.kept.reopen(self.run, then=partial(self.desk.look_at, Sight("results")))

    def action_take(self) -> None:
        def run() -> None:
            self.kept.run()
            self.desk.look_at(Sight("train"))

        assert self.kept.board
        if experiment := self.kept.board.standings[self.board.row].entry.experiment:
            self.session.edit(Draft.of(experiment), then=run)

    def action_mark(self) -> None:
        self.kept.marked = None if self.kept.marked is self.run else self.run
        self.sync()

    def action_name(self) -> None:
        assert self.run
        self.desk.prompt.ask("name of the run", self.run.name, partial(self.kept.rename, self.run), replacing=True)

    def action_delete(self) -> None:
        assert self.run
        self.kept.delete(self.run)

    def action_restore(self) -> None:
        self.kept.restore()

    def action_other_chart(self) -> None:
        self._turn += 1
        self.sync()
