"""A table of named columns, each numeric, categorical, text or date."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from tuilab.engine.arrays import Floats, Indices, Mask
from tuilab.engine.errors import TuilabError, nearest

Kind = Literal["numeric", "categorical", "text", "date"]


@dataclass(frozen=True, eq=False)
class Column:
    """One column.

    Numbers and dates (seconds since 1970, UTC) are finite float64, with NaN for a gap. Categories and text
    are integer codes into `levels`, with -1 for a gap. An `identifier` labels rows and is no feature.
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    levels: tuple[str, ...] = ()
    identifier: bool = False
    about: str = ""

    @property
    def coded(self) -> bool:
        return self.kind in ("categorical", "text")

    @property
    def numbers(self) -> Floats:
        if self.coded:
            raise TuilabError(f"The column {self.name} must hold numbers, but it holds text.")
        return self.values

    @property
    def gaps(self) -> Mask:
        return self.values < 0 if self.coded else np.isnan(self.values)

    @cached_property
    def missing(self) -> int:
        return int(np.count_nonzero(self.gaps))

    @cached_property
    def counts(self) -> Indices:
        """How many rows have each level."""
        return np.bincount(self.values + 1, minlength=len(self.levels) + 1)[1:]

    def take(self, rows: Indices) -> "Column":
        return Column(self.name, self.kind, self.values[rows], self.levels, self.identifier, self.about)

    def to_array(self) -> NDArray[Any]:
        if self.coded:
            return np.array([*self.levels, None], object)[self.values]
        return (self.values * 1000).round().astype("datetime64[ms]") if self.kind == "date" else self.values.copy()

    def as_categories(self) -> "Column":
        """The column with each distinct number as a level, in numeric order."""
        if self.coded:
            return self
        present = ~self.gaps
        distinct, codes = np.unique(self.values[present], return_inverse=True)
        values = np.full(len(present), -1)
        values[present] = codes
        levels = tuple(repr(number).removesuffix(".0") for number in (distinct + 0.0).tolist())
        return replace(self, kind="categorical", values=values, levels=levels)


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Columns of equal length with distinct names, and what is known about them.

    `reading` pairs each reading setting with the value chosen, and `notices` tell what the user should know
    of that. `target`, `formula` and `family` are the data's own suggestion for a first fit, where it has
    one. `weights` are row weights that came with the file.
    """

    columns: tuple[Column, ...]
    name: str = "data"
    notices: tuple[str, ...] = ()
    reading: tuple[tuple[str, str], ...] = ()
    weights: Floats | None = None
    about: str = ""
    credit: str = ""
    target: str = ""
    formula: str = ""
    family: str = "auto"

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self):,} rows of {', '.join(self.names)}>"

    def __getitem__(self, name: str) -> Column:
        """The column of that name; another letter case, or no accents, will do if only one column matches."""
        if column := self._by_name.get(name):
            return column
        for plain in (str.casefold, _unaccented):
            if len(alike := [column for column in self.columns if plain(column.name) == plain(name)]) == 1:
                return alike[0]
        raise TuilabError(f"There is no column {name} in {self.name}. {nearest(name, self.names)}")

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    def to_dict(self) -> dict[str, NDArray[Any]]:
        """Arrays that a data frame can be made from: labels with None for gaps, dates, or numbers."""
        return {column.name: column.to_array() for column in self.columns}

    def select(self, names: Iterable[str]) -> Self:
        return replace(self, columns=tuple(self[name] for name in names))

    def take(self, rows: Indices) -> Self:
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, columns=tuple(column.take(rows) for column in self.columns), weights=weights)


def _unaccented(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
