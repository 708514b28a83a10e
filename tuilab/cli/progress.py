"""One line of progress on stderr, shown only on a terminal and only if the work lasts."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from tuilab.engine import Event, Finished, FoldDone, Started, Step
from tuilab.engine.text import literal

SECONDS_BETWEEN = 0.3
CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress_line(patient: bool = True) -> Iterator[Callable[[str], None]]:
    """A function that replaces the line's text. The line is cleared on the way out.

    Unless `patient`, every text is shown, since the next may be long in coming.
    """
    between = SECONDS_BETWEEN * patient
    due, shown = time.monotonic() + between, False

    def tell(text: str) -> None:
        nonlocal due, shown
        if time.monotonic() >= due and sys.stderr.isatty():
            print(CLEAR_LINE + literal(text), end="", file=sys.stderr, flush=True)
            due, shown = time.monotonic() + between, True

    try:
        yield tell
    finally:
        print(CLEAR_LINE * shown, end="", file=sys.stderr, flush=True)


def with_progress(events: Iterable[Event]) -> Iterator[Event]:
    folds = 0
    with progress_line() as tell:
        for event in events:
            if isinstance(event, Finished):
                break
            if isinstance(event, Started):
                folds = event.folds.count if event.folds else 0
            elif isinstance(event, Step | FoldDone):
                where = "all rows" if event.trial.fold is None else f"fold {event.trial.fold + 1:,} of {folds:,}"
                tell(f"{where}, step {event.number:,}" if isinstance(event, Step) else where)
            yield event
    yield event
