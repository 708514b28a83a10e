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
from tuilab.engine import Column, Experiment, Result, Started, Table, fit
from tuilab.engine.arrays import Floats
from tuilab.engine.correlation import correlation_matrix
from tuilab.engine.curves import Point, trace
from tuilab.engine.errors import counted
from tuilab.engine.preparation import prepare, suggested_formula
from tuilab.engine.profile import in_words, profile
from tuilab.engine.rows import RowChoice
from tuilab.engine.running import stream
from tuilab.engine.source import Source
from tuilab.lab.child import send
from tuilab.lab.findings import Findings, findings_of
from tuilab.readers import load
from tuilab.readers.blocks import WrongEncoding
from tuilab.readers.previews import Preview, previews

MOST_CORRELATED_COLUMNS = 200


class ColumnView(NamedTuple):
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


def open_data(previous: Table | None, source: Source) -> Iterator[float | Opened | list[Preview]]:
    """The share read so far, then the table; or, before an error of encoding, the encodings to choose from."""
    try:
        table = load(source, progress=send)
    except WrongEncoding:
        yield previews(Path(source.name).expanduser())
        raise
    for column in table.columns:
        # Counted here, so that the lab finds the answers cached.
        _ = column.missing, column.coded and column.counts
    yield Opened(table, suggested_formula(table))


def view_column(table: Table, name: str, target: str, choice: RowChoice) -> Iterator[ColumnView]:
    kept = np.flatnonzero(choice.kept(table))
    table = table.select({name, target}).take(kept)
    column = table[name]
    words = [f"{column.name}: {column.about}" if column.about else column.name, in_words(profile(column))]
    if name == target:
        rows = Column("row", "numeric", kept + 1.0)
        scatter = replace(columns.against(rows, column), note="")
    else:
        scatter = columns.against(column, table[target])
    yield ColumnView(words, columns.histogram(column), scatter)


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
    rows = counted(len(table), "row")
    rows = rows if len(problem.table) == len(table) else f"{len(problem.table):,} of {rows}"
    yield Outline(experiment.formula, experiment.model.objective(problem.family), f"{size}, on {rows}")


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


def train(table: Table, experiment: Experiment) -> Iterator[Opening | Frame | Findings]:
    for item in record(stream(experiment, table)):
        yield from findings_of(item) if isinstance(item, Result) else [item]


def trace_curve(table: Table, experiment: Experiment, over: str) -> Iterator[Point]:
    return trace(experiment, table, over)
