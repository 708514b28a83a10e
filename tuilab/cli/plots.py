"""The report followed by its charts, for `--plot`."""

import shutil
import sys
from collections.abc import Iterable

from tuilab.charts import results
from tuilab.charts.chart import Chart
from tuilab.charts.drawing import as_text
from tuilab.charts.frames import record
from tuilab.charts.reel import Reel
from tuilab.engine import Diverged, Event, Result

WIDEST, HEIGHT = 100, 14


def print_with_plots(events: Iterable[Event], details: bool) -> None:
    reel = Reel()
    try:
        for item in record(events):
            if isinstance(item, Result):
                print(item.report(details))
                print_charts([reel.loss_chart(), reel.fit_chart(), *results.overview(item)])
                print_charts(results.closer_look(item) if details else ())
            else:
                reel.add(item)
    except Diverged:
        print_charts([reel.loss_chart()])
        raise


def print_charts(charts: Iterable[Chart | None]) -> None:
    width = min(WIDEST, shutil.get_terminal_size().columns - 1)
    for chart in filter(None, charts):
        print("\n" + as_text(chart, width, HEIGHT, unicode=sys.stdout.encoding.lower().startswith("utf")))
