"""A result in words and tables: the parts that the lab shows, the printed report, and plain values."""

import math
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from tuilab.engine.errors import counted
from tuilab.engine.metrics import METRICS
from tuilab.engine.text import aligned, literal, number

if TYPE_CHECKING:
    from tuilab.engine.result import Result

PAGE_WIDTH = 79
SMALLEST_P = 1e-300


def heading(result: "Result") -> list[str]:
    """What was fitted, to which rows, and how it ended."""
    problem, fit = result.problem, result.fit
    rows = counted(result.rows_used, "row")
    if result.rows_used < problem.rows_given:
        rows = f"{result.rows_used:,} of {problem.rows_given:,} rows"
    validation = result.validation.description if result.validation else "not validated"
    steps = f" after {counted(fit.steps, 'step')}" if fit.steps else ""
    return [
        result.experiment.model.describe(problem.family),
        f"{rows} · {validation}",
        f"{result.stop_reason}{steps}: {result.review.ending.detail}",
    ]


def score_table(result: "Result") -> list[list[str]]:
    """A header row, then a row for each score that applies."""
    columns = {"train": result.train.to_dict()}
    if result.validation:
        columns["held out"] = result.validation.to_dict()
        if any(value is not None for value in result.validation.spread.values()):
            columns["fold SD"] = result.validation.spread
    columns["baseline"] = result.baseline.to_dict()
    # For squared loss the deviance only repeats the MSE, and for two classes the log loss.
    repeated = {"deviance"} if result.problem.family.name == "gaussian" or result.train.binary else set()
    names = [name for name in METRICS if columns["train"][name] is not None and name not in repeated]
    return [
        ["", *columns],
        *([METRICS[name], *(_score(name, column[name]) for column in columns.values())] for name in names),
    ]


def _score(name: str, value: float | None) -> str:
    share = name in ("r2", "accuracy", "auc") and value is not None and abs(value) < 10
    return f"{value:.4f}" if share else number(value)


def coefficient_table(result: "Result") -> list[list[str]]:
    """A header row, then a row for each term."""
    if result.review.withheld:
        return [["term", "estimate"], *([c.term, number(c.estimate, 5)] for c in result.coefficients)]
    statistic = "t" if result.problem.family.distribution.free_dispersion else "z"
    return [
        ["term", "estimate", "std error", statistic, "p"],
        *(
            [c.term, number(c.estimate, 5), number(c.std_error), number(c.statistic, 3), _p(c.p_value)]
            for c in result.coefficients
        ),
    ]


def _p(p: float | None) -> str:
    if p is None or p >= 0.001:
        return "-" if p is None else f"{p:.3f}"
    return f"{p:.0e}" if p > SMALLEST_P else f"<{SMALLEST_P:.0e}"


def footnotes(result: "Result") -> list[str]:
    """How to read the tables, where that is not plain."""
    target, family = result.design.target, result.problem.family
    notes = []
    if target.classes:
        notes.append(f"The model predicts the probability of {target.name} = {target.classes[-1]}.")
    if target.transformed:
        notes.append(f"Coefficients are for {target.label}; predictions and scores are in units of {target.name}.")
    predictor = result.fit.predictor
    if getattr(predictor, "family", family).link_name != "identity":
        notes.append(f"Coefficients are on the {family.link_name} scale.")
    if result.review.withheld and result.coefficients:
        notes.append(f"There are no standard errors, because {result.review.withheld}.")
    return notes


def as_text(result: "Result") -> str:
    blocks = [
        wrapped([f"{result.problem.table.name}: {result.experiment.formula.strip()}", *heading(result)]),
        aligned(score_table(result)),
        aligned(coefficient_table(result)) if result.coefficients else [],
        wrapped(footnotes(result)),
        wrapped(result.notices, mark="! "),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def wrapped(paragraphs: Iterable[str], mark: str = "") -> list[str]:
    wrapper = textwrap.TextWrapper(
        PAGE_WIDTH, initial_indent=mark, subsequent_indent=" " * len(mark), break_on_hyphens=False
    )
    return [line for paragraph in paragraphs for line in wrapper.wrap(literal(paragraph))]


def as_plain(result: "Result") -> dict[str, Any]:
    held_out = result.validation
    return strict(
        {
            "data": result.problem.table.name,
            "formula": str(result.problem.blueprint.formula),
            "model": result.experiment.model.name,
            "family": result.problem.family.name,
            "link": result.problem.family.link_name,
            "rows_used": result.rows_used,
            "stop_reason": result.stop_reason,
            "steps": result.fit.steps,
            "notices": list(result.notices),
            "train": result.train.to_dict(),
            "validation": held_out
            and {**held_out.to_dict(), "scheme": held_out.description, "fold_sd": held_out.spread},
            "baseline": result.baseline.to_dict(),
            "coefficients": [coefficient._asdict() for coefficient in result.coefficients],
            "inference_withheld": result.review.withheld or None,
        }
    )


def strict(value: Any) -> Any:
    """The value with None for each NaN and infinity, which JSON does not have."""
    if isinstance(value, dict):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list):
        return [strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
