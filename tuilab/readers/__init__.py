"""Turn a path, a bundled name, a generator's name or standard input into a Table."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from tuilab.catalogue import descriptions
from tuilab.engine.errors import TuilabError, nearest
from tuilab.engine.settings import declared
from tuilab.engine.source import Source
from tuilab.engine.table import Table
from tuilab.readers import bundled
from tuilab.readers.files import Progress, read_file
from tuilab.readers.overrides import check_settings, overridden

__all__ = ["load"]


def load(data: str | os.PathLike[str] | Source, *, progress: Progress | None = None, **settings: Any) -> Table:
    """Read a file, a bundled set, a generator, or standard input for `-`.

    `settings` are the fields of `Source`. While a text file is read, `progress` is called with the share
    that is done; an exception from it ends the reading.
    """
    for name in settings.keys() - declared(Source).keys():
        raise TuilabError(f"There is no reading setting {name}. {nearest(name, declared(Source))}")
    if isinstance(data, Source):
        source = replace(data, **settings)
    elif isinstance(data, str | os.PathLike):
        source = Source(os.fspath(data), **settings)
    else:
        raise TuilabError(f"The data must be a path or the name of a bundled set, not a {type(data).__name__}.")
    if source.name == "-":
        return read_file(None, source, progress)
    path = os.path.expanduser(source.name)
    if os.path.exists(path) and not os.path.isdir(path):
        return read_file(Path(path), source, progress)
    name = source.name.casefold()
    if name not in descriptions():
        raise TuilabError(_not_found(source.name, path))
    if "file" in descriptions()[name]:
        check_settings(source, "a bundled set")
        return overridden(bundled.read(name), source)
    from tuilab.readers.generators import generate

    check_settings(source, "a generator")
    return overridden(generate(replace(source, name=name)), source)


def _not_found(name: str, path: str) -> str:
    if os.path.isdir(path):
        return f"{name} is a folder. Name a file in it."
    folder, file = os.path.split(path)
    try:
        files = [entry.name for entry in os.scandir(folder or ".") if entry.is_file()]
    except (OSError, ValueError):
        return f"There is no file {name}: the folder {folder} does not exist or cannot be opened."
    # A wrong name that is like nothing gets a list, which should be of the bundled sets.
    known = files if folder else [*descriptions(), *files]
    advice = nearest(file, known) if known else "Its folder has no files."
    return f"There is no file {'' if folder else 'or bundled set '}{name}. {advice}"
