"""Every suitable model on the same rows and folds."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from tuilab.contests.board import Board, Entry
from tuilab.contests.playing import UNVALIDATED, Boards, final, play, refuse_reading, workers_for
from tuilab.contests.scoring import Failure
from tuilab.engine import Experiment, KFold, Started, Table, TuilabError
from tuilab.engine.errors import counted, listed
from tuilab.engine.experiment import MODEL
from tuilab.engine.frames import as_table
from tuilab.engine.models import MODELS, model_type
from tuilab.engine.models.base import Model
from tuilab.engine.preparation import Problem
from tuilab.engine.running import stream
from tuilab.engine.settings import declared
from tuilab.engine.validation import Validation

# Rough seconds on one core for a fit, and for each million cells (rows times terms) in it. They only order the models
# and set aside the slowest. A clock would make the choice of models depend on the machine and its load.
COSTS = {
    "ridge": (0.02, 0.6),
    "lasso": (0.02, 0.6),
    "elastic-net": (0.03, 0.6),
    "lad": (0.002, 0.08),
    "tree": (0.005, 0.6),
    "model-tree": (0.02, 3.0),
    "forest": (0.03, 8.0),
    "boosting": (0.04, 5.0),
    "rbf": (0.03, 1.0),
    "mlp": (0.11, 2.0),
}
# Under squared loss, a model with a family reads a summary of the rows, and takes this share of the time.
SUMMARISED = 0.1
MOST_SECONDS = 120
FAMILY_SETTINGS = ("family", "link")


def compare(
    data: Any,
    formula: str,
    validation: Validation | None = None,
    *,
    models: Iterable[str | Model] = (),
    jobs: int = 1,
    executor: Executor | None = None,
    **settings: Any,
) -> Board:
    """Rank every suitable model, or the `models` given by name or as values, on the same folds (by default 10).

    `settings` are `family`, `link` and those of `fit`. The models run in `jobs` local processes, or on the `executor`.
    """
    refuse_reading(settings)
    flat = Experiment(None, formula, validation=validation or KFold()).to_settings() | settings
    experiment = replace(Experiment.from_settings({**flat, "data": ""}), data=None)
    return final(comparison(experiment, as_table(data), models, workers_for(jobs, executor)))


def comparison(
    experiment: Experiment, table: Table, models: Iterable[str | Model] = (), workers: int | Executor = 1
) -> Boards:
    """The leaderboard before any model is run and after each, quick models first. A mistake is raised at once.

    Each model has its defaults, but for the experiment's family and link. If the experiment's own model differs from
    those, it is one more entry. A model that is named is never set aside as too slow, and one given as a value
    runs as it is.
    """
    if experiment.validation is None:
        raise TuilabError(UNVALIDATED)
    models = [models] if isinstance(models, str | Model) else list(models)
    named = [str(MODEL.parse(each)) for each in models if not isinstance(each, Model)]
    problem, folds = next(each for each in stream(experiment, table) if isinstance(each, Started))
    assert folds
    terms = len(problem.blueprint.learn(problem.table).labels)
    given = {name: value for name, value in experiment.model.changed().items() if name in FAMILY_SETTINGS}

    def seconds(name: str) -> float:
        fit, cells = COSTS.get(name, (0.0, 0.0))
        summarised = problem.family.squared and name != "lad" and _has_family(model_type(name))
        return (folds.count + 1) * (fit + cells * len(problem.table) * terms / 1e6) * (SUMMARISED if summarised else 1)

    entries = []
    for name in sorted(dict.fromkeys(named if models else MODELS), key=seconds):
        reason = _unsuitable(name, problem, terms)
        if not reason and not named and seconds(name) > MOST_SECONDS:
            size = [counted(len(problem.table), "row"), counted(terms, "term"), counted(folds.count, "fold")]
            reason = f"Too slow for {listed(size)}. Use fewer folds or a holdout, or fit it alone."
        model = model_type(name).taking({} if reason else dict(given))
        outcome = Failure("skipped", reason) if reason else None
        entries.append(Entry({"model": name}, replace(experiment, model=model), outcome))
    for model in dict.fromkeys(each for each in models if isinstance(each, Model)):
        entries.append(Entry({"model": model.name, **model.changed()}, replace(experiment, model=model)))
    if experiment.model.changed() != given:
        entries.append(Entry({"model": f"your {experiment.model.name}"}, experiment))
    board = Board(table.name, "model", tuple(entries), notices=_family_notices(problem, entries))
    return play(board, {experiment.data: table}, workers)


def _has_family(model: type[Model]) -> bool:
    return "family" in declared(model)


def _family_notices(problem: Problem, entries: list[Entry]) -> tuple[str, ...]:
    running = dict.fromkeys(type(each.experiment.model) for each in entries if each.experiment and not each.outcome)
    others = [model.name for model in running if not _has_family(model) and model.name != "mean"]
    if problem.family.squared or problem.blueprint.target.classes or not others:
        return ()
    family = f"The {problem.family.name} family with the {problem.family.link_name} link"
    return (f"{family} does not apply to {listed(others, most=12)}, where the loss is the squared error.",)


def _unsuitable(name: str, problem: Problem, terms: int) -> str:
    """Beyond this, a model refuses for itself what it cannot fit."""
    family = problem.family
    if not terms and name not in ("mean", "linear", "lad"):
        return "The formula has no terms to learn from."
    if name == "lad" and problem.blueprint.target.classes:
        return "It fits the median, which gives no probability of a class."
    if name == "lad" and not family.squared:
        return f"It has a loss of its own, and so no {family.name} family with the {family.link_name} link."
    return ""
