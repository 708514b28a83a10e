"""The work that the lab hands to a child process. Each job takes the open table and yields messages."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tuilab.charts import columns
from tuilab.charts.backdrop import Backdrop, Camera
from tuilab.charts.chart import Chart
from tuilab.charts.fits import fit_chart
from tuilab.charts.frames import Frame, Opening, record
from tuilab.charts.terrain import Terms, Terrain, survey
from tuilab.engine import Column, Experiment, Finished, Result, Started, Table, fit
from tuilab.engine.arrays import Floats
from tuilab.engine.correlation import correlation_matrix
from tuilab.engine.curves import Point, trace
from tuilab.engine.errors import counted
from tuilab.engine.preparation import prepare, suggested_formula
from tuilab.engine.profile import in_words, profile
from tuilab.engine.rows import RowChoice
from tuilab.engine.running import stream
from tuilab.lab.child import send, while_wanted
from tuilab.lab.draft import Draft
from tuilab.lab.findings import Findings, findings_of, summary_of
from tuilab.readers import load
from tuilab.readers.blocks import WrongEncoding
from tuilab.readers.previews import Preview, previews

MOST_CORRELATED_COLUMNS = 200

# The result of the last run, with its table, so that looking closer at it does not train it again.
_latest: dict[Experiment, tuple[Table, Result]] = {}


class ColumnView(NamedTuple):
    rows: str
    words: list[str]
    histogram: Chart
    scatter: Chart


class Outline(NamedTuple):
    """What an experiment would fit."""

    formula: str
    objective: str
    size: str


class Opened(NamedTuple):
    table: Table
    formula: str


class Outcome(NamedTuple):
    """A run's scores, and what its auto settings came to."""

    point: Point
    chosen: dict[str, float]


def open_data(previous: Table | None, draft: Draft) -> Iterator[float | Opened | list[Preview]]:
    """The share read so far, then the table; or, before an error of encoding, the encodings to choose from."""
    source = draft.source()
    _latest.clear()
    try:
        table = load(source, progress=send)
    except WrongEncoding:
        yield previews(Path(source.name).expanduser())
        raise
    for column in table.columns:
        # Counted here, so that the lab finds the answers cached.
        _ = column.missing, column.coded and column.counts
    yield Opened(table, suggested_formula(table))


def view_column(table: Table, name: str, target: str, choice: RowChoice, in_full: bool) -> Iterator[ColumnView]:
    """Unless `in_full`, without the figures for which the rows must be sorted."""
    chosen = table.select({name, target})
    kept = np.flatnonzero(choice.kept(table)) if choice.changed() or name == target else None
    chosen = chosen if kept is None else chosen.take(kept)
    column = chosen[name]
    words = [f"{column.name}: {column.about}" if column.about else column.name]
    words += [in_words(profile(column))] if in_full else []
    if kept is not None and name == target:
        scatter = columns.against(Column("row", "numeric", kept + 1.0), column, noted=False)
    else:
        scatter = columns.against(column, chosen[target], noted=in_full)
    yield ColumnView(_some_of(len(chosen), table), words, columns.histogram(column), scatter)


def correlations(table: Table, choice: RowChoice) -> Iterator[tuple[list[str], Floats]]:
    kept = choice.kept(table)
    ordered = [column for column in table.columns if columns.has_order(column)][:MOST_CORRELATED_COLUMNS]
    if ordered:
        yield [column.name for column in ordered], correlation_matrix([columns.as_numbers(c)[kept] for c in ordered])


def outline(table: Table, experiment: Experiment) -> Iterator[Outline]:
    """Raises what running the experiment would raise before training starts."""
    started = next(stream(experiment, table))
    assert isinstance(started, Started)
    problem = started.problem
    terms = len(problem.blueprint.learn(problem.table).labels)
    size = f"{counted(terms, 'term')}{' and the intercept' * problem.blueprint.formula.intercept}"
    rows = _some_of(len(problem.table), table)
    yield Outline(experiment.formula, experiment.model.objective(problem.family), f"{size}, on {rows}")


def _some_of(rows: int, table: Table) -> str:
    return f"{rows:,} of " * (rows != len(table)) + counted(len(table), "row")


def view_term(table: Table, formula: str, undefined_as_zero: bool, choice: RowChoice) -> Iterator[Chart]:
    """For a formula of one term: the target by that term or, if it has several columns, its fit alone."""
    experiment = Experiment(
        None, formula, undefined="zero" if undefined_as_zero else "refuse", where=choice.where, exclude=choice.exclude
    )
    problem = prepare(experiment, table)
    design = problem.blueprint.learn(problem.table)
    sample = design.sample(problem.table)
    target = Column(design.target.label, "numeric", sample.y)
    if design.target.label in problem.table.names:
        target = problem.table[design.target.label]
    if not design.terms:
        yield replace(columns.histogram(target), title=f"histogram of {target.name}")
    elif len(design.labels) == 1 and not design.categories:
        yield columns.against(Column(design.labels[0], "numeric", sample.X[:, 0]), target)
    else:
        result = fit(problem.table, formula, undefined=experiment.undefined)
        backdrop = Backdrop.of(problem)
        chart = fit_chart(backdrop, Camera(backdrop).take(result.fitted), backdrop.inputs[0])
        yield replace(chart, title=formula, note=f"R² {result.train.r2:.3f} alone")


def train(
    table: Table, experiment: Experiment, watched: bool
) -> Iterator[Opening | Terms | Frame | Outcome | Findings]:
    """Unless `watched`, it ends with the scores, to be ready at once for the next turn of a knob."""
    _latest.clear()
    for item in record(while_wanted(stream(experiment, table, watched))):
        if not isinstance(item, Result):
            yield item
            continue
        _latest[experiment] = table, item
        held_out = item.validation.to_dict() if item.validation else {}
        yield Outcome(Point(0, item.train.to_dict(), held_out), dict(item.fit.chosen))
        if watched:
            yield summary_of(item)


def result_of(table: Table, experiment: Experiment) -> Result:
    if experiment not in _latest or _latest[experiment][0] is not table:
        _latest.clear()
        events = while_wanted(stream(experiment, table, watched=False))
        _latest[experiment] = table, next(event.result for event in events if isinstance(event, Finished))
    return _latest[experiment][1]


def examine(table: Table, experiment: Experiment) -> Iterator[Findings]:
    return findings_of(result_of(table, experiment))


def terrain(table: Table, experiment: Experiment, path: list[Floats]) -> Iterator[Terrain | None]:
    model = experiment.model
    centred = getattr(model, "standardise", True) or getattr(model, "solver", "") == "exact"
    alike = [weights for weights in path if len(weights) == len(path[-1])]
    yield survey(stream(experiment, table, watched=False), np.array(alike), centred)


def trace_curve(table: Table, experiment: Experiment, over: str) -> Iterator[Point]:
    return trace(experiment, table, over)
