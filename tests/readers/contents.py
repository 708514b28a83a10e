"""A table as plain Python values, for comparing with what was written."""

import math


def cells(column):
    if column.coded:
        return [column.levels[code] if code >= 0 else None for code in column.values]
    return [None if math.isnan(value) else value for value in column.values.tolist()]


def contents(table):
    return {column.name: cells(column) for column in table.columns}


def told(table, *parts):
    return any(all(part in notice for part in parts) for notice in table.notices)
