"""Ways to divide rows into folds."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.errors import TuilabError, counted
from tuilab.engine.settings import Settings, setting
from tuilab.engine.table import Table

USUAL_FOLDS = 10
# Each use of randomness has a stream of its own, so that no model or solver changes the folds.
FOLD_STREAM, SOLVER_STREAM = 0, 1


@dataclass(frozen=True, eq=False)
class Folds:
    """Each row's fold. Folds below `count` are held out in turn; a row labelled `count` always trains."""

    labels: Indices
    count: int
    description: str
    notices: tuple[str, ...] = ()

    @cached_property
    def order(self) -> Indices:
        """The rows, sorted by fold."""
        # NumPy sorts short integers by radix, in linear time.
        return np.argsort(self.labels.astype(np.min_scalar_type(self.count)), kind="stable")

    @cached_property
    def bounds(self) -> list[int]:
        """Where each fold starts in `order`, and where the last ends."""
        return [0, *np.bincount(self.labels).cumsum().tolist()]

    def held_out(self, fold: int) -> Indices:
        return self.order[self.bounds[fold] : self.bounds[fold + 1]]

    def training(self, fold: int) -> Indices:
        return np.flatnonzero(self.labels != fold)


@dataclass(frozen=True)
class Validation(Settings):
    name: ClassVar[str]

    def folds(self, table: Table, classes: Floats | None, seed: int) -> Folds:
        """Divide the table's rows. `classes` is a binary target, whose shares each fold should keep."""
        raise NotImplementedError


@dataclass(frozen=True)
class KFold(Validation):
    """Shuffle the rows into folds and hold out each in turn."""

    name = "k-fold"
    cv: int | str = setting(
        "auto", "How many folds. Auto is 10, or fewer when rows are few.", int, words=("auto",), at_least=2
    )

    def folds(self, table: Table, classes: Floats | None, seed: int) -> Folds:
        rows = len(table)
        count = self.cv if isinstance(self.cv, int) else min(USUAL_FOLDS, rows)
        if count > rows:
            raise TuilabError(f"{count:,} folds cannot be made from {rows:,} rows. Use at most {rows:,} folds.")
        labels = np.empty(rows, np.intp)
        labels[_shuffled(rows, classes, seed)] = np.arange(rows) % count
        few = self.cv == "auto" and count < USUAL_FOLDS
        notices = (f"With only {rows} rows, there are {count} folds and not {USUAL_FOLDS}.",) if few else ()
        return Folds(labels, count, f"{count:,} {_stratified(classes)}folds, seed {seed}", notices)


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
        labels[_shuffled(rows, classes, seed)[(2 * np.arange(held) + 1) * rows // (2 * held)]] = 0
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
        distinct, labels = np.unique(column.values, return_inverse=True)
        if len(distinct) < 2:
            raise TuilabError(f"The fold column {column.name} has one value, and two or more are needed.")
        return Folds(labels, len(distinct), f"{len(distinct):,} folds from {column.name}")


VALIDATIONS: dict[str, type[Validation]] = {v.name: v for v in (KFold, LeaveOneOut, Holdout, FoldColumn)}


def _shuffled(rows: int, classes: Floats | None, seed: int) -> Indices:
    """The rows in random order, one class after the other, so that evenly spaced picks are stratified."""
    order = np.random.default_rng([seed, FOLD_STREAM]).permutation(rows)
    return order if classes is None else order[np.argsort(classes[order] > 0, kind="stable")]


def _stratified(classes: Floats | None) -> str:
    return "" if classes is None else "stratified "
