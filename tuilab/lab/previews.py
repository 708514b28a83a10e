"""Small questions about the open table, answered by a child process of their own while the keys move on."""

import asyncio
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tuilab.engine import Table, TuilabError
from tuilab.lab.worker import Worker


class Question(NamedTuple):
    arguments: tuple[Any, ...]
    answered: Callable[[Any], None]
    failed: Callable[[TuilabError], None]


class Previews:
    """Of the questions waiting for the same job, only the latest is answered, and none about an earlier table."""

    def __init__(self) -> None:
        self.worker = Worker()
        self.task: asyncio.Task[None] | None = None
        self._table: Table | None = None
        self._waiting: dict[Callable[..., Iterator[Any]], Question] = {}

    def turn_to(self, table: Table) -> None:
        self._table = table
        self._waiting.clear()

    def ask(self, job: Callable[..., Iterator[Any]], question: Question) -> None:
        self._waiting[job] = question
        if self.task is None or self.task.done():
            self.task = asyncio.create_task(self._answer())

    async def _answer(self) -> None:
        while self._waiting:
            job, table = next(iter(self._waiting)), self._table
            question = self._waiting.pop(job)
            answers: list[Any] = []
            try:
                await self.worker.run(job, table, *question.arguments, each=answers.append)
            except TuilabError as error:
                if table is self._table and job not in self._waiting:
                    question.failed(error)
            if answers and table is self._table:
                question.answered(answers[0])
