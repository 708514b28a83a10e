"""Rows as numbers, and their division into folds whose summaries are shared."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.folds import Folds
from tuilab.engine.summary import Columns, Moments, Summary, by_cholesky, merged, moments_by_part, pooled, summarise

# Folds are factored in one stack while their squares of terms hold no more values than this.
LARGEST_STACK = 4_000_000
MOST_STACKED_FOLDS = 64
# A run of folds with fewer rows than this is summarised from its rows, sooner than from its halves.
FEWEST_ROWS_TO_HALVE = 2_000
# Up to this many rows, one copy of all the columns is quicker than a call for each.
FEW_ROWS = 2_000
# A column longer than this does not stay in the processor's cache.
CACHED_ROWS = 100_000


class Sample:
    """The terms and target of some rows. A model reads `summary` if that is enough for it, or else `X`."""

    def __init__(
        self, columns: Columns, y: Floats, weights: Floats | None = None, offset: Floats | None = None
    ) -> None:
        self.columns, self.y, self.weights, self.offset = columns, y, weights, offset

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def X(self) -> Floats:
        """The (rows, terms) matrix, stored by column."""
        self.columns = np.asarray(self.columns).reshape(len(self.columns), len(self))
        return self.columns.T

    @property
    def net_y(self) -> Floats:
        return self.y if self.offset is None else self.y - self.offset

    @cached_property
    def summary(self) -> Summary:
        """Of the terms and the target less its offset."""
        return summarise(self.columns, self.net_y, self.weights)

    @property
    def weight(self) -> float:
        return len(self) if self.weights is None else float(self.weights.sum())

    def mean(self, values: Floats) -> float:
        """The weighted mean of one value a row."""
        return float(values.mean() if self.weights is None else values @ self.weights / self.weight)

    def with_terms(self, kept: Sequence[int]) -> "Sample":
        return Sample([self.columns[j] for j in kept], self.y, self.weights, self.offset)

    def take(self, rows: Indices | slice) -> "Sample":
        if isinstance(rows, slice):
            columns = self.X.T[:, rows]
        elif len(self) <= FEW_ROWS:
            columns = self.X.T.take(rows, axis=1)
        else:
            columns = np.empty((len(self.columns), len(rows)))
            for column, taken in zip(self.columns, columns, strict=True):
                # Only with the default mode does NumPy copy through a buffer.
                column.take(rows, out=taken, mode="wrap")
        return self._with_rows(columns, rows)

    def permuted(self, order: Indices) -> "Sample":
        """As `take` with most rows, each once. A long column is read straight through, to be kind to the cache."""
        if len(self) <= CACHED_ROWS:
            return self.take(order)
        # Rows that are not wanted all go to one spare place.
        columns, places = np.empty((len(self.columns), len(order) + 1)), np.full(len(self), len(order))
        places[order] = np.arange(len(order))
        for column, moved in zip(self.columns, columns, strict=True):
            moved[places] = column
        return self._with_rows(columns[:, :-1], order)

    def _with_rows(self, columns: Floats, rows: Indices | slice) -> "Sample":
        weights = None if self.weights is None else self.weights[rows]
        return Sample(columns, self.y[rows], weights, None if self.offset is None else self.offset[rows])


def scattered(size: int, rows: int) -> Indices:
    """So many of the rows, in order. Multiples of the golden ratio fall evenly, and in step with no period."""
    return np.sort((np.arange(size) * ((5**0.5 - 1) / 2) % 1 * rows).astype(np.intp))


class Deferred(Sample):
    """Some rows of a whole sample. They and their summary are each fetched only if a model asks for them."""

    def __init__(self, whole: Sample, size: int, rows: Callable[[], Indices], summary: Callable[[], Summary]) -> None:
        self._whole, self._size, self._rows, self._summary = whole, size, rows, summary

    def __len__(self) -> int:
        return self._size

    def __getattr__(self, name: str) -> object:
        if name == "columns":
            self.columns = self._whole.take(self._rows()).columns
        elif name in ("y", "weights", "offset"):
            values = getattr(self._whole, name)
            setattr(self, name, None if values is None else values[self._rows()])
        else:
            raise AttributeError(name)
        return getattr(self, name)

    def permuted(self, order: Indices) -> Sample:
        return self._whole.permuted(self._rows()[order])

    @cached_property
    def summary(self) -> Summary:
        return self._summary()


class Partition:
    """A sample divided into folds. Each fold's rows are summarised once, and training sets merge those."""

    def __init__(self, whole: Sample, folds: Folds) -> None:
        self._whole, self.folds = whole, folds
        self._parts = len(folds.bounds) - 1
        self._halved: dict[tuple[int, int], Summary] = {}
        # Ever narrower runs of folds about the last one asked for, each with the summary of all rows outside it.
        self._trail: list[tuple[int, int, Summary | None]] = [(0, self._parts, None)]

    @cached_property
    def sorted(self) -> Sample:
        return self._whole.permuted(self.folds.order)

    def held_out(self, fold: int) -> Sample:
        return self._span(fold, fold + 1)

    def training(self, fold: int) -> Sample:
        rows, summary = partial(self.folds.training, fold), partial(self._without, fold)
        return Deferred(self._whole, self.folds.training_size(fold), rows, summary)

    @property
    def well_conditioned(self) -> bool:
        """Whether `moments` lose few enough digits to be used in place of the rows."""
        return bool(self._stack) and None not in self._stack.values()

    @cached_property
    def moments(self) -> Moments:
        """Of each fold's own rows."""
        return moments_by_part(self.sorted.X.T, self.sorted.net_y, self.sorted.weights, self.folds.bounds)

    def _span(self, first: int, end: int) -> Sample:
        return self.sorted.take(slice(self.folds.bounds[first], self.folds.bounds[end]))

    @cached_property
    def _stack(self) -> dict[int, Summary | None]:
        """By Cholesky, the summary of each fold's training rows. The whole sample is given its own on the way."""
        size = len(self.sorted.columns) + 1
        if self._parts > MOST_STACKED_FOLDS or self._parts * size**2 > LARGEST_STACK or size >= len(self.sorted):
            return {}
        *each, everything = by_cholesky(pooled(self.moments, self.folds.members))
        if everything:
            vars(self._whole).setdefault("summary", everything)
        return dict(enumerate(each))

    def _without(self, fold: int) -> Summary:
        """From the stack, or else by halving the folds until one is left, merging in each other half."""
        if summary := self._stack.get(fold):
            return summary
        if self.folds.forward:
            return self._whole.take(self.folds.training(fold)).summary
        self._trail = [(first, end, outside) for first, end, outside in self._trail if first <= fold < end]
        first, end, outside = self._trail[-1]
        while end - first > 1 or outside is None:
            middle = (first + end) // 2
            if fold < middle:
                other, end = self._inside(middle, end), middle
            else:
                other, first = self._inside(first, middle), middle
            outside = other if outside is None else merged(outside, other)
            self._trail.append((first, end, outside))
        return outside

    def _inside(self, first: int, end: int) -> Summary:
        rows = self._span(first, end)
        if len(rows) < FEWEST_ROWS_TO_HALVE:
            return rows.summary
        if (first, end) not in self._halved:
            middle = (first + end) // 2
            halves = middle > first and (self._inside(first, middle), self._inside(middle, end))
            self._halved[first, end] = merged(*halves) if halves else rows.summary
        return self._halved[first, end]
