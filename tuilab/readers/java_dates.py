"""Read dates by the Java patterns that ARFF files declare."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from tuilab.engine.errors import TuilabError

PART = re.compile(r"'([^']*)'|([A-Za-z])\2*|.", re.DOTALL)
# A run of letters is looked up whole, and then by its letter.
DIRECTIVES = {
    "yy": "%y",
    "y": "%Y",
    "M": "%m",
    "MM": "%m",
    "MMM": "%b",
    "MMMM": "%B",
    "d": "%d",
    "D": "%j",
    "H": "%H",
    "h": "%I",
    "m": "%M",
    "s": "%S",
    "S": "%f",
    "a": "%p",
    "EEEE": "%A",
    "E": "%a",
    "Z": "%z",
    "X": "%z",
    "z": "%Z",
}


@lru_cache(maxsize=64)
def _directives(pattern: str) -> str:
    def translated(part: re.Match[str]) -> str:
        if not part[2]:
            return (part[0] if part[1] is None else part[1] or "'").replace("%", "%%")
        if directive := DIRECTIVES.get(part[0], DIRECTIVES.get(part[2])):
            return directive
        raise TuilabError(f"The date pattern {pattern} has {part[0]}, which tuilab does not read. Declare it a string.")

    return PART.sub(translated, pattern)


def seconds_in(pattern: str, text: str) -> float | None:
    """Seconds since 1970, in UTC unless the text names a zone; None if the text does not fit the pattern."""
    directives = _directives(pattern)
    try:
        moment = datetime.strptime(text, directives)
    except (ValueError, re.error):
        return None
    if "%y" not in directives.lower():
        moment = moment.replace(year=1970)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
