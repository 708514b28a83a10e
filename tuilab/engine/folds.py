"""Which rows each fold holds out and trains on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuilab.engine.arrays import Floats, Indices, Mask
from tuilab.engine.dealing import by_group, by_time, dealt

USUAL_FOLDS = 10
# In time order the first fold trains on one block alone, so the blocks are made larger.
USUAL_FOLDS_IN_TIME = 5
# Each use of randomness has a stream of its own, so that no model or solver changes the folds.
FOLD_STREAM, SOLVER_STREAM, INNER_STREAM = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Folds:
    """Each row's fold. Folds below `count` are held out in turn; a row labelled `count` always trains.

    If `forward`, a fold trains on those rows and the folds before it, and on none after. `keys` are the rows'
    groups or times, if the folds keep together the rows that share one.
    """

    labels: Indices
    count: int
    description: str
    notices: tuple[str, ...] = ()
    keys: Floats | None = None
    forward: bool = False

    @property
    def rounds(self) -> Sequence["Folds"]:
        """The divisions of the rows, each of which holds out a row at most once."""
        return (self,)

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
        return np.flatnonzero(self.trains(fold))

    def training_size(self, fold: int) -> int:
        """Rows stand in `order` by label: the folds before this one, itself, those after, and any that always train."""
        return self.bounds[fold] + self.bounds[-1] - self.bounds[self.count if self.forward else fold + 1]

    def trains(self, fold: int) -> Mask:
        """Which rows the fold trains on. A fold numbered `count` stands for the fit to all rows."""
        return self._includes(fold, self.labels)

    @cached_property
    def members(self) -> Floats:
        """1 where a fold (a row, with a last for the fit to all) trains on the rows of a label (a column)."""
        return self._includes(np.arange(self.count + 1)[:, None], np.arange(len(self.bounds) - 1)).astype(float)

    def training_sums(self, values: Floats) -> Floats:
        """For each fold, the sum of `values` over its training rows."""
        parts = np.bincount(self.labels, values, self.count + 1)
        held, always = parts[:-1], parts[-1]
        # Only added, since a total less one fold would lose the others beside a huge weight.
        before, after = (np.append(0, each.cumsum()[:-1]) for each in (held, held[::-1]))
        return always + before + (0 if self.forward else after[::-1])

    def lacking(self, codes: Indices) -> tuple[Mask, Indices]:
        """Given each row's level: which folds train on no row of some level, and which levels those are."""
        home = np.full(codes.max() + 1, self.count)
        if self.forward:
            # A level is lacking up to and including the first fold that holds it out.
            np.minimum.at(home, codes, np.where(self.labels == self.count, -1, self.labels))
            return np.arange(self.count) <= home.max(), np.flatnonzero(home >= 0)
        home[codes] = self.labels
        strays = np.bincount(codes, self.labels != home[codes])
        confined = np.flatnonzero((strays == 0) & (home < self.count))
        return np.bincount(home[confined], minlength=self.count) > 0, confined

    def _includes(self, fold: Indices | int, labels: Indices) -> Mask:
        return (labels < fold if self.forward else labels != fold) | (labels == self.count)


@dataclass(frozen=True, eq=False)
class RepeatedFolds(Folds):
    """Several divisions of the same rows, with their folds numbered on from one another.

    `labels` has each division's labels in turn, so it is several times as long as the rows.
    """

    divisions: tuple[Folds, ...] = ()

    @property
    def rounds(self) -> Sequence[Folds]:
        return self.divisions

    @cached_property
    def order(self) -> Indices:
        return np.concatenate([division.order for division in self.divisions])

    def trains(self, fold: int) -> Mask:
        each = self.divisions[0].count
        return self.divisions[fold // each].trains(fold % each)


def inner_folds(rows: int, classes: Floats | None, seed: int, keys: Floats | None, forward: bool) -> Folds:
    """Folds within two or more training rows, kept by group or in time order if the outer folds are."""
    if keys is not None and keys.min() < keys.max():
        numbers = np.unique(keys, return_inverse=True)[1]
        distinct = int(numbers.max()) + 1
        count = min(USUAL_FOLDS_IN_TIME, distinct - 1) if forward else min(USUAL_FOLDS, distinct)
        labels = by_time(numbers, count) if forward else by_group(numbers, count, [seed, INNER_STREAM])
        return Folds(labels, count, "inner folds", forward=forward)
    count = min(USUAL_FOLDS, rows)
    return Folds(dealt(rows, count, classes, [seed, INNER_STREAM]), count, "inner folds")
