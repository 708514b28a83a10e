"""The child process: it runs jobs read from stdin and writes what they yield to stdout."""

import os
import pickle
import queue
import signal
import struct
import sys
import threading
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, NamedTuple, TypeVar

from tuilab.engine import TuilabError
from tuilab.keeping.home import exit_between_writes

Item = TypeVar("Item")
LENGTH = struct.Struct("<Q")
# A message with no body asks for the job in hand to be dropped.
DROP = LENGTH.pack(0)

_dropped = threading.Event()


class End(NamedTuple):
    """A job's last message."""

    error: TuilabError | None = None


def packed(message: Any) -> tuple[bytes, bytes]:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(body)), body


def serve() -> None:
    """A request is a job, its table (or None for the last one sent) and its other arguments."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    # Keys come before training when the cores are few.
    os.nice(5)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, requests), daemon=True).start()
    table = None
    while True:
        job, sent, arguments = pickle.loads(requests.get())
        table = table if sent is None else sent
        try:
            for message in while_wanted(job(table, *arguments)):
                send(message)
            send(End())
        except TuilabError as error:
            send(End(error))
        except MemoryError:
            send(End(TuilabError("Out of memory. Use fewer rows or terms.")))
        except Exception as error:
            send(End(as_bug(error)))


def as_bug(error: Exception) -> TuilabError:
    return TuilabError(f"tuilab itself failed, which is a bug: {type(error).__name__}: {error}")


def while_wanted(items: Iterable[Item]) -> Iterator[Item]:
    """The items, until the lab drops the job. Stopping here spares the process, and the table it holds."""
    for item in items:
        if _dropped.is_set():
            raise TuilabError("The job was dropped.")
        yield item


def send(message: Any) -> None:
    """For a job that has something to tell from inside a call, where it cannot yield."""
    sys.stdout.buffer.writelines(packed(message))
    sys.stdout.buffer.flush()


def _listen(source: BinaryIO, requests: "queue.SimpleQueue[bytes]") -> None:
    while len(head := source.read(LENGTH.size)) == LENGTH.size:
        if head == DROP:
            _dropped.set()
        else:
            _dropped.clear()
            requests.put(source.read(LENGTH.unpack(head)[0]))
    # The pipe closes however the lab ends, and no job should outlive it.
    exit_between_writes(0)
