"""Filling gaps with values learned from the training rows."""

from dataclasses import replace

import numpy as np

from tuilab.engine.table import Column, Table


def typical(column: Column, as_category: bool) -> float | str:
    """The mean, or the commonest level. Numbers that stand for categories take the commonest too."""
    if column.coded:
        return column.levels[int(column.counts.argmax())] if column.levels else "missing"
    present = column.values[~column.gaps]
    if not len(present):
        return 0.0
    if as_category:
        distinct, counts = np.unique(present, return_counts=True)
        return float(distinct[counts.argmax()])
    return float(present.mean())


def filled(table: Table, fills: dict[str, float | str]) -> Table:
    gappy = {table[name].name: fill for name, fill in fills.items() if table[name].missing}
    if not gappy:
        return table
    return replace(table, columns=tuple(_fill(c, gappy[c.name]) if c.name in gappy else c for c in table.columns))


def _fill(column: Column, fill: float | str) -> Column:
    if not isinstance(fill, str):
        return replace(column, values=np.where(column.gaps, fill, column.numbers))
    column = column.as_categories()
    levels = tuple(dict.fromkeys([*column.levels, fill]))
    return replace(column, values=np.where(column.gaps, levels.index(fill), column.values), levels=levels)
