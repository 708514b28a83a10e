"""Conditions on rows, such as `weight > 3000 and origin in (1, 3)`, read without evaluating any code.

condition  = all {"or" all}
all        = negation {"and" negation}
negation   = {"not"} ("(" condition ")" | comparison)
comparison = column (sign value | ["not"] "in" "(" value {"," value} ")" | "is" ["not"] "missing")
"""

import operator
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

import numpy as np

from tuilab.engine.arrays import Floats, Mask
from tuilab.engine.errors import TuilabError, nearest
from tuilab.engine.formula.tokens import Token, Tokens
from tuilab.engine.frames import seconds
from tuilab.engine.table import Column, Table

TOKEN = re.compile(
    r"""(?P<quoted>`(?:[^`]|``)*+`|"[^"]*"|'[^']*')|(?P<sign>[<>=!]=?|[(),`"'])|(?P<name>[^\s<>=!(),`"']+)"""
)
SIGNS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
DEEPEST = 60
# A comparison with a gap is neither true (1) nor false (0). As a half, it passes rightly through not, and and or.
UNKNOWN = 0.5


def satisfied(condition: str, table: Table) -> Mask:
    """Which rows meet the condition. One that depends on a gap does not."""
    reader = _Reader(Tokens(condition, TOKEN), table)
    truth = reader.any_of(0)
    if reader.tokens.next.kind != "end":
        reader.tokens.fail("Expected `and` or `or` here. Put quotes around a value with spaces.")
    return truth == 1


class _Reader:
    def __init__(self, tokens: Tokens, table: Table) -> None:
        self.tokens, self.table = tokens, table

    def word(self, *words: str) -> bool:
        found = self.tokens.next.kind == "name" and self.tokens.next.text.lower() in words
        return found and bool(self.tokens.take())

    def any_of(self, depth: int) -> Floats:
        truth = self.all_of(depth)
        while self.word("or", "|", "||"):
            truth = np.maximum(truth, self.all_of(depth))
        return truth

    def all_of(self, depth: int) -> Floats:
        truth = self.negation(depth)
        while self.word("and", "&", "&&"):
            truth = np.minimum(truth, self.negation(depth))
        return truth

    def negation(self, depth: int) -> Floats:
        if depth > DEEPEST:
            self.tokens.fail(f"The condition nests more than {DEEPEST} deep, which is the limit.")
        if self.word("not") or self.tokens.accept("!"):
            return 1 - self.negation(depth + 1)
        if not self.tokens.accept("("):
            return self.comparison()
        truth = self.any_of(depth + 1)
        self.expect(")")
        return truth

    def comparison(self) -> Floats:
        name, at = self.text("a column")
        try:
            column = self.table[name]
        except TuilabError as error:
            self.tokens.fail(f"{error} Put a name with spaces in `backticks`.", at)
        if self.word("is"):
            negated = self.word("not")
            if not self.word("missing"):
                self.tokens.fail("Expected `missing` here. To compare, use = or !=.")
            return (column.gaps != negated).astype(np.float64)
        if sign := self.tokens.accept(*SIGNS):
            if column.coded and sign.kind[0] in "<>":
                self.tokens.fail(f"{column.name} holds categories, which have no order. Use =, != or in.", sign)
            holds = SIGNS[sign.kind](column.values, self.value(column))
        else:
            negated = self.word("not")
            if not self.word("in"):
                self.tokens.fail("Expected a comparison here: =, !=, <, <=, >, >=, in, or is missing.")
            self.expect("(")
            values = [self.value(column)]
            while self.tokens.accept(","):
                values.append(self.value(column))
            self.expect(")")
            holds = np.isin(column.values, values) != negated
        return np.where(column.gaps, UNKNOWN, holds)

    def value(self, column: Column) -> float:
        """A level's code, a number, or a date's seconds."""
        text, at = self.text("a value")
        if column.coded:
            alike = [level for level in column.levels if level.casefold() == text.casefold()]
            if text not in alike and len(alike) != 1:
                self.tokens.fail(f"{column.name} has no level {text}. {nearest(text, column.levels)}", at)
            return column.levels.index(text if text in alike else alike[0])
        dated = column.kind == "date"
        try:
            number = seconds(datetime.fromisoformat(text)) if dated else float(text)
        except ValueError:
            number = np.nan
        if np.isnan(number):
            self.tokens.fail(f"{column.name} needs {'a date such as 2024-03-31' if dated else 'a number'} here.", at)
        return number

    def text(self, wanted: str) -> tuple[str, Token]:
        token = self.tokens.accept("name", "quoted")
        if token is None:
            self.tokens.fail(f"Expected {wanted} here.")
        return token.text[1:-1].replace("``", "`") if token.kind == "quoted" else token.text, token

    def expect(self, sign: str) -> None:
        if not self.tokens.accept(sign):
            self.tokens.fail(f"Expected {sign} here.")
