"""Point out what was read as written but could spoil a fit."""

import re
from collections.abc import Sequence

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.errors import counted, listed
from tuilab.engine.roles import LEFT_OUT
from tuilab.engine.table import Column
from tuilab.readers.report import Report, quoted

MISSING_CODES = {sign * code for sign in (1, -1) for code in (99, 999, 9999, 99999, 999999, 99.9, 99.99, 999.9, 9999.9)}
TOTAL = re.compile(r"(?i)(?:grand |sub)?(?:totals?|sum|summe|gesamt|average|mean)\b")
DATE_NAME = re.compile(r"(?i:(?:^|[\W_])(?:date|day|datum|fecha|time|timestamp|when)(?:$|[\W_]))|[a-z]Date")
# The spreadsheet day numbers of 1980 and 2050.
LIKELY_SERIALS = (29_221, 54_789)


def point_out(columns: Sequence[Column], last_line: int, report: Report) -> None:
    _total_row(columns, last_line, report)
    for column in columns:
        if column.kind == "numeric" and not column.identifier:
            _odd_numbers(column, report)
    _left_out([c.name for c in columns if c.identifier], "taken for an identifier", "taken for identifiers", report)
    _left_out([c.name for c in columns if c.kind == "text"], "read as free text", "read as free text", report)
    for column in columns:
        if 2 * column.missing > len(column.values):
            report.say(
                "mostly missing columns",
                f"{column.name} is missing in {column.missing:,} of {counted(len(column.values), 'row')}. "
                "A fit that uses it loses those rows, unless gaps are imputed.",
            )


def _left_out(names: list[str], one: str, several: str, report: Report) -> None:
    if names:
        report.say(
            "columns left out", f"{listed(names)} {f'is {one}' if len(names) == 1 else f'are {several}'}, {LEFT_OUT}"
        )


def _odd_numbers(column: Column, report: Report) -> None:
    values = column.values
    least, most = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    for code in sorted({least, most} & MISSING_CODES):
        rest = values[~np.isin(values, list({least, most} & MISSING_CODES)) & ~column.gaps]
        if len(rest) < 3:
            continue
        low, high = float(rest.min()), float(rest.max())
        if max(low - code, code - high) > 2 * (high - low) > 0 or code < 0 <= low:
            report.say(
                "probable codes for missing",
                f"{column.name} has {code:g} in {counted(int((values == code).sum()), 'row')}, far from "
                f"its other values ({low:g} to {high:g}). If that means missing, set --missing-markers={code:g}.",
            )
    if LIKELY_SERIALS[0] <= least and most <= LIKELY_SERIALS[1] and DATE_NAME.search(column.name):
        report.say(
            "probable dates",
            f"{column.name} may hold dates as spreadsheet day numbers, such as {least:g}. "
            "If so, name it in --as-dates.",
        )


def _total_row(columns: Sequence[Column], line: int, report: Report) -> None:
    if len(columns[0].values) < 4:
        return
    labels = [c.levels[c.values[-1]] for c in columns if c.coded and c.values[-1] >= 0 and c.counts[c.values[-1]] == 1]
    label = next(filter(TOTAL.match, labels), "")
    numeric = [c.values for c in columns if c.kind == "numeric" and not np.isnan(c.values[-1])]
    sums = sum(map(_ends_in_its_sum, numeric[:5]))
    # One column can end in its sum by chance, but hardly in a row whose other cells are blank.
    blanks = sum(bool(c.gaps[-1]) for c in columns) if sums == 1 else 0
    if (label and (sums or len(label.split()) <= 2)) or sums >= 2 or 2 * blanks >= len(columns):
        report.say(
            "totals",
            f"The last row ({quoted(label) + ', ' if label else ''}line {line}) looks like a total of the rows "
            f"above it, and would distort a fit. Leave it out with --exclude {len(columns[0].values)}.",
        )


def _ends_in_its_sum(values: Floats) -> bool:
    last, above = float(values[-1]), values[:-1]
    with np.errstate(over="ignore", invalid="ignore"):
        total = float(np.nansum(above))
    return last != 0 and abs(total - last) <= 1e-3 * abs(last) and int(np.count_nonzero(above)) > 2
