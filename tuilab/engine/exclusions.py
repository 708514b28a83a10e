"""Rows left out by number, as text such as `3, 17, 40-45`. They count from 1, as the lab shows them."""

import re

import numpy as np

from tuilab.engine.arrays import Mask
from tuilab.engine.errors import TuilabError

SPAN = re.compile(r"([0-9]{1,12})(?:-([0-9]{1,12}))?")


def excluded(text: str, rows: int) -> Mask:
    marked = np.zeros(rows, bool)
    for item in text.replace(",", " ").split():
        if not (span := SPAN.fullmatch(item)):
            raise TuilabError(f"Exclude takes row numbers and ranges, as in 3, 17, 40-45, not {item!r}.")
        first, last = int(span[1]), int(span[2] or span[1])
        if not 1 <= first <= last <= rows:
            raise TuilabError(f"Cannot exclude {item}: the rows run from 1 to {rows:,}.")
        marked[first - 1 : last] = True
    return marked


def as_text(marked: Mask) -> str:
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2).tolist()
    return ", ".join(str(end) if end == start + 1 else f"{start + 1}-{end}" for start, end in edges)
