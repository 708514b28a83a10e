"""A sweep's scores against one of its settings."""

import numpy as np

from tuilab.charts.chart import Axis, Chart, Ink, Mark, Series
from tuilab.charts.curves import fitting_axis
from tuilab.contests.board import Board
from tuilab.contests.wording import named
from tuilab.engine.metrics import METRICS
from tuilab.engine.settings import Value
from tuilab.engine.text import shortened, shown

# So many series can be told apart without colour.
STYLES: tuple[tuple[Mark, Ink], ...] = (("points", "held"), ("crosses", "train"), ("pins", "good"))
WIDEST_LABEL = 20


def sweep_chart(board: Board) -> Chart | None:
    """Along the setting with the most values, with a series for each case of the others, or if many, for their best.

    Of several groups the largest is drawn, unless each is a single point, as when only the seed is swept.
    """
    largest = max(board.groups, key=lambda group: len(group.standings), default=None)
    ranked = largest is not None and len(largest.standings) > 1
    drawn = [
        (standing.entry.settings, standing.score.validation[board.metric])
        for standing in (largest.standings if largest and ranked else board.standings)
        if standing.score
    ]
    axes: dict[str, dict[Value, None]] = {}
    for entry in board.entries:
        for name, value in entry.settings.items():
            axes.setdefault(name, {})[value] = None
    # A setting that only some points have would leave the others out.
    shared = [name for name in axes if all(name in settings for settings, _ in drawn)]
    if len(drawn) < 2 or not shared:
        return None
    seen = {name: {settings[name] for settings, _ in drawn} for name in shared}
    over = max(shared, key=lambda name: len(seen[name]))
    values = [value for value in axes[over] if value in seen[over]]
    if any(isinstance(value, str | bool) for value in values):
        x = np.array([values.index(settings[over]) for settings, _ in drawn], float)
        # Formulas of one target are told apart by their terms.
        terms = tuple(shown(value).split("~")[-1].strip() for value in values)
        across = Axis(levels=terms if len(set(terms)) == len(terms) else tuple(map(shown, values)))
    else:
        x = np.array([settings[over] for settings, _ in drawn], float)
        across = fitting_axis(x, whole=all(isinstance(value, int) for value in values))
    y = np.array([score for _, score in drawn], float)
    cases = np.array([named({name: v for name, v in settings.items() if name != over}) for settings, _ in drawn])
    order = np.lexsort((y, x))
    if len(distinct := list(dict.fromkeys(cases.tolist()))) <= len(STYLES):
        parts = {case if len(distinct) > 1 else "": order[cases[order] == case] for case in distinct}
        series = []
    else:
        parts = {"best at each": order[np.unique(x[order], return_index=True)[1]]}
        series = [Series(x, y, "crosses", "muted", "other points")]
    for (label, rows), (mark, ink) in zip(parts.items(), STYLES, strict=False):
        series += [] if across.levels else [Series(x[rows], y[rows], "line", ink)]
        series.append(Series(x[rows], y[rows], mark, ink, shortened(label, WIDEST_LABEL)))
    note = "" if len(board.groups) == 1 else "not ranked"
    if largest and ranked and note:
        note = f"group {board.groups.index(largest) + 1} only"
    return Chart(
        f"held-out {METRICS[board.metric]} by {over.replace('_', '-')}", tuple(series), across, fitting_axis(y), note
    )
