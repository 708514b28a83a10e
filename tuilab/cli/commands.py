"""What each command does. Only what a command needs is imported, since start-up is most of a small fit."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from tuilab.engine import Event, Experiment, Finished, FoldDone, Started, Step, TuilabError
from tuilab.engine.preparation import suggested_formula
from tuilab.engine.running import stream
from tuilab.engine.settings import declared
from tuilab.engine.text import number
from tuilab.readers import load

PROGRESS_SECONDS = 0.3
CLEAR_LINE = "\r\x1b[K"


def lab(options: Namespace) -> None:
    if options.data == "-":
        raise TuilabError("The lab reads its keys from standard input, so it needs the data in a file.")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise TuilabError("The lab needs a terminal. Without one, use `tuilab describe`, `tuilab fit` or `tuilab run`.")
    from tuilab.app import Lab
    from tuilab.lab.draft import Draft

    Lab(Draft.from_settings(options.data, options.formula, options.settings)).run()


def describe(options: Namespace) -> None:
    from tuilab.engine import profile

    table = load(options.data, **options.settings)
    print(_json(profile.as_plain(table)) if options.json else profile.as_text(table))


def fit(options: Namespace) -> None:
    _report({"data": options.data, "formula": options.formula, **options.settings}, options)


def run(options: Namespace) -> None:
    from tuilab.cli.experiment_file import read_settings

    _report(read_settings(Path(options.file), options.settings), options)


def _report(settings: dict[str, Any], options: Namespace) -> None:
    experiment = Experiment.from_settings(settings)
    assert experiment.data
    table = load(experiment.data)
    if not experiment.formula:
        experiment = replace(experiment, formula=suggested_formula(table))
        if "family" in declared(type(experiment.model)):
            experiment = Experiment.from_settings({"family": table.family, **settings, "formula": experiment.formula})
    events = stream(experiment, table)
    if sys.stderr.isatty():
        events = _with_progress(events)
    if options.plot:
        from tuilab.cli.plots import print_with_plots

        print_with_plots(events)
    else:
        result = next(event.result for event in events if isinstance(event, Finished))
        print(_json(result.to_dict()) if options.json else result)


def _json(value: dict[str, Any]) -> str:
    import json

    return json.dumps(value, indent=2, allow_nan=False)


def _with_progress(events: Iterable[Event]) -> Iterator[Event]:
    """Pass the events on, keeping one line up to date on stderr if the work lasts."""
    due, folds, shown = time.monotonic() + PROGRESS_SECONDS, 0, False
    try:
        for event in events:
            if isinstance(event, Started):
                folds = event.folds.count if event.folds else 0
            elif isinstance(event, Step | FoldDone) and time.monotonic() > due:
                fold = event.trial.fold
                where = "all rows" if fold is None else f"fold {fold + 1:,} of {folds:,}"
                step = f", step {event.number:,}, loss {number(event.loss)}" if isinstance(event, Step) else ""
                print(CLEAR_LINE + where + step, end="", file=sys.stderr, flush=True)
                due, shown = time.monotonic() + PROGRESS_SECONDS, True
            yield event
    finally:
        print(CLEAR_LINE * shown, end="", file=sys.stderr, flush=True)
