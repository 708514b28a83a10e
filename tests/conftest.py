import os
import signal

import pytest

# As in the command. Threads that spin while they wait make small fits several times slower on a busy machine.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A run in the background ignores Ctrl+C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own runs."""
    monkeypatch.setenv("TUILAB_HOME", str(tmp_path_factory.mktemp("home")))
