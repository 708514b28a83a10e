"""The figures that a lesson can quote. Each is looked up by name, so no part of a lesson is run as code."""

import math
from collections.abc import Callable, Mapping
from functools import cache, cached_property, partial

import numpy as np

from tuilab.engine import Diverged, Experiment, Result, Table, TuilabError
from tuilab.engine.arrays import Floats
from tuilab.engine.correlation import Correlation, correlate
from tuilab.engine.design import INTERCEPT
from tuilab.engine.errors import nearest
from tuilab.engine.explanations import Branching, Radial
from tuilab.engine.formula.expressions import names_in
from tuilab.engine.metrics import METRICS, Scores
from tuilab.engine.preparation import read_formula
from tuilab.engine.running import finished
from tuilab.engine.text import brief, number
from tuilab.lessons.lesson import Filled, Step
from tuilab.lessons.wording import Placeholder
from tuilab.readers import load

USUAL_DIGITS = 3
# None stands for a figure that the experiment does not have.
Figure = float | str | None


class Outcome:
    """An experiment on its data. It is fitted only if a figure needs that."""

    def __init__(self, experiment: Experiment, table: Table) -> None:
        self.experiment, self.table = experiment, table

    @cached_property
    def ended(self) -> Result | Diverged:
        try:
            return finished(self.experiment, self.table)
        except Diverged as error:
            return error

    @property
    def result(self) -> Result:
        if isinstance(self.ended, Diverged):
            raise self.ended
        return self.ended

    @property
    def judged(self) -> Scores:
        return self.result.validation or self.result.train

    def values(self, column: str) -> Floats:
        return self.table[column].numbers[~self.table[column].gaps]

    def correlation(self, column: str) -> Correlation:
        """With the target's column, as the Data screen gives it."""
        target = next(iter(names_in(read_formula(self.experiment, self.table).target)))
        return correlate(self.table[column].numbers, self.table[target].numbers)


def _score(which: Callable[[Result], Scores | None], metric: str, outcome: Outcome) -> Figure:
    scores = which(outcome.result)
    return scores.to_dict()[metric] if scores else None


def _spread(metric: str, outcome: Outcome) -> Figure:
    return outcome.result.validation.spread[metric] if outcome.result.validation else None


def _relative_mse(scores: Scores | None) -> Figure:
    """In z units: over the target's sample variance."""
    return scores.mse / float(scores.actual.var(ddof=1)) if scores and scores.r2 is not None else None


def _weights(outcome: Outcome) -> list[float]:
    return [weight for term, weight in outcome.result.estimates.items() if term != INTERCEPT]


def _leaves(outcome: Outcome) -> Figure:
    tree, result = outcome.result.fit.predictor, outcome.result
    return len(tree.rules(result.design, result.rows_used)) if isinstance(tree, Branching) else None


def _centres(outcome: Outcome) -> Figure:
    network = outcome.result.fit.predictor
    return len(network.centres) if isinstance(network, Radial) else None


def _among(figures: Mapping[str, Figure], name: str) -> Figure:
    if figures and name not in figures:
        raise TuilabError(f"The fit has no {name}. {nearest(name, figures)}")
    return figures.get(name)


def _statistic(outcome: Outcome, name: str) -> Figure:
    return _among(outcome.result.inference.statistics, name) if outcome.result.inference else None


def _vif(outcome: Outcome, term: str) -> Figure:
    return _among(outcome.result.inference.vif, term) if outcome.result.inference else None


def _likelihood(outcome: Outcome) -> Figure:
    logarithm = _statistic(outcome, "log_likelihood")
    return float(np.exp(logarithm)) if isinstance(logarithm, float) else None


def _factor(outcome: Outcome, term: str) -> Figure:
    weight = _among(outcome.result.estimates, term)
    return float(np.exp(weight)) if isinstance(weight, float) else None


def _number(written: str) -> float:
    try:
        return float(written)
    except ValueError:
        raise TuilabError(f"Expected a number in the brackets, not {written.strip()!r}.") from None


def _prediction(outcome: Outcome, row: str) -> Figure:
    """For a row written as `weight=3000, origin=2`."""
    cells = {}
    for name, _, value in (pair.partition("=") for pair in row.split(",")):
        column = outcome.table[name.strip()]
        cells[column.name] = [value.strip() if column.coded else _number(value)]
    return float(outcome.result.predict(cells)[0])


def _mistaken(actual: int, outcome: Outcome, threshold: str) -> Figure:
    """How many rows of this class are given the other, when a probability above the threshold means 1."""
    scores = outcome.judged
    wrong = (scores.predicted > _number(threshold)) != actual
    return int(np.count_nonzero(wrong & (scores.actual == actual))) if scores.binary else None


OF_FIT: dict[str, Callable[[Outcome], Figure]] = {
    **{metric: partial(_score, lambda result: result.validation, metric) for metric in METRICS},
    **{f"train_{metric}": partial(_score, lambda result: result.train, metric) for metric in METRICS},
    **{f"baseline_{metric}": partial(_score, lambda result: result.baseline, metric) for metric in METRICS},
    **{f"spread_{metric}": partial(_spread, metric) for metric in METRICS},
    "relative_mse": lambda outcome: _relative_mse(outcome.result.validation),
    "train_relative_mse": lambda outcome: _relative_mse(outcome.result.train),
    "rows": lambda outcome: outcome.result.rows_used,
    "terms": lambda outcome: len(outcome.result.design.all_labels),
    "kept": lambda outcome: sum(weight != 0 for weight in _weights(outcome)),
    "intercept": lambda outcome: outcome.result.estimates.get(INTERCEPT),
    "likelihood": _likelihood,
    "steps": lambda outcome: outcome.result.fit.steps,
    "ending": lambda outcome: "diverged" if isinstance(outcome.ended, Diverged) else outcome.result.review.ending.word,
    "worst_row": lambda outcome: next((worst.row + 1 for worst in outcome.result.worst_rows), None),
    "worst_share": lambda outcome: next((worst.share for worst in outcome.result.worst_rows), None),
    "worst_actual": lambda outcome: next((worst.actual for worst in outcome.result.worst_rows), None),
    "worst_predicted": lambda outcome: next((worst.predicted for worst in outcome.result.worst_rows), None),
    "leaves": _leaves,
    "centres": _centres,
}
OF_COLUMN: dict[str, Callable[[Outcome, str], Figure]] = {
    "mean": lambda outcome, column: float(outcome.values(column).mean()),
    "sd": lambda outcome, column: float(outcome.values(column).std(ddof=1)),
    "min": lambda outcome, column: float(outcome.values(column).min()),
    "max": lambda outcome, column: float(outcome.values(column).max()),
    "pearson": lambda outcome, column: outcome.correlation(column).pearson,
    "spearman": lambda outcome, column: outcome.correlation(column).spearman,
}
WITH_ARGUMENT: dict[str, Callable[[Outcome, str], Figure]] = {
    **OF_COLUMN,
    "weight": lambda outcome, term: _among(outcome.result.estimates, term),
    "factor": _factor,
    "std_error": lambda outcome, term: _among({c.term: c.std_error for c in outcome.result.coefficients}, term),
    "vif": _vif,
    "statistic": _statistic,
    "chosen": lambda outcome, setting: _among(dict(outcome.result.fit.chosen), setting),
    "prediction": _prediction,
    "missed": partial(_mistaken, 1),
    "false_alarms": partial(_mistaken, 0),
}


def lookup(placeholder: Placeholder) -> Callable[[Outcome], Figure]:
    name, argument = placeholder.figure, placeholder.argument
    if name in OF_FIT and not argument:
        return OF_FIT[name]
    if name in WITH_ARGUMENT and argument:
        return lambda outcome: WITH_ARGUMENT[name](outcome, argument)
    if name in OF_FIT or name in WITH_ARGUMENT:
        raise TuilabError(f"The figure {name} is written {{{name}{'' if argument else '[…]'}}}.")
    raise TuilabError(f"There is no figure {name}. {nearest(name, [*OF_FIT, *WITH_ARGUMENT])}")


def worked_out(step: Step, table: Table) -> Filled:
    """The step's words with their figures, from real fits. `table` is its data; any other is loaded."""
    own = step.experiment()

    @cache
    def outcome(variant: str) -> Outcome:
        experiment = step.experiment(variant)
        assert experiment.data
        return Outcome(experiment, table if experiment.data == own.data else load(experiment.data))

    return step.filled(lambda placeholder: written(placeholder, outcome(placeholder.variant)))


def written(placeholder: Placeholder, outcome: Outcome) -> str:
    value = lookup(placeholder)(outcome)
    if isinstance(value, str):
        return value
    if value is None or math.isnan(value):
        raise TuilabError(
            f"The experiment {placeholder.variant or 'of this step'} has no {placeholder.figure}. "
            "Quote a figure that its model and validation give."
        )
    if isinstance(value, int):
        return f"{value:,}"
    if placeholder.form == "%":
        return f"{value:.0%}" if abs(value) < 0.99 else f"{value:.1%}"
    return (brief if value.is_integer() else number)(value, int(placeholder.form or USUAL_DIGITS))
