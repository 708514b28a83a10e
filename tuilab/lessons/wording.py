"""The two notations in a lesson's words: placeholders for figures, and a little Markdown."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from tuilab.engine import TuilabError

# A doubled brace stands for itself.
BRACES = re.compile(r"\{\{|\}\}|\{[^{}]*\}?")
PLACEHOLDER = re.compile(r"\{(?:([\w-]+)\.)?(\w+)(?:\[(.+)\])?(?::([1-9%]))?\}")
MARKED = re.compile(r"`(?P<code>[^`]+)`|\*\*(?P<bold>[^*]+)\*\*|\*(?P<italic>[^*`\s](?:[^*`]*[^*`\s])?)\*")
Style = Literal["", "bold", "italic", "code"]
STYLES: tuple[Style, ...] = ("bold", "italic", "code")


class Placeholder(NamedTuple):
    """`{variant.figure[argument]:form}`, of which only the figure must be there."""

    variant: str
    figure: str
    argument: str
    form: str


def placeholders(words: str) -> list[Placeholder]:
    return [_read(found) for found in BRACES.findall(words) if found not in ("{{", "}}")]


def filled(words: str, figure: Callable[[Placeholder], str]) -> str:
    return BRACES.sub(lambda found: found[0][0] if found[0] in ("{{", "}}") else figure(_read(found[0])), words)


def _read(written: str) -> Placeholder:
    if found := PLACEHOLDER.fullmatch(written):
        return Placeholder(*found.groups(""))
    raise TuilabError(
        f"Cannot read the figure {written[:40]}. Figures look like {{rmse}}, {{weight[x]:4}} or {{other.r2:%}}; "
        "for a brace itself, write two."
    )


def spans(markdown: str) -> list[tuple[str, Style]]:
    """The text in pieces, without its marks. Anything but **bold**, *italic* and `code` is plain text."""
    pieces: list[tuple[str, Style]] = []
    end = 0
    for found in MARKED.finditer(markdown):
        pieces += [(markdown[end : found.start()], ""), *((found[style], style) for style in STYLES if found[style])]
        end = found.end()
    return [(text, style) for text, style in [*pieces, (markdown[end:], "")] if text]


def plain(markdown: str) -> str:
    """For paper. Code keeps its backticks, or a key such as `.` would read as punctuation."""
    return "".join(f"`{text}`" if style == "code" else text for text, style in spans(markdown))
