"""The jobs in hand, and the two child processes that do them."""

import asyncio
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tuilab.engine import Table, TuilabError
from tuilab.lab.previews import Previews
from tuilab.lab.worker import Worker

# On quitting, a run that is being kept or a file that is being written gets this long to finish.
LAST_SECONDS = 0.3


class Chore(NamedTuple):
    """`doing` tells the user of it meanwhile.

    A `lasting` one goes on when a new run begins. One done `aside` does not wait for training, and lasts too.
    """

    doing: str = ""
    lasting: bool = False
    aside: bool = False


class Workload:
    """Loading, training and other long work take turns in one process, and previews run in the other."""

    def __init__(self, changed: Callable[[], None], tell: Callable[[TuilabError], None]) -> None:
        self.trainer, self.previews = Worker(), Previews()
        self._changed, self._tell = changed, tell
        self._chores: dict[asyncio.Task[None], Chore] = {}

    @property
    def doing(self) -> list[str]:
        return [chore.doing for chore in self._chores.values() if chore.doing]

    @property
    def idle(self) -> bool:
        return not self._chores

    def start(
        self,
        chore: Chore,
        job: Callable[..., Iterator[Any]],
        table: Table | None,
        *arguments: Any,
        each: Callable[[Any], None],
        failed: Callable[[TuilabError], None] | None = None,
    ) -> None:
        """Queue a job behind those in hand."""

        def receive(message: Any) -> None:
            try:
                each(message)
            except TuilabError as error:
                self._tell(error)

        async def work() -> None:
            worker = self.previews.worker if chore.aside else self.trainer
            try:
                await worker.run(job, table, *arguments, each=receive)
            except TuilabError as error:
                (failed or self._tell)(error)
            self._chores.pop(task, None)
            self._changed()

        task = asyncio.create_task(work())
        self._chores[task] = chore
        if chore.doing:
            self._changed()

    def drop(self, everything: bool) -> list[asyncio.Task[None]]:
        dropped = [task for task, chore in self._chores.items() if everything or not (chore.lasting or chore.aside)]
        for task in dropped:
            task.cancel()
            del self._chores[task]
        return dropped

    async def warm(self) -> None:
        await self.trainer.warm()
        await self.previews.worker.warm()

    async def close(self) -> None:
        tasks = self.drop(everything=False)
        if self._chores:
            await asyncio.wait(self._chores, timeout=LAST_SECONDS)
        tasks += self.drop(everything=True)
        tasks += [self.previews.task] if self.previews.task and self.previews.task.cancel() else []
        await asyncio.gather(self.trainer.close(), self.previews.worker.close(), *tasks, return_exceptions=True)
