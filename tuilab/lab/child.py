"""The child process: it runs jobs read from stdin and writes what they yield to stdout."""

import os
import pickle
import queue
import signal
import struct
import sys
import threading
from typing import Any, BinaryIO, NamedTuple

from tuilab.engine import TuilabError

LENGTH = struct.Struct("<Q")


class End(NamedTuple):
    """A job's last message."""

    error: TuilabError | None = None


def packed(message: Any) -> tuple[bytes, bytes]:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(body)), body


def serve() -> None:
    """A request is a job, its table (or None for the last one sent) and its other arguments."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, requests), daemon=True).start()
    table = None
    while True:
        job, sent, arguments = pickle.loads(requests.get())
        table = table if sent is None else sent
        try:
            for message in job(table, *arguments):
                send(message)
            send(End())
        except TuilabError as error:
            send(End(error))
        except MemoryError:
            send(End(TuilabError("Out of memory. Use fewer rows or terms.")))
        except Exception as error:
            send(End(TuilabError(f"tuilab itself failed, which is a bug: {type(error).__name__}: {error}")))


def send(message: Any) -> None:
    """For a job that has something to tell from inside a call, where it cannot yield."""
    sys.stdout.buffer.writelines(packed(message))
    sys.stdout.buffer.flush()


def _listen(source: BinaryIO, requests: "queue.SimpleQueue[bytes]") -> None:
    while len(head := source.read(LENGTH.size)) == LENGTH.size:
        requests.put(source.read(LENGTH.unpack(head)[0]))
    # The pipe closes however the lab ends, and no job should outlive it.
    os._exit(0)
