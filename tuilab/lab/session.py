"""The lab's state and the work that changes it. Screens read it, call its methods, and are told of changes."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from tuilab.charts.frames import Frame, Opening
from tuilab.engine import Diverged, Experiment, Table, TuilabError
from tuilab.engine.curves import Point
from tuilab.engine.formula.terms import Formula
from tuilab.engine.preparation import read_formula
from tuilab.engine.source import Source
from tuilab.lab import jobs
from tuilab.lab.draft import Draft
from tuilab.lab.findings import Findings
from tuilab.lab.playback import Playback
from tuilab.lab.worker import Worker
from tuilab.readers.previews import Preview

PROGRESS_STEP = 0.05


class Notice(NamedTuple):
    lines: tuple[str, ...]
    error: bool = False


class Question(NamedTuple):
    job: Callable[..., Iterator[Any]]
    arguments: tuple[Any, ...]
    answered: Callable[[Any], None]
    failed: Callable[[TuilabError], None]


class Session:
    """Loading and training run in one child, which cancelling kills; previews run in another."""

    def __init__(self, draft: Draft, changed: Callable[[], None]) -> None:
        self.draft, self._changed = draft, changed
        self.table: Table | None = None
        self.opening = ""
        self.encodings: list[Preview] = []
        self._share_read = 0.0
        self._source: Source | None = None
        self._suggested = ""
        self.playback: Playback | None = None
        self.findings: Findings | None = None
        self.curves: dict[str, list[Point]] = {}
        self.tracing = ""
        self.notice: Notice | None = None
        self._trainer, self._previewer = Worker(), Worker()
        self._work: asyncio.Task[None] | None = None
        self._answering: asyncio.Task[None] | None = None
        self._questions: dict[object, Question] = {}

    def summary(self) -> list[str]:
        if self.opening:
            return [f"opening {self.opening}", f"{self._share_read:.0%}", "x cancels"]
        return self.draft.summary() if self.table else ["Choose some data to begin."]

    def edit(self, draft: Draft) -> None:
        self.draft = draft
        if self.notice and self.notice.error:
            self.notice = None
        self._changed()

    def tell(self, notice: Notice | TuilabError | None) -> None:
        self.notice = Notice(tuple(str(notice).split("\n")), True) if isinstance(notice, TuilabError) else notice
        self._changed()

    def formula(self) -> Formula:
        """The draft's formula, read against the table. It does not wait on a mistake in some setting."""
        assert self.table
        return read_formula(self.draft.experiment_if_sound() or Experiment(None, self.draft.formula), self.table)

    def open(self, draft: Draft, then: Callable[[bool], None]) -> None:
        """Load the draft's data. Only if that works does the draft replace the present one."""
        self._start(lambda: self._open(draft, then))
        self.opening, self.encodings, self._share_read = draft.data, [], 0.0
        self.tell(None)

    def run(self) -> None:
        """Train the draft, or raise the reason why not."""
        if self.table is None:
            raise TuilabError("There is no data yet. Choose some and press Enter.")
        experiment, table = self.draft.experiment(), self.table
        if experiment.data != self._source:
            raise TuilabError("The data could not be read with its new settings. Correct them in Data's about view.")
        read_formula(experiment, table)
        playback = Playback()
        self._start(lambda: self._train(table, experiment, playback))
        self.playback, self.findings, self.curves = playback, None, {}
        self.tell(None)

    def trace(self, over: str) -> None:
        """Work out a curve of the experiment that the findings are for, once they are complete."""
        if self.table and self.findings and self.findings.details:
            table, experiment = self.table, self.findings.experiment
            self._start(lambda: self._trace(table, experiment, over))
            self.tracing, self.curves[over] = over, []
            self.tell(None)

    def cancel(self) -> None:
        """Stop the engine, or if it has finished, the replay."""
        self._stop_work()
        if self.playback:
            self.playback.skip()
        self._changed()

    def ask(
        self,
        job: Callable[..., Iterator[Any]],
        *arguments: Any,
        answered: Callable[[Any], None],
        failed: Callable[[TuilabError], None] | None = None,
    ) -> None:
        """Have a preview worked out. Of those waiting for the same job, only the latest is."""
        self._questions[job] = Question(job, arguments, answered, failed or self.tell)
        if self._answering is None or self._answering.done():
            self._answering = asyncio.create_task(self._answer())

    async def warm(self) -> None:
        await self._trainer.warm()
        await self._previewer.warm()

    async def close(self) -> None:
        tasks = [task for task in (self._work, self._answering) if task and task.cancel()]
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.gather(self._trainer.stop(), self._previewer.stop())

    def _stop_work(self) -> None:
        if self._work and self._work.cancel():
            self.opening = self.tracing = ""
            if self.playback and self.playback.working:
                self.playback.working, self.playback.failure = False, "cancelled"

    def _start(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self._stop_work()
        self._work = asyncio.create_task(work())

    async def _open(self, draft: Draft, then: Callable[[bool], None]) -> None:
        loaded: list[jobs.Opened] = []

        def receive(message: float | jobs.Opened | list[Preview]) -> None:
            if isinstance(message, jobs.Opened):
                loaded.append(message)
            elif isinstance(message, list):
                self.encodings = message
            elif message >= self._share_read + PROGRESS_STEP:
                self._share_read = message
                self._changed()

        try:
            await self._trainer.run(jobs.open_data, None, draft.source(), each=receive)
        except TuilabError as error:
            self.opening = ""
            self.tell(error)
            then(False)
            return
        table, formula = loaded[0]
        if self.table and draft.formula and draft.data == self.draft.data:
            # The same data was read in a new way, and the rest may have been edited meanwhile.
            draft = self.draft
        if not draft.formula:
            draft = replace(draft, formula=formula, values={"family": table.family, **draft.values})
        elif draft.formula == self._suggested:
            draft = replace(draft, formula=formula)
        self.draft, self.table, self.opening, self.playback, self.findings = draft, table, "", None, None
        self._source, self._suggested = draft.source(), formula
        self._questions.clear()
        self.tell(Notice(table.notices) if table.notices else None)
        then(True)

    async def _train(self, table: Table, experiment: Experiment, playback: Playback) -> None:
        def receive(message: Opening | Frame | Findings) -> None:
            if isinstance(message, Findings):
                self.findings, playback.working = message, False
                self._changed()
            else:
                playback.reel.add(message)

        try:
            await self._trainer.run(jobs.train, table, experiment, each=receive)
        except TuilabError as error:
            playback.failure = "diverged" if isinstance(error, Diverged) else "failed"
            self.tell(error)
        playback.working = False
        self._changed()

    async def _trace(self, table: Table, experiment: Experiment, over: str) -> None:
        def receive(point: Point) -> None:
            self.curves[over].append(point)
            self._changed()

        try:
            await self._trainer.run(jobs.trace_curve, table, experiment, over, each=receive)
        except TuilabError as error:
            self.tell(error)
        self.tracing = ""
        self._changed()

    async def _answer(self) -> None:
        while self._questions:
            question, table = self._questions.pop(next(iter(self._questions))), self.table
            answers: list[Any] = []
            try:
                await self._previewer.run(question.job, table, *question.arguments, each=answers.append)
            except TuilabError as error:
                if table is self.table and question.job not in self._questions:
                    question.failed(error)
            if answers and table is self.table:
                question.answered(answers[0])
