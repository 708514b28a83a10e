"""Messages of the readers and the engine, in the lab's own terms."""

import re
from collections.abc import Iterable

from tuilab.engine.settings import declared
from tuilab.engine.source import Source

FLAGS = re.compile(rf"({'|'.join(each.flag for each in declared(Source).values())})\b=?")


def without_flags(text: str) -> str:
    """A reading setting goes by its name in the form, and not by its flag."""
    return FLAGS.sub(lambda found: found[1][2:].replace("-", " ").join("“”") + " " * found[0].endswith("="), text)


def for_the_lab(lines: Iterable[str], where: str) -> list[str]:
    """With a line on `where` the reading settings are, if any is named."""
    lines = list(lines)
    return [*map(without_flags, lines), *[where] * any(map(FLAGS.search, lines))]
