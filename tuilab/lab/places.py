"""A folder's contents, for the file browser."""

import os
from pathlib import Path
from typing import NamedTuple

from tuilab.engine import TuilabError

# Only these are listed; any other file can still be opened by typing its path.
DATA_ENDINGS = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".arff", ".gz", ".xlsx", ".xls", ".ods")


class Place(NamedTuple):
    label: str
    path: Path
    size: str = ""

    @property
    def is_folder(self) -> bool:
        return self.label.endswith("/")


def listing(folder: Path) -> list[Place]:
    """The data files, then the folders, then the parent."""
    try:
        found = sorted((e for e in os.scandir(folder) if not e.name.startswith(".")), key=lambda e: e.name.casefold())
        files = [e for e in found if e.name.lower().endswith(DATA_ENDINGS) and e.is_file()]
        return [
            *(Place(e.name, Path(e.path), _size(e.stat().st_size)) for e in files),
            *(Place(e.name + "/", Path(e.path)) for e in found if e.is_dir()),
            Place("../", folder.parent),
        ]
    except OSError as error:
        raise TuilabError(f"Cannot list {folder}: {error.strerror}.") from None


def completed(typed: str, folder: Path) -> tuple[str, list[str]]:
    """The path as far as it is certain, and the names that it could go on to."""
    parent, slash, start = typed.rpartition("/")
    try:
        found = os.scandir(folder / os.path.expanduser(parent + slash))
        names = sorted(
            e.name + "/" * e.is_dir() for e in found if e.name.startswith(start) and (start or e.name[0] != ".")
        )
    except (OSError, ValueError):
        names = []
    shared = os.path.commonprefix(names)  # noqa: RUF071
    return parent + slash + (shared or start), names


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{max(size / 1e3, 1):.0f} kB"
