"""The lab as a process under a pseudo-terminal: hang-ups, signals, poor terminals, and two labs at once."""

import base64
import os
import re
import signal
import subprocess
import sys
import termios
import time
from functools import partial
from pathlib import Path

import pytest

from benchmarks.terminal import TUILAB, Terminal, status
from tuilab.keeping.store import Store

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Processes are watched through /proc.")

ENDLESS = ("autompg", "mpg ~ weight", "--solver", "gd", "--tolerance", "0", "--max-steps", "1000000000")
INPUTS = Path(__file__).parents[1] / "inputs"


def training(terminal):
    terminal.sees("1 Data")
    terminal.send("r")
    terminal.sees("MSE by step")
    return terminal.family()


def wait_for_the_end(family):
    end = time.monotonic() + 10
    while any(map(status, family)) and time.monotonic() < end:
        time.sleep(0.02)
    assert len(family) == 3 and not any(map(status, family))


@pytest.mark.parametrize("handling", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_hang_up_ends_every_process_and_the_next_lab_offers_the_experiment(handling):
    with Terminal(*ENDLESS, before=partial(signal.signal, signal.SIGHUP, handling)) as terminal:
        family = training(terminal)
        terminal.process.ptyproc.fileobj.close()
        wait_for_the_end(family)
    assert not list(Path(os.environ["TUILAB_HOME"]).rglob("*.part"))
    with Terminal() as terminal:
        terminal.sees("Press R to resume")
        terminal.send("R3")
        terminal.sees("autompg · mpg ~ weight · linear by gd", "stopping", "1000000000")
        terminal.until(lambda: "resume" not in terminal.text)


@pytest.mark.parametrize(("number", "code"), [(None, 0), (signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_quitting_or_a_signal_during_a_fit_restores_the_terminal(number, code):
    with Terminal(*ENDLESS) as terminal:
        family = training(terminal)
        terminal.process.kill(number) if number else terminal.send("q")
        terminal.until(lambda: not terminal.read(0.05) and not terminal.process.isalive())
        wait_for_the_end(family)
        modes = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", terminal.output))
        assert [modes[mode] for mode in (b"25", b"1049", b"1000", b"1003", b"1006")] == [b"h", b"l", b"l", b"l", b"l"]
        assert termios.tcgetattr(terminal.process.child_fd)[3] & termios.ECHO
        assert terminal.process.exitstatus == code
    assert len(list(Path(os.environ["TUILAB_HOME"]).glob("drafts/*.json"))) == (number is not None)


def test_a_killed_lab_leaves_no_child():
    with Terminal(*ENDLESS) as terminal:
        family = training(terminal)
        terminal.process.kill(signal.SIGKILL)
        wait_for_the_end(family)


def test_stray_bytes_and_tiny_sizes_are_survived_and_an_idle_lab_writes_nothing():
    with Terminal(*ENDLESS) as terminal:
        training(terminal)
        terminal.send(b"\xff\xc3")
        for size in ((1, 1), (12, 3), (200, 60), (80, 24)):
            terminal.resize(*size)
            terminal.watch(0.2)
        terminal.send("\x03")
        terminal.sees("cancelled", "Space pause")
        terminal.until(lambda: not terminal.watch(1))


@pytest.mark.parametrize("variables", [{"LC_ALL": "C"}, {"PYTHONIOENCODING": "latin-1"}, {"TERM": "linux"}])
def test_where_unicode_cannot_be_shown_all_is_ascii(variables):
    with Terminal(INPUTS / "wide_and_long_names.csv", **variables) as terminal:
        terminal.sees("1 Data")
        terminal.send("r")
        terminal.sees("folds", "+--", "held-out RMSE")
        assert terminal.output.isascii()


@pytest.mark.parametrize(
    ("variables", "colours"), [({"TERM": "screen"}, rb"[34]8;"), ({"NO_COLOR": "1"}, rb"[349][0-8][;m]")]
)
def test_with_few_colours_focus_selection_and_series_differ_in_shape(variables, colours):
    with Terminal("autompg", **variables) as terminal:
        terminal.sees("╔", "╭", "cylinders")
        assert [terminal.screen.buffer[y][3].reverse for y in (4, 5)] == [True, False]
        terminal.send("r")
        terminal.sees("● train", "+ held out")
        assert not re.search(rb"\x1b\[(\d+;)*" + colours, terminal.output)


def test_coefficients_are_copied_through_the_terminal_with_a_file_on_offer():
    with Terminal("autompg", "mpg ~ weight") as terminal:
        terminal.sees("1 Data")
        terminal.send("Ecoef\rcopy\r")
        terminal.sees("If it does not paste, E saves it")
        copied = base64.b64decode(re.search(rb"\x1b]52;c;(.*?)\a", terminal.output)[1]).decode()
        assert "weight,-0.0076766" in copied


def test_two_labs_keep_their_own_experiments_and_share_their_runs():
    with Terminal("autompg") as first:
        first.sees("398 rows")
        with Terminal("penguins") as second:
            second.sees("344 rows")
            assert "resume" not in second.text
            for terminal in (first, second):
                terminal.send("r")
            second.until(lambda: first.read(0) is not None and len(Store().listing().runs) == 2)
            second.send("q")
        first.send("6")
        first.sees("linear on penguins", "linear on autompg", "autompg · mpg ~")


def test_without_a_terminal_the_headless_commands_are_named():
    ended = subprocess.run([TUILAB, "autompg"], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert ended.returncode == 2 and "needs a terminal" in ended.stderr and "tuilab fit" in ended.stderr


def test_the_first_frame_needs_no_numpy():
    code = "import sys, tuilab.cli.lab, tuilab.app; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
