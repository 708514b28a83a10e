"""Charts of a linear model's weights: along the penalty's path, and over the folds."""

import numpy as np

from tuilab.charts.chart import Axis, Chart, Ink, Series, extent
from tuilab.engine.arrays import Floats, Indices
from tuilab.engine.fits import LinearPredictor, Path
from tuilab.engine.result import Result
from tuilab.engine.text import brief, shortened

NAMED_INKS: tuple[Ink, ...] = ("train", "held", "fit", "good")
MOST_PATHS = 60
MOST_RANGES = 12


def paths(path: Path, labels: list[str]) -> Chart:
    """Standardised weights by alpha. The largest at the alpha used are named."""
    used = np.abs(np.log(path.alphas) - np.log(path.alpha or path.alphas[-1])).argmin()
    sizes = np.abs(path.standardised)
    lines = named_lines(path.alphas, path.standardised, labels, np.lexsort((-sizes.max(axis=0), -sizes[used])))
    return Chart(
        "standardised weights by alpha", (_at_alpha(path, lines), *lines), Axis("log"), note=_note(path), name="paths"
    )


def named_lines(x: Floats, columns: Floats, labels: list[str], order: Indices) -> list[Series]:
    """A line for each of the first columns in the `order`, of which the very first have a colour and a name."""
    # Each line costs a call to plotext, so the faint ones are drawn as one, with gaps between them.
    faint = np.vstack([columns, np.full(len(labels), np.nan)])[:, order[len(NAMED_INKS) : MOST_PATHS]]
    lines = [Series(np.tile(np.append(x, np.nan), faint.shape[1]), faint.T.ravel(), "line", "muted")]
    named = zip(order, NAMED_INKS, strict=False)
    return lines + [
        Series(x, columns[:, j], "line", ink, shortened(labels[j], 12), str(k + 1)) for k, (j, ink) in enumerate(named)
    ]


def tuning(path: Path, loss_name: str) -> list[Chart]:
    """The inner folds' error, within one standard error, if they chose alpha."""
    if path.held_out is None or path.errors is None:
        return []
    lines = [
        Series(path.alphas, path.held_out - path.errors, "line", "muted", "±1 SE"),
        Series(path.alphas, path.held_out + path.errors, "line", "muted"),
        Series(path.alphas, path.held_out, "marked line", "held", "inner folds"),
    ]
    return [
        Chart(
            f"{loss_name} by alpha",
            (_at_alpha(path, lines), *lines),
            Axis("log"),
            note=_note(path),
            name="error by alpha",
        )
    ]


def _at_alpha(path: Path, lines: list[Series]) -> Series:
    heights = np.array(extent(*(line.y for line in lines)) or (0, 1))
    return Series(np.full(2, path.alpha), heights, "line", "plain")


def _note(path: Path) -> str:
    return f"alpha {brief(path.alpha, 3)}"


def importance(rises: dict[str, float], rise: str) -> list[Chart]:
    """A stem for each of the inputs that matter most."""
    names = list(rises)[:MOST_RANGES][::-1]
    sizes, places = np.array([rises[name] for name in names]), np.arange(float(len(names)))
    stems = np.column_stack([0 * sizes, sizes, np.nan * sizes]).ravel()
    series = Series(stems, np.repeat(places, 3), "line", "train"), Series(sizes, places, "points", "fit")
    note = f"largest {len(names)} of {len(rises):,}" if len(names) < len(rises) else ""
    chart = Chart(f"{rise} when shuffled", series, y=Axis(levels=tuple(names)), note=note, name="importance")
    return [chart] * bool(names)


def over_folds(result: Result) -> list[Chart]:
    """Each standardised weight's mean and range, for the terms whose mean is largest."""
    fits = [fitted for fitted, _ in result.crossed.fits.values()] if result.crossed else []
    labels = result.design.labels
    found = [
        dict(zip(fitted.design.labels, fitted.predictor.weights.tolist(), strict=True))
        for fitted in fits
        if isinstance(fitted.predictor, LinearPredictor)
    ]
    if len(found) < 2 or not labels or not any(any(each.values()) for each in found):
        return []
    weights = np.array([[each.get(label, 0.0) for label in labels] for each in found])
    weights *= result.sample.summary.deviations[:-1]
    shown = np.argsort(-np.abs(weights.mean(axis=0)), kind="stable")[:MOST_RANGES][::-1]
    weights, places = weights[:, shown], np.arange(float(len(shown)))
    gaps = np.full(len(shown), np.nan)
    ends = np.column_stack([weights.min(axis=0), weights.max(axis=0), gaps]).ravel()
    series = (
        Series(np.zeros(2), np.array([-0.5, len(shown) - 0.5]), "line", "muted"),
        Series(ends, np.repeat(places, 3), "line", "train", "range"),
        Series(weights.mean(axis=0), places, "points", "fit", "mean"),
    )
    note = f"largest {len(shown)} of {len(labels):,}" if len(shown) < len(labels) else ""
    return [
        Chart(
            "standardised weights over folds",
            series,
            y=Axis(levels=tuple(labels[j] for j in shown)),
            note=note,
            name="weights by fold",
        )
    ]
