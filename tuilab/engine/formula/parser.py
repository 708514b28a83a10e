"""A recursive-descent parser that checks a formula against a table's columns as it reads.

formula     = arithmetic "~" terms
terms       = ["-"] product {("+" | "-") product}
product     = interaction {"*" interaction}
interaction = power {":" power}
power       = ("." | "(" terms ")" | "1/" operand | operand) ["^" number]
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NoReturn

from tuilab.engine.errors import TuilabError, listed, nearest
from tuilab.engine.formula.expressions import (
    BINDING,
    EXPANSIONS,
    FUNCTIONS,
    Call,
    Expression,
    evaluate,
    names_in,
    quoted,
)
from tuilab.engine.formula.terms import Formula, Term, crossed, distinct, in_fitting_order, interactions
from tuilab.engine.formula.tokens import Token, Tokens
from tuilab.engine.table import Table

DEEPEST = 60
HIGHEST_DEGREE = 200
ALIASES = {"ln": "log", "ns": "spline", "zscore": "scale", "i": "I"}
CALLABLE = (*FUNCTIONS, *EXPANSIONS, "I", "offset")

# Given the target's columns and any to pass over: the columns that `.` stands for, and why each other is left out.
Others = Callable[[list[str], set[str]], tuple[list[str], dict[str, str]]]


def parse(text: str, table: Table, others: Others) -> Formula:
    """A column that the formula takes away again, as in `. - a`, is not to crowd another out of the `.`."""
    unwanted: set[str] = set()
    while True:
        parser = Parser(text, table, others, unwanted)
        formula = parser.formula()
        if not formula.left_out or not (removed := set(parser.dot).difference(formula.inputs)):
            return formula
        unwanted |= removed


class Parser:
    def __init__(self, text: str, table: Table, others: Others, unwanted: set[str]) -> None:
        self.tokens = Tokens(text)
        self.table = table
        self.others, self.unwanted = others, unwanted
        self.target: Expression = ""
        self.intercept = True
        self.offsets: list[Expression] = []
        self.dot: list[str] = []
        self.left_out: dict[str, str] = {}
        self.depth = 0

    def formula(self) -> Formula:
        if "~" not in self.tokens.text:
            example = quoted(self.table.target or self.table.names[-1])
            raise TuilabError(f"A formula has the target, then ~, then the terms, as in: {example} ~ .")
        first = self.tokens.next
        self.target = self.arithmetic(BINDING["*"], whole=True)
        if self.tokens.next.kind in ("+", "-"):
            self.unexpected("A model has one target. For a sum or difference, write it inside I().")
        several = isinstance(self.target, Call) and self.target.function in ("poly", "spline")
        if several or not names_in(self.target):
            self.tokens.fail("The target must be a column, or a function of one such as log(y).", first)
        self.expect("~")
        terms = self.terms(outermost=True)
        self.expect("end", "+ between terms")
        formula = Formula(self.target, in_fitting_order(terms), self.intercept, tuple(self.offsets))
        if set(own := names_in(self.target)) <= set(formula.inputs):
            raise TuilabError(
                f"The target is made of {listed(own)}, which the right side also uses, so it would predict itself. "
                "Remove that on the right."
            )
        if not self.left_out:
            return formula
        used = set(formula.inputs)
        return replace(formula, left_out=tuple(f"{x} ({why})" for x, why in self.left_out.items() if x not in used))

    def terms(self, outermost: bool = False) -> list[Term]:
        terms: list[Term] = []
        sign = self.tokens.accept("+", "-")
        while True:
            adding = sign is None or sign.kind == "+"
            if outermost and self.tokens.next.text == "offset" and self.tokens.after_next == "(" and adding:
                name = self.tokens.take()
                self.expect("(")
                self.offsets.append(self.argument(name))
                self.expect(")")
            elif outermost and self.tokens.next.text in ("0", "1") and self.tokens.after_next != "/":
                self.intercept = (self.tokens.take().text == "1") == adding
            elif adding:
                terms += self.product()
            else:
                removed = set(map(frozenset, self.product()))
                terms = [term for term in terms if frozenset(term) not in removed]
            if not (sign := self.tokens.accept("+", "-")):
                return distinct(terms)

    def product(self) -> list[Term]:
        terms = self.interaction()
        while self.tokens.accept("*"):
            terms = crossed(terms, self.interaction())
        if self.tokens.next.kind == "/":
            self.unexpected("To divide one column by another, write I(a/b).")
        return terms

    def interaction(self) -> list[Term]:
        terms = self.power()
        while self.tokens.accept(":"):
            terms = interactions(terms, self.power())
        return terms

    def power(self) -> list[Term]:
        first = self.tokens.next
        if first.text == "1" and self.tokens.after_next == "/":
            self.tokens.take()
            self.tokens.take()
            return [(Call("/", (1.0, self.argument(first, BINDING["^"]))),)]
        terms = self.group()
        if not (caret := self.tokens.accept("^")):
            return terms
        exponent = self.constant(BINDING["negate"])
        if len(terms) == 1 and len(terms[0]) == 1 and first.kind != ".":
            base = self.numeric(terms[0][0], first)
            return [(base if exponent == 1 else Call("^", (base, exponent)),)]
        if not exponent.is_integer() or exponent < 1:
            self.tokens.fail("(a + b)^2 means all interactions up to pairs. For a power, use I().", caret)
        result = terms
        for _ in range(min(int(exponent), len(terms)) - 1):
            result = crossed(result, terms)
        return result

    def group(self) -> list[Term]:
        first = self.tokens.next
        if self.tokens.accept("."):
            self.dot, self.left_out = self.others(names_in(self.target), self.unwanted)
            return [(name,) for name in self.dot]
        if self.tokens.accept("("):
            with self.deeper():
                terms = self.terms()
            self.expect(")")
            return terms
        factor = self.operand(whole=True)
        if not names_in(factor):
            self.unexpected("A number is not a term. Arithmetic goes inside I(), as in I(x + 2).", first)
        return [(factor,)]

    def arithmetic(self, binding: int = 1, whole: bool = False) -> Expression:
        """Operators that bind at least as tightly as `binding`, by precedence climbing."""
        first = self.tokens.next
        with self.deeper():
            if self.tokens.accept("-"):
                negated = self.argument(first, BINDING["negate"], constant=True)
                left: Expression = _folded(Call("negate", (negated,)))
            elif self.tokens.accept("("):
                left = self.arithmetic()
                self.expect(")")
            else:
                left = self.operand(whole)
            while BINDING.get(self.tokens.next.kind, 0) >= binding:
                # A long chain nests to the left, and is as deep to evaluate as brackets are.
                self.descend()
                sign = self.tokens.take()
                tighter = BINDING[sign.kind] + (sign.kind != "^")
                right = self.argument(sign, tighter, constant=True)
                left = _folded(Call(sign.kind, (self.numeric(left, first), right)))
        return left

    def operand(self, whole: bool) -> Expression:
        """A number, a column or a call. `whole` allows what can only be a whole factor."""
        token = self.tokens.accept("number", "name", "quoted")
        if token is None:
            self.unexpected("A column or function is missing here.")
        if token.kind == "number":
            return float(token.text)
        if token.kind == "name" and self.tokens.accept("("):
            call = self.call(token)
            return call if whole else self.numeric(call, token)
        name = token.text[1:-1].replace("``", "`") if token.kind == "quoted" else token.text
        try:
            return self.table[name].name
        except TuilabError as error:
            self.unexpected(str(error), token)

    def call(self, name: Token) -> Expression:
        function = ALIASES.get(name.text.lower(), name.text.lower())
        if function == "offset":
            self.tokens.fail("offset() is added as a term of its own, as in: y ~ x + offset(log(time))", name)
        if function not in CALLABLE:
            self.unexpected(f"There is no function {name.text}. {nearest(name.text, CALLABLE)}", name)
        if function == "factor":
            arguments = (self.arithmetic(),)
            if not isinstance(arguments[0], str):
                self.tokens.fail("factor() takes a column's name.", name)
            self.expect(")")
            return arguments[0] if self.table[arguments[0]].coded else Call(function, arguments)
        inside = self.argument(name, constant=function not in ("scale", *EXPANSIONS))
        call = _folded(Call(function, (inside,))) if function in FUNCTIONS else inside
        if function in EXPANSIONS:
            self.expect(",", f"a comma and a number, as in {function}(x, 3)")
            at = self.tokens.next
            size = self.constant()
            if not size.is_integer() or not 1 <= size <= HIGHEST_DEGREE:
                self.tokens.fail(f"{function}() takes a whole number from 1 to {HIGHEST_DEGREE}.", at)
            call = Call(function, (inside, size))
        self.expect(")")
        return call

    def argument(self, owner: Token, binding: int = 1, constant: bool = False) -> Expression:
        first = self.tokens.next
        value = self.numeric(self.arithmetic(binding), first)
        if not constant and not names_in(value):
            self.tokens.fail(f"{owner.text} needs a column here.", first)
        return value

    def constant(self, binding: int = 1) -> float:
        first = self.tokens.next
        value = self.arithmetic(binding)
        if not isinstance(value, float) or not math.isfinite(value):
            self.tokens.fail("A number is needed here.", first)
        return value

    def numeric(self, expression: Expression, at: Token) -> Expression:
        if _expands(expression):
            self.tokens.fail(f"{at.text}() makes several columns, so it cannot be used in arithmetic.", at)
        if isinstance(expression, str) and self.table[expression].coded:
            self.tokens.fail(f"{expression} holds categories, so it cannot be used in arithmetic.", at)
        return expression

    def expect(self, kind: str, wanted: str = "") -> None:
        if not self.tokens.accept(kind):
            self.unexpected(f"Expected {wanted or kind} here.")

    def unexpected(self, message: str, at: Token | None = None) -> NoReturn:
        """Fail with the message, unless the likelier cause is a name that needs backticks."""
        at = at or self.tokens.next
        if at.kind == "`":
            self.tokens.fail("This backtick is never closed.", at)
        for name in sorted(self.table.names, key=len, reverse=True):
            start = self.tokens.text.find(name, max(0, at.start - len(name) + 1))
            if quoted(name) != name and 0 <= start <= at.start and at.kind != "quoted":
                self.tokens.fail(f"The column {name} needs backticks: {quoted(name)}", at._replace(start=start))
        self.tokens.fail(message, at)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > DEEPEST:
            self.tokens.fail(f"The formula nests more than {DEEPEST} operations deep, which is the limit.")

    @contextmanager
    def deeper(self) -> Iterator[None]:
        depth = self.depth
        self.descend()
        yield
        self.depth = depth


def _expands(expression: Expression) -> bool:
    return isinstance(expression, Call) and expression.function in EXPANSIONS


def _folded(call: Call) -> Expression:
    """A call on numbers alone is that number."""
    return call if names_in(call) else float(evaluate(call, {}))
