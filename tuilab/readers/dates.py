"""Read dates and times in their usual spellings, as seconds since 1970 in UTC."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats

MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:size]: n for n, name in enumerate(MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:Z|UTC|GMT)?(?P<zone>[-+]\d\d(?::?\d\d)?)?)?"
)
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
DAY, NAME, YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<month>[a-z]{3,9})\.?", r"(?P<year>\d{4}|\d\d)"
SPELLINGS = [
    re.compile(WEEKDAY + date + TIME, re.IGNORECASE | re.ASCII)
    for date in (
        r"(?P<year>\d{4})(?P<by>[-/.])(?P<month>\d\d?)(?P=by)(?P<day>\d\d?)",
        # With points, a short year needs the full 01.02.24: 1.2.24 is more likely a version.
        rf"(?!\d\.\d\d?\.\d\d$|\d\d\.\d\.\d\d$)(?P<a>\d\d?)(?P<by>[-/]|\. ?)(?P<b>\d\d?)(?P=by){YEAR}",
        rf"{DAY}[-/ ]?{NAME}[-/, ]{{0,2}}{YEAR}",
        rf"{NAME}[- ]{DAY}[-, ] ?{YEAR}",
        rf"{NAME}[- ](?P<year>\d{{4}})",
        r"(?P<year>(?:1[6-9]|20)\d\d)[-/](?P<month>\d\d)",
    )
]
ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?", re.ASCII)
# POSIX reads the short years 69 to 99 as 19xx, and the rest as 20xx.
FIRST_SHORT_YEAR = 69
# Spreadsheets count days from the end of 1899, and reach this at the start of 1970.
SERIAL_OF_1970 = 25_569
# The range of years, of months and of days written as digits, and the factor and addend that make each a day.
DIGIT_FORMS = ((1000, 2500, 10_000, 101), (100_001, 250_012, 100, 1), (10_000_101, 25_001_231, 1, 0))
DAY_SECONDS = 86_400


class Dates(NamedTuple):
    """A time for each text, NaN where it is no date.

    `order` is the order used for dates such as 01/02/2024: empty if there were none, and `unknown` if the
    texts do not settle it. `short_years` is true if the year of such a date had two digits.
    """

    seconds: Floats
    order: str = ""
    short_years: bool = False


def parts_of(text: str) -> dict[str, str] | None:
    for spelling in SPELLINGS:
        if match := spelling.fullmatch(text):
            return match.groupdict("")
    return None


def read_dates(texts: list[str], order: str = "auto") -> Dates:
    if all(map(ISO.fullmatch, texts)):
        try:
            return Dates(np.array(texts, "datetime64[us]").astype(np.int64) / 1e6)
        except ValueError:
            pass  # One is impossible, such as 30 February; the slow way finds which.
    parts = list(map(parts_of, texts))
    unordered = [found for found in parts if found and "a" in found]
    if order == "auto":
        order = _shown_order(unordered)
    seconds = np.array([_seconds(found, order) if found else np.nan for found in parts])
    return Dates(seconds, order if unordered else "", any(len(found["year"]) == 2 for found in unordered))


def _shown_order(dates: list[dict[str, str]]) -> str:
    day_first = any(int(date["a"]) > 12 for date in dates)
    month_first = any(int(date["b"]) > 12 for date in dates)
    if day_first != month_first:
        return "dmy" if day_first else "mdy"
    # No country that writes dates with points puts the month first.
    return "dmy" if not day_first and all("." in date["by"] for date in dates) else "unknown"


def _seconds(parts: dict[str, str], order: str) -> float:
    year, month, day = parts["year"], parts.get("month", ""), parts.get("day", "1")
    if "a" in parts:
        a, b = parts["a"], parts["b"]
        if order == "ymd":
            year, month, day = a.zfill(2), b, year
        else:
            # While the order is unknown, any valid reading shows that this is a date.
            month_first = order == "mdy" or (order == "unknown" and int(b) > 12)
            month, day = (a, b) if month_first else (b, a)
    century = 0 if len(year) == 4 else 1900 if int(year) >= FIRST_SHORT_YEAR else 2000
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
    number = int(month) if month.isdigit() else MONTHS.get(month.lower(), 0)
    try:
        moment = datetime(century + int(year), number, int(day), hour, int(parts["minute"] or 0), tzinfo=UTC)
    except ValueError:
        return np.nan
    zone = parts["zone"].replace(":", "")
    offset = int(zone[0] + "1") * (3600 * int(zone[1:3]) + 60 * int(zone[3:] or 0)) if zone else 0
    return moment.timestamp() + float(parts["second"].replace(",", ".") or 0) - offset


def dates_from_numbers(numbers: Floats) -> Floats:
    """Years, digits such as 202401 or 20240131, spreadsheet day numbers, or Unix seconds or milliseconds.

    The middle number tells which, so that a stray one becomes a gap and does not change the others.
    """
    present = numbers[~np.isnan(numbers) & (numbers != 0)]
    usual = float(np.quantile(present, 0.5, method="higher")) if len(present) else 0.0
    for least, most, scale, add in DIGIT_FORMS:
        if least <= usual <= most and (present == np.floor(present)).all():
            within = np.where((least <= numbers) & (numbers <= most), numbers, np.nan)
            distinct, inverse = np.unique(within * scale + add, return_inverse=True)
            texts = [f"{n // 10_000:.0f}-{n // 100 % 100:02.0f}-{n % 100:02.0f}" for n in distinct.tolist()]
            return read_dates(texts).seconds[inverse]
    if abs(usual) < 1e6:
        seconds = np.round((numbers - SERIAL_OF_1970) * DAY_SECONDS)
    else:
        seconds = numbers / (1000 if abs(usual) > 1e11 else 1)
    # Beyond the year 9999 there is no calendar date to show, and a 0 is what programs write for none.
    return np.where((seconds > -6e10) & (seconds < 2.5e11) & (numbers != 0), seconds, np.nan)
