"""A tree as an outline whose branches can be folded."""

from collections.abc import Sequence, Set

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
        outcome = f"→ {branch.outcome}" if branch.leaf or closed else ""
        text = f"{' ' * branch.depth}{mark} {branch.condition or 'all rows'} {outcome}"
        rows.append([Cell(f"{branch.rows:,}", "muted"), Cell(text, "fit" if branch.leaf else "plain")])
        trails.append(trail)
    sheet = Sheet.of([], rows, widest=1000)
    return Sheet([], sheet.count, sheet.row, sheet.widths, left=(1,), elastic=True), trails
