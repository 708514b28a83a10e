"""What a table holds: a profile of each column, as plain values and as text."""

from typing import Any

import numpy as np

from tuilab.engine.errors import counted
from tuilab.engine.report import strict, wrapped
from tuilab.engine.table import Column, Table
from tuilab.engine.text import aligned, brief, shortened

MOST_LEVELS_NAMED = 4


def profile(column: Column) -> dict[str, Any]:
    """Dates are in seconds since 1970."""
    facts: dict[str, Any] = {"name": column.name, "kind": column.kind, "missing": column.missing}
    facts["feature"] = not column.identifier and column.kind != "text"
    if column.kind == "categorical":
        return facts | {"levels": dict(zip(column.levels, column.counts.tolist(), strict=True))}
    if column.kind == "text":
        first = column.values[~column.gaps][:1]
        distinct = int(np.count_nonzero(column.counts))
        return facts | {"distinct": distinct, "first": column.levels[first[0]] if len(first) else None}
    present = column.values[~column.gaps]
    if not len(present):
        return facts | dict.fromkeys(["mean", "sd", "min", "median", "max"])
    # Dividing by a power of two is exact, and keeps sums of huge values finite.
    size = 2.0 ** (int(np.frexp(np.abs(present).max())[1]) - 1)
    scaled = present / size
    return facts | {
        "mean": float(scaled.mean()) * size,
        "sd": float(scaled.std(ddof=1)) * size if len(present) > 1 else None,
        "min": float(present.min()),
        "median": float(np.median(scaled)) * size,
        "max": float(present.max()),
    }


def in_words(facts: dict[str, Any]) -> str:
    """A profile's figures, on one line."""
    if "levels" in facts:
        commonest = sorted(facts["levels"].items(), key=lambda level: -level[1])
        named = [f"{shortened(level, 16)} ({count:,})" for level, count in commonest[:MOST_LEVELS_NAMED]]
        return f"{counted(len(commonest), 'level')}: {', '.join(named)}{', …' * (len(commonest) > len(named))}"
    if "distinct" in facts:
        return f"{facts['distinct']:,} distinct, such as {shortened(facts['first'] or '', 24)}"
    if facts["mean"] is None:
        return "no values"
    if facts["kind"] == "date":
        return f"{date_text(facts['min'])} to {date_text(facts['max'])}"
    low, high, mean, sd, median = (brief(facts[name]) for name in ("min", "max", "mean", "sd", "median"))
    return f"{low} to {high}, mean {mean}, SD {sd}, median {median}"


def date_text(seconds: float) -> str:
    return str(np.datetime64(round(seconds), "s")).replace("T", " ").removesuffix(" 00:00:00")


def as_plain(table: Table) -> dict[str, Any]:
    return strict(
        {
            "data": table.name,
            "rows": len(table),
            "columns": [profile(column) for column in table.columns],
            "notices": list(table.notices),
            "reading": dict(table.reading),
        }
    )


def as_text(table: Table) -> str:
    rows = [["column", "kind", "missing", "values"]]
    for column in table.columns:
        kind = "identifier" if column.identifier else column.kind
        rows.append([shortened(column.name, 28), kind, f"{column.missing:,}", in_words(profile(column))])
    meanings = [[column.name, column.about] for column in table.columns if column.about]
    reading = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in table.reading)
    blocks = [
        wrapped([f"{table.name}: {counted(len(table), 'row')}, {counted(len(table.columns), 'column')}", table.about]),
        aligned(rows, left=(0, 1, 3), widest=80),
        aligned(meanings, left=(0, 1), widest=70),
        wrapped([table.credit and f"Credit: {table.credit}", reading and f"Read with {reading}."]),
        wrapped(table.notices, mark="! "),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)
