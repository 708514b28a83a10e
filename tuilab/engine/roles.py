"""Which columns label rows rather than describe them, whether they came from a file or from Python."""

import re
from dataclasses import replace

import numpy as np

from tuilab.engine.table import Column

IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|idx|index|key|no|nr|row|instant)\.?$|^unnamed|^#?$)|[a-z]I[Dd]$"
)
# With fewer rows than this, all-different labels may well be a designed set of categories.
FEWEST_ROWS_OF_TEXT = 10


def with_role(column: Column) -> Column:
    """Mark a counter named like an identifier, and labels that hardly repeat as free text."""
    if column.kind == "categorical":
        present = len(column.values) - column.missing
        if present >= FEWEST_ROWS_OF_TEXT and np.count_nonzero(column.counts) > 0.8 * present:
            return replace(column, kind="text")
    elif column.kind == "numeric" and IDENTIFIER_NAME.search(column.name):
        values = column.values
        if (values == np.floor(values)).all() and len(np.unique(values)) == len(values):
            return replace(column, identifier=True)
    return column
