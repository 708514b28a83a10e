"""A result as the Results screen shows it, small enough to send from the child process."""

from dataclasses import dataclass

from tuilab.charts import results
from tuilab.charts.chart import Chart
from tuilab.engine import Experiment, Result, sections


@dataclass(frozen=True, eq=False)
class Findings:
    experiment: Experiment
    heading: list[str]
    scores: list[list[str]]
    coefficients: list[list[str]]
    footnotes: list[str]
    notices: tuple[str, ...]
    charts: list[Chart]

    @classmethod
    def of(cls, result: Result) -> "Findings":
        return cls(
            result.experiment,
            sections.heading(result),
            sections.scores(result),
            sections.coefficients(result),
            sections.footnotes(result),
            # Those of the data were told when it was opened.
            tuple(notice for notice in result.notices if notice not in result.problem.table.notices),
            results.charts(result),
        )
