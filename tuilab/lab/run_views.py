"""Kept runs as the Runs screen shows them: the list, one run's facts, and two runs side by side."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuilab.charts.chart import Axis, Chart, Ink, Series
from tuilab.charts.curves import fitting_axis
from tuilab.charts.reel import APART, steps_axis
from tuilab.engine.errors import counted
from tuilab.engine.metrics import METRICS
from tuilab.engine.text import number
from tuilab.keeping.runs import Run, differences, why_incomparable
from tuilab.lab.draft import Draft
from tuilab.lab.sheet import Cell, Paragraph, Row, Sheet

INKS: tuple[Ink, Ink] = ("fit", "train")
LABELS = {"fit": "marked", "train": "this run"}


def runs_sheet(runs: Sequence[Run], marked: Run | None) -> Sheet:
    def row(run: Run) -> Row:
        name = Cell(f"● {run.name}", "fit") if run is marked else Cell(f"  {run.name}")
        when = Cell(f"{run.time.astimezone():%d %b %H:%M}", "muted")
        return [name, when, _score(run), run.experiment.formula]

    sheet = Sheet.of(["  name", "kept", "held out", "formula"], [row(run) for run in runs], (0, 1, 2, 3), 28)
    return replace(sheet, elastic=True)


def facts(run: Run) -> list[Paragraph]:
    metric = _metric(run)
    scores = {"train": run.train, "held out": run.validation, "baseline": run.baseline}
    told = ", ".join(f"{name} {number(each.get(metric))}" for name, each in scores.items() if each)
    return [
        (f"{METRICS[metric]}: {told}", "header"),
        *Draft.of(run.experiment).summary(),
        f"{counted(run.rows_used, 'row')}, {run.stop_reason}",
        ("Mark it with m, and move to another to see how they differ.", "muted"),
    ]


def contrast(marked: Run, run: Run) -> list[Paragraph]:
    def pair(label: str, first: str, second: str) -> Paragraph:
        return [(f"{label}  ", "header"), (first, INKS[0]), (" → ", "muted"), (second, INKS[1])]

    reason = why_incomparable(marked, run)
    scores = (f"{reason} Their scores do not compare.", "warning")
    changes = [
        pair(name, *(_unlike(*values) if name == "formula" else values)) for name, *values in differences(marked, run)
    ]
    return [
        scores if reason else pair("held out", _score(marked), _score(run)),
        *(changes or ["The settings are alike."]),
    ]


def _unlike(first: str, second: str) -> list[str]:
    """Two formulas without the terms that they share."""
    one, other = (
        [target + " ~", *terms.split(" + ")] for target, _, terms in (f.partition(" ~ ") for f in (first, second))
    )
    own = ([piece for piece in mine if piece not in theirs] for mine, theirs in ((one, other), (other, one)))
    return (
        [" + ".join([*pieces, "…"]).replace("~ + ", "~ ") for pieces in own] if {*one} & {*other} else [first, second]
    )


def charts(runs: Sequence[Run]) -> list[Chart]:
    """Those that all of the one or two runs have, on the same scale."""
    found, styles = [], list(zip(runs, INKS[-len(runs) :], strict=True))
    curves = [run.curve for run in runs if run.curve]
    if len(curves) == len(runs) and len({curve.loss_name for curve in curves}) == 1:
        lines = [
            Series(curve.steps, curve.train, "marked line" if ink == "fit" else "line", ink, LABELS[ink])
            for curve, (_, ink) in zip(curves, styles, strict=True)
        ]
        across, up = steps_axis(max(curve.steps[-1] for curve in curves)), fitting_axis(*(c.train for c in curves))
        found.append(Chart(f"train {curves[0].loss_name} by {curves[0].step_name}", tuple(lines), across, up))
    if all(len(run.fold_rmse) for run in runs) and not why_incomparable(runs[0], runs[-1]):
        folds = np.arange(len(runs[0].fold_rmse)) + 1.0
        marks = [
            Series(
                folds - APART * (ink == "fit"), run.fold_rmse, "points" if ink == "fit" else "crosses", ink, LABELS[ink]
            )
            for run, ink in styles
        ]
        found.append(Chart("held-out RMSE by fold", tuple(marks), Axis(limits=(0.5, len(folds) + 0.5), whole=True)))
    return found


def _metric(run: Run) -> str:
    return "rmse" if run.train.get("log_loss") is None else "log_loss"


def _score(run: Run) -> str:
    return f"{METRICS[_metric(run)]} {number(run.validation.get(_metric(run)))}" if run.validation else "-"
