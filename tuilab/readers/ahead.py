"""Work on the next items of a stream while the caller is busy with the last."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Made = TypeVar("Made")
# NumPy lets go of the interpreter's lock only inside its calls, so more threads would wait for each other.
THREADS = 2
# A short stream is over before threads would repay their start.
FIRST_ALONE = 4


def worked_ahead(work: Callable[[Item], Made], items: Iterable[Item]) -> Iterator[tuple[Item, Made]]:
    """Each item with what `work` makes of it, in order. `work` must not change anything that others read."""
    rest = iter(items)
    for taken, item in enumerate(rest, 1):
        yield item, work(item)
        if taken == FIRST_ALONE:
            yield from _on_threads(work, rest)


def _on_threads(work: Callable[[Item], Made], items: Iterator[Item]) -> Iterator[tuple[Item, Made]]:
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(THREADS) as pool:
        started = ((item, pool.submit(work, item)) for item in items)
        waiting = deque(islice(started, 2 * THREADS))
        while waiting:
            item, made = waiting.popleft()
            waiting.extend(islice(started, 1))
            yield item, made.result()
