"""Read numbers as people write them: decimal commas, thousands marks, signs, currencies and units."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats

CURRENCY = r"(?:US|R|A|C)?\$|[€£¥₹₩₽₺]|(?:USD|EUR|GBP|CHF) "
# Most letters that touch a number make a code (2A, 3rd), so only these count as units without a space.
ATTACHED_UNITS = r"[%€£$]|°[CF]?|[mck]m|[mk]g|m[sl]|min|[kKMG]B|[kMG]?Hz|kWh?|lbs?"
NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+]?)(?:(?P<before>{CURRENCY}) *(?P<inner>[-(]?))?"
    r"(?P<digits>[.,]?\d(?:[\d.,']| (?=\d))*+)(?P<exponent>[eE][-+]?\d+)?(?P<after>-?)"
    rf"(?: ?(?P<attached>{ATTACHED_UNITS})| (?P<unit>[^\W\d_][^\s\d()]{{0,11}}[23]?))?(?P<close>\))?"
)
DIGITS = {
    "point": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?"),
    "comma": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?|,\d+"),
}
TO_FLOAT = {"point": str.maketrans("", "", ",' "), "comma": str.maketrans(",", ".", ".' ")}
LOOKALIKES = str.maketrans("−–－＋．，％’", "---+.,%'")
INFINITY = re.compile(r"(?i)[-+]?(?:inf|infinity|∞)")


class Numeral(NamedTuple):
    """A number's parts. `marks` are the decimal marks under which its digits make sense."""

    negative: bool
    digits: str
    exponent: str
    unit: str
    marks: tuple[str, ...]

    @property
    def ambiguous(self) -> bool:
        """Whether the value depends on the decimal mark, as with 1,234."""
        return len(self.marks) == 2 and ("," in self.digits or "." in self.digits)

    def value(self, mark: str) -> float:
        if mark not in self.marks:
            return np.nan
        number = float(self.digits.translate(TO_FLOAT[mark]) + self.exponent)
        return (-number if self.negative else number) / (100 if self.unit == "%" else 1)


def numeral(text: str) -> Numeral | None:
    match = NUMBER.fullmatch(text if text.isascii() else text.translate(LOOKALIKES))
    if not match:
        return None
    opened, sign, before, inner, digits, exponent, after, attached, unit, closed = match.groups("")
    marks = tuple(mark for mark, pattern in DIGITS.items() if pattern.fullmatch(digits))
    minus = opened + inner + after + sign.strip("+")
    if not marks or len(minus) > 1 or (minus == "(") != bool(closed):
        return None
    return Numeral(bool(minus), digits, exponent, before.strip() + attached + unit, marks)


def shown_mark(numerals: Iterable[Numeral | None]) -> str | None:
    """The decimal mark that most of the telling numerals use: 1,5 and 1,234.5 tell, 1,234 does not."""
    votes = Counter(found.marks[0] for found in numerals if found and len(found.marks) == 1)
    return max(DIGITS, key=votes.__getitem__) if votes else None


def values_of(numerals: list[Numeral | None], mark: str, unit: str) -> Floats:
    """NaN where a cell is no number in that unit. A bare number has the column's unit, except per cent."""
    units = {unit} if unit == "%" else {unit, ""}
    return np.array(
        [found.value(mark) if found and (found.unit in units or found.digits == "0") else np.nan for found in numerals]
    )
