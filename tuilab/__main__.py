"""The start of the `tuilab` process."""

import gc
import sys


def start() -> None:
    # Imports make many objects and no garbage. Searching them, then and again at exit, is a tenth of a small fit.
    gc.disable()
    from tuilab.cli import main

    gc.freeze()
    gc.enable()
    sys.exit(main())


if __name__ == "__main__":
    start()
