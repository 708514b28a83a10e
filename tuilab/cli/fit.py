"""`tuilab fit`: one experiment, as a report. Start-up is most of a small fit, so extras are imported when asked for."""

import sys
from argparse import Namespace
from typing import Any

from tuilab.cli.inputs import DATA, FORMULA, JSON, Arguments, experiment_and_table, print_json
from tuilab.cli.progress import progress_line, with_progress
from tuilab.engine import Experiment, Finished, Table
from tuilab.engine.report import wrapped
from tuilab.engine.running import stream
from tuilab.engine.text import aligned

OUTPUTS: Arguments = {
    **JSON,
    "--plot": {"action": "store_true", "help": "add charts to the report"},
    "--details": {"action": "store_true", "help": "add intervals, robust errors and diagnostics"},
    "--curve": {
        "metavar": "NAME[=A,B,...]",
        "help": "in place of the report, the error at each value of a setting, of `degree`, or of `learning` "
        "(shares of rows)",
    },
}
ARGUMENTS: Arguments = {**DATA, **FORMULA, **OUTPUTS}


def main(options: Namespace) -> None:
    report({"data": options.data, "formula": options.formula, **options.settings}, options)


def report(settings: dict[str, Any], options: Namespace) -> None:
    experiment, table = experiment_and_table(settings)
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
        if options.json:
            print_json(result.to_dict(options.details))
        else:
            print(result.report(options.details))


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
        print_json({"over": over, "points": [point._asdict() for point in points]})
        return
    failures = wrapped((f"At {point.value}: {point.failure}" for point in points if point.failure), mark="! ")
    print(*aligned(curve_table(points, over)), *failures, sep="\n")
    if options.plot:
        print_charts([curve_chart(points, over)])
