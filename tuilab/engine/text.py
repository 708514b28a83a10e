"""Text for people to read: users' words made harmless, numbers, and aligned columns."""

import math
import re
import unicodedata
from collections.abc import Sequence

# Controls, line separators, bidirectional overrides and lone surrogates: all act on a terminal or break it.
ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
CONTROL_PICTURES = 0x2400


def literal(text: str) -> str:
    """The text on one line, with a visible stand-in for each character that a terminal would act on."""
    return ACTIVE.sub(lambda c: chr(CONTROL_PICTURES + ord(c[0])) if c[0] < " " else "\ufffd", text)


def width(text: str) -> int:
    """How many terminal cells the text takes."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))


def shortened(text: str, cells: int, at_end: bool = False) -> str:
    """The text within `cells`, by default cut in the middle, since long names often differ only at the end."""
    if width(text) <= cells:
        return text
    for kept in range(min(cells - 1, len(text)), 0, -1):
        tail = 0 if at_end else kept // 2
        cut = text[: kept - tail] + "…" + text[len(text) - tail :]
        if width(cut) <= cells:
            return cut
    return "…"[: max(cells, 0)]


def padded(text: str, cells: int, right: bool = False) -> str:
    """The text in exactly `cells` cells."""
    text = shortened(text, cells)
    room = " " * (cells - width(text))
    return room + text if right else text + room


def number(value: float | None, digits: int = 4) -> str:
    """A number to so many significant digits, never fewer than its whole part; `-` if there is none."""
    if value is None or math.isnan(value):
        return "-"
    size = abs(value)
    if size == 0:
        return "0"
    if not 1e-4 <= size < 1e10:
        return f"{value:.{digits - 1}e}"
    return f"{value:.{max(0, digits - 1 - math.floor(math.log10(size)))}f}"


def brief(value: float | None, digits: int = 4) -> str:
    """As `number`, without trailing zeros."""
    mantissa, e, exponent = number(value, digits).partition("e")
    return (mantissa.rstrip("0").removesuffix(".") if "." in mantissa else mantissa) + e + exponent


def aligned(rows: Sequence[Sequence[str]], left: Sequence[int] = (0,), widest: int = 44) -> list[str]:
    """Rows of cells as lines; the columns in `left` are set to the left and the others to the right."""
    cells = [[literal(cell) for cell in row] for row in rows]
    widths = [min(widest, max(map(width, column))) for column in zip(*cells, strict=True)]
    return [
        "  ".join(padded(cell, widths[j], right=j not in left) for j, cell in enumerate(row)).rstrip() for row in cells
    ]


def shown(value: bool | float | str) -> str:
    """A setting's value as a user would type it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value) or "none"
