"""Arithmetic on columns: the tree, how it is written, its values and its inverse."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tuilab.engine.arrays import Floats


class Call(NamedTuple):
    """A function or operator with its arguments."""

    function: str
    arguments: tuple["Expression", ...]


Expression: TypeAlias = str | float | Call  # a column's name, a number, or a call

# How far, as a share of a column's size, two computations of its mean can differ by rounding.
MEAN_ROUNDING = 1e-15


def z_scores(x: Floats, mean: float, sd: float) -> Floats:
    """A value at the mean, as an imputed one is, gives exactly 0: a fit would magnify the rounding left otherwise."""
    deviations = x - mean
    return np.where(np.abs(deviations) <= MEAN_ROUNDING * (abs(mean) + sd), 0, deviations) / sd


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "log": np.log,
    "log1p": np.log1p,
    "log2": np.log2,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "sin": np.sin,
    "cos": np.cos,
    "abs": np.abs,
    "scale": z_scores,
}
OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "negate": np.negative,
}
# These make several columns, so they stand only as whole factors of a term.
EXPANSIONS = ("factor", "poly", "spline")
BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "negate": 3, "^": 4}

# For f(x, c...) = v, the x. Roots are taken as non-negative, and a prediction below 0 as 0.
INVERSES: dict[str, Callable[..., Any]] = {
    "log": np.exp,
    "log1p": np.expm1,
    "log2": np.exp2,
    "log10": lambda v: 10.0**v,
    "sqrt": lambda v: np.maximum(v, 0) ** 2,
    "exp": lambda v: np.log(np.maximum(v, np.finfo(float).tiny)),
    "scale": lambda v, mean, sd: v * sd + mean,
    "negate": np.negative,
    "+": np.subtract,
    "-": np.add,
    "*": np.divide,
    "/": np.multiply,
    "^": lambda v, k: np.sign(v) * np.abs(v) ** (1 / k) if k % 2 == 1 else np.maximum(v, 0) ** (1 / k),
}
# For f(c, x) = v, the x.
INVERSES_ON_THE_RIGHT: dict[str, Callable[..., Any]] = {
    "+": np.subtract,
    "*": np.divide,
    "-": lambda v, c: c - v,
    "/": lambda v, c: c / v,
}
PLAIN_NAME = re.compile(r"[^\W\d][\w.]*")


def quoted(name: str) -> str:
    """A column's name as a formula needs it."""
    return name if PLAIN_NAME.fullmatch(name) else "`" + name.replace("`", "``") + "`"


def written(expression: Expression, binding: int = 0) -> str:
    """The text of an expression, in brackets if it holds together less tightly than `binding`."""
    if isinstance(expression, str):
        return quoted(expression)
    if not isinstance(expression, Call):
        return repr(expression).removesuffix(".0")
    function, arguments = expression
    if function not in BINDING:
        return f"{function}({', '.join(map(written, arguments))})"
    own = BINDING[function]
    if function == "negate":
        text = "-" + written(arguments[0], own)
    else:
        left, right = arguments
        base = f"({written(left)})" if function == "^" and isinstance(left, float) and left < 0 else None
        sign = f" {function} " if own == 1 else function
        text = (base or written(left, own + (function == "^"))) + sign + written(right, own + 1)
    return f"({text})" if own < binding else text


def written_as_factor(expression: Expression) -> str:
    """As `written`, inside I() where `+`, `-` or `*` would be read as joining terms."""
    match expression:
        case Call("^", (str() | Call(), float())) if not _is_operator(expression.arguments[0]):
            return written(expression)
        case Call("/", (1.0, below)) if not _is_operator(below):
            return written(expression)
    return f"I({written(expression)})" if _is_operator(expression) else written(expression)


def _is_operator(expression: Expression) -> bool:
    return isinstance(expression, Call) and expression.function in OPERATORS


def parts(expression: Expression) -> Iterator[Expression]:
    """The expression and everything inside it."""
    yield expression
    if isinstance(expression, Call):
        for argument in expression.arguments:
            yield from parts(argument)


def names_in(expression: Expression) -> list[str]:
    return [part for part in parts(expression) if isinstance(part, str)]


def evaluate(expression: Expression, columns: Mapping[str, Floats]) -> Floats:
    """The value on each row: NaN or infinite where it is undefined. `scale` must have been learned."""
    if isinstance(expression, str):
        return columns[expression]
    if not isinstance(expression, Call):
        return np.asarray(expression)
    function = FUNCTIONS.get(expression.function) or OPERATORS[expression.function]
    arguments = [evaluate(argument, columns) for argument in expression.arguments]
    with np.errstate(all="ignore"):
        return function(*arguments)


def learn(expression: Expression, columns: Mapping[str, Floats]) -> Expression:
    """The expression with each `scale` given the mean and sample standard deviation of these rows."""
    if not isinstance(expression, Call):
        return expression
    arguments = tuple(learn(argument, columns) for argument in expression.arguments)
    if expression.function == "scale":
        arguments += centre_and_spread(evaluate(arguments[0], columns))
    return Call(expression.function, arguments)


def centre_and_spread(values: Floats) -> tuple[float, float]:
    """The mean and sample standard deviation of the defined values. A constant gets spread 1."""
    defined = values[np.isfinite(values)]
    if not len(defined) or defined.min() == defined.max():
        return float(defined[0]) if len(defined) else 0.0, 1.0
    with np.errstate(all="ignore"):
        return float(defined.mean()), float(defined.std(ddof=1))


def invert(expression: Expression, values: Floats) -> Floats | None:
    """The column's values that give `values`, or None if the expression cannot be undone."""
    if len(names_in(expression)) != 1:
        return None
    while isinstance(expression, Call):
        on_the_left = bool(names_in(expression.arguments[0]))
        undo = (INVERSES if on_the_left else INVERSES_ON_THE_RIGHT).get(expression.function)
        if undo is None:
            return None
        expression, *constants = expression.arguments[:: 1 if on_the_left else -1]
        with np.errstate(all="ignore"):
            values = undo(values, *(evaluate(constant, {}) for constant in constants))
    return values
