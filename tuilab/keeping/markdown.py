"""A result as a Markdown report, with tables and charts in text."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from tuilab.charts import results
from tuilab.charts.drawing import as_text
from tuilab.engine import Result, sections
from tuilab.engine.importance import permutation_importance
from tuilab.engine.text import literal, width
from tuilab.engine.verdict import verdict
from tuilab.keeping.recipes import shell_command

WIDTH, HEIGHT = 78, 16
MOST_RULES, MOST_CLOSER, MOST_SHUFFLED = 40, 6, 40
# What could start emphasis, a link, an address, HTML, mathematics, an emoji or a cell. Inside a word, _ cannot.
MARKUP = re.compile(r"[\\`*\[\]<>|#~&$@{}]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.", re.IGNORECASE)
LIST_MARK = re.compile(r"^(\d*)([-+=.)])(?= |$|[-=])")


def markdown_report(result: Result) -> str:
    table, model = result.problem.table, result.experiment.model
    *what, ending = sections.heading(result)
    charts = [*results.overview(result), *islice(results.closer_look(result), MOST_CLOSER)]
    equation = sections.in_lines(sections.equation(result), WIDTH)
    ranked = 1 < len(result.problem.blueprint.inputs) <= MOST_SHUFFLED
    shuffled, rises = sections.shuffled(result, permutation_importance(result) if ranked else {})
    parts = {
        "Scores": f"{_table(sections.scores(result))}\n\n{_paragraph(str(verdict(result)))}",
        "Coefficients": _table(sections.coefficients(result)) if result.coefficients else "",
        "Equation": _fenced("\n".join(equation), "text") if 0 < len(equation) <= HEIGHT else "",
        "Importances": _table([row[:2] for row in sections.importances(result)]),
        shuffled: _table(rises),
        "Rules": _bullets(sections.rules(result, MOST_RULES)),
        "Notes": _bullets([*sections.footnotes(result), *result.notices]),
        "Charts": "\n\n".join(_fenced(as_text(chart, WIDTH, HEIGHT), "text") for chart in charts),
        **{title: _table(_headed(rows)) for title, rows in sections.details(result)},
        "Data": "\n\n".join(_paragraph(text) for text in (table.about, table.credit) if text),
        "To repeat it": _fenced(shell_command(result.experiment).rstrip("\n"), "sh") if result.experiment.data else "",
    }
    opening = [
        f"# {_escaped(f'{result.design.target.name} in {table.name}')}",
        _fenced(literal(result.experiment.formula.strip()), "text"),
        _bullets(
            [
                " · ".join(what),
                f"Objective: {model.objective(result.problem.family)}",
                f"Ending: {ending}; {result.review.ending.detail}",
            ]
        ),
    ]
    return "\n\n".join([*opening, *(f"## {title}\n\n{body}" for title, body in parts.items() if body)]) + "\n"


def _escaped(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", literal(text))


def _paragraph(text: str) -> str:
    return LIST_MARK.sub(r"\1\\\2", _escaped(text.strip()))


def _bullets(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {_paragraph(sentence)}" for sentence in sentences)


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _headed(rows: sections.Rows) -> sections.Rows:
    """A Markdown table must have a header, which the fit's statistics do not."""
    return [["statistic", "value"], *rows] if rows[0][0] in sections.STATISTICS.values() else rows


def _table(rows: Sequence[Sequence[str]]) -> str:
    """Padded, so that it also reads well as plain text. All but the first column are set to the right."""
    if not rows:
        return ""
    cells = [[_escaped(cell) for cell in row] for row in rows]
    sizes = [max(4, *map(width, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * (size - 1) + (":" if j else "-") for j, size in enumerate(sizes)])

    def padded(j: int, cell: str) -> str:
        room = " " * (sizes[j] - width(cell))
        return room + cell if j else cell + room

    return "\n".join(f"| {' | '.join(padded(j, cell) for j, cell in enumerate(row))} |" for row in cells)
