"""Dealing rows out to folds: at random, by group or by time."""

import heapq

import numpy as np

from tuilab.engine.arrays import Floats, Indices


def dealt(rows: int, count: int, classes: Floats | None, stream: list[int]) -> Indices:
    """Each row's fold, at random. `stream` seeds the shuffle."""
    labels = np.empty(rows, np.intp)
    labels[shuffled(rows, classes, stream)] = np.arange(rows) % count
    return labels


def by_group(groups: Indices, count: int, stream: list[int]) -> Indices:
    """The largest group first, and equal ones in random order, each goes to the fold with the fewest rows."""
    sizes = np.bincount(groups)
    order = shuffled(len(sizes), None, stream)
    order = order[np.argsort(-sizes[order], kind="stable")]
    homes, filling = [], [(0, fold) for fold in range(count)]
    for size in sizes[order].tolist():
        held, fold = filling[0]
        heapq.heapreplace(filling, (held + size, fold))
        homes.append(fold)
    return np.array(homes)[np.argsort(order)][groups]


def by_time(moments: Indices, count: int) -> Indices:
    """count + 1 blocks of about equal size, never parting equal times. The first block always trains."""
    sizes, turns = np.bincount(moments), np.arange(1, count + 1)
    starts = np.searchsorted(sizes.cumsum() - sizes / 2, turns * len(moments) / (count + 1))
    # Each block keeps at least one time, however many rows share another.
    starts = turns + np.clip(np.maximum.accumulate(starts - turns), 0, len(sizes) - count - 1)
    return (np.searchsorted(starts, moments, side="right") - 1) % (count + 1)


def shuffled(rows: int, classes: Floats | None, stream: list[int]) -> Indices:
    """The rows in random order, one class after the other, so that evenly spaced picks are stratified."""
    order = np.random.default_rng(stream).permutation(rows)
    return order if classes is None else order[np.argsort(classes[order] > 0, kind="stable")]
