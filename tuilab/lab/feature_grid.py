"""The Features screen's grid of columns by functions, as a view of the formula and a way to edit it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from tuilab.engine import Column, Table, TuilabError
from tuilab.engine.formula.expressions import Call, Expression, names_in, written
from tuilab.engine.formula.terms import Formula, Term, distinct, in_fitting_order
from tuilab.lab.sheet import Cell, Sheet


def _call(function: str, *extra: float) -> Callable[[str], Expression]:
    return lambda name: Call(function, (name, *extra))


FUNCTIONS: dict[str, Callable[[str], Expression]] = {
    "x": str,
    "poly": _call("poly", 2.0),
    "x²": _call("^", 2.0),
    "x³": _call("^", 3.0),
    "1/x": lambda name: Call("/", (1.0, name)),
    "√x": _call("sqrt"),
    "ln": _call("log"),
    "ln+1": _call("log1p"),
    "exp": _call("exp"),
    "sin": _call("sin"),
    "cos": _call("cos"),
    "z": _call("scale"),
    "spl": _call("spline", 4.0),
    "0/1": _call("factor"),
}
HEADINGS = list(FUNCTIONS)
SIZED = ("poly", "spline")
FOR_TARGETS = ("x", "x²", "x³", "1/x", "√x", "ln", "ln+1", "z")


@dataclass(frozen=True)
class FeatureGrid:
    """A cell is (row, function), counted from 0. The target's row is first. Edits return the new formula."""

    table: Table
    formula: Formula

    @cached_property
    def rows(self) -> list[Column]:
        target = names_in(self.formula.target)[0]
        return sorted(self.table.columns, key=lambda column: column.name != target)

    def factor(self, row: int, function: int) -> Expression | None:
        """What a cell stands for, at the size it has in the formula; None if it does not suit the column."""
        column, heading = self.rows[row], HEADINGS[function]
        if (column.coded and heading != "x") or (row == 0 and heading not in FOR_TARGETS):
            return None
        usual = FUNCTIONS[heading](column.name)
        if isinstance(usual, Call) and usual.function in SIZED:
            for term in self.formula.terms:
                match term:
                    case (Call(usual.function, (column.name, _)) as present,):
                        return present
        return usual

    def sheet(self, marked: Expression | None = None) -> Sheet:
        def cell(row: int, function: int) -> Cell:
            factor = self.factor(row, function)
            if factor is None:
                return Cell("")
            if factor == marked:
                return Cell("×", "warning")
            if not (factor == self.formula.target if row == 0 else (factor,) in self.formula.terms):
                return Cell("·", "muted")
            if isinstance(factor, Call) and factor.function in SIZED:
                return Cell(written(factor.arguments[1]), "train")
            return Cell("●", "train" if row else "fit")

        def row(index: int) -> list[Cell]:
            name = Cell(names[index], "plain") if index else Cell(names[0] + " ~", "fit")
            return [name, *(cell(index, function) for function in range(len(HEADINGS)))]

        names = [column.name for column in self.rows]
        widths = [Sheet.of([], [[name + " ~"] for name in names]).widths[0], *map(len, HEADINGS)]
        return Sheet(["", *HEADINGS], len(names), row, widths, centred=True)

    def toggled(self, row: int, function: int) -> Formula:
        factor = self.required(row, function)
        if row == 0:
            return replace(self.formula, target=factor)
        return self._toggled([(factor,)])

    def toggled_for_all(self, function: int) -> Formula:
        usable = [
            row for row, column in enumerate(self.rows) if row and not column.identifier and column.kind != "text"
        ]
        factors = [self.factor(row, function) for row in usable]
        return self._toggled([(factor,) for factor in factors if factor is not None])

    def resized(self, row: int, function: int, change: int) -> Formula:
        match self.factor(row, function):
            case Call(name, (x, float(size))) as old if name in SIZED:
                new = Call(name, (x, max(1.0, size + change * ((old,) in self.formula.terms))))
                terms = [tuple(new if factor == old else factor for factor in term) for term in self.formula.terms]
                return self._with([*terms, (new,)])
        raise TuilabError("+ and - change the degree of a poly or the size of a spline. Move to one of those.")

    def crossed(self, first: Expression, second: Expression) -> Formula:
        return self.formula if first == second else self._toggled([(first, second)])

    def required(self, row: int, function: int) -> Expression:
        if (factor := self.factor(row, function)) is None:
            what = "holds categories" if self.rows[row].coded else "is the target"
            raise TuilabError(f"{self.rows[row].name} {what}, so {HEADINGS[function]} does not apply to it.")
        return factor

    def _toggled(self, terms: list[Term]) -> Formula:
        """Remove the terms if all are there, and otherwise add them."""
        wanted = set(map(frozenset, terms))
        if wanted <= set(map(frozenset, self.formula.terms)):
            return self._with([term for term in self.formula.terms if frozenset(term) not in wanted])
        return self._with([*self.formula.terms, *terms])

    def _with(self, terms: list[Term]) -> Formula:
        return replace(self.formula, terms=in_fitting_order(distinct(terms)))
