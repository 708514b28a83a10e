"""Ways to divide rows into folds."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.dealing import by_group, by_time, dealt, shuffled
from tuilab.engine.errors import TuilabError, counted
from tuilab.engine.folds import FOLD_STREAM, USUAL_FOLDS, USUAL_FOLDS_IN_TIME, Folds, RepeatedFolds
from tuilab.engine.settings import Settings, setting
from tuilab.engine.table import Table

ROW_ORDER = "row-order"


@dataclass(frozen=True)
class Validation(Settings):
    name: ClassVar[str]

    def folds(self, table: Table, classes: Floats | None, seed: int) -> Folds:
        """Divide the table's rows. `classes` is a binary target, whose shares each fold should keep."""
        raise NotImplementedError


def _how_many(usual: int) -> Any:
    return setting(
        "auto", f"How many folds. Auto is {usual}, or fewer when rows are few.", int, words=("auto",), at_least=2
    )


@dataclass(frozen=True)
class KFold(Validation):
    """Shuffle the rows into folds and hold out each in turn."""

    name = "k-fold"
    cv: int | str = _how_many(USUAL_FOLDS)

    def folds(self, table: Table, classes: Floats | None, seed: int) -> Folds:
        count, notices = _count(self.cv, len(table), "row")
        labels = dealt(len(table), count, classes, [seed, FOLD_STREAM])
        return Folds(labels, count, f"{count:,} {_stratified(classes)}folds, seed {seed}", notices)


@dataclass(frozen=True)
class RepeatedKFold(Validation):
    """Shuffle the rows into folds several times, which steadies the score."""

    name = "repeated"
    repeats: int = setting(5, "How many times to shuffle the rows into folds.", int, at_least=1, at_most=1000)
    cv: int | str = _how_many(USUAL_FOLDS)

    def folds(self, table: Table, classes: Floats | None, seed: int) -> Folds:
        first = KFold(self.cv).folds(table, classes, seed)
        count, streams = first.count, ([seed, FOLD_STREAM, turn] for turn in range(1, self.repeats))
        each = (first, *(Folds(dealt(len(table), count, classes, stream), count, "") for stream in streams))
        labels = np.concatenate([division.labels + turn * count for turn, division in enumerate(each)])
        description = f"{self.repeats:,} × {first.description}"
        return RepeatedFolds(labels, self.repeats * count, description, first.notices, divisions=each)


@dataclass(frozen=True)
class GroupKFold(Validation):
    """Keep each group's rows in one fold, to score on groups never seen."""

    name = "grouped"
    group_column: str = setting("", "The column whose values name groups, such as patients.", str, names_column=True)
    cv: int | str = _how_many(USUAL_FOLDS)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.group_column:
            raise TuilabError("Choose the group column, whose values name the groups.")

    def folds(self, table: Table, classes: Floats | None, seed: int) -> Folds:
        column = table[self.group_column]
        groups = _numbered(column.values, f"The group column {column.name}")
        count, notices = _count(self.cv, int(groups.max()) + 1, "group")
        labels = by_group(groups, count, [seed, FOLD_STREAM])
        return Folds(labels, count, f"{count:,} folds grouped by {column.name}, seed {seed}", notices, column.values)


@dataclass(frozen=True)
class TimeOrdered(Validation):
    """Hold out each later block of rows in turn, training only on its past."""

    name = "time-ordered"
    time_column: str = setting(
        ROW_ORDER, "The column that orders the rows in time, or row-order.", str, words=(ROW_ORDER,), names_column=True
    )
    cv: int | str = _how_many(USUAL_FOLDS_IN_TIME)

    def folds(self, table: Table, classes: Floats | None, seed: int) -> Folds:
        times, source = np.arange(float(len(table))), "row order"
        if self.time_column != ROW_ORDER:
            column = table[self.time_column]
            if column.coded:
                raise TuilabError(
                    f"The time column {column.name} must hold numbers or dates, but it holds text. "
                    f"If the rows are already in order, use {ROW_ORDER}."
                )
            times, source = column.values, f"order of {column.name}"
        moments = _numbered(times, f"The time column {self.time_column}")
        count, notices = _count(self.cv, int(moments.max()), "later time", USUAL_FOLDS_IN_TIME)
        return Folds(by_time(moments, count), count, f"{counted(count, 'fold')} in {source}", notices, times, True)


@dataclass(frozen=True)
class LeaveOneOut(Validation):
    """Hold out each row in turn."""

    name = "leave-one-out"

    def folds(self, table: Table, classes: Floats | None, seed: int) -> Folds:
        return Folds(np.arange(len(table)), len(table), self.name)


@dataclass(frozen=True)
class Holdout(Validation):
    """Hold out one random share of the rows."""

    name = "holdout"
    holdout: float = setting(0.25, "The share of rows to hold out.", float, above=0, below=1)

    def folds(self, table: Table, classes: Floats | None, seed: int) -> Folds:
        rows = len(table)
        held = round(self.holdout * rows)
        if not 0 < held < rows:
            raise TuilabError(
                f"Holding out {self.holdout:g} of {counted(rows, 'row')} leaves none to "
                f"{'train on' if held else 'test on'}. Choose a share nearer the middle."
            )
        labels = np.ones(rows, np.intp)
        labels[shuffled(rows, classes, [seed, FOLD_STREAM])[(2 * np.arange(held) + 1) * rows // (2 * held)]] = 0
        return Folds(labels, 1, f"{_stratified(classes)}holdout of {counted(held, 'row')}, seed {seed}")


@dataclass(frozen=True)
class FoldColumn(Validation):
    """Hold out the rows of each value of a column in turn."""

    name = "column"
    fold_column: str = setting("", "The column whose values name the folds.", str, names_column=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.fold_column:
            raise TuilabError("Choose the fold column, whose values name the folds.")

    def folds(self, table: Table, classes: Floats | None, seed: int) -> Folds:
        column = table[self.fold_column]
        labels = _numbered(column.values, f"The fold column {column.name}")
        count = int(labels.max()) + 1
        return Folds(labels, count, f"{count:,} folds from {column.name}", keys=column.values)


VALIDATIONS: dict[str, type[Validation]] = {
    scheme.name: scheme for scheme in (KFold, LeaveOneOut, Holdout, RepeatedKFold, GroupKFold, TimeOrdered, FoldColumn)
}


def _count(asked: int | str, most: int, noun: str, usual: int = USUAL_FOLDS) -> tuple[int, tuple[str, ...]]:
    """How many folds to make of `most` things, with a notice if that is fewer than usual."""
    if isinstance(asked, str):
        there = "is 1 fold" if most == 1 else f"are {most} folds"
        few = f"With only {counted(most, noun)}, there {there} and not {usual}."
        return (most, (few,)) if most < usual else (usual, ())
    if asked > most:
        raise TuilabError(
            f"{asked:,} folds cannot be made from {counted(most, noun)}. Use at most {counted(most, 'fold')}."
        )
    return asked, ()


def _numbered(values: Floats, subject: str) -> Indices:
    """Each value's place among the distinct ones, in their order."""
    distinct, places = np.unique(values, return_inverse=True)
    if len(distinct) < 2:
        raise TuilabError(f"{subject} has one value, and two or more are needed.")
    return places


def _stratified(classes: Floats | None) -> str:
    return "" if classes is None else "stratified "
