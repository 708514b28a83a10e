"""A tree as an outline whose branches can be folded."""

from collections.abc import Sequence, Set
from dataclasses import replace

from tuilab.engine.explanations import Branch
from tuilab.lab.sheet import Cell, Row, Sheet

# A node is known by the conditions that lead to it, so it stays folded while the tree grows around it.
Trail = tuple[str, ...]


def outline(branches: Sequence[Branch], folded: Set[Trail]) -> tuple[Sheet, list[Trail]]:
    """The nodes in view, and the trail to each."""
    rows: list[Row] = []
    trails: list[Trail] = []
    trail: Trail = ()
    for branch in branches:
        trail = (*trail[: branch.depth], branch.condition)
        if any(trail[:depth] in folded for depth in range(1, len(trail))):
            continue
        closed = trail in folded and not branch.leaf
        mark = "·" if branch.leaf else "▸" if closed else "▾"
        # A single number stands before the condition, where it cannot be cut off.
        value = branch.outcome.rpartition(" = ")[2] if branch.leaf or closed else ""
        equation = f" → {value}" if " " in value else ""
        text, ink = (
            f"{' ' * branch.depth}{mark} {branch.condition or 'all rows'}{equation}",
            "fit" if branch.leaf else "plain",
        )
        rows.append([Cell(f"{branch.rows:,}", "muted"), Cell("" if equation else value, "fit"), Cell(text, ink)])
        trails.append(trail)
    header = ["rows", "value" * any(row[1][0] for row in rows), "where"]
    return replace(Sheet.of(header, rows, left=(2,), widest=1000), elastic=True), trails
