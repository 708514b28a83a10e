"""Time and peak memory of loading CSV files, beside pandas.

Each load runs in a fresh process, and its memory is the rise in that process's peak after the imports.
The time is the clock's, although pandas 3.1 reads on several threads and tuilab on one.
"""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Contest, Measured, Row
from benchmarks.samples import scratch


def clean(rows: int, columns: int = 10):
    import pandas as pd

    values = np.random.default_rng(0).normal(50, 20, (rows, columns)).round(4)
    return pd.DataFrame(values, columns=[f"x{i}" for i in range(columns)])


def precise(rows: int):
    """As `clean`, with all 17 digits of each number."""
    return clean(rows) / 7


def messy(rows: int):
    """Seven numeric columns with 2% gaps and three of labels, one with gaps and two that need quotes."""
    random = np.random.default_rng(1)
    frame = clean(rows, 7).mask(random.random((rows, 7)) < 0.02)
    return frame.assign(
        region=random.choice(["north", "south", "east", "west", ""], rows),
        town=random.choice([f"Town {i}, upper" for i in range(200)], rows),
        note=random.choice([f'order "{i}"' for i in range(5_000)], rows),
    )


def peak_megabytes() -> float:
    # On Linux, ru_maxrss starts from the parent's peak, and /proc does not.
    status = Path("/proc/self/status")
    if status.exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def load_once(reader: str, path: str) -> dict[str, float]:
    if reader == "pandas":
        from pandas import read_csv as load
    else:
        from tuilab.readers import load

        load("engel")  # The readers are imported on first use.
    memory, start = peak_megabytes(), time.perf_counter()
    table = load(path)
    costs = {"ms": 1e3 * (time.perf_counter() - start), "MB": peak_megabytes() - memory}
    return {**costs, "answer": np.nansum(table["x6"].values)}


@cache
def written(make: Callable[[int], object], rows: int) -> Path:
    make(rows).to_csv(path := Path(scratch().name, f"{make.__name__}{rows}.csv"), index=False)
    return path


def reading(make: Callable[[int], object], rows: int, unit: str) -> Contest:
    def in_a_process(reader: str) -> Measured:
        command = [sys.executable, "-m", __name__, reader, written(make, rows)]
        found = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))
        return Measured(found["answer"], found[unit])

    return Contest(partial(in_a_process, "tuilab"), {"pandas": partial(in_a_process, "pandas")})


ROWS = [
    Row(work, (rows, 10), target, partial(reading, make, rows, unit), rows < 1_000_000, unit)
    for work, make, rows, unit, target in (
        ("read a clean CSV", clean, 100_000, "ms", 0.5),
        ("read a clean CSV", clean, 1_000_000, "ms", 0.5),
        ("read a clean CSV, peak memory", clean, 1_000_000, "MB", 1),
        ("read a CSV of 17-digit numbers", precise, 1_000_000, "ms", 0.5),
        ("read a CSV with text, quotes and gaps", messy, 1_000_000, "ms", 0.25),
    )
]

if __name__ == "__main__":
    print(json.dumps(load_once(*sys.argv[1:])))
