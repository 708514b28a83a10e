"""Peers in R, which stays open with the data loaded and times only their own work."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.harness import Measured

# Answers each line of code with the milliseconds that it took and the numbers that it gave.
SERVER = """
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  code <- parse(text = line)
  start <- Sys.time()
  answer <- suppressWarnings(eval(code))
  cat(sprintf("%.17g", c(1e3 * as.double(Sys.time() - start, units = "secs"), answer)), "\\n")
  flush(stdout())
}
"""


@cache
def version(package: str) -> str:
    """Empty if R or the package is not installed."""
    if not shutil.which("Rscript"):
        return ""
    asking = ["Rscript", "-e", f"cat(format(packageVersion('{package}')))"]
    return subprocess.run(asking, capture_output=True, text=True).stdout


@cache
def _session() -> subprocess.Popen:
    return subprocess.Popen(["Rscript", "-e", SERVER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _ask(code: str) -> Measured:
    print(" ".join(code.split()), file=_session().stdin, flush=True)
    cost, *answer = map(float, _session().stdout.readline().split())
    return Measured(np.array(answer), cost)


def peer(package: str, code: str, setup: str = "", **arrays: np.ndarray) -> dict[str, Callable[[], Measured]]:
    """A contestant named after the package, or none if it is not installed. The arrays become R's variables."""
    if not version(package):
        return {}
    with tempfile.TemporaryDirectory() as folder:
        for name, values in arrays.items():
            np.asarray(values, float).T.tofile(path := Path(folder, name))
            read = f"readBin('{path.as_posix()}', 'double', {values.size})"
            _ask(f"{name} <- drop(matrix({read}, {len(values)})); NULL")
    _ask(f"suppressMessages(library({package})); {setup or 'NULL'}; NULL")
    return {package: lambda: _ask(code)}
