"""Charts of a finished experiment."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from tuilab.charts import fits, weights
from tuilab.charts.backdrop import Backdrop, Camera
from tuilab.charts.chart import Axis, Chart, Series, extent, jittered, scatter
from tuilab.engine.result import Result
from tuilab.engine.sections import judged
from tuilab.engine.table import Table

MOST_POINTS = 400


def overview(result: Result) -> Iterator[Chart]:
    """The charts that tell most of this kind of fit."""
    yield predictions(result)
    yield from roc(result) or [residuals(result)]
    if (path := result.path) is not None and result.design.labels:
        yield weights.paths(path, result.design.labels)
        yield from weights.tuning(path, result.experiment.model.loss_name(result.problem.family))


def closer_look(result: Result) -> Iterator[Chart]:
    if not result.train.binary:
        yield quantiles(result)
    if result.inference:
        influence = result.inference.influence
        yield Chart(
            "studentised residual by leverage", (scatter(influence.leverage, influence.studentised),), name="leverage"
        )
        dots = scatter(result.problem.rows.astype(np.float64) + 1, influence.cooks_distance)
        yield Chart("Cook's distance by row", (dots,), name="Cook's distance")
    yield from weights.over_folds(result)
    backdrop = Backdrop.of(result.problem)
    snapshot = Camera(backdrop).take(result.fitted)
    if backdrop.plane:
        yield replace(fits.fit_chart(backdrop, snapshot, fits.HEAT_MAP), name="heat map")
    for name in backdrop.grids:
        chart = _with_intervals(fits.fit_chart(backdrop, snapshot, name), result, backdrop.along(name))
        yield replace(chart, name=f"by {name}")


def predictions(result: Result) -> Chart:
    """Held-out predictions if there are any, and otherwise those of the training rows."""
    scores, target = result.validation or result.train, result.design.target
    if target.classes:
        dots = scatter(jittered(scores.actual), scores.predicted)
        return Chart(
            f"{judged(result)} P({target.classes[-1]}) by actual",
            (dots,),
            Axis(levels=target.classes),
            name="predictions",
        )
    ends = np.array(extent(scores.actual))
    series = Series(ends, ends, "line", "muted"), scatter(scores.actual, scores.predicted)
    return Chart(f"{judged(result)} prediction by actual", series, name="predictions")


def residuals(result: Result) -> Chart:
    scores = result.validation or result.train
    zero = Series(np.array(extent(scores.predicted) or (0, 1)), np.zeros(2), "line", "muted")
    return Chart(
        f"{judged(result)} residual by prediction",
        (zero, scatter(scores.predicted, scores.residuals)),
        name="residuals",
    )


def quantiles(result: Result) -> Chart:
    """Sorted residuals against a normal distribution's, with the line through their quartiles, as R's qqline."""
    which, values = f"{judged(result)} residuals", (result.validation or result.train).residuals
    if result.inference:
        which, values = "studentised residuals", result.inference.influence.studentised
    values = np.sort(values[np.isfinite(values)])
    if (count := len(values)) < 2:
        return Chart(f"Q-Q: {which}", name="Q-Q")
    # Of many rows, all those in the tails are drawn, and an even share of the others.
    ranks = np.arange(count)
    ranks = ranks[(np.minimum(ranks, count - 1 - ranks) < MOST_POINTS) | (ranks % (1 + count // MOST_POINTS) == 0)]
    normal, gap = NormalDist().inv_cdf, 3 / 8 if count <= 10 else 1 / 2
    expected = np.array([normal((rank + 1 - gap) / (count + 1 - 2 * gap)) for rank in ranks.tolist()])
    low, high = np.quantile(values, [0.25, 0.75])
    ends = expected[[0, -1]]
    line = Series(ends, (low + high) / 2 + ends * (high - low) / (2 * normal(0.75)), "line", "muted", "if normal")
    return Chart(f"Q-Q: {which} by normal quantile", (line, Series(expected, values[ranks])), name="Q-Q")


def roc(result: Result) -> list[Chart]:
    scores = result.validation or result.train
    if scores.roc is None:
        return []
    false, true = scores.roc
    kept = np.linspace(0, len(false) - 1, min(len(false), MOST_POINTS)).astype(int)
    chance = np.array([0.0, 1.0])
    series = Series(chance, chance, "line", "muted"), Series(false[kept], true[kept], "line", "held")
    return [
        Chart(f"{judged(result)} ROC: true by false positives", series, note=f"AUC {scores.auc:.4f}", name="ROC curve")
    ]


def _with_intervals(chart: Chart, result: Result, along: Table) -> Chart:
    """The fit along a column, within its 95% confidence and prediction intervals where it has them."""
    curve = next(each for each in chart.series if each.ink == "fit")
    if result.inference is None or curve.mark != "line":
        return chart
    bands = []
    for label, prediction in {"95% new value": True, "95% mean": False}.items():
        if result.problem.family.squared or not prediction:
            _, low, high = result.inference.interval(along, prediction)
            x, y = np.concatenate([curve.x, [np.nan], curve.x]), np.concatenate([low, [np.nan], high])
            bands.append(Series(x, y, "line", "muted" if prediction else "held", label, "" if prediction else "x"))
    return fits.with_lines(chart, *bands)
