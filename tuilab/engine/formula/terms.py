"""A parsed formula: a target and a list of terms, each a product of factors."""

from collections.abc import Iterable
from dataclasses import dataclass

from tuilab.engine.errors import TuilabError
from tuilab.engine.formula.expressions import Call, Expression, names_in, written, written_as_factor

Term = tuple[Expression, ...]
# Solvers hold a square of this many terms in memory.
MOST_TERMS = 5_000


@dataclass(frozen=True)
class Formula:
    """`target ~ terms`, with `.` and products spelled out. `left_out` tells what `.` did not take."""

    target: Expression
    terms: tuple[Term, ...]
    intercept: bool = True
    offsets: tuple[Expression, ...] = ()
    left_out: tuple[str, ...] = ()

    def __str__(self) -> str:
        pieces = [] if self.intercept else ["0"]
        pieces += [":".join(map(written_as_factor, term)) for term in self.terms]
        pieces += [f"offset({written(offset)})" for offset in self.offsets]
        return f"{written_as_factor(self.target)} ~ {' + '.join(pieces) or '1'}"

    @property
    def inputs(self) -> list[str]:
        """The columns that the right side uses."""
        names: list[str] = []
        for term in (*self.terms, self.offsets):
            for factor in term:
                names += [factor] if isinstance(factor, str) else names_in(factor)
        return list(dict.fromkeys(names))


def distinct(terms: Iterable[Term]) -> list[Term]:
    """Each term once, where `a:b` and `b:a` are the same."""
    seen: dict[frozenset[Expression], Term] = {}
    for term in terms:
        seen.setdefault(frozenset(term), term)
        check_size(len(seen))
    return list(seen.values())


def interactions(left: list[Term], right: list[Term]) -> list[Term]:
    """`left:right`."""
    return distinct(tuple(dict.fromkeys(a + b)) for a in left for b in right)


def crossed(left: list[Term], right: list[Term]) -> list[Term]:
    """`left * right`."""
    return distinct([*left, *right, *interactions(left, right)])


def in_fitting_order(terms: list[Term]) -> tuple[Term, ...]:
    """Main effects before interactions, as in R, less any power that a `poly` already holds."""
    covered: set[frozenset[Expression]] = set()
    for term in terms:
        for factor in term if len(term) > 1 or isinstance(term[0], Call) else ():
            rest, lower = frozenset(term) - {factor}, _lower_powers(factor)
            if rest.intersection(lower):
                raise TuilabError(
                    f"{written(factor)} is multiplied by one of its own powers. Raise its degree instead."
                )
            covered.update(rest | {power} for power in lower)
    return tuple(sorted((term for term in terms if not covered or frozenset(term) not in covered), key=len))


def _lower_powers(factor: Expression) -> list[Expression]:
    """The factors that a `poly` holds."""
    match factor:
        case Call("poly", (x, float(degree))):
            orders = [float(k) for k in range(1, int(degree) + 1)]
            return [x, *(Call("^", (x, k)) for k in orders[1:]), *(Call("poly", (x, k)) for k in orders[:-1])]
    return []


def check_size(terms: int) -> None:
    if terms > MOST_TERMS:
        raise TuilabError(
            f"The formula makes more than {MOST_TERMS:,} terms, which is the limit. "
            "Leave out some interactions, or a column with very many levels."
        )
