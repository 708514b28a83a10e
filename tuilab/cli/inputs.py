"""The first and last steps that several commands have."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tuilab.cli.progress import progress_line
from tuilab.engine import Experiment, Table, TuilabError
from tuilab.engine.preparation import suggested_formula
from tuilab.engine.report import strict
from tuilab.engine.source import Source
from tuilab.readers import load


def loaded(source: Source) -> Table:
    with progress_line() as tell:
        return load(source, progress=lambda share: tell(f"reading, {share:.0%}"))


def experiment_and_table(
    settings: Mapping[str, Any], read: Callable[[Source], Table] = loaded
) -> tuple[Experiment, Table]:
    """From flat keys. Without a formula, the data's own formula and family stand in, if the model takes it."""
    experiment = Experiment.from_settings(settings)
    assert experiment.data
    table = read(experiment.data)
    if not experiment.formula:
        experiment = replace(experiment, formula=suggested_formula(table))
        with suppress(TuilabError):
            experiment = Experiment.from_settings({"family": table.family, **settings, "formula": experiment.formula})
    return experiment, table


def print_json(value: dict[str, Any]) -> None:
    import json

    print(json.dumps(strict(value), indent=2, allow_nan=False))
