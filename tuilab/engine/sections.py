"""The parts of a report, in words and tables, which the lab shows and the command line prints."""

import math
from typing import TYPE_CHECKING

import numpy as np

from tuilab.engine.design import INTERCEPT
from tuilab.engine.encodings import Encoding, Indicators, pieces
from tuilab.engine.errors import counted, listed
from tuilab.engine.explanations import Branching, Radial, Ranking
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.formula.expressions import quoted, written
from tuilab.engine.importance import is_held_out
from tuilab.engine.inference import Inference
from tuilab.engine.metrics import METRICS, WorstRow
from tuilab.engine.text import brief, literal, number
from tuilab.engine.verdict import error_name

if TYPE_CHECKING:
    from tuilab.engine.result import Result

Rows = list[list[str]]

SMALLEST_P = 1e-300
INFLUENTIAL_ROWS = 5
BAR = 20
EQUATION_DIGITS = 5
STATISTICS = {
    "df_residual": "residual df",
    "sigma": "residual standard error",
    "dispersion": "dispersion",
    "adjusted_r2": "adjusted R²",
    "f": "F",
    "f_p_value": "p of F",
    "deviance": "deviance",
    "null_deviance": "null deviance",
    "pearson_chi2": "Pearson χ²",
    "log_likelihood": "log-likelihood",
    "aic": "AIC",
    "bic": "BIC",
}


def heading(result: "Result") -> list[str]:
    """The model, its rows, the validation and how the fit ended, each in a few words."""
    problem, fit = result.problem, result.fit
    rows = counted(result.rows_used, "row")
    steps = counted(fit.steps, result.experiment.model.step_name.removesuffix("s"))
    return [
        result.experiment.model.describe(problem.family),
        rows if result.rows_used == problem.rows_given else f"{result.rows_used:,} of {problem.rows_given:,} rows",
        result.validation.description if result.validation else "not validated",
        result.review.ending.word + (f" after {steps}" if fit.steps else ""),
    ]


def scores(result: "Result") -> Rows:
    """A header row, then a row for each score that applies."""
    columns = {"train": result.train.to_dict()}
    if result.validation:
        columns["held out"] = result.validation.to_dict()
        if any(value is not None for value in result.validation.spread.values()):
            columns["fold SD"] = result.validation.spread
    columns["baseline"] = result.baseline.to_dict()
    # For squared loss the deviance only repeats the MSE, and for two classes the log loss says it better.
    repeated = {"deviance"} if result.problem.family.name == "gaussian" else set()
    if result.train.binary:
        repeated = {"deviance", "mse", "mae", "median_error"}
    names = [name for name in METRICS if columns["train"][name] is not None and name not in repeated]
    return [
        ["" if result.review.trusted else "UNRELIABLE", *columns],
        *([METRICS[name], *(_score(name, column[name]) for column in columns.values())] for name in names),
    ]


def _score(name: str, value: float | None) -> str:
    share = name in ("r2", "accuracy", "auc") and value is not None and abs(value) < 10
    return f"{value:z.4f}" if share else f"{value:.3e}" if value and abs(value) >= 1e8 else number(value)


def worst_in_brief(result: "Result") -> list[str]:
    rows = [f"{each.row + 1:,} ({each.share:.0%})" for each in result.worst_rows[:3]]
    return [f"Rows with most of the {judged(result)} squared error: {', '.join(rows)}."] if rows else []


def confusion(result: "Result") -> Rows:
    counts, classes = (result.validation or result.train).confusion, result.design.target.classes
    if counts is None or not classes:
        return []
    rows = ([f"actual {name}", *(f"{count:,}" for count in row)] for name, row in zip(classes, counts, strict=True))
    return [[judged(result), *(f"predicted {name}" for name in classes)], *rows]


def judged(result: "Result") -> str:
    """Which predictions the fit is judged by."""
    return "held-out" if result.validation else "train"


def coefficients(result: "Result") -> Rows:
    """A header row, then a row for each term."""
    found, family = result.coefficients, result.problem.family
    columns = {"term": [c.term for c in found], "estimate": [number(c.estimate, 5) for c in found]}
    if result.inference:
        columns["std error"] = [number(c.std_error) for c in found]
        columns["t" if family.distribution.free_dispersion else "z"] = [number(c.statistic, 3) for c in found]
        columns["p"] = [_p(c.p_value) for c in found]
    if _link(result) == "logit":
        columns["odds ratio"] = [_odds(c.estimate) for c in found]
    return _as_rows(columns)


def equation(result: "Result") -> list[str]:
    """A linear model in the columns' own units, as its left side and then each term that has a weight.

    A level in square brackets is 1 on its rows and 0 on the others.
    """
    if not isinstance(predictor := result.fit.predictor, LinearPredictor):
        return []
    design, link, digits = result.design, _link(result), _digits(result, predictor)
    left = design.target.label if link == "identity" else f"mean {design.target.label}"
    if design.target.classes:
        left = f"P({design.target.name} = {design.target.classes[-1]})"
    products = (" " + " × ".join(map(_factor, term, piece)) for term in design.terms for piece in pieces(term))
    names = {INTERCEPT: "", **dict(zip(design.all_labels, products, strict=True))}
    weights = result.estimates.items()
    terms = [f"{'-' if w < 0 else '+'} {brief(abs(w), digits)}{names[term]}" for term, w in weights if w]
    terms += [f"+ {written(offset)}" for offset in result.problem.blueprint.formula.offsets]
    first, *rest = terms or ["0"]
    first = first.removeprefix("+ ").replace("- ", "-", first.startswith("-"))
    return [f"{left if link == 'identity' else f'{link}({left})'} =", first, *rest]


def _factor(encoding: Encoding, label: str) -> str:
    if isinstance(encoding, Indicators):
        return f"[{label}]"
    return quoted(label) if label == encoding.expression else label


def _digits(result: "Result", predictor: LinearPredictor) -> int:
    """Enough for the equation to give the fit's predictions where its terms cancel, as the powers of a year do."""
    X = result.sample.X
    largest = max(abs(result.estimates.get(INTERCEPT, 0)), np.abs(X * predictor.weights).max(initial=0))
    spread = float(np.ptp(predictor.linear(X, None)))
    lost = round(math.log10(largest) - math.log10(spread)) if largest and 0 < spread < math.inf else 0
    return min(max(EQUATION_DIGITS + lost, EQUATION_DIGITS), 17)


def in_lines(parts: list[str], width: int) -> list[str]:
    """An equation, broken only between its terms."""
    lines = [literal(piece) for piece in parts[:1]]
    for piece in map(literal, parts[1:]):
        fits = len(lines[-1]) + len(piece) < width
        lines[-1:] = [f"{lines[-1]} {piece}"] if fits else [lines[-1], f"    {piece}"]
    return lines


def shuffled(result: "Result", rises: dict[str, float]) -> tuple[str, Rows]:
    """Permutation importances, under their title."""
    rows = [["input", f"rise in {error_name(result)}"], *([name, number(rise, 3)] for name, rise in rises.items())]
    return f"Permutation importance, on {'held-out' if is_held_out(result) else 'training'} rows", rows * bool(rises)


def importances(result: "Result") -> Rows:
    if not isinstance(result.fit.predictor, Ranking):
        return []
    ranked = sorted(result.fit.predictor.importances(result.design).items(), key=lambda item: -item[1])
    return [
        ["input", "importance", ""],
        *([name, f"{share:.1%}", ("━" * round(BAR * share)).ljust(BAR)] for name, share in ranked),
    ]


def rules(result: "Result", most: int) -> list[str]:
    """A tree's largest leaves, each as a sentence."""
    if not isinstance(result.fit.predictor, Branching):
        return []
    found = result.fit.predictor.rules(result.design, most + 1)
    sentences = [
        f"{f'If {rule.condition}' if rule.condition else 'Always'}: {rule.outcome} ({counted(rule.rows, 'row')})"
        for rule in found[:most]
    ]
    return sentences + ["Smaller leaves are left out."] * (len(found) > most)


def details(result: "Result") -> list[tuple[str, Rows]]:
    """Titled tables for a closer look."""
    tables = [("Confusion matrix", confusion(result))]
    if inference := result.inference:
        figures = [
            [STATISTICS[name], _p(value) if name == "f_p_value" else brief(value, 6)]
            for name, value in inference.statistics.items()
            if value is not None
        ]
        tables += [
            ("The fit as a whole", figures),
            ("95% intervals, robust errors and collinearity", _uncertainty(result, inference)),
            ("Most influential rows", _influential(result, inference)),
        ]
    if result.worst_rows:
        tables.append((f"Worst rows, by {judged(result)} error", worst(result.worst_rows)))
    return [(title, rows) for title, rows in tables if rows]


def worst(rows: list[WorstRow]) -> Rows:
    cells = [[f"{w.row + 1:,}", number(w.actual), number(w.predicted), f"{w.share:.1%}"] for w in rows]
    return [["row", "actual", "predicted", "share"], *cells]


def _uncertainty(result: "Result", inference: Inference) -> Rows:
    found, robust = result.coefficients, inference.coefficients(robust=True)

    def shown(end: float | None) -> str:
        return _odds(end) if odds else number(end)

    odds = "odds " * (_link(result) == "logit")
    return _as_rows(
        {
            "term": [c.term for c in found],
            f"{odds}low": [shown(c.ci_low) for c in found],
            f"{odds}high": [shown(c.ci_high) for c in found],
            "HC3 error": [number(c.std_error) for c in robust],
            "HC3 p": [_p(c.p_value) for c in robust],
            "VIF": [number(inference.vif.get(c.term), 3) for c in found],
        }
    )


def _influential(result: "Result", inference: Inference) -> Rows:
    """By Cook's distance, with the intervals of each row's mean and, for least squares, of a new value there."""
    influence = inference.influence
    rows = np.argsort(-np.nan_to_num(influence.cooks_distance, nan=np.inf), kind="stable")[:INFLUENTIAL_ROWS]
    columns = {
        "row": [f"{row + 1:,}" for row in result.problem.rows[rows]],
        "leverage": [number(value, 3) for value in influence.leverage[rows]],
        "studentised": [number(value, 3) for value in influence.studentised[rows]],
        "Cook's D": [number(value, 3) for value in influence.cooks_distance[rows]],
    }
    for title, prediction in {"95% mean": False, "95% new value": True}.items():
        if result.problem.family.squared or not prediction:
            _, low, high = inference.interval(result.problem.table.take(rows), prediction)
            columns[title] = [f"{number(a)} to {number(b)}" for a, b in zip(low, high, strict=True)]
    return _as_rows(columns)


def footnotes(result: "Result") -> list[str]:
    """How to read the tables, where that is not plain."""
    target = result.design.target
    chosen = [f"{name.replace('_', ' ')} {brief(value)}" for name, value in result.fit.chosen]
    notes = [f"Auto chose {listed(chosen)}."] if chosen else []
    notes += [f"Only rows where {result.experiment.where}."] if result.experiment.where else []
    notes += [f"Rows excluded: {result.experiment.exclude}."] if result.experiment.exclude else []
    if target.classes:
        notes.append(f"The model predicts the probability of {target.name} = {target.classes[-1]}.")
    if target.transformed:
        notes.append(f"Coefficients are for {target.label}; predictions and scores are in units of {target.name}.")
    dates = [name for name in result.problem.blueprint.inputs if result.problem.table[name].kind == "date"]
    if dates and result.coefficients:
        notes.append(f"Dates count in seconds since 1970. For days, write I({quoted(dates[0])}/86400).")
    if _link(result) != "identity":
        notes.append(f"Coefficients are on the {_link(result)} scale.")
    if isinstance(result.fit.predictor, Radial):
        notes.append(f"Coverage: {result.fit.predictor.coverage}.")
    if result.review.withheld and result.coefficients:
        notes.append(f"There are no standard errors, because {result.review.withheld}.")
    return notes


def _as_rows(columns: dict[str, list[str]]) -> Rows:
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def _link(result: "Result") -> str:
    predictor = result.fit.predictor
    return predictor.family.link_name if isinstance(predictor, LinearPredictor) else "identity"


def _odds(logit: float | None) -> str:
    return number(None if logit is None else math.exp(logit) if logit < 700 else math.inf)


def _p(p: float | None) -> str:
    if p is None or p >= 0.001:
        return "-" if p is None else f"{p:.3f}"
    return f"{p:.0e}" if p > SMALLEST_P else f"<{SMALLEST_P:.0e}"
