"""The error that a user can act on, and the wording that such messages share."""

from collections.abc import Iterable, Sequence

from tuilab.engine.text import literal


class TuilabError(ValueError):
    """A mistake in the data, formula or settings. The message names the cause and the next step.

    Each argument is one line of it.
    """

    def __str__(self) -> str:
        return "\n".join(map(literal, self.args))


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name most like `name`, or else lists the first few."""
    from difflib import get_close_matches

    by_folded = {candidate.casefold(): candidate for candidate in known}
    if close := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[close[0]]}?"
    return f"Choose from {listed(list(by_folded.values()), most=12, last='or')}."


def listed(names: Sequence[str], most: int = 6, last: str = "and") -> str:
    """Names as a phrase: `a, b and c`, or `a, b and 7 more`."""
    if len(names) > most + 1:
        return f"{', '.join(names[:most])} {last} {len(names) - most:,} more"
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(number: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
