"""The `tuilab` command."""

import io
import os
import sys
from collections.abc import Sequence

from tuilab.charts.plain import STAND_INS
from tuilab.cli.arguments import parse
from tuilab.engine import TuilabError

USER_MISTAKE, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors=STAND_INS)
    try:
        options = parse(sys.argv[1:] if arguments is None else arguments)
        options.command(options)
        sys.stdout.flush()
    except (TuilabError, MemoryError) as error:
        message = error if isinstance(error, TuilabError) else "Out of memory. Use fewer rows or terms."
        print(f"tuilab: {message}", file=sys.stderr)
        return USER_MISTAKE
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        # Python would otherwise complain again when it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return PIPE_CLOSED
        print(f"tuilab: Cannot use {error.filename or 'standard output'}: {error.strerror}.", file=sys.stderr)
        return USER_MISTAKE
    return 0
