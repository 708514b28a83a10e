"""What one cell's text looks like: a gap, a number, a date or a word."""

import re
import unicodedata

ERROR_CELLS = frozenset(
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#NV", "#WERT!"]
)
# Missing in any column.
MARKERS = ERROR_CELLS | {"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "<NA>", "\\N"}
# Missing among numbers or dates, in any letter case. Among labels they can be real: None, or Na for sodium.
MARKERS_AMONG_VALUES = frozenset(
    ["none", "na", "n/a", "n.a.", "nan", "-nan", "null", "missing", "-", "--", "---", "–", "—", ".", ".."]
)
UNSEEN = str.maketrans("\xa0\u2007\u2009\u202f\u3000", "     ", "\0\u200b\u200e\u200f\ufeff")
# Loose on purpose: it tells data from names, and numerals.py and dates.py do the reading.
VALUE = re.compile(
    r"[-+−(<>$€£¥ ]{0,4}[.,]?\d(?:[\d.,'’/:TZ+-]| (?=\d{3}\b|\d\d?:))*+(?:[eE][-+]?\d+)?(?: ?[%€£)]| ?[AP]M)?"
    r"|(?i:[-+]?inf|(?:\d\d?[ -])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ -]\d[\d, :]+)"
)


def tidy(text: str) -> str:
    """Text without the differences that nobody can see: outer spaces, kinds of space, Unicode forms."""
    if not text.isascii() or "\0" in text:
        text = composed(text.translate(UNSEEN))
    return text.strip()


def all_tidied(texts: list[str]) -> list[str]:
    joined = "".join(texts)
    return list(map(str.strip if joined.isascii() and "\0" not in joined else tidy, texts))


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def is_gap(text: str) -> bool:
    """Whether tidy text would mean missing in a column of numbers."""
    return text in MARKERS or text.lower() in MARKERS_AMONG_VALUES


def is_value(text: str) -> bool:
    """Whether tidy text looks like a number, a date or a time."""
    return VALUE.fullmatch(text) is not None


def is_word(text: str) -> bool:
    return not is_value(text) and not is_gap(text)
