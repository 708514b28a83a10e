"""Scores kept on disk, one small file each, so that an interrupted sweep goes on where it stopped."""

import json
import os
import time
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tuilab.contests.digests import code_digest, digest
from tuilab.contests.dispatch import Job
from tuilab.contests.scoring import Score

SUFFIX = ".score"
KEPT_SECONDS = 30 * 24 * 3600


class Journal(NamedTuple):
    """A file's name is a digest of all that its score depends on, and its first line a digest of the rest.

    So a score is never found for other data, settings or code, and one that was cut short is just worked out again.
    If not `reuse`, scores are kept but none is read.
    """

    folder: Path
    reuse: bool = True

    def read(self, job: Job) -> Score | None:
        path = self._path(job)
        with suppress(OSError, ValueError):
            check, _, body = path.read_text("utf-8").partition("\n")
            if self.reuse and check == digest(path.name, body):
                return Score(**json.loads(body))
        return None

    def write(self, job: Job, score: Score) -> None:
        path, body = self._path(job), json.dumps(asdict(score))
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        with open(path, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(f"{digest(path.name, body)}\n{body}")

    def forget_old(self) -> None:
        with suppress(OSError):
            for path in self.folder.glob("[0-9a-f]" * len(digest()) + SUFFIX):
                if path.stat().st_mtime < time.time() - KEPT_SECONDS:
                    path.unlink()

    def _path(self, job: Job) -> Path:
        experiment = replace(job.experiment, data=None)
        return self.folder / (digest(code_digest(), np.__version__, job.key, experiment, job.nested) + SUFFIX)
