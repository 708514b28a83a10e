"""A result as the Results screen shows it, small enough to send from the child process."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tuilab.charts import results, weights
from tuilab.charts.chart import Chart
from tuilab.engine import Experiment, Result, sections
from tuilab.engine.curves import variables
from tuilab.engine.importance import permutation_importance
from tuilab.engine.metrics import WorstRow
from tuilab.engine.report import MOST_RULES, wrapped
from tuilab.engine.text import aligned
from tuilab.engine.verdict import Verdict, verdict
from tuilab.lab.ranking import Ranking

# What is left of 80 columns inside a border and a scroll bar.
NARROWEST = 75
WORST_ROWS = 100


@dataclass(frozen=True, eq=False)
class Findings:
    """`variables` are what a curve can run over, with their help. `details` are lines, some with a style.

    Those and the `worst` rows and most of the charts come later than the rest.
    """

    experiment: Experiment
    heading: list[str]
    scores: sections.Rows
    verdict: Verdict
    ranking: Ranking
    footnotes: list[str]
    notices: tuple[str, ...]
    variables: dict[str, str]
    charts: list[Chart]
    inputs: list[str]
    scale: str
    details: tuple[str | tuple[str, str], ...] = ()
    worst: tuple[WorstRow, ...] = ()


def summary_of(result: Result) -> Findings:
    problem = result.problem
    return Findings(
        result.experiment,
        sections.heading(result),
        sections.scores(result),
        verdict(result),
        Ranking.of(result),
        sections.footnotes(result),
        # Those of the data were told when it was opened.
        tuple(notice for notice in result.notices if notice not in problem.table.notices),
        {
            name: each.help
            for name, each in variables(result.experiment, problem.blueprint.formula, problem.table).items()
        },
        [results.predictions(result)],
        problem.blueprint.inputs,
        f" for {result.design.target.label}" * result.design.target.transformed,
    )


def findings_of(result: Result) -> Iterator[Findings]:
    """Ever fuller, since each part takes longer than the last."""
    found = summary_of(result)
    yield found
    details: list[str | tuple[str, str]] = [f"{found.heading[-1].capitalize()}: {result.review.ending.detail}.", ""]
    if equation := sections.equation(result):
        details += [("Equation, in the columns' own units", "header"), *sections.in_lines(equation, NARROWEST), ""]
    if rules := sections.rules(result, MOST_RULES):
        details += [("Rules", "header"), *wrapped(rules, "- ", NARROWEST), ""]
    for title, table in [*sections.details(result), ("Scores", found.scores)]:
        details += [(title, "header"), *aligned(table, widest=26), ""]
    scores = result.validation or result.train
    worst = scores.worst(result.validation.rows if result.validation else result.problem.rows, WORST_ROWS)
    notes, charts = wrapped(found.footnotes, width=NARROWEST), [*results.overview(result), *results.closer_look(result)]
    found = replace(found, charts=charts, details=(*details, *notes), worst=tuple(worst))
    yield found
    rises = permutation_importance(result)
    title, table = sections.shuffled(result, rises)
    details += [(title, "header"), *aligned(table, widest=26), ""] * bool(table)
    charts = [*charts, *weights.importance(rises, table[0][1] if table else "")]
    ranking = found.ranking if found.ranking.rows else Ranking("permutation importance", table, list(rises.values()))
    yield replace(found, charts=charts, details=(*details, *notes), ranking=ranking)
