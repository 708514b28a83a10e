"""Local worker processes that outlive neither one another's deaths nor their parent's."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

COMMAND = (sys.executable, "-P", "-c", f"from {__name__} import serve; serve()")


class WorkerDied(Exception):
    pass


class Processes(ThreadPoolExecutor):
    """Each thread hands its calls to a process of its own, so a death costs one call, and another process is started.

    In `ProcessPoolExecutor` one death breaks the pool, and a running call cannot be stopped.
    """

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._children: dict[int, subprocess.Popen[bytes]] = {}
        self._guard = threading.Lock()
        self._ended = False

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._call, partial(fn, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Running calls are killed."""
        with self._guard:
            self._ended = True
            for child in self._children.values():
                child.kill()
        super().shutdown(cancel_futures=True)
        for thread in list(self._children):
            self._bury(thread)

    def _call(self, call: Callable[[], Any]) -> Any:
        thread = threading.get_ident()
        with self._guard:
            if self._ended:
                raise WorkerDied("it was stopped")
            if thread not in self._children:
                # In a session of its own, it does not hear Ctrl+C, which is for the parent to act on.
                self._children[thread] = subprocess.Popen(
                    COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
                )
            child = self._children[thread]
        assert child.stdin and child.stdout
        request = pickle.dumps(call, pickle.HIGHEST_PROTOCOL)
        try:
            child.stdin.write(request)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise WorkerDied(f"its process ended with status {self._bury(thread)}") from None

    def _bury(self, thread: int) -> int:
        with self._guard:
            child = self._children.pop(thread)
        # Closing the pipe ends a process that still lives.
        with suppress(OSError), child:
            pass
        return child.wait()


def serve() -> None:
    calls: queue.SimpleQueue[Callable[[], Any]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(calls,), daemon=True).start()
    try:
        while True:
            pickle.dump(calls.get()(), sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
            sys.stdout.buffer.flush()
    finally:
        os._exit(1)


def _listen(calls: "queue.SimpleQueue[Callable[[], Any]]") -> None:
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        # The pipe closes however the parent ends, and no call should outlive it.
        os._exit(1)
