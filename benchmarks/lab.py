"""Times the lab under a pseudo-terminal, from a key's being written to the last byte of its answer."""

import argparse
import os
import re
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.samples import as_columns, noisy, scratch
from benchmarks.terminal import DOWN, LEFT, RIGHT, Terminal, status

ENDLESS = ("--solver", "gd", "--tolerance", "0", "--max-steps", "1000000000", "--learning-rate", "0.001")
# With so small a rate both charts move all the while.
TRAINING = ("autompg", "mpg ~ poly(weight, 2)", *ENDLESS)
SIZES = ((80, 24), (140, 40))
SLOW_LINK = 32_000


def lab(*arguments, **options):
    """With a data folder of its own, which has no experiment to resume."""
    return Terminal(*arguments, TUILAB_HOME=tempfile.mkdtemp(prefix=".", dir=scratch().name), **options)


def data_file(rows, columns):
    path = Path(scratch().name, f"{rows}x{columns}.csv")
    if not path.exists():
        named = as_columns(*noisy(rows, columns))
        np.savetxt(path, np.column_stack(list(named.values())), "%.6g", ",", header=",".join(named), comments="")
    return path


def answered(terminal, key, condition):
    """In milliseconds."""
    terminal.until(lambda: not terminal.read(0))
    sent = terminal.send(key)
    return 1e3 * (terminal.until(condition) - sent)


def first_frames():
    """Until each shows what can be acted on: the list of data sets, and the list of files."""
    starts = {"tuilab": (lab, "type a path")}
    if visidata := shutil.which("vd"):
        starts["VisiData"] = (partial(Terminal, scratch().name, program=visidata), "506x13.csv")
    data_file(506, 13)
    times = {name: [] for name in starts}
    for _ in range(9):
        for name, (start, text) in starts.items():
            with start() as terminal:
                times[name].append(1e3 * (terminal.sees(text) - terminal.started))
            time.sleep(0.3)
    told = "; ".join(f"{name} {np.median(each):.0f} ms" for name, each in times.items())
    yield "first frame, median", told, "no later than VisiData"


def start_training(terminal):
    terminal.sees("398 rows")
    terminal.send("r")
    terminal.sees("MSE by step")


def knob_choices(terminal, count):
    """The time to paint the next knob, and the one before, at chance moments between frames."""
    times = []
    for turn, pause in enumerate(np.random.default_rng(0).uniform(0.03, 0.13, count)):
        terminal.watch(pause)
        key, text = ("k", "▸ learning rate") if turn % 2 else ("j", "▸ degree")
        times.append(answered(terminal, key, lambda text=text: text in terminal.line(terminal.screen.lines - 2)))
    return times


def while_training():
    for size in SIZES:
        at = "at {}x{}".format(*size)
        with lab(*TRAINING, size=size) as terminal:
            start_training(terminal)
            yield f"output while training {at}", f"{terminal.watch(6) / 6e3:.0f} KB/s", "50 KB/s"
            terminal.send("g ")
            yield (
                f"key to paint {at}, 95th percentile",
                f"{np.percentile(knob_choices(terminal, 60), 95):.0f} ms",
                "50 ms",
            )
            times = []
            for _ in range(7):
                times.append(
                    answered(terminal, "\x03", lambda: "cancelled" in terminal.line(terminal.screen.lines - 3))
                )
                terminal.watch(0.4)
                terminal.send("r")
                terminal.sees("training")
                terminal.watch(0.6)
            yield f"cancel {at}, worst of 7", f"{max(times):.0f} ms", "100 ms"
        with lab(*TRAINING, size=size, rate=SLOW_LINK) as terminal:
            start_training(terminal)
            terminal.watch(1)
            yield f"key to paint at 32 KB/s {at}, worst of 40", f"{max(knob_choices(terminal, 40)):.0f} ms", "300 ms"


def knob_turns():
    for columns in (10, 50):
        with lab(data_file(20_000, columns), "--model", "ridge", "--alpha", "0.2") as terminal:

            def score():
                return re.findall(r"converged .*RMSE (\S+)", terminal.line(21))

            terminal.sees("20,000 rows")
            terminal.send("r")
            terminal.until(score)
            times = []
            for key in ([RIGHT] * 5 + [LEFT] * 5) * 2:
                terminal.watch(0.4)
                before = score()
                times.append(answered(terminal, key, lambda before=before: score() not in ([], before)))
        figure = f"{np.median(times):.0f} ms, worst {max(times):.0f}"
        yield f"knob turn to chart and 10-fold score, ridge 20,000x{columns}, median", figure, "100 ms"


def million_rows():
    with lab(data_file(1_000_000, 10)) as terminal:
        terminal.sees("1,000,000 rows", "y by x0")
        times = []
        for column in range(1, 10):
            terminal.sees("Pearson")
            times.append(answered(terminal, DOWN, lambda column=column: f"y by x{column}" in terminal.text))
        yield "a million rows: the next column's charts, median", f"{np.median(times):.0f} ms", "50 ms"
        terminal.send("v")
        terminal.sees("1/1,000,000")
        times = []
        for key in ["\x1b[6~"] * 20 + ["G"] + ["\x1b[5~"] * 20:
            terminal.watch(0.05)
            before = terminal.line(22)
            times.append(answered(terminal, key, lambda before=before: terminal.line(22) != before))
        yield "a million rows: scroll a page, 95th percentile", f"{np.percentile(times, 95):.0f} ms", "50 ms"


def idle():
    with lab("autompg") as terminal:
        terminal.sees("398 rows")
        terminal.send("r")
        terminal.sees("5 shows the results")
        terminal.watch(1)

        def seconds():
            return sum(int(ticks) for pid in terminal.family() for ticks in status(pid)[11:13]) / os.sysconf(
                "SC_CLK_TCK"
            )

        before, written = seconds(), terminal.watch(10)
        yield "idle for 10 s", f"{written} bytes, {10 * (seconds() - before):.1f}% of a core", "none"


def main():
    parts = {each.__name__: each for each in (first_frames, while_training, knob_turns, million_rows, idle)}
    parser = argparse.ArgumentParser("python -m benchmarks.lab", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"only these, of: {' '.join(parts)}")
    names = parser.parse_args().parts or parts
    print("| In the lab | Measured | Target |\n| --- | --- | --- |")
    for name in names:
        for row in parts[name]():
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
