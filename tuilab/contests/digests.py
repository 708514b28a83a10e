"""Short names for content, by which two things are known to be the same."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np

from tuilab.engine import Table


def digest(*parts: object) -> str:
    """Of arrays, and of other values by their `repr`."""
    hashed = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hashed.update(repr((part.dtype.str, part.shape)).encode())
            hashed.update(np.ascontiguousarray(part).data)
        else:
            hashed.update(f"{part!a}\n".encode())
    return hashed.hexdigest()


def table_digest(table: Table) -> str:
    """Of all that a score or its notices depend on."""
    about = [(column.name, column.kind, column.levels, column.identifier) for column in table.columns]
    return digest(table.name, table.notices, table.weights, about, *(column.values for column in table.columns))


@cache
def code_digest() -> str:
    """Of the code that makes a score. Unlike a version number, it also changes with an edit."""
    package = Path(__file__).parents[1]
    files = sorted(path for part in ("engine", "contests") for path in (package / part).rglob("*.py"))
    return digest(*(path.read_text("utf-8") for path in files))
