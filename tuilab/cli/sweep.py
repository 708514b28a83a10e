"""`tuilab sweep`: a grid of settings, from flags or from a TOML file."""

from argparse import Namespace
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from typing import Any

from tuilab.cli.arguments import DATA, FORMULA, JOBS, JSON, Arguments
from tuilab.cli.compare import report
from tuilab.cli.experiment_file import read_settings
from tuilab.cli.inputs import experiment_and_table, loaded
from tuilab.cli.plots import print_charts
from tuilab.contests.chart import sweep_chart
from tuilab.contests.cluster import cluster
from tuilab.contests.grid import split_values
from tuilab.contests.journal import Journal
from tuilab.contests.playing import workers_for
from tuilab.contests.sweeping import search
from tuilab.engine import TuilabError
from tuilab.keeping.home import home

ARGUMENTS: Arguments = {
    "data": {**DATA["data"], "help": f"{DATA['data']['help']}; or a .toml file in which each list is swept"},
    **FORMULA,
    "--over": {
        "metavar": "NAME=A,B",
        "action": "append",
        "default": [],
        "help": "values to try of a setting, of model or of formula; give it once for each, or again to add values",
    },
    "--nested": {"action": "store_true", "help": "add a score for the whole search, at about 10 times the cost"},
    "--fresh": {"action": "store_true", "help": "work out every point again, in place of resuming"},
    **JOBS,
    "--scheduler": {"metavar": "ADDRESS", "help": "run on the Dask cluster whose scheduler is there"},
    **JSON,
}


def main(options: Namespace) -> None:
    fixed, over = _grid(options)
    opened = partial(experiment_and_table, read=cache(loaded))
    journal = Journal(home() / "sweeps", reuse=not options.fresh)
    with cluster(options.scheduler) if options.scheduler else nullcontext() as executor:
        workers = workers_for(options.jobs, executor)
        board = report(search(fixed, over, opened, workers, options.nested, journal), options.json)
    if not options.json and (chart := sweep_chart(board)):
        print_charts([chart])


def _grid(options: Namespace) -> tuple[dict[str, Any], dict[str, list[Any]]]:
    """The fixed settings and the swept ones. Flags replace what a file says."""
    given = {**options.settings, **({"formula": options.formula} if options.formula else {})}
    for text in options.over:
        name, _, values = text.partition("=")
        name = name.strip().lstrip("-").lower().replace("-", "_")
        if not name or not values.strip():
            raise TuilabError(f"--over takes a name and its values, as in --over alpha=0.1,1, not {text!r}.")
        if not isinstance(given.setdefault(name, []), list):
            raise TuilabError(f"{name.replace('_', ' ').capitalize()} is both given and swept. Remove one of the two.")
        given[name] += split_values(values)
    if options.data.lower().endswith(".toml"):
        settings = read_settings(Path(options.data), given)
    elif "data" in given:
        settings = given | {"data": [options.data, *given["data"]]}
    else:
        settings = given | {"data": options.data}
    over = {name: values for name, values in settings.items() if isinstance(values, list)}
    return {name: value for name, value in settings.items() if name not in over}, over
