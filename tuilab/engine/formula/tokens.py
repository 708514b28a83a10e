"""A formula or condition as a stream of tokens, with errors that point at the place."""

import re
from typing import NamedTuple, NoReturn

from tuilab.engine.errors import TuilabError
from tuilab.engine.text import literal, width

LONGEST_FORMULA = 200_000
NAME_CHARACTER = r"[^\s`~+\-*/^:(),]"
TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?!{NAME_CHARACTER}))
        |(?P<quoted>`(?:[^`]|``)*+`)
        |(?P<sign>\*\*|[`~+\-*/^:(),]|\.(?!{NAME_CHARACTER}))
        |(?P<name>{NAME_CHARACTER}+)""",
    re.VERBOSE,
)
# Characters shown on each side of a mistake, so that the excerpt fits a narrow terminal.
CONTEXT = 34


class Token(NamedTuple):
    kind: str  # number, quoted, name, end, or the sign itself
    text: str
    start: int


class Tokens:
    def __init__(self, text: str, pattern: re.Pattern[str] = TOKEN) -> None:
        if len(text) > LONGEST_FORMULA:
            raise TuilabError(f"The formula is longer than {LONGEST_FORMULA:,} characters. Use . for all columns.")
        self.text = text
        self._left = [Token("end", "", len(text))]
        for found in reversed(list(pattern.finditer(text))):
            kind = found[0].replace("**", "^") if found.lastgroup == "sign" else str(found.lastgroup)
            self._left.append(Token(kind, found[0], found.start()))
        self.next = self._left.pop()

    @property
    def after_next(self) -> str:
        return self._left[-1].kind if self._left else "end"

    def take(self) -> Token:
        taken = self.next
        if self._left:
            self.next = self._left.pop()
        return taken

    def accept(self, *kinds: str) -> Token | None:
        return self.take() if self.next.kind in kinds else None

    def fail(self, message: str, at: Token | None = None) -> NoReturn:
        """Raise the message over the formula and a mark under the token."""
        start = (at or self.next).start
        before = ("…" if start > CONTEXT else "") + literal(self.text[max(0, start - CONTEXT) : start])
        after = literal(self.text[start : start + CONTEXT]) + ("…" if len(self.text) > start + CONTEXT else "")
        raise TuilabError(message, f"  {before}{after}", f"  {' ' * width(before)}^")
