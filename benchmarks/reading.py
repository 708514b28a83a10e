"""Time and peak memory of loading CSV files, beside pandas.

    python benchmarks/reading.py [ROWS]

Each load runs in a fresh process, and its memory is the rise in that process's peak after the imports.
pandas 3.1 reads on several threads and tuilab on one, so processor time is compared beside the clock's.
"""

import resource
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np

REPEATS = 3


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


def wordy(rows: int):
    """As `messy`, with a different text in every row of the last column."""
    return messy(rows).assign(note=[f'order "{i}"' for i in np.random.default_rng(2).permutation(rows)])


def reader(name: str):
    if name == "pandas":
        from pandas import read_csv

        return read_csv
    from tuilab.readers import load

    load("engel")  # The readers are imported on first use.
    return load


def peak_megabytes() -> float:
    # On Linux, ru_maxrss starts from the parent's peak, and /proc does not.
    status = Path("/proc/self/status")
    if status.exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def load_once(name: str, path: str) -> None:
    read = reader(name)
    before = np.array([time.perf_counter(), time.process_time(), peak_megabytes()])
    read(path)
    print(*[time.perf_counter(), time.process_time(), peak_megabytes()] - before)


def measure(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The least (seconds, processor seconds, megabytes) of tuilab and of pandas, run in turn."""
    runs = [
        [subprocess.check_output([sys.executable, __file__, name, path]).split() for name in ("tuilab", "pandas")]
        for _ in range(REPEATS)
    ]
    ours, theirs = np.array(runs, float).min(axis=0)
    return ours, theirs


def main(rows: int) -> None:
    print(f"{'file':24}{'tuilab':>18}{'pandas':>18}{'clock':>8}{'cpu':>8}{'memory':>8}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for make, size in ((clean, rows // 10), (clean, rows), (precise, rows), (messy, rows), (wordy, rows)):
            make(size).to_csv(path, index=False)
            ours, theirs = measure(path)
            figures = "".join(f"{seconds:9.2f} s{megabytes:4.0f} MB" for seconds, _, megabytes in (ours, theirs))
            ratios = "".join(f"{ratio:7.2f}x" for ratio in ours / theirs)
            print(f"{f'{make.__name__} {size:,} x 10':24}{figures}{ratios}")
        clean(506, 14).to_csv(path, index=False)
        ours, theirs = (
            min(timeit.repeat(lambda read=read: read(path), number=1, repeat=200))
            for read in map(reader, ("tuilab", "pandas"))
        )
        print(f"{'clean 506 x 14':24}{1e3 * ours:15.2f} ms{1e3 * theirs:15.2f} ms{ours / theirs:7.2f}x")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        load_once(*sys.argv[1:])
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
