"""`tuilab fit`: one experiment, as a report. Start-up is most of a small fit, so extras are imported when asked for."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from tuilab.cli.arguments import DATA, FORMULA, JSON, Arguments
from tuilab.cli.inputs import experiment_and_table, print_json
from tuilab.cli.outputs import SAVING, wanted_exports, write_exports
from tuilab.cli.progress import progress_line, with_progress
from tuilab.engine import Event, Experiment, Finished, Result, Table, TuilabError, sections
from tuilab.engine.importance import is_held_out, permutation_importance
from tuilab.engine.preparation import prepare
from tuilab.engine.report import wrapped
from tuilab.engine.running import stream
from tuilab.engine.text import aligned

OUTPUTS: Arguments = {
    **JSON,
    "--plot": {"action": "store_true", "help": "add charts to the report"},
    "--details": {"action": "store_true", "help": "add intervals, robust errors and diagnostics"},
    "--importance": {"action": "store_true", "help": "add how much the error rises when each input is shuffled"},
    "--curve": {
        "metavar": "NAME[=A,B,...]",
        "help": "in place of the report, the error at each value of a setting, of `degree`, or of `learning` "
        "(shares of rows)",
    },
    **SAVING,
}
ARGUMENTS: Arguments = {**DATA, **FORMULA, **OUTPUTS}


def main(options: Namespace) -> None:
    report({"data": options.data, "formula": options.formula, **options.settings}, options)


def report(settings: dict[str, Any], options: Namespace, *read: str) -> None:
    """`read` are any files besides the data that the settings came from."""
    if options.importance and options.curve:
        raise TuilabError("A curve is many fits, so --importance does not go with --curve. Leave one out.")
    wanted = wanted_exports(options, [str(settings.get("data")), *read])
    experiment, table = experiment_and_table(settings)
    for refusal in filter(None, (each.export.refusal(experiment) for each in wanted)):
        raise TuilabError(refusal)
    printing = any(each.path is None for each in wanted)
    if options.curve:
        _report_curve(experiment, table, options)
    elif printing and not any(each.export.needs_result for each in wanted):
        prepare(experiment, table)
        write_exports(wanted, experiment, options.force)
    else:
        finished: list[Result] = []
        try:
            _report_fit(_noting(stream(experiment, table, watched=options.plot), finished), options, quiet=printing)
            if options.importance and not options.json:
                _report_importance(*finished)
        finally:
            # A reader who stops early, as head does, should not cost the files.
            for result in finished:
                write_exports(wanted, result, options.force)


def _noting(events: Iterator[Event], finished: list[Result]) -> Iterator[Event]:
    for event in events:
        if isinstance(event, Finished):
            finished.append(event.result)
        yield event


def _report_fit(events: Iterator[Event], options: Namespace, quiet: bool) -> None:
    if sys.stderr.isatty():
        events = with_progress(events)
    if options.plot:
        from tuilab.cli.plots import print_with_plots

        print_with_plots(events, options.details)
        return
    (result,) = (event.result for event in events if isinstance(event, Finished))
    if options.json:
        more = {}
        if options.importance:
            more["permutation_importance"] = {"held_out": is_held_out(result), "rises": permutation_importance(result)}
        print_json(result.to_dict(options.details) | more)
    elif not quiet:
        print(result.report(options.details))


def _report_importance(result: Result) -> None:
    title, rows = sections.shuffled(result, permutation_importance(result))
    print("", title, *(aligned(rows) or ["The formula has no input to shuffle."]), sep="\n")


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
