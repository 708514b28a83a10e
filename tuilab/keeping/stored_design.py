"""How a saved file holds a design: the way from a table's columns to a model's terms, and back to the target."""

import math
from typing import Any

import numpy as np

from tuilab.engine.design import Blueprint, Design
from tuilab.engine.encodings import Encoding, Indicators, Powers, Spline, Values
from tuilab.engine.formula.expressions import FUNCTIONS, OPERATORS, Call, Expression, invert, names_in
from tuilab.engine.formula.terms import MOST_TERMS, Formula
from tuilab.engine.target import Target
from tuilab.keeping.plain import Part, plain_array

# How many arguments each function takes. Only these can be named in a file.
ARITIES = dict.fromkeys([*FUNCTIONS, "negate"], 1) | dict.fromkeys(OPERATORS.keys() - {"negate"}, 2) | {"scale": 3}


def plain_design(design: Design) -> dict[str, Any]:
    target = design.target
    return {
        "target": {
            "name": target.name,
            "fitted_as": target.label,
            "expression": _plain_expression(target.expression),
            "classes": list(target.classes),
        },
        "intercept": design.intercept,
        "terms": [[_plain_factor(factor) for factor in term] for term in design.terms],
        "offsets": [_plain_expression(offset) for offset in design.offsets],
        "selected": None if design.kept is None else [int(place) for place in design.kept],
        "fills": design.fills,
        "undefined_as_zero": design.blueprint.undefined_as_zero,
    }


def read_design(part: Part, numeric: tuple[str, ...], labelled: tuple[str, ...]) -> Design:
    """`numeric` and `labelled` are the names of the model's inputs of each sort."""
    target = _read_target(part["target"])
    terms = tuple(tuple(map(_read_factor, term.items())) for term in part["terms"].items())
    width = sum(math.prod(len(factor.labels) for factor in term) for term in terms)
    part["terms"].check(all(terms) and width <= MOST_TERMS, "has an empty term, or too many")
    offsets = tuple(map(_read_expression, part["offsets"].items()))
    factors = tuple(tuple(map(_as_expression, term)) for term in terms)
    formula = Formula(target.expression, factors, part["intercept"].switch(), offsets)
    computed = [*offsets, *(each.expression for term in terms for each in term if not isinstance(each, Indicators))]
    part.check(all(names_in(each) and set(names_in(each)) <= set(numeric) for each in computed), "has a bad term")
    part.check(set(formula.inputs) == {*numeric, *labelled}, "does not use the model's inputs")
    fills: dict[str, float | str] = {
        name: fill.text() if name in labelled else fill.number() for name, fill in part["fills"].named().items()
    }
    part["fills"].check(fills.keys() <= set(formula.inputs), "names a column that is no input")
    kept = tuple(place.whole(width) for place in part["selected"].items()) if part["selected"].given else None
    part["selected"].check(not kept or list(kept) == sorted(set(kept)), "is not in order")
    blueprint = Blueprint(formula, target, bool(fills), part["undefined_as_zero"].switch())
    return Design(blueprint, target, terms, offsets, fills, numeric, kept)


def _read_target(part: Part) -> Target:
    expression = _read_expression(part["expression"])
    target = Target(expression, part["fitted_as"].text(), part["name"].text(), part["classes"].texts())
    part["classes"].check(len(target.classes) in (0, 2), "has neither two classes nor none")
    part.check(not target.transformed or invert(expression, np.ones(1)) is not None, "cannot be turned back")
    return target


def _plain_factor(factor: Encoding) -> dict[str, Any]:
    if isinstance(factor, Indicators):
        levels = {"levels": list(factor.levels), "commonest": factor.commonest, "baseline": bool(factor.first)}
        return {"kind": "levels", "column": factor.name, **levels}
    shared = {"expression": _plain_expression(factor.expression), "labels": list(factor.labels)}
    if isinstance(factor, Powers):
        return {"kind": "powers", **shared, "centre": factor.centre, "spread": factor.spread}
    if isinstance(factor, Spline):
        return {"kind": "spline", **shared, "knots": plain_array(np.array(factor.knots))}
    return {"kind": "value", **shared}


def _read_factor(part: Part) -> Encoding:
    kind = part["kind"].word(("value", "levels", "powers", "spline"))
    if kind == "levels":
        levels = part["levels"].texts()
        commonest = part["commonest"].whole(max(len(levels), 1))
        return Indicators(part["column"].text(), levels, commonest, int(part["baseline"].switch()))
    expression, labels = _read_expression(part["expression"]), part["labels"].texts()
    if kind == "spline":
        knots = part["knots"].floats(len(labels) + 1)
        part["knots"].check((np.diff(knots) > 0).all(), "is not in order")
        return Spline(expression, labels, tuple(knots.tolist()))
    part["labels"].check(len(labels) == 1 or (labels and kind == "powers"), "has the wrong length")
    if kind == "powers":
        return Powers(expression, labels, part["centre"].number(), part["spread"].number())
    part["labels"].check(not isinstance(expression, str) or labels == (expression,), "is not the column's name")
    return Values(expression, labels)


def _as_expression(factor: Encoding) -> Expression:
    """The factor as a formula would have it."""
    if isinstance(factor, Indicators):
        return Call("factor", (factor.name,))
    if isinstance(factor, Values):
        return factor.expression
    return Call("poly" if isinstance(factor, Powers) else "spline", (factor.expression, float(len(factor.labels))))


def _plain_expression(expression: Expression) -> Any:
    if isinstance(expression, Call):
        return [expression.function, *map(_plain_expression, expression.arguments)]
    if isinstance(expression, str) or math.isfinite(expression):
        return expression
    return ["/", 0.0 if math.isnan(expression) else math.copysign(1, expression), 0.0]


def _read_expression(part: Part) -> Expression:
    if not isinstance(part.value, list):
        return part.value if isinstance(part.value, str) else part.number()
    part.check(part.value, "is empty")
    function, *arguments = part.items()
    part.check(ARITIES[function.word(ARITIES)] == len(arguments), "has the wrong number of arguments")
    return Call(function.text(), tuple(map(_read_expression, arguments)))
