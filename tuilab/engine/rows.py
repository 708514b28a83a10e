"""Which rows of the table an experiment uses. Users count rows from 1."""

import re
from dataclasses import dataclass

import numpy as np

from tuilab.engine.arrays import Mask
from tuilab.engine.conditions import satisfied
from tuilab.engine.errors import TuilabError
from tuilab.engine.settings import Settings, setting
from tuilab.engine.table import Table

SPAN = re.compile(r"([0-9]{1,12})(?:-([0-9]{1,12}))?")


@dataclass(frozen=True, kw_only=True)
class RowChoice(Settings):
    where: str = setting("", "Use only the rows that meet this, as in: weight > 3000 and origin != 2", str)
    exclude: str = setting("", "Rows to leave out, counted from 1, as in: 3, 17, 40-45", str)

    def meeting(self, table: Table) -> Mask:
        return satisfied(self.where, table) if self.where.strip() else np.ones(len(table), bool)

    def struck(self, table: Table) -> Mask:
        marked = np.zeros(len(table), bool)
        for item in self.exclude.replace(",", " ").split():
            if not (span := SPAN.fullmatch(item)):
                raise TuilabError(f"Exclude takes row numbers and ranges, as in 3, 17, 40-45, not {item!r}.")
            first, last = int(span[1]), int(span[2] or span[1])
            if not 1 <= first <= last <= len(table):
                raise TuilabError(f"Cannot exclude {item}: the rows run from 1 to {len(table):,}.")
            marked[first - 1 : last] = True
        return marked

    def kept(self, table: Table) -> Mask:
        return self.meeting(table) & ~self.struck(table)


def as_ranges(marked: Mask) -> str:
    """The marked rows as `exclude` takes them."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2).tolist()
    return ", ".join(str(end) if end == start + 1 else f"{start + 1}-{end}" for start, end in edges)
