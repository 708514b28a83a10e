"""How much a terminal can show, and what stands in for the characters that it cannot."""

import codecs
import unicodedata
from functools import cache
from typing import NamedTuple

from tuilab.engine.text import width

# The name of an error handler for text streams, which writes `stand_in` for what they cannot encode.
STAND_INS = "tuilab-stand-ins"
BRAILLE = 0x2800
UPPER_DOTS, LOWER_DOTS = 0b00011011, 0b11100100
LOOKALIKES = {
    "-": "─−–—",
    "=": "═",
    "|": "│║▏▎▍▌▋▊▉",
    "+": "╭╮╰╯┌┐└┘├┤┬┴┼╔╗╚╝±",
    "*": "━",
    "#": "█▇▆▅▓",
    "%": "▒",
    "_": "▁▂▃▄",
    ".": "·░",
    "~": "…≈",
    "V": "√",
    "o": "●•",
    "x": "×χ",
    "^": "▲↑",
    "v": "▾↓",
    ">": "▸→≥",
    "<": "←≤",
    "S": "Σ",
    "a": "α",
    "g": "γ",
    "m": "μ",
    "s": "σ",
    "'": "‘’",
    '"': "“”",
}

KEY_WORDS = str.maketrans({"←": "Left", "→": "Right", "↑": "Up", "↓": "Down"})


class Look(NamedTuple):
    """Without `colour` series differ by their marks, and without `shades` a heat map is made of characters."""

    unicode: bool = True
    colour: bool = True
    shades: bool = True

    def naming_keys(self, text: str) -> str:
        """In ASCII, < and > would be taken for those very keys."""
        return text if self.unicode else text.replace("←→", "←/→").replace("↑↓", "↑/↓").translate(KEY_WORDS)


@cache
def stand_in(character: str) -> str:
    """ASCII of the same width."""
    if 0 <= (dots := ord(character) - BRAILLE) < 256:
        return " '.:"[bool(dots & UPPER_DOTS) + 2 * bool(dots & LOWER_DOTS)]
    plain = next((plain for plain, fancy in LOOKALIKES.items() if character in fancy), "")
    plain = plain or unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return plain.ljust(width(character), "?")[: width(character)]


def _standing_in(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(stand_in, error.object[error.start : error.end])), error.end


codecs.register_error(STAND_INS, _standing_in)
