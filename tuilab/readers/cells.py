"""The cells of one column, gathered block by block in little memory before its kind is decided."""

import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.table import Column

# Past this, a float no longer holds every whole number, so the cell may be a code that must stay as written.
LARGEST_PLAIN = 2.0**53
ZERO_PADDED = re.compile(r"\n *0\d")


@dataclass(frozen=True)
class Cells:
    """`numbers` has the plain numbers, written with the decimal `mark`, and NaN elsewhere.

    The other cells, at `rows`, are `spellings[codes]`, with the spellings in order of first appearance.
    """

    numbers: Floats
    rows: Indices
    codes: Indices
    spellings: list[str]
    mark: str = "point"

    @classmethod
    def of(cls, column: Column) -> "Cells":
        """A column's values as spellings, to be read again as another kind."""
        column = column.as_categories()
        rows = np.flatnonzero(~column.gaps)
        return cls(np.full(len(column.values), np.nan), rows, column.values[rows], list(column.levels))

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self.codes, minlength=len(self.spellings))

    @cached_property
    def plain(self) -> Floats:
        return self.numbers[~np.isnan(self.numbers)]

    def first_row(self, code: int) -> int:
        return int(self.rows[np.argmax(self.codes == code)])

    def with_values(self, values: Floats) -> Floats:
        """A number for every row, given one for each spelling."""
        if np.isnan(values).all():
            return self.numbers
        numbers = self.numbers.copy()
        numbers[self.rows] = values[self.codes]
        return numbers

    def spelled_out(self) -> "Cells":
        """The same cells with the plain numbers as spellings too."""
        if not len(self.plain):
            return self
        distinct, inverse = np.unique(self.plain, return_inverse=True)
        codes = np.empty(len(self.numbers), np.intp)
        codes[~np.isnan(self.numbers)] = inverse + len(self.spellings)
        codes[self.rows] = self.codes
        written = [repr(number).removesuffix(".0") for number in distinct.tolist()]
        return Cells(np.full(len(codes), np.nan), np.arange(len(codes)), codes, self.spellings + written)


class Gatherer:
    """Keeps a plain number as a float, and any other cell as a code for its spelling.

    A `verbatim` column keeps every spelling. If the decimal `mark` is a comma, 1,5 is plain and 1.5 is not.
    """

    def __init__(self, verbatim: bool, mark: str = "point") -> None:
        self.verbatim = verbatim
        self.mark = mark
        self._numbers, self._filled = np.empty(0), 0
        self._rows, self._codes = array("i"), array("i")
        self._code_of: dict[str, int] = defaultdict(count().__next__)
        self._not_numbers = {"": "nan"}

    def reserve(self, rows: int) -> None:
        """Make room for so many rows in all. One large array fills several times as fast as one that grows."""
        if not self.verbatim and rows > len(self._numbers):
            self._numbers, old = np.empty(rows), self._numbers
            self._numbers[: self._filled] = old[: self._filled]

    def add(self, texts: Sequence[str], numbers: Floats | None = None) -> None:
        """Add a run of cells. If some are parsed already, they are `numbers`, and `texts` are at its NaNs."""
        if not self.verbatim:
            numbers = np.full(len(texts), np.nan) if numbers is None else numbers
            if texts:
                rows = np.flatnonzero(np.isnan(numbers))
                parsed = self._plain_numbers(texts)
                spelled = ~(np.abs(parsed) < LARGEST_PLAIN)
                numbers[rows] = np.where(spelled, np.nan, parsed)
                self._rows.fromlist((rows[spelled] + self._filled).tolist())
                texts = list(compress(texts, spelled.tolist()))
            if (end := self._filled + len(numbers)) > len(self._numbers):
                self.reserve(max(end, 2 * self._filled))
            self._numbers[self._filled : end], self._filled = numbers, end
        self._codes.fromlist(list(map(self._code_of.__getitem__, texts)))

    def _plain_numbers(self, texts: Sequence[str]) -> Floats:
        if self.mark == "comma":
            texts = [text.replace(".", "_").replace(",", ".") for text in texts]
        if _float_is_safe("\n".join(texts)):
            try:
                # Gaps that were met before are swapped for "nan", which keeps this loop inside C.
                return np.fromiter(map(float, map(self._not_numbers.get, texts, texts)), float, len(texts))
            except ValueError:
                pass
        return np.array([self._plain_number(text) for text in texts], float)

    def _plain_number(self, text: str) -> float:
        try:
            return float(text) if _float_is_safe(text) else np.nan
        except ValueError:
            self._not_numbers[text] = "nan"
            return np.nan

    def finish(self) -> Cells:
        codes = np.array(self._codes, np.intp)
        if self.verbatim:
            return Cells(np.full(len(codes), np.nan), np.arange(len(codes)), codes, list(self._code_of))
        numbers = self._numbers[: self._filled]
        return Cells(numbers, np.array(self._rows, np.intp), codes, list(self._code_of), self.mark)


def _float_is_safe(lines: str) -> bool:
    """`float` takes 2023_01 and 00871, which are more likely codes."""
    return "_" not in lines and not ZERO_PADDED.search("\n" + lines)
