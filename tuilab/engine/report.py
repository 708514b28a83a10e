"""A result as a printed report, and as plain values for JSON."""

import math
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from tuilab.engine import sections
from tuilab.engine.explanations import Branching, Ranking
from tuilab.engine.text import aligned, literal
from tuilab.engine.verdict import verdict

if TYPE_CHECKING:
    from tuilab.engine.result import Result

PAGE_WIDTH = 79
FEWEST_RULES, MOST_RULES = 12, 200


def as_text(result: "Result", details: bool = False) -> str:
    *what, ending = sections.heading(result)
    title = f"{result.problem.table.name}: {result.experiment.formula.strip()}"
    blocks = [
        wrapped([title, " · ".join(what), f"{ending}: {result.review.ending.detail}"]),
        aligned(sections.scores(result)) + ([] if details else wrapped(sections.worst_in_brief(result))),
        wrapped(_verdict(result)),
        [] if details else aligned(sections.confusion(result)),
        aligned(sections.coefficients(result)) if result.coefficients else aligned(sections.importances(result)),
        wrapped(sections.rules(result, MOST_RULES if details else FEWEST_RULES), mark="- "),
        *([title, *aligned(table)] for title, table in (sections.details(result) if details else ())),
        wrapped(sections.footnotes(result)),
        wrapped(result.notices, mark="! "),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def as_html(result: "Result") -> str:
    *what, ending = sections.heading(result)
    return html_page(
        f"{result.problem.table.name}: {result.experiment.formula.strip()}",
        " · ".join([*what, f"{ending}: {result.review.ending.detail}"]),
        sections.scores(result),
        *_verdict(result),
        sections.confusion(result),
        sections.coefficients(result) if result.coefficients else sections.importances(result),
        *sections.rules(result, FEWEST_RULES),
        *sections.footnotes(result),
        *result.notices,
    )


def _verdict(result: "Result") -> list[str]:
    """Without validation there is nothing to add to the heading, which says so."""
    return [str(verdict(result))] if result.validation else []


def html_page(title: str, *blocks: str | sections.Rows) -> str:
    """For a notebook: each block is a paragraph, or a table whose first row is its header. All text is escaped."""
    from html import escape

    def tag(name: str, text: str) -> str:
        return f"<{name}>{escape(literal(text))}</{name}>"

    def table(rows: sections.Rows) -> str:
        cells = ("".join(tag("td" if place else "th", cell) for cell in row) for place, row in enumerate(rows))
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"

    body = (tag("p", block) if isinstance(block, str) else table(block) for block in blocks if block)
    # These classes keep MathJax from reading what stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{tag("b", title)}</p>{"".join(body)}</div>'


def wrapped(paragraphs: Iterable[str], mark: str = "", width: int = PAGE_WIDTH) -> list[str]:
    wrapper = textwrap.TextWrapper(
        width, initial_indent=mark, subsequent_indent=" " * len(mark), break_on_hyphens=False
    )
    return [line for paragraph in paragraphs for line in wrapper.wrap(literal(paragraph))]


def as_plain(result: "Result", details: bool = False) -> dict[str, Any]:
    """Rows count from 1 here, as they do in the lab."""
    held_out, inference = result.validation, result.inference
    confusion, predictor = (held_out or result.train).confusion, result.fit.predictor
    rules = predictor.rules(result.design, MOST_RULES) if isinstance(predictor, Branching) else None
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
            "chosen": dict(result.fit.chosen),
            "notices": list(result.notices),
            "scores_reliable": result.review.trusted,
            "verdict": verdict(result)._asdict(),
            "train": result.train.to_dict(),
            "validation": held_out
            and {**held_out.to_dict(), "scheme": held_out.description, "fold_sd": held_out.spread},
            "baseline": result.baseline.to_dict(),
            "coefficients": [coefficient._asdict() for coefficient in result.coefficients],
            "inference_withheld": result.review.withheld or None,
            "importances": predictor.importances(result.design) if isinstance(predictor, Ranking) else None,
            "rules": rules and [{"if": rule.condition, "then": rule.outcome, "rows": rule.rows} for rule in rules],
            "statistics": inference and inference.statistics,
            "confusion": None if confusion is None else confusion.tolist(),
            "worst_rows": [worst._replace(row=worst.row + 1)._asdict() for worst in result.worst_rows],
            **({"diagnostics": _diagnostics(result), "path": _path(result)} if details else {}),
        }
    )


def _diagnostics(result: "Result") -> dict[str, Any] | None:
    if (inference := result.inference) is None:
        return None
    table = result.problem.table
    rows = {"row": result.problem.rows + 1, **inference.influence._asdict()}
    rows["fitted"], rows["mean_low"], rows["mean_high"] = inference.interval(table)
    if result.problem.family.squared:
        _, rows["prediction_low"], rows["prediction_high"] = inference.interval(table, prediction=True)
    return {
        "hc3": [coefficient._asdict() for coefficient in inference.coefficients(robust=True)],
        "vif": inference.vif,
        "rows": {name: values.tolist() for name, values in rows.items()},
    }


def _path(result: "Result") -> dict[str, Any] | None:
    if result.path is None:
        return None
    parts = result.path._asdict().items()
    return {name: part.tolist() if isinstance(part, np.ndarray) else part for name, part in parts}


def strict(value: Any) -> Any:
    """The value with None for each NaN and infinity, which JSON does not have."""
    if isinstance(value, dict):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list):
        return [strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
