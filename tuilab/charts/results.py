"""Charts of a finished experiment."""

import numpy as np

from tuilab.charts.chart import Axis, Chart, Series, extent, jittered, scatter
from tuilab.engine.metrics import Scores
from tuilab.engine.result import Result


def predictions(result: Result) -> Chart:
    """Held-out predictions if there are any, and otherwise those of the training rows."""
    scores, which = judged(result)
    target = result.design.target
    if target.classes:
        dots = scatter(jittered(scores.actual), scores.predicted)
        return Chart(f"{which} P({target.classes[-1]}) by actual", (dots,), Axis(levels=target.classes))
    ends = np.array(extent(scores.actual))
    series = Series(ends, ends, "line", "muted"), scatter(scores.actual, scores.predicted)
    return Chart(f"{which} prediction by actual", series)


def residuals(result: Result) -> Chart:
    scores, which = judged(result)
    zero = Series(np.array(extent(scores.predicted) or (0, 1)), np.zeros(2), "line", "muted")
    return Chart(f"{which} residual by prediction", (zero, scatter(scores.predicted, scores.residuals)))


def judged(result: Result) -> tuple[Scores, str]:
    return (result.validation, "held-out") if result.validation else (result.train, "train")


def charts(result: Result) -> list[Chart]:
    """Every chart that this result has, the most telling first."""
    return [predictions(result), residuals(result)]
