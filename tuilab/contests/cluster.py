"""A Dask cluster as an executor."""

import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

from tuilab.engine import TuilabError

SECONDS_TO_CONNECT = 10


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """`address` is the scheduler's, such as tcp://127.0.0.1:8786. Leaving cancels the work but not the cluster."""
    try:
        import dask.config
        import distributed
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise TuilabError("A scheduler needs Dask. Install it with: pip install 'tuilab[cluster]'") from None
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TuilabError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Give the address that `dask scheduler` prints."
        ) from None
    with (
        # Dask logs a traceback if it is closed while it looks for a lost scheduler.
        silence_logging_cmgr(logging.CRITICAL),
        client,
        # A table is sent about once to each worker, which Dask would warn of if it is large.
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}),
    ):
        yield client.get_executor(pure=False)
