import itertools
import threading
import time

import pytest

from tuilab.readers.ahead import worked_ahead


@pytest.mark.parametrize("count", [0, 1, 4, 5, 40])
def test_items_come_in_order_though_later_ones_are_done_sooner(count):
    def squared(n):
        time.sleep(0.002 * (n % 2))
        return n * n

    assert list(worked_ahead(squared, range(count))) == [(n, n * n) for n in range(count)]


def test_only_a_few_items_are_taken_ahead_and_no_thread_outlives_the_stream():
    source, before = itertools.count(), threading.active_count()
    stream = worked_ahead(str, source)
    assert list(itertools.islice(stream, 30))[-1] == (29, "29")
    stream.close()
    assert next(source) < 40
    assert threading.active_count() == before


def test_an_error_on_a_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(worked_ahead(lambda n: 1 / (n - 20), range(30)))
