"""Reading the choice of baseline levels, such as `origin=3, cylinders=4`."""

import re

from tuilab.engine.design import is_categorical
from tuilab.engine.errors import TuilabError, listed, nearest
from tuilab.engine.formula.expressions import names_in
from tuilab.engine.formula.terms import Formula
from tuilab.engine.table import Column, Table


def read_baselines(text: str, formula: Formula, table: Table) -> tuple[tuple[str, str], ...]:
    """Pairs of a categorical column of the formula and a level that it has in the table."""
    if not text.strip():
        return ()
    factors = (factor for term in formula.terms for factor in term if is_categorical(factor, table))
    names = list(dict.fromkeys(names_in(factor)[0] for factor in factors))
    if not names:
        raise TuilabError("Baseline levels are given, but the formula has no categorical column. Try factor(x).")
    # Names and levels may hold commas and equals signs, so a pair begins only where a known name does.
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    before, *pieces = re.split(rf"(?:^|,)\s*`?({known})`?\s*=", text, flags=re.IGNORECASE)
    if before:
        raise TuilabError(
            f"Baseline levels must read column=level, for {listed(names, last='or')}, and not {before.strip()}."
        )
    columns = [table[name].as_categories() for name in pieces[::2]]
    if len({column.name for column in columns}) < len(columns):
        raise TuilabError("Baseline levels name one column twice. Give each column one level.")
    return tuple((column.name, _level(column, asked)) for column, asked in zip(columns, pieces[1::2], strict=True))


def _level(column: Column, asked: str) -> str:
    present = [level for level, count in zip(column.levels, column.counts, strict=True) if count]
    for spelling in (asked, asked.strip(), asked.strip().strip("`'\""), asked.strip().removesuffix(".0")):
        if spelling in present:
            return spelling
    raise TuilabError(f"No row used has the level {asked.strip()} of {column.name}. {nearest(asked.strip(), present)}")
