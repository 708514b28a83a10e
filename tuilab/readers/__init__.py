"""Turn a path, a bundled name, a generator's name or standard input into a Table."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tuilab.engine.errors import TuilabError, nearest
from tuilab.engine.source import Source
from tuilab.engine.table import Table
from tuilab.readers import bundled
from tuilab.readers.files import read_file
from tuilab.readers.generators import GENERATORS, generate

__all__ = ["Entry", "catalogue", "load"]


@dataclass(frozen=True)
class Entry:
    """A name that `load` knows."""

    name: str
    title: str
    about: str
    generated: bool


def catalogue() -> list[Entry]:
    """The bundled sets, then the generators. No data is read."""
    sets = [Entry(name, d["title"], d["about"], False) for name, d in bundled.descriptions().items()]
    return sets + [Entry(name, g.title, g.about, True) for name, g in GENERATORS.items()]


def load(data: str | os.PathLike[str] | Source, **settings: Any) -> Table:
    """Read a file, a bundled set or a generator. `settings` are the fields of `Source`."""
    source = replace(data, **settings) if isinstance(data, Source) else Source(os.fspath(data), **settings)
    path = Path(os.path.expanduser(source.name))
    if path.is_file():
        return read_file(path, source)
    if source.name in GENERATORS:
        return generate(source)
    if entry := bundled.descriptions().get(source.name):
        return bundled.described(read_file(bundled.folder() / entry["file"], source), source.name)
    names = [entry.name for entry in catalogue()]
    raise TuilabError(f"There is no file or bundled set {source.name}. {nearest(source.name, names)}")
