"""All that can be known to be wrong with a lesson without fitting anything."""

from collections.abc import Callable, Collection
from functools import cache

from tuilab.catalogue import catalogue
from tuilab.engine import Experiment, Table, TuilabError
from tuilab.engine.curves import variables
from tuilab.engine.degrees import degree_of
from tuilab.engine.errors import nearest
from tuilab.engine.experiment import all_settings
from tuilab.engine.models.linear import Linear
from tuilab.engine.preparation import prepare, read_formula
from tuilab.engine.settings import declared
from tuilab.engine.source import Source
from tuilab.lessons.figures import OF_COLUMN, lookup
from tuilab.lessons.lesson import Lesson, Step
from tuilab.lessons.reading import PLACES, WORDS, blamed_on
from tuilab.lessons.wording import placeholders
from tuilab.readers import load

VIEWS = {
    "data": ("columns", "rows", "correlations", "about"),
    "features": (),
    "model": (),
    "train": ("loss", "tree", "weights", "folds", "surface", "trail", "rules"),
    "results": ("summary", "details", "charts", "rows", "curves"),
    "runs": (),
}
RESULT_CHARTS = (
    *("predictions", "residuals", "Q-Q", "leverage", "Cook's distance", "ROC curve", "paths"),
    *("error by alpha", "weights by fold", "importance", "heat map"),
)


def check(lesson: Lesson, file: str) -> None:
    """Raise the first mistake, with its step's number."""
    loaded = cache(load)
    for number, step in enumerate(lesson.steps, 1):
        with blamed_on(f"{file}, step {number}"):
            _check_step(step, loaded)


def _check_step(step: Step, loaded: Callable[[Source], Table]) -> None:
    def table_of(variant: str) -> Table:
        experiment = step.experiment(variant)
        assert experiment.data
        prepare(experiment, loaded(experiment.data))
        return loaded(experiment.data)

    keys = [*WORDS, *PLACES, "like", "data", "formula", *all_settings()]
    for key in step.settings:
        if key not in keys:
            raise TuilabError(f"There is no key or setting {key}. {nearest(key, keys)}")
    tables = {"": table_of("")}
    for name in step.variants:
        with blamed_on(f"in the experiment {name}"):
            tables[name] = table_of(name)
    for placeholder in placeholders(step.text) + placeholders(step.ask) + placeholders(step.answer):
        lookup(placeholder)
        if placeholder.figure in OF_COLUMN:
            _ = tables[placeholder.variant][placeholder.argument].numbers
    experiment = step.experiment()
    _choose("screen", step.screen, VIEWS, "the lab")
    _choose("view", step.view, VIEWS[step.screen], f"the {step.screen} screen")
    _choose("chart", step.chart, _charts(step, experiment, tables[""]), f"{step.screen} {step.view}".strip())
    _choose("knob", step.knob, _knobs(step, experiment, tables[""]), f"this experiment's {step.screen} screen")


def _charts(step: Step, experiment: Experiment, table: Table) -> list[str]:
    formula = read_formula(experiment, table)
    match step.screen, step.view:
        case "data", "" | "columns":
            return table.names
        case "train", _:
            return [*formula.inputs, "actual", "map"]
        case "results", "charts":
            return [*RESULT_CHARTS, *(f"by {name}" for name in formula.inputs)]
        case "results", "curves":
            return list(variables(experiment, formula, table))
    return []


def _knobs(step: Step, experiment: Experiment, table: Table) -> list[str]:
    owners = filter(None, (experiment.model, experiment.validation, experiment))
    settings = {
        name: each for owner in owners for name, each in declared(type(owner)).items() if each.applies(vars(owner))
    }
    if step.screen == "model":
        return ["model", "validation", *settings]
    if step.screen != "train":
        return []
    knobs = [name for name, each in settings.items() if each.type in (int, float)]
    if isinstance(experiment.model, Linear) and degree_of(read_formula(experiment, table), table):
        knobs.append("degree")
    if any(entry.generated and entry.name == step.data.casefold() for entry in catalogue()):
        knobs += ["rows", "noise", "data_seed"]
    return knobs


def _choose(key: str, given: str, known: Collection[str], owner: str) -> None:
    if given and given not in known:
        advice = nearest(given, known) if known else f"Remove the {key}."
        raise TuilabError(f"There is no {key} {given} in {owner}. {advice}")
