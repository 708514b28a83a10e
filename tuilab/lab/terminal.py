"""What the terminal can show, how fast it is written to, and what happens when it goes away."""

import os
import select
import signal
import sys
import threading
import time

from tuilab.keeping.home import exit_between_writes

FEW_COLOURS = ("", "dumb", "ansi", "linux", "screen", "tmux", "xterm", "xterm-color", "xterm-16color", "rxvt")
# Animation stays below this rate, so that on a link of 32 KB/s no frames queue up ahead of the answer to a key.
BYTES_A_SECOND = 20_000
HUNG_UP = 128 + signal.SIGHUP


def usual_theme() -> str:
    name = os.environ.get("TERM", "")
    few = (name in FEW_COLOURS or name.startswith("vt")) and not os.environ.get("COLORTERM")
    return "plain" if few or os.environ.get("NO_COLOR") else "dark"


def shows_unicode() -> bool:
    """With no locale named at all, as is common over SSH, the terminal is taken to be a modern one."""
    # In the C locale Python turns to UTF-8 and sets LC_CTYPE itself, so neither of those can be asked.
    names = ("LC_ALL", "LANG") if sys.flags.utf8_mode else ("LC_ALL", "LC_CTYPE", "LANG")
    locale = next(filter(None, map(os.environ.get, names)), "utf")
    # The Linux console's fonts have no braille.
    return all("utf" in name.lower() for name in (locale, sys.stdout.encoding)) and os.environ.get("TERM") != "linux"


class Link:
    """The line to the terminal, which is `clear` if a slow one would by now have carried all that was sent."""

    def __init__(self) -> None:
        self._clear_at = 0.0

    def carry(self, text: str) -> None:
        now = time.monotonic()
        # What keys ask for is drawn regardless, and should not hold up the animation for long afterwards.
        self._clear_at = min(max(self._clear_at, now) + len(text.encode("utf-8", "replace")) / BYTES_A_SECOND, now + 1)

    @property
    def clear(self) -> bool:
        return time.monotonic() >= self._clear_at


def exit_on_hang_up() -> None:
    """SIGHUP may be ignored or never sent, so the terminal itself is watched too."""

    def watch() -> None:
        poll = select.poll()
        poll.register(sys.stdin, select.POLLHUP)
        poll.poll()
        exit_between_writes(HUNG_UP)

    signal.signal(signal.SIGHUP, lambda *_: exit_between_writes(HUNG_UP))
    threading.Thread(target=watch, daemon=True).start()
