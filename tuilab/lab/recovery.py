"""The draft on disk while the lab is open, so that it outlives a dropped connection."""

import fcntl
import json
import os
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from tuilab.engine import TuilabError
from tuilab.keeping.home import home, write_atomically
from tuilab.lab.draft import Draft
from tuilab.lab.session import Notice

FORMAT = 1


class Recovery:
    """Each lab has a draft file, and holds the lock beside it. A draft whose lock is free was left by a dead lab.

    This is a convenience, so a folder that cannot be used troubles nobody.
    """

    def __init__(self) -> None:
        self._own = home() / "drafts" / f"{secrets.token_hex(8)}.json"
        self._locks: dict[Path, IO[bytes]] = {}
        self._latest: Draft | None = None
        self._writer = ThreadPoolExecutor(1)

    def abandoned(self) -> Draft | None:
        """The latest draft that a lab left behind. From now on it is this lab's to offer, and no other's."""
        with suppress(OSError):
            for path in sorted(self._own.parent.glob("*.json"), key=os.path.getmtime, reverse=True):
                with suppress(OSError, ValueError, KeyError, TypeError):
                    stored = json.loads(path.read_bytes())
                    draft = Draft(str(stored["data"]), str(stored["formula"]), dict(stored["values"]))
                    if stored["format"] == FORMAT:
                        self._hold(path)
                        return draft
        return None

    def follow(self, draft: Draft) -> None:
        """Have the draft written, on a thread, since a home folder on a network can be slow."""
        if draft is not self._latest:
            self._latest = draft
            self._writer.submit(self._save, draft)

    def close(self, finished: bool) -> None:
        """A lab that is `finished` leaves nothing to resume."""
        self._writer.shutdown()
        if finished:
            self.forget(own=True)

    def _save(self, draft: Draft) -> None:
        if draft is not self._latest:
            return
        if os.path.isfile(file := os.path.expanduser(draft.data)):
            draft = replace(draft, data=os.path.abspath(file))
        stored = {"format": FORMAT, "data": draft.data, "formula": draft.formula, "values": dict(draft.values)}
        with suppress(OSError, TuilabError):
            self._hold(self._own)
            write_atomically(self._own, json.dumps(stored), private=True, overwrite=True)

    def forget(self, own: bool) -> None:
        """Remove the draft that was offered, and perhaps this lab's `own`."""
        for path in [path for path in list(self._locks) if own or path != self._own]:
            with suppress(OSError), self._locks.pop(path):
                path.unlink(missing_ok=True)
                path.with_suffix(".lock").unlink()

    def _hold(self, path: Path) -> None:
        if path not in self._locks:
            home().mkdir(0o700, parents=True, exist_ok=True)
            path.parent.mkdir(0o700, exist_ok=True)
            lock = path.with_suffix(".lock").open("ab")
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                lock.close()
                raise
            self._locks[path] = lock


def offer_of(draft: Draft) -> Notice:
    return Notice(("A lab was cut off. Press R to resume its experiment:", " · ".join(draft.summary())))
