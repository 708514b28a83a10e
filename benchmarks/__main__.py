"""Prints a Markdown table of tuilab's speed beside that of the fastest peer at each job."""

import argparse
import math
import os
import platform
import re
import sys
import warnings
from importlib.metadata import version
from pathlib import Path

from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks import command, glms, least_squares, lecture, networks, penalised, r, reading, trees
from benchmarks.harness import hold

MODULES = (least_squares, penalised, glms, trees, networks, lecture, command, reading)
PACKAGES = ("tuilab", "numpy", "scipy", "scikit-learn", "statsmodels", "pandas")
METHOD = (
    "A ratio is the fastest peer's cost over tuilab's, each the least of several interleaved runs whose answers are "
    "checked to agree. Fits use one thread. Python's are timed in processor time; R, whole processes and reading "
    "by the clock."
)


def machine() -> str:
    cpu = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpu.read_text()) if cpu.exists() else None
    blas = next(each for each in threadpool_info() if each["user_api"] == "blas")
    versions = [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in PACKAGES)]
    versions += [f"{name} {r.version(name) or 'not installed'}" for name in ("glmnet", "rpart")]
    return (
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, {platform.system()}; "
        f"{blas['internal_api']} {blas['version']} ({blas.get('architecture', 'its own')} kernels); "
        f"{', '.join(versions)}."
    )


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the rows whose work or size has all of these: lasso 20,000")
    parser.add_argument("--quick", action="store_true", help="leave out the largest sizes, to take about a minute")
    asked = parser.parse_args()
    rows = [
        row
        for module in MODULES
        for row in module.ROWS
        if (row.quick or not asked.quick) and all(w.lower() in f"{row.work} {row.shape}".lower() for w in asked.words)
    ]
    if not rows:
        parser.error("no row has all of those words")
    print(machine(), METHOD, "| Work | Size | Peer | Its cost | tuilab's | Ratio | Target | |", sep="\n\n")
    print("| --- | --- | --- | ---: | ---: | ---: | ---: | --- |")
    differed = False
    # A peer that warns of not converging is judged by its answer.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for row in rows:
            if not (contest := row.contest()).peers:
                continue
            peer, theirs, ours, disagreeing = hold(contest, 0.5 if asked.quick else 2)
            ratio, differed = theirs / ours, differed or bool(disagreeing)
            verdict = "" if not row.target else "met" if ratio >= row.target else "**missed**"
            costs = [f"{cost:,.{2 if cost < 10 else 0}f} {row.unit}" for cost in (theirs, ours)]
            # Rounded down, so that a miss never reads as the target.
            shown = f"{math.floor(100 * ratio) / 100:.2f}" if ratio < 3 else f"{math.floor(10 * ratio) / 10:.1f}"
            cells = [row.work, row.shape, peer, *costs, shown, str(row.target or "none")]
            cells.append(f"**answers differ: {', '.join(disagreeing)}**" if disagreeing else verdict)
            print("|", " | ".join(cells), "|", flush=True)
    return int(differed)


if __name__ == "__main__":
    sys.exit(main())
