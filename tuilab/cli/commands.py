"""What each command does. Only what a command needs is imported, since start-up is most of a small fit."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from tuilab.cli.progress import progress_line, with_progress
from tuilab.engine import Experiment, Finished, Table, TuilabError
from tuilab.engine.preparation import suggested_formula
from tuilab.engine.report import strict, wrapped
from tuilab.engine.running import stream
from tuilab.engine.settings import declared
from tuilab.engine.source import Source
from tuilab.engine.text import aligned
from tuilab.readers import load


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

    table = _load(Source(options.data, **options.settings))
    print(_json(profile.as_plain(table)) if options.json else profile.as_text(table))


def fit(options: Namespace) -> None:
    _report({"data": options.data, "formula": options.formula, **options.settings}, options)


def run(options: Namespace) -> None:
    from tuilab.cli.experiment_file import read_settings

    _report(read_settings(Path(options.file), options.settings), options)


def _load(source: Source) -> Table:
    with progress_line() as tell:
        return load(source, progress=lambda share: tell(f"reading, {share:.0%}"))


def _report(settings: dict[str, Any], options: Namespace) -> None:
    experiment = Experiment.from_settings(settings)
    assert experiment.data
    table = _load(experiment.data)
    if not experiment.formula:
        experiment = replace(experiment, formula=suggested_formula(table))
        if "family" in declared(type(experiment.model)):
            experiment = Experiment.from_settings({"family": table.family, **settings, "formula": experiment.formula})
    if options.curve:
        _report_curve(experiment, table, options)
        return
    events = stream(experiment, table, watched=options.plot)
    if sys.stderr.isatty():
        events = with_progress(events)
    if options.plot:
        from tuilab.cli.plots import print_with_plots

        print_with_plots(events, options.details)
    else:
        (result,) = (event.result for event in events if isinstance(event, Finished))
        print(_json(result.to_dict(options.details)) if options.json else result.report(options.details))


def _report_curve(experiment: Experiment, table: Table, options: Namespace) -> None:
    from tuilab.charts.curves import curve_chart, curve_table
    from tuilab.cli.plots import print_charts
    from tuilab.engine.curves import trace

    over, _, values = options.curve.partition("=")
    points = []
    with progress_line() as tell:
        for point in trace(experiment, table, over, values.split(",") if values else ()):
            points.append(point)
            tell(f"{over} {point.value} done")
    if options.json:
        print(_json(strict({"over": over, "points": [point._asdict() for point in points]})))
        return
    failures = wrapped((f"At {point.value}: {point.failure}" for point in points if point.failure), mark="! ")
    print(*aligned(curve_table(points, over)), *failures, sep="\n")
    if options.plot:
        print_charts([curve_chart(points, over)])


def _json(value: dict[str, Any]) -> str:
    import json

    return json.dumps(value, indent=2, allow_nan=False)
