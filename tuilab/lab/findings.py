"""A result as the Results screen shows it, small enough to send from the child process."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tuilab.charts import results
from tuilab.charts.chart import Chart
from tuilab.engine import Experiment, Result, sections
from tuilab.engine.curves import variables
from tuilab.engine.report import MOST_RULES, wrapped
from tuilab.engine.text import aligned

# What is left of 80 columns inside a border and a scroll bar.
NARROWEST = 75


@dataclass(frozen=True, eq=False)
class Findings:
    """`variables` are what a curve can run over, with their help. `details` are lines, some with a style."""

    experiment: Experiment
    heading: list[str]
    scores: sections.Rows
    table: tuple[str, sections.Rows]
    footnotes: list[str]
    notices: tuple[str, ...]
    variables: dict[str, str]
    charts: list[Chart]
    details: tuple[str | tuple[str, str], ...] = ()


def findings_of(result: Result) -> Iterator[Findings]:
    """The summary at once, and then again with what takes longer."""
    over = variables(result.experiment, result.problem.blueprint.formula)
    first = Findings(
        result.experiment,
        sections.heading(result),
        sections.scores(result),
        ("coefficients", sections.coefficients(result))
        if result.coefficients
        else ("importances", sections.importances(result)),
        sections.footnotes(result),
        # Those of the data were told when it was opened.
        tuple(notice for notice in result.notices if notice not in result.problem.table.notices),
        {name: setting.help for name, setting in over.items()},
        [results.predictions(result)],
    )
    yield first
    details: list[str | tuple[str, str]] = [f"{first.heading[-1].capitalize()}: {result.review.ending.detail}.", ""]
    if rules := sections.rules(result, MOST_RULES):
        details += [("Rules", "bold"), *wrapped(rules, "- ", NARROWEST), ""]
    for title, table in sections.details(result):
        details += [(title, "bold"), *aligned(table, widest=26), ""]
    charts = [*results.overview(result), *results.closer_look(result)]
    yield replace(first, charts=charts, details=(*details, *wrapped(first.footnotes, width=NARROWEST)))
