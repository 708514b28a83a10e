"""Which columns label rows rather than describe them, whether they came from a file or from Python."""

import re
from dataclasses import replace

import numpy as np

from tuilab.engine.table import Column

IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|idx|key)$|^id[\W_]|^([a-z]+[\W_]+)?(no|nr)\.?$|^row.?(id|names?|number)$|^unnamed|^#?$)"
    r"|[a-z]I[Dd]$"
)
# A price index or an oven's row can be a real measure, so these names also need values that count up.
COUNTER_NAME = re.compile(r"(?i)(^|[\W_])(index|row|instant|obs|record)\.?$")
# With fewer rows than this, all-different labels may well be a designed set of categories.
FEWEST_ROWS_OF_TEXT = 10
# Past this many levels, labels that mostly occur once are names, even if some of them repeat.
MANY_LEVELS = 30
LEFT_OUT = "which . in a formula leaves out."


def is_free_text(distinct: int, present: int) -> bool:
    """Whether `present` labels with `distinct` values repeat too little to be categories."""
    share = 0.5 if distinct > MANY_LEVELS else 0.8
    return present >= FEWEST_ROWS_OF_TEXT and distinct > share * present


def with_role(column: Column) -> Column:
    """Mark a counter named like an identifier, and labels that hardly repeat as free text."""
    if column.kind == "categorical":
        if is_free_text(int(np.count_nonzero(column.counts)), len(column.values) - column.missing):
            return replace(column, kind="text")
    elif column.kind == "numeric" and _numbers_the_rows(column):
        return replace(column, identifier=True)
    return column


def _numbers_the_rows(column: Column) -> bool:
    named = IDENTIFIER_NAME.search(column.name)
    if not named and not COUNTER_NAME.search(column.name):
        return False
    values = np.sort(column.values[~column.gaps])
    if 2 * len(values) <= len(column.values) or (values != np.floor(values)).any():
        return False
    if not named:
        return bool(values[0] in (0, 1) and (values[1:] > values[:-1]).all())
    # A record entered twice does not make the identifiers a measure.
    return bool(np.count_nonzero(values[1:] == values[:-1]) <= 0.05 * len(values))
