"""Kept runs: one file each in a folder, so that several labs can share it without a lock."""

import os
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from tuilab.engine import TuilabError
from tuilab.keeping.home import home, write_atomically
from tuilab.keeping.predicting import FinalModel
from tuilab.keeping.runs import Run
from tuilab.keeping.saved import as_json, load_model, load_run, renamed

KEPT, DELETED, UNFINISHED = ".json", ".deleted", ".part"
# A deleted run can be restored for this long, and by then a half-written file is certainly abandoned.
GRACE_SECONDS = 7 * 24 * 3600


class Listing(NamedTuple):
    """The runs, newest first, and a message for each file that could not be opened."""

    runs: list[Run]
    problems: list[str]


@dataclass(frozen=True)
class Store:
    folder: Path = field(default_factory=lambda: home() / "runs")

    def keep(self, run: Run, model: FinalModel) -> Run:
        """The run with its new id."""
        run = replace(run, id=f"{run.time:%Y%m%d-%H%M%S}-{secrets.token_hex(6)}")
        self._sweep()
        write_atomically(self.path(run), as_json(run, model), private=True, overwrite=False)
        return run

    def listing(self) -> Listing:
        runs, problems = [], []
        try:
            names = sorted(name for name in os.listdir(self.folder) if name.endswith(KEPT))
        except OSError as error:
            absent = isinstance(error, FileNotFoundError)
            return Listing([], [] if absent else [f"Cannot list {self.folder}: {error.strerror}."])
        for name in names:
            try:
                runs.append(replace(load_run(self.folder / name), id=name.removesuffix(KEPT)))
            except TuilabError as error:
                # Another lab may have deleted it meanwhile.
                problems += [str(error)] * os.path.lexists(self.folder / name)
        return Listing(sorted(runs, key=lambda run: run.time, reverse=True), problems)

    def path(self, run: Run) -> Path:
        """Its file, which `tuilab predict` takes as it is."""
        return self.folder / (run.id + KEPT)

    def model(self, run: Run) -> FinalModel:
        return load_model(self.path(run))

    def rename(self, run: Run, name: str) -> Run:
        if not (name := name.strip()):
            raise TuilabError("A run needs a name. Type one.")
        write_atomically(self.path(run), renamed(self.path(run), name), private=True, overwrite=True)
        return replace(run, name=name)

    def delete(self, run: Run) -> None:
        """`restore` undoes this, for a week."""
        self._move(run, KEPT, DELETED, "delete")
        self._sweep()

    def restore(self, run: Run) -> None:
        self._move(run, DELETED, KEPT, "restore")

    def _move(self, run: Run, old: str, new: str, verb: str) -> None:
        try:
            # The week counts from now.
            os.utime(self.folder / (run.id + old))
            os.rename(self.folder / (run.id + old), self.folder / (run.id + new))
        except OSError as error:
            cause = "another lab has moved it" if isinstance(error, FileNotFoundError) else error.strerror
            raise TuilabError(f"Cannot {verb} {run.name}: {cause}.") from None

    def _sweep(self) -> None:
        for path in (*self.folder.glob(f"*{DELETED}"), *self.folder.glob(f".*{UNFINISHED}")):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - GRACE_SECONDS:
                    path.unlink()
