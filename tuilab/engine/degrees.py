"""A formula's degree as one number that can be changed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tuilab.engine.formula.expressions import Call, Expression
from tuilab.engine.formula.terms import Formula, Term, distinct
from tuilab.engine.table import Table

ROWS_LOOKED_AT = 2_000


def degree_of(formula: Formula, table: Table) -> int | None:
    """The highest `poly`, or else the highest whole power, or else 1 if a term is a column that could bend."""
    if polys := [degree for term in formula.terms for factor in term if (degree := _poly_degree(factor))]:
        return max(polys)
    if powers := [power for _, power in filter(None, map(_power, formula.terms))]:
        return max(1, *powers)
    return 1 if any(_can_bend(term, table) for term in formula.terms) else None


def with_degree(formula: Formula, table: Table, degree: int) -> Formula:
    """Changes whatever `degree_of` measures. A run of powers keeps those below 1."""
    terms: list[Term] = []
    if any(_poly_degree(factor) for term in formula.terms for factor in term):
        terms = [tuple(_resized(factor, degree) for factor in term) for term in formula.terms]
        # At degree 1 the columns stand bare, if raising the degree would bring back this very formula.
        bare = replace(formula, terms=tuple(tuple(map(_bared, term)) for term in terms))
        if degree == 1 and with_degree(bare, table, 2) == with_degree(formula, table, 2):
            return bare
    elif bases := [base for base, _ in filter(None, map(_power, formula.terms))]:
        for term in formula.terms:
            base, power = _power(term) or (term[0], 1)
            terms += _run(base, degree) if len(term) == 1 and base in bases and power >= 1 else [term]
        terms += [term for base in bases for term in _run(base, degree)]
    else:
        terms = [(Call("poly", (*t, float(degree))),) if _can_bend(t, table) else t for t in formula.terms]
    return replace(formula, terms=tuple(distinct(terms)))


def _run(base: Expression, degree: int) -> Iterator[Term]:
    # Alone, the first power is written out, so that the formula is still known as a run of powers.
    for power in range(1, degree + 1):
        yield (base if power == 1 < degree else Call("^", (base, float(power))),)


def _poly_degree(factor: Expression) -> int:
    match factor:
        case Call("poly", (_, float(degree))):
            return int(degree)
    return 0


def _resized(factor: Expression, degree: int) -> Expression:
    match factor:
        case Call("poly", (x, _)):
            return Call("poly", (x, float(degree)))
    return factor


def _bared(factor: Expression) -> Expression:
    match factor:
        case Call("poly", (x, _)):
            return x
    return factor


def _power(term: Term) -> tuple[Expression, int] | None:
    match term:
        case (Call("^", (base, float(power))),) if power.is_integer():
            return base, int(power)
    return None


def _can_bend(term: Term, table: Table) -> bool:
    """Whether the term is a column of numbers with more than two values, of which a square is something new."""
    if len(term) > 1 or not isinstance(term[0], str) or table[term[0]].coded:
        return False
    # The lab asks this as keys are pressed, so only some of the rows are looked at.
    values = table[term[0]].values[:: 1 + len(table) // ROWS_LOOKED_AT]
    return bool(((values > np.fmin.reduce(values)) & (values < np.fmax.reduce(values))).any())
