"""The lab's end of a child process, which keeps all slow work away from the keys."""

import asyncio
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from tuilab.engine import Table, TuilabError
from tuilab.lab.child import DROP, LENGTH, End, as_bug, packed

Message = TypeVar("Message")
# -P keeps a user's own numpy.py or random.py in the current folder from being imported.
COMMAND = (sys.executable, "-P", "-c", "import tuilab.lab.jobs, tuilab.lab.child as child; child.serve()")
# A job that does not stop when asked, being inside one long call, is killed after this long.
GRACE_SECONDS = 0.06
# A process that is starting up would only be replaced by another that is, and one that is closing may be writing.
LONG_GRACE_SECONDS = 0.6


class Worker:
    """Runs one job at a time, in the order asked. Cancelling the task that awaits a job stops it, whatever it does."""

    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None
        self._table: Table | None = None
        self._turn = asyncio.Lock()
        self._grace = LONG_GRACE_SECONDS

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
            process, listeners = await self._started(), [each]
            assert process.stdin and process.stdout
            process.stdin.writelines(packed((job, None if table is self._table else table, arguments)))
            self._table = self._table if table is None else table
            reading = asyncio.create_task(self._read(process.stdout, listeners))
            try:
                end = await asyncio.shield(reading)
            except asyncio.CancelledError:
                listeners.clear()
                if not process.stdin.is_closing():
                    process.stdin.write(DROP)
                await asyncio.wait([reading], timeout=self._grace)
                raise
            except Exception as error:
                raise as_bug(error) from error
            finally:
                if not reading.done() or reading.exception() or reading.result() is None:
                    reading.cancel()
                    await asyncio.wait([reading])
                    await self.stop()
        if end is None:
            raise TuilabError("The engine's process died, perhaps for lack of memory. Try again.")
        if end.error:
            raise end.error

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def close(self) -> None:
        """End the process by closing its pipe, which lets it finish any file that it is writing."""
        if self._process and self._process.stdin:
            self._grace = LONG_GRACE_SECONDS
            self._process.stdin.transport.abort()
        async with self._turn:
            await self.stop()

    async def _started(self) -> asyncio.subprocess.Process:
        if self._process is None or self._process.returncode is not None:
            pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
            self._table, self._grace = None, LONG_GRACE_SECONDS
            self._process = await asyncio.create_subprocess_exec(
                *COMMAND, stdin=pipe, stdout=pipe, stderr=nowhere, limit=2**22
            )
        return self._process

    async def _read(self, source: asyncio.StreamReader, listeners: list[Callable[[Any], None]]) -> End | None:
        """Until the job's end, or None if the process dies first."""
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                (length,) = LENGTH.unpack(await source.readexactly(LENGTH.size))
                # Reading from a full buffer never waits, so keys would not get a turn during a burst of messages.
                await asyncio.sleep(0)
                message, self._grace = pickle.loads(await source.readexactly(length)), GRACE_SECONDS
                if isinstance(message, End):
                    return message
                for listener in listeners:
                    listener(message)
        return None
