"""From an experiment and a table to the rows and formula that will really be fitted."""

from dataclasses import dataclass, replace

import numpy as np

from tuilab.engine.arrays import Floats, Indices, Mask
from tuilab.engine.baselines import read_baselines
from tuilab.engine.design import Blueprint
from tuilab.engine.errors import TuilabError, counted, listed
from tuilab.engine.experiment import Experiment
from tuilab.engine.families import Family
from tuilab.engine.formula.expressions import names_in, quoted
from tuilab.engine.formula.parser import parse
from tuilab.engine.formula.terms import Formula
from tuilab.engine.metrics import Scores
from tuilab.engine.roles import LEFT_OUT
from tuilab.engine.table import Column, Table
from tuilab.engine.target import Target


@dataclass(frozen=True, eq=False)
class Problem:
    """`table` holds the usable rows of the needed columns, and `rows` their places in the table given."""

    experiment: Experiment
    table: Table
    rows: Indices
    rows_given: int
    blueprint: Blueprint
    family: Family
    notices: tuple[str, ...]

    def scores(self, predicted: Floats, rows: Indices | slice = slice(None)) -> Scores:
        """Of predictions, in the target's own units, for these usable rows."""
        target, weights = self.blueprint.target, self.table.weights
        family = None if target.transformed else self.family
        actual = target.actual(self.table)
        return Scores(actual[rows], predicted, None if weights is None else weights[rows], family)


def prepare(experiment: Experiment, table: Table) -> Problem:
    formula = read_formula(experiment, table)
    # What `.` leaves out is told below, and only if the formula has one.
    notices = [notice for notice in table.notices if not notice.endswith(LEFT_OUT)]
    if formula.left_out:
        notices.append(f"The . in the formula leaves out {listed(formula.left_out)}. Name a column to use it.")
    impute = experiment.missing == "impute"
    essential = [*names_in(formula.target), *(table[name].name for name in experiment.reserved_columns)]
    needed = table.select(dict.fromkeys([*essential, *formula.inputs]))
    if experiment.weights:
        needed = replace(needed, weights=_weights(table[experiment.weights]))
    chosen = None
    if experiment.where or experiment.exclude:
        chosen = np.flatnonzero(experiment.kept(table))
        needed = needed.take(chosen)
        if len(chosen) < 2:
            raise TuilabError(f"Where and exclude leave {counted(len(chosen), 'row')}, and a fit needs at least 2.")
    gappy = [column for column in needed.columns if column.missing and (column.name in essential or not impute)]
    rows = _usable_rows(needed, gappy, notices, essential)
    used = needed if len(rows) == len(needed) else needed.take(rows)
    rows = rows if chosen is None else chosen[rows]
    if impute:
        notices += _imputation_notice(used)
    target = Target.of(formula.target, used)
    baselines = read_baselines(experiment.baseline_levels, formula, used)
    blueprint = Blueprint(formula, target, impute, experiment.undefined == "zero", baselines)
    return Problem(experiment, used, rows, len(table), blueprint, experiment.model.family_for(target), tuple(notices))


def read_formula(experiment: Experiment, table: Table) -> Formula:
    """The experiment's formula, checked against the table, with `.` spelled out."""
    reserved = [table[name].name for name in experiment.reserved_columns]

    def others(target: list[str], unwanted: set[str]) -> tuple[list[str], dict[str, str]]:
        passed_over = {*target, *reserved, *unwanted}
        candidates = [column for column in table.columns if column.name not in passed_over]
        # A gap costs nothing on a row that is lost anyway.
        usable = experiment.kept(table)
        for column in (table[name] for name in target + reserved if table[name].missing):
            usable &= ~column.gaps
        return _features(candidates, usable, experiment.missing == "impute")

    return parse(experiment.formula, table, others)


def suggested_formula(table: Table) -> str:
    """The data's own first formula, or else its last column that could be a target against all the others."""
    possible = [column.name for column in table.columns if can_be_target(column)] or table.names
    return table.formula or f"{quoted(table.target if table.target in possible else possible[-1])} ~ ."


def can_be_target(column: Column) -> bool:
    if column.coded:
        return int(np.count_nonzero(column.counts)) == 2
    present = column.values[~column.gaps]
    return column.kind == "numeric" and not column.identifier and len(present) > 1 and bool(np.ptp(present) > 0)


def _features(candidates: list[Column], usable: Mask, impute: bool) -> tuple[list[str], dict[str, str]]:
    """The columns that `.` takes, judged on the `usable` rows, and the reason for each that it leaves out."""
    reasons: dict[str, str] = {}
    rows, complete = np.count_nonzero(usable), usable
    gaps = {column.name: column.missing and np.count_nonzero(column.gaps & usable) for column in candidates}
    for column in sorted(candidates, key=lambda column: gaps[column.name]):
        if column.identifier or column.kind == "text":
            reasons[column.name] = "an identifier" if column.identifier else "free text"
        elif missing := gaps[column.name]:
            remaining = complete & ~column.gaps
            if 2 * (rows - missing if impute else np.count_nonzero(remaining)) < rows:
                reasons[column.name] = f"{missing:,} of {rows:,} missing"
            else:
                complete = remaining
    return [column.name for column in candidates if column.name not in reasons], reasons


def _weights(column: Column) -> Floats:
    if negative := np.count_nonzero(column.numbers < 0):
        raise TuilabError(f"Weights cannot be negative, but {column.name} is on {counted(int(negative), 'row')}.")
    return column.values


def _usable_rows(table: Table, gappy: list[Column], notices: list[str], essential: list[str]) -> Indices:
    usable, imputable = np.ones((2, len(table)), bool)
    for column in gappy:
        usable &= ~column.gaps
        imputable &= ~column.gaps if column.name in essential else True
    could_impute = bool(gappy) and imputable.sum() > usable.sum()
    causes = [f"{column.name} is missing in {column.missing:,}" for column in gappy]
    if table.weights is not None and (weightless := table.weights == 0).any():
        usable &= ~weightless
        causes.append(f"the weight is 0 in {weightless.sum():,}")
    rows = np.flatnonzero(usable)
    advice = " To keep rows with gaps in their terms, set missing to impute." if could_impute else ""
    if len(rows) < 2:
        why = f": {listed(causes)}" if causes else ""
        raise TuilabError(f"A fit needs at least 2 rows, and {len(rows)} of {len(table):,} can be used{why}.{advice}")
    if causes:
        notices.append(f"Dropped {len(table) - len(rows):,} of {len(table):,} rows: {listed(causes)}.{advice}")
    return rows


def _imputation_notice(table: Table) -> list[str]:
    filled = [f"{column.missing:,} in {column.name}" for column in table.columns if column.missing]
    return [f"Gaps are filled from the training rows of each fit: {listed(filled)}."] if filled else []
