"""The lab's end of a child process, which keeps all slow work away from the keys."""

import asyncio
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from tuilab.engine import Table, TuilabError
from tuilab.lab.child import LENGTH, End, packed

Message = TypeVar("Message")
# -P keeps a user's own numpy.py or random.py in the current folder from being imported.
COMMAND = (sys.executable, "-P", "-c", "from tuilab.lab.child import serve; serve()")


class Worker:
    """Runs one job at a time. Cancelling the task that awaits a job kills the process, whatever it is doing."""

    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None
        self._table: Table | None = None
        self._turn = asyncio.Lock()

    async def warm(self) -> None:
        """Start the process ahead of its first job."""
        async with self._turn:
            await self._started()

    async def run(
        self,
        job: Callable[..., Iterator[Message]],
        table: Table | None,
        *arguments: Any,
        each: Callable[[Message], None],
    ) -> None:
        """Call `each` with everything that `job(table, *arguments)` yields, and raise its error if it has one."""
        async with self._turn:
            try:
                process = await self._started()
                assert process.stdin and process.stdout
                process.stdin.writelines(packed((job, None if table is self._table else table, arguments)))
                self._table = self._table if table is None else table
                await process.stdin.drain()
                while not isinstance(message := await _receive(process.stdout), End):
                    each(message)
            except (asyncio.IncompleteReadError, ConnectionError):
                await self.stop()
                raise TuilabError("The engine's process died, perhaps for lack of memory. Try again.") from None
            except BaseException:
                await self.stop()
                raise
        if message.error:
            raise message.error

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _started(self) -> asyncio.subprocess.Process:
        if self._process is None or self._process.returncode is not None:
            pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
            self._table = None
            self._process = await asyncio.create_subprocess_exec(
                *COMMAND, stdin=pipe, stdout=pipe, stderr=nowhere, limit=2**22
            )
        return self._process


async def _receive(source: asyncio.StreamReader) -> Any:
    (length,) = LENGTH.unpack(await source.readexactly(LENGTH.size))
    # Reading from a full buffer never waits, so keys would not get a turn during a burst of messages.
    await asyncio.sleep(0)
    return pickle.loads(await source.readexactly(length))
