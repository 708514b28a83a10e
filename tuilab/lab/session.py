"""The lab's state and the work that changes it. Screens read it, call its methods, and are told of changes."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from tuilab.charts.frames import Frame, Opening
from tuilab.charts.terrain import Terms
from tuilab.engine import Diverged, Experiment, Table, TuilabError
from tuilab.engine.curves import Point
from tuilab.engine.errors import counted
from tuilab.engine.formula.terms import Formula
from tuilab.engine.preparation import read_formula
from tuilab.engine.source import Source
from tuilab.lab import jobs
from tuilab.lab.draft import Draft
from tuilab.lab.findings import Findings
from tuilab.lab.history import History
from tuilab.lab.knobs import Panel, Trails
from tuilab.lab.playback import Playback
from tuilab.lab.previews import Question
from tuilab.lab.workload import Chore, Workload
from tuilab.readers.previews import Preview

PROGRESS_STEP = 0.05
# After a knob is turned, the old fit stays on show until the new one is whole, or for this long.
PATIENCE_SECONDS = 0.3
# While a run goes on, screens other than Train hear of it this often.
NEWS_SECONDS = 1.0


class Notice(NamedTuple):
    """One that is `passing` goes when the user looks elsewhere. Others stay until the draft changes."""

    lines: tuple[str, ...]
    error: bool = False
    passing: bool = True


class Session:
    """`ran` is the experiment last run to its end, which the `findings` and `curves` are about."""

    def __init__(self, draft: Draft, changed: Callable[[], None]) -> None:
        self.draft, self.changed = draft, changed
        self.history, self.trails = History(), Trails()
        self.table: Table | None = None
        self.opening = ""
        self.encodings: list[Preview] = []
        self.playback: Playback | None = None
        self.ran: Experiment | None = None
        self.findings: Findings | None = None
        self.curves: dict[str, list[Point]] = {}
        self.notice: Notice | None = None
        self.work = Workload(changed, self.tell)
        self._share_read, self._suggested, self._examined = 0.0, "", False
        self._source: Source | None = None
        self._panel: Panel | None = None

    def summary(self) -> list[str]:
        if self._share_read or self.opening not in ("", self._source and self._source.name):
            return [f"opening {self.opening}", f"{self._share_read:.0%}", "x cancels"]
        if doing := self.work.doing:
            return [f"{doing[0]}…", "x cancels"]
        return self.draft.summary() if self.table else ["Choose some data to begin."]

    def tell(self, notice: Notice | TuilabError | str | None) -> None:
        if isinstance(notice, TuilabError | str):
            notice = Notice(tuple(str(notice).split("\n")), isinstance(notice, TuilabError))
        self.notice = notice
        self.changed()

    def formula(self) -> Formula:
        """The draft's formula, read against the table. It does not wait on a mistake in some setting."""
        assert self.table
        return read_formula(self.draft.experiment_if_sound() or Experiment(None, self.draft.formula), self.table)

    @property
    def panel(self) -> Panel:
        assert self.table
        if not (self._panel and self._panel.draft is self.draft and self._panel.table is self.table):
            self._panel = Panel(self.draft, self.table, None)
            with suppress(TuilabError):
                self._panel = Panel(self.draft, self.table, self.formula())
        return self._panel

    def edit(self, draft: Draft, run: object = None, then: Callable[[], None] = lambda: None) -> None:
        """Replace the draft, reading its data if that is not what is open, and `then` go on. See `History.note`."""
        if self.table and draft.data != self.draft.data:
            self.open(draft, then)
            return
        if self.table and draft != self.draft:
            self.history.note(self.draft, run)
        self._become(draft, then)

    def undo(self, back: bool, then: Callable[[], None]) -> None:
        if self.opening:
            return
        draft = self.history.travel(self.draft, back)
        if draft is None:
            self.tell(f"There is nothing to {'undo' if back else 'redo'}.")
        elif draft.data != self.draft.data:
            self.open(draft, then, noted=False)
        else:
            self._become(draft, then)

    def _become(self, draft: Draft, then: Callable[[], None]) -> None:
        reading_changed = draft.source_entries(draft.data) != self.draft.source_entries(draft.data)
        self.draft = draft
        if not self.table or (reading_changed and (self.opening or not draft.is_read_like(self._source))):
            self.open(draft, then)
        else:
            self.tell(None)
            then()

    def open(
        self, draft: Draft, then: Callable[[], None], failed: Callable[[], None] = lambda: None, noted: bool = True
    ) -> None:
        """Load the draft's data. Only if that works does the draft replace the present one."""
        again = draft is self.draft

        def receive(message: float | jobs.Opened | list[Preview]) -> None:
            if isinstance(message, jobs.Opened):
                # While the same data is read in a new way, the rest may be edited.
                self._opened(self.draft if again else draft, *message, noted=noted and not again)
                then()
            elif isinstance(message, list):
                self.encodings = message
            elif message >= self._share_read + PROGRESS_STEP:
                self._share_read = message
                self.changed()

        def refuse(error: TuilabError) -> None:
            self.opening, self._share_read = "", 0.0
            self.tell(error)
            failed()

        self._stop_work()
        self.opening, self.encodings = draft.data, []
        self.work.start(Chore(), jobs.open_data, None, draft, each=receive, failed=refuse)
        self.tell(None)

    def _opened(self, draft: Draft, table: Table, formula: str, noted: bool) -> None:
        if not draft.formula:
            draft = replace(draft, formula=formula, values={"family": table.family, **draft.values})
        elif not noted and draft.data == self.draft.data and draft.formula == self._suggested:
            draft = replace(draft, formula=formula)
        if self.table and noted:
            self.history.note(self.draft)
        if draft.data != self.draft.data:
            self.playback = None
        news = [notice for notice in table.notices if not self.table or notice not in self.table.notices]
        self.draft, self.table, self._source, self._suggested = draft, table, draft.source(), formula
        self.opening, self._share_read, self.ran, self.findings = "", 0.0, None, None
        self.work.previews.turn_to(table)
        more = [f"Data's about view has {counted(len(news) - 1, 'more notice')}."] * (len(news) > 1)
        self.tell(Notice((news[0], *more), passing=False) if news else None)

    def require_data(self) -> Table:
        if self.table is None:
            raise TuilabError("There is no data yet. Choose some on the Data screen (1), and press Enter.")
        return self.table

    def experiment(self) -> Experiment:
        """The draft as an experiment on the open table, or the reason why it is not one."""
        table, experiment = self.require_data(), self.draft.experiment()
        if experiment.data != self._source:
            raise TuilabError("The data could not be read with its new settings. Correct them in Data's about view.")
        read_formula(experiment, table)
        return experiment

    def run(self, turning: bool = False, then: Callable[[], None] = lambda: None) -> None:
        """Train the draft, or raise the reason why not. A run made by `turning` is shown at once, not replayed."""
        experiment, panel, old = self.experiment(), self.panel, self.playback
        playback, due = Playback(experiment), time.monotonic() + PATIENCE_SECONDS
        playback.speed = old.speed if old else 1

        def present() -> None:
            if self.playback is not playback:
                if turning and old:
                    playback.reel.follow(
                        old.reel.before if old.failure == "cancelled" and old.reel.before else old.reel
                    )
                    playback.chosen = old.chosen | playback.chosen
                self.playback = playback
            if turning and not playback.paused:
                playback.skip()
            self.changed()

        def receive(message: Opening | Terms | Frame | jobs.Outcome | Findings) -> None:
            nonlocal due
            if isinstance(message, Findings):
                self.findings = message
                self.changed()
            elif isinstance(message, jobs.Outcome):
                self.ran, playback.working = experiment, False
                playback.chosen = playback.chosen | message.chosen
                self.trails.add(panel, message.point)
                present()
                then()
            else:
                playback.reel.add(message)
                if isinstance(message, Frame) and message.rate and not message.step:
                    playback.chosen["learning_rate"] = message.rate
                for gauge in message.gauges if isinstance(message, Frame) else ():
                    playback.chosen |= {gauge.name.replace(" ", "_"): gauge.limit} if gauge.limit else {}
                if time.monotonic() > due and playback.reel.frames:
                    due = time.monotonic() + NEWS_SECONDS
                    present()

        def fail(error: TuilabError) -> None:
            self.notice = Notice(tuple(str(error).split("\n")), error=True, passing=False)
            if playback.working:
                playback.working, playback.failure = False, "diverged" if isinstance(error, Diverged) else "failed"
            present()

        self._stop_work()
        self.work.start(Chore(), jobs.train, self.table, experiment, not turning, each=receive, failed=fail)
        self.ran, self.findings, self.curves, self.notice, self._examined = None, None, {}, None, False
        if turning and old:
            old.outdated = True
            self.changed()
        else:
            present()

    def examine(self) -> None:
        """Have the findings of the last run worked out in full, once."""
        if self.ran and not self._examined:
            self._examined = True
            self.work.start(Chore(), jobs.examine, self.table, self.ran, each=self._found)

    def _found(self, findings: Findings) -> None:
        self.findings = findings
        self.changed()

    def trace(self, over: str) -> None:
        """Work out a curve of the last run."""
        if self.ran and f"drawing {over}" not in self.work.doing:
            points = self.curves[over] = []

            def receive(point: Point) -> None:
                points.append(point)
                self.changed()

            self.work.start(Chore(f"drawing {over}"), jobs.trace_curve, self.table, self.ran, over, each=receive)

    def ask(
        self,
        job: Callable[..., Iterator[Any]],
        *arguments: Any,
        answered: Callable[[Any], None],
        failed: Callable[[TuilabError], None] | None = None,
    ) -> None:
        """Have a preview worked out."""
        self.work.previews.ask(job, Question(arguments, answered, failed or self.tell))

    def cancel(self) -> None:
        """Stop the engine, or if it has finished, the replay."""
        self._stop_work(everything=True)
        if self.playback:
            self.playback.skip()
        self.changed()

    def _stop_work(self, everything: bool = False) -> None:
        self.work.drop(everything)
        self.opening, self._share_read = "", 0.0
        if self.playback and (self.playback.working or self.playback.outdated):
            self.playback.failure = "cancelled" if self.playback.working else self.playback.failure
            self.playback.working = self.playback.outdated = False
