"""The start of the `tuilab` process."""

import gc
import os
import sys

OBJECTS_BETWEEN_SEARCHES = 100_000


def start() -> None:
    # On a shared machine, threads that spin while they wait make the many small products of a fit far slower.
    if "OMP_NUM_THREADS" not in os.environ:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage. Searching them, then and again at exit, is a tenth of a small fit.
    gc.set_threshold(OBJECTS_BETWEEN_SEARCHES)
    from tuilab.cli import main

    status = main()
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    start()
