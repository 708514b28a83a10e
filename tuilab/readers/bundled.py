"""The data sets that come with the package, as datasets/catalogue.toml describes them."""

from dataclasses import replace

import numpy as np

from tuilab.catalogue import descriptions, folder
from tuilab.engine.source import Source
from tuilab.engine.table import Column, Table
from tuilab.readers.files import read_file


def read(name: str) -> Table:
    """A bundled set, with all that the catalogue says about it."""
    entry = descriptions()[name]
    table = read_file(folder() / entry["file"], Source(name))
    orders = entry.get("levels", {})
    columns = (_ordered(c, orders[c.name]) if c.name in orders else c for c in table.columns)
    return Table(
        tuple(replace(column, about=entry["columns"][column.name]) for column in columns),
        name=name,
        notices=tuple(entry.get("notices", ())),
        about=entry["about"],
        credit=entry["credit"],
        target=entry["target"],
        formula=entry["formula"],
        family=entry.get("family", "auto"),
    )


def _ordered(column: Column, levels: list[str]) -> Column:
    column = column.as_categories()
    recoded = np.array([*map(levels.index, column.levels), -1])
    return replace(column, values=recoded[column.values], levels=tuple(levels))
