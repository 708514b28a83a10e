"""One line of progress on stderr, shown only on a terminal and only if the work lasts."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from tuilab.engine import Event, Finished, Started, Step, Working
from tuilab.engine.text import literal, shortened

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
            # A line that wrapped could not be cleared. Some terminals give their width as 0.
            cells = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
            print(CLEAR_LINE + shortened(literal(text), cells), end="", file=sys.stderr, flush=True)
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
                # Scoring a large forest takes seconds, and the line is to stay until the report is ready.
                tell("all rows, scoring")
                _ = event.result.train, event.result.notices
                break
            if isinstance(event, Started):
                folds = event.folds.count if event.folds else 0
            elif isinstance(event, Working):
                tell(f"{_where(event.fold, folds)}, {event.doing}")
            elif isinstance(event, Step):
                tell(f"{_where(event.fold, folds)}, step {event.number:,}")
            else:
                tell(_where(event.trial.fold, folds))
            yield event
    yield event


def _where(fold: int | None, folds: int) -> str:
    return "all rows" if fold is None else f"fold {fold + 1:,} of {folds:,}"
