"""The inputs that a tree splits on: the design's columns, with each category's or polynomial's made one again."""

from math import prod
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.design import Design
from tuilab.engine.encodings import Indicators, Powers
from tuilab.engine.summary import Columns


class Input(NamedTuple):
    """The columns of X from `start` up to `stop`, which come from the design's term number `term`.

    A categorical input has the code k where its k-th column is 1, and the code 0 where none is. A polynomial has
    the value of its first column, since cuts in that can part the rows as any cut in a power can.
    """

    term: int
    start: int
    stop: int
    categorical: bool

    @property
    def codes(self) -> int:
        """How many codes there are; 0 for a number."""
        return self.stop - self.start + 1 if self.categorical else 0


Inputs = tuple[Input, ...]


def inputs_of(design: Design) -> Inputs:
    widths = [prod(len(encoding.labels) for encoding in term) for term in design.terms]
    ends = np.cumsum(widths, dtype=np.intp)
    if design.kept is not None:
        ends = np.searchsorted(design.kept, ends)
    inputs, start = [], 0
    for place, (term, stop) in enumerate(zip(design.terms, ends.tolist(), strict=True)):
        lone = term[0] if len(term) == 1 and stop > start else None
        if isinstance(lone, Indicators) or (isinstance(lone, Powers) and design.labels[start] == lone.labels[0]):
            inputs.append(Input(place, start, stop, isinstance(lone, Indicators)))
        else:
            inputs += [Input(place, j, j + 1, False) for j in range(start, stop)]
        start = stop
    return tuple(inputs)


def input_values(inputs: Inputs, columns: Columns, rows: int) -> Floats:
    """(inputs, rows) of numbers and codes, from the columns of X."""
    if isinstance(columns, np.ndarray) and len(columns) == len(inputs) and not any(each.categorical for each in inputs):
        return np.ascontiguousarray(columns, np.float64)
    values = np.empty((len(inputs), rows))
    for own, each in zip(values, inputs, strict=True):
        own[:] = columns[each.start]
        for code, column in enumerate(columns[each.start + 1 : each.stop] if each.categorical else (), 2):
            own[column > 0] = code
    return values
