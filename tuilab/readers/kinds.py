"""Decide whether a column's cells are numbers, dates, categories or text, and read them as that."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, filterfalse

import numpy as np

from tuilab.engine.arrays import Floats, Mask
from tuilab.engine.errors import TuilabError, counted, listed
from tuilab.engine.roles import is_free_text
from tuilab.engine.table import Column, Kind
from tuilab.readers import labels
from tuilab.readers.cells import LARGEST_PLAIN, Cells
from tuilab.readers.numerals import INFINITY, Numeral, numeral, shown_mark, values_of
from tuilab.readers.overrides import without_markers
from tuilab.readers.report import Report, quoted
from tuilab.readers.spelling import ERROR_CELLS, MARKERS, MARKERS_AMONG_VALUES, all_tidied

# Up to this many whole numbers beside a recurring word are the levels of a scale: 0, 1, 2, 3+.
LONGEST_SCALE = 10
SPELLINGS_TO_TRY = 60
DATE_LIKE = re.compile(r"\d[-/.] ?\d|\d{4}|\d[-/ ]?[A-Za-z]{3}")


@dataclass(frozen=True)
class Conventions:
    """What holds for the whole table.

    `mark` is the decimal mark that the table shows or, if `mark_given`, that the user named. `markers` and
    `kept` are the user's. `na_marks_gaps` is true if a numeric column uses NA. `lines` has each row's line.
    """

    lines: Sequence[int]
    mark: str | None = None
    mark_given: bool = False
    date_order: str = "auto"
    markers: frozenset[str] = frozenset()
    kept: frozenset[str] = frozenset()
    na_marks_gaps: bool = False
    report: Report = field(default_factory=Report)


def read_column(name: str, cells: Cells, kind: Kind | None, table: Conventions) -> Column:
    """The column of the kind given, or else of the first kind that suits its cells."""
    if not cells.spellings and kind in (None, "numeric"):
        return Column(name, "numeric", cells.numbers)
    reader = _Reader(name, cells, kind, table)
    column = None
    if kind in (None, "numeric", "date"):
        column = reader.numbers()
    if column and kind == "date":
        from tuilab.readers.dates import dates_from_numbers

        # The numbers' size tells what they count, so a code such as -999 must go first.
        numbers = without_markers(column, table.markers).values
        seconds = dates_from_numbers(numbers)
        if len(lost := numbers[np.isnan(seconds) & ~np.isnan(numbers)]):
            table.report.say(
                "cells that are not dates",
                f"No date was found for {counted(len(lost), 'number')} of {name}, starting with {lost[0]:.15g}. "
                "Each is read as missing; correct the file if that is wrong.",
            )
        return Column(name, "date", seconds)
    if column is None and kind in (None, "date"):
        column = reader.dates()
    if column is None and kind in ("numeric", "date"):
        what = "number" if kind == "numeric" else "date"
        raise TuilabError(
            f"No cell of {name} is a {what}, such as {reader.first(reader.present)}. Leave its kind alone."
        )
    return column or reader.levels(kind)


class _Reader:
    """One column's spellings, tried as each kind in turn."""

    def __init__(self, name: str, cells: Cells, kind: Kind | None, table: Conventions) -> None:
        self.name, self.cells, self.kind, self.table = name, cells, kind, table
        self.say = table.report.say
        self.texts = all_tidied(cells.spellings)
        self.markers = MARKERS | table.markers
        # A spread of the spellings rules out most kinds, however many there are.
        self.some = list(filter(self._is_present, self.texts[:: max(1, len(self.texts) // SPELLINGS_TO_TRY)]))

    def _is_present(self, text: str) -> bool:
        return text not in self.markers and text.lower() not in MARKERS_AMONG_VALUES

    @cached_property
    def present(self) -> Mask:
        """Which spellings are not gaps, if the column is one of numbers or dates."""
        return np.array(list(map(self._is_present, self.texts)), bool)

    def first(self, spellings: Mask) -> str:
        """The first cell with one of these spellings, and where it is."""
        code = int(np.argmax(spellings))
        line = f" on line {self.table.lines[self.cells.first_row(code)]}" if self.table.lines else ""
        return quoted(self.texts[code]) + line

    def numbers(self) -> Column | None:
        cells = self.cells
        if len(cells.codes) < len(cells.numbers) and not self.present.any():
            self._tell_of_errors()
            return Column(self.name, "numeric", cells.numbers)
        if len(cells.codes) == len(cells.numbers):
            if self.some and not any(map(numeral, self.some)):
                return None
            if not self.some and self.kind is None and set(self.texts) - self.markers:
                return None
        numerals = [numeral(text) if there else None for text, there in zip(self.texts, self.present, strict=True)]
        if self.kind is None and self._are_codes(numerals):
            return None
        units = Counter({"": len(cells.plain)})
        for found, count in zip(numerals, cells.counts.tolist(), strict=True):
            if found:
                units[found.unit] += count
        unit = units.most_common(1)[0][0]
        own_mark = None if self.table.mark_given else self._own_mark(numerals)
        mark = own_mark or self.table.mark or "point"
        values = values_of(numerals, mark, unit)
        infinite = np.isinf(values) | np.array([bool(INFINITY.fullmatch(text)) for text in self.texts], bool)
        values[infinite] = np.nan
        strays = self.present & np.isnan(values) & ~infinite
        if strays.any() and not self._outnumber(np.append(cells.plain, values[~np.isnan(values)]), strays):
            return None
        self._tell_of_numerals(numerals, values, mark, own_mark, unit)
        if infinite.any():
            count = counted(cells.counts[infinite].sum(), "infinite value")
            self.say("infinite values", f"{self.name} has {count}, read as missing: {self.first(infinite)}.")
        self._tell_of_gaps(strays, "number")
        return Column(self.name, "numeric", cells.with_values(values))

    def _own_mark(self, numerals: list[Numeral | None]) -> str | None:
        plain = self.cells.plain
        return self.cells.mark if (plain != np.floor(plain)).any() else shown_mark(numerals)

    def _are_codes(self, numerals: list[Numeral | None]) -> bool:
        """Whole numbers padded with zeros to one width, or too long for a float to tell apart."""
        digits = list(compress(self.texts, numerals))
        plain = self.cells.plain
        if not digits or not all(map(str.isdecimal, digits)) or (plain != np.floor(plain)).any():
            return False
        if sum(float(text) >= LARGEST_PLAIN for text in digits) > (len(digits) + len(plain)) / 2:
            return True
        padded = [text for text in digits if len(text) > 1 and text[0] == "0"]
        width = min(map(len, padded), default=0)
        if not padded or min(map(len, digits)) < width or (plain < 10.0 ** min(width - 1, 16)).any():
            return False
        self.say(
            "codes with leading zeros",
            f"{self.name} has leading zeros, as in {quoted(padded[0])}, so it was read as labels. "
            "If it is a quantity, name it in --as-numbers.",
        )
        return True

    def _outnumber(self, numbers: Floats, strays: Mask) -> bool:
        """Whether these numbers make a numeric column in spite of the words among them."""
        if self.kind is not None or not len(numbers):
            return bool(len(numbers))
        stray_cells, stray_words = self.cells.counts[strays].sum(), int(strays.sum())
        share = stray_cells / self.cells.counts[self.present].sum(initial=len(self.cells.plain))
        if share <= 0.02 or (stray_cells == 1 and share < 0.4):
            return True
        distinct = np.unique(numbers)
        measured = len(distinct) > LONGEST_SCALE or bool((distinct != np.floor(distinct)).any())
        return measured and len(distinct) >= 2 * stray_words and (share <= 0.2 or stray_words <= 3)

    def _tell_of_numerals(
        self, numerals: list[Numeral | None], values: Floats, mark: str, own_mark: str | None, unit: str
    ) -> None:
        def example(chosen: list[bool]) -> str:
            mask = np.array(chosen, bool) & ~np.isnan(values)
            return f"In {self.name}, {self.first(mask)} was read as {values[mask][0]:.12g}" if mask.any() else ""

        if own_mark is None and self.table.mark is None:
            doubt = example([bool(found and found.ambiguous) for found in numerals])
        else:
            differs = own_mark and self.table.mark not in (None, own_mark)
            doubt = example([bool(found and found.marks == (mark,)) for found in numerals]) if differs else ""
        if doubt:
            other = "comma" if mark == "point" else "point"
            self.say("doubt about the decimal mark", f"{doubt}. If that is wrong, set --decimal {other}.")
        elif own_mark and self.table.mark is None:
            self.table.report.reading["decimal"] = own_mark
        if unit and (read := example([bool(found and found.unit == unit) for found in numerals])):
            self.say("numbers with units", f"{read}, and the others likewise.")
        if read := example([text.endswith((")", "-")) for text in self.texts]):
            self.say("negative numbers as in accounts", f"{read}, as in accounts.")

    def _tell_of_errors(self) -> None:
        errors = np.array([text in ERROR_CELLS for text in self.texts], bool)
        if errors.any():
            count = counted(self.cells.counts[errors].sum(), "spreadsheet error")
            self.say("spreadsheet errors", f"{self.name} has {count}, read as missing: {self.first(errors)}.")

    def _tell_of_gaps(self, strays: Mask, noun: str) -> None:
        self._tell_of_errors()
        if count_of_strays := self.cells.counts[strays].sum():
            these = (
                f"1 cell that is not a {noun}"
                if count_of_strays == 1
                else f"{count_of_strays:,} cells that are not {noun}s"
            )
            self.say(
                f"cells that are not {noun}s",
                f"{self.name} has {these}, read as missing, starting with {self.first(strays)}. "
                "Correct the file, or name the column in --as-categories.",
            )

    def dates(self) -> Column | None:
        if 2 * sum(bool(DATE_LIKE.search(text)) for text in self.some) < len(self.some) or not self.some:
            return None
        from tuilab.readers.dates import parts_of, read_dates

        if not any(map(parts_of, self.some)):
            return None
        dates = read_dates(list(compress(self.texts, self.present.tolist())), self.table.date_order)
        seconds = np.full(len(self.texts), np.nan)
        seconds[self.present] = dates.seconds
        read = ~np.isnan(seconds)
        strays = self.present & ~read
        others = self.cells.counts[strays].sum() + len(self.cells.plain)
        total = self.cells.counts[read].sum()
        if not total or (self.kind is None and others > max(min(1, total - 1), 0.1 * total)):
            return None
        if dates.order == "unknown":
            question = (
                f"The dates in {self.name}, such as {self.first(read)}, do not show whether the day or the "
                "month comes first. Set --date-order dmy or mdy"
            )
            if self.kind:
                raise TuilabError(f"{question}.")
            self.say("dates of unknown order", f"{question}; until then the column is text.")
            return self.levels("text")
        if len(self.cells.plain):
            return _Reader(self.name, self.cells.spelled_out(), "date", self.table).dates()
        if dates.order:
            # No one order may be recorded for a table whose columns differ, since new rows would be read by it.
            reading = self.table.report.reading
            reading["date_order"] = dates.order if reading.get("date_order") in (None, dates.order) else "mixed"
        if dates.short_years and self.table.date_order == "auto":
            day = np.datetime64(int(seconds[read][0]), "s").astype("datetime64[D]")
            self.say(
                "years of two digits",
                f"In {self.name}, {self.first(read)} was read as {day}. If that is wrong, set --date-order.",
            )
        self._tell_of_gaps(strays, "date")
        return Column(self.name, "date", self.cells.with_values(seconds))

    def levels(self, kind: Kind | None) -> Column:
        cells = self.cells.spelled_out()
        texts = self.texts + cells.spellings[len(self.texts) :]
        distinct = texts if texts == self.cells.spellings else list(dict.fromkeys(texts))
        found = set(((MARKERS - self.table.kept) | self.table.markers).intersection(distinct))
        if "NA" in found and self._na_is_a_level(set(distinct) - found):
            found.remove("NA")
        if found & ERROR_CELLS:
            self._tell_of_errors()
        kept = ~np.fromiter(map(found.__contains__, texts), bool) if found else np.ones(len(texts), bool)
        levels = list(filterfalse(found.__contains__, distinct)) if found else distinct
        if kind == "text" or (kind is None and is_free_text(len(levels), cells.counts[kept].sum())):
            codes = np.where(kept, np.cumsum(kept) - 1, -1) if distinct is texts else labels.codes_of(texts, levels)
            return Column(self.name, "text", codes[cells.codes], tuple(levels))
        counts: Counter[str] = Counter()
        for text, count in compress(zip(texts, cells.counts.tolist(), strict=True), kept):
            counts[text] += count
        level_of = labels.unified(self.name, counts, self.table.report)
        texts = [level_of.get(text, text) for text in texts]
        levels = labels.in_order(set(texts) - found)
        return Column(self.name, "categorical", labels.codes_of(texts, levels)[cells.codes], tuple(levels))

    def _na_is_a_level(self, others: set[str]) -> bool:
        if "NA" in self.table.markers or not labels.among_like_codes(others):
            return False
        beside = f"like {listed(sorted(others), most=3)}"
        if self.table.na_marks_gaps:
            reading = f"as missing, as it is among numbers. If it is a level {beside}, set --keep-markers NA"
        else:
            reading = f"as a level {beside}. If it means missing, set --missing-markers NA"
        self.say("NA among codes", f"In {self.name}, NA was read {reading}.")
        return not self.table.na_marks_gaps
