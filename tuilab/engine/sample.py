"""Rows as numbers, and their division into folds whose summaries are shared."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.summary import Columns, Moments, Summary, by_cholesky, merged, moments, pooled, summarise
from tuilab.engine.validation import Folds

# Folds are factored in one stack while their squares of terms hold no more values than this.
LARGEST_STACK = 4_000_000
MOST_STACKED_FOLDS = 64
# A run of folds with fewer rows than this is summarised from its rows, sooner than from its halves.
FEWEST_ROWS_TO_HALVE = 2_000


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

    def mean(self, values: Floats) -> float:
        """The weighted mean of one value a row."""
        return float(values.mean() if self.weights is None else values @ self.weights / self.weights.sum())

    def take(self, rows: Indices | slice) -> "Sample":
        if isinstance(rows, slice):
            columns = self.X.T[:, rows]
        else:
            columns = np.empty((len(self.columns), len(rows)))
            for column, taken in zip(self.columns, columns, strict=True):
                # Only with the default mode does NumPy copy through a buffer.
                column.take(rows, out=taken, mode="clip")
        weights, offset = (None if values is None else values[rows] for values in (self.weights, self.offset))
        return Sample(columns, self.y[rows], weights, offset)


class Deferred(Sample):
    """A sample whose rows and summary are each fetched only if a model asks for them."""

    def __init__(self, size: int, rows: Callable[[], Sample], summary: Callable[[], Summary]) -> None:
        self._size, self._rows, self._summary = size, rows, summary

    def __len__(self) -> int:
        return self._size

    def __getattr__(self, name: str) -> object:
        if name not in ("columns", "y", "weights", "offset"):
            raise AttributeError(name)
        rows = self._rows()
        super().__init__(rows.columns, rows.y, rows.weights, rows.offset)
        return getattr(self, name)

    @cached_property
    def summary(self) -> Summary:
        return self._summary()


class Partition:
    """A sample divided into folds. Each fold's rows are summarised once, and training sets merge those."""

    def __init__(self, whole: Sample, folds: Folds) -> None:
        self._whole, self._folds = whole, folds
        self._sorted = whole.take(folds.order)
        self._parts = len(folds.bounds) - 1
        self._halved: dict[tuple[int, int], Summary] = {}
        # Ever narrower runs of folds about the last one asked for, each with the summary of all rows outside it.
        self._trail: list[tuple[int, int, Summary | None]] = [(0, self._parts, None)]

    def held_out(self, fold: int) -> Sample:
        return self._span(fold, fold + 1)

    def training(self, fold: int) -> Sample:
        size = len(self._whole) - (self._folds.bounds[fold + 1] - self._folds.bounds[fold])
        return Deferred(size, lambda: self._whole.take(self._folds.training(fold)), lambda: self._without(fold))

    def everything(self) -> Sample:
        whole = self._whole
        return Deferred(len(whole), lambda: whole, lambda: self._stack.get(self._parts) or whole.summary)

    def _span(self, first: int, end: int) -> Sample:
        return self._sorted.take(slice(self._folds.bounds[first], self._folds.bounds[end]))

    @cached_property
    def _stack(self) -> dict[int, Summary | None]:
        """By Cholesky, the summary without each part, and last that of all rows."""
        size = len(self._sorted.columns) + 1
        if self._parts > MOST_STACKED_FOLDS or self._parts * size**2 > LARGEST_STACK or size >= len(self._sorted):
            return {}
        parts = [self.held_out(part) for part in range(self._parts)]
        each = [moments(part.columns, part.net_y, part.weights) for part in parts]
        stack = Moments(*map(np.array, zip(*each, strict=True)))
        return dict(enumerate(by_cholesky(pooled(stack, 1 - np.eye(self._parts + 1, self._parts)))))

    def _without(self, fold: int) -> Summary:
        """From the stack, or else by halving the folds until one is left, merging in each other half."""
        if summary := self._stack.get(fold):
            return summary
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
