"""A program under a real pseudo-terminal, with the screen that it draws. The tests of the lab use it too."""

import os
import select
import signal
import sys
import time
from pathlib import Path

import pexpect
import pyte

TUILAB = str(Path(sys.executable).parent / "tuilab")
DOWN, RIGHT, LEFT = "\x1b[B", "\x1b[C", "\x1b[D"
UNSET = ("NO_COLOR", "COLORTERM", "LC_ALL", "LC_CTYPE", "PYTHONIOENCODING", "COLUMNS", "LINES", "TUILAB_THEME")


class Terminal:
    """With a `rate`, output is read no faster than so many bytes a second, as over a slow link.

    `arrived` is when the bytes last put on the screen were read.
    """

    def __init__(self, *arguments, program=TUILAB, size=(80, 24), rate=None, before=None, **variables):
        usual = {name: value for name, value in os.environ.items() if name not in UNSET}
        environment = usual | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | variables
        self.screen = pyte.Screen(*size)
        self.stream, self.output, self.rate = pyte.ByteStream(self.screen), b"", rate
        self.started = self.arrived = time.perf_counter()
        self.process = pexpect.spawn(
            program, list(map(str, arguments)), env=environment, dimensions=size[::-1], preexec_fn=before
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if not self.process.ptyproc.fileobj.closed and self.process.isalive():
            self.process.kill(signal.SIGKILL)
        self.process.close(force=True)

    @property
    def text(self):
        return "\n".join(self.line(y) for y in range(self.screen.lines))

    def line(self, y):
        return "".join(self.screen.buffer[y][x].data for x in range(self.screen.columns))

    def send(self, keys):
        os.write(self.process.child_fd, keys if isinstance(keys, bytes) else keys.encode())
        return time.perf_counter()

    def resize(self, width, height):
        self.screen.resize(height, width)
        self.process.setwinsize(height, width)

    def read(self, seconds):
        """Take what comes within this time, and tell whether anything did."""
        if not select.select([self.process.child_fd], [], [], seconds)[0]:
            return False
        try:
            data = os.read(self.process.child_fd, 512 if self.rate else 2**20)
        except OSError:
            time.sleep(min(seconds, 0.01))
            return False
        self.arrived = time.perf_counter() + (len(data) / self.rate if self.rate else 0)
        self.output += data
        self.stream.feed(data)
        time.sleep(max(0, self.arrived - time.perf_counter()))
        return True

    def watch(self, seconds):
        """The bytes written over this time."""
        before, end = len(self.output), time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self.read(left)
        return len(self.output) - before

    def until(self, condition, seconds=40):
        end = time.perf_counter() + seconds
        while not condition():
            if time.perf_counter() > end:
                raise AssertionError(f"Waited in vain. The screen is:\n{self.text}")
            self.read(0.02)
        return self.arrived

    def sees(self, *texts):
        return self.until(lambda: all(text in self.text for text in texts))

    def family(self):
        """The ids of the process and its children."""
        pid = self.process.pid
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        return [pid, *(int(child) for each in lists for child in each.read_text().split())]


def status(pid):
    """The fields of a process's /proc stat from its state on, or none once it has ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []
    return [] if fields[0] == "Z" else fields
