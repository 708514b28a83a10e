"""The user's data folder, and writing files so that a crash or a full disk leaves no broken one."""

import os
import secrets
import threading
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from tuilab.engine import TuilabError

HOME_VARIABLE = "TUILAB_HOME"
LONGEST_WAIT_SECONDS = 1.5

_writing = threading.Lock()


def home() -> Path:
    """Where runs and unfinished work are kept. It may not exist yet."""
    if given := os.environ.get(HOME_VARIABLE):
        return Path(given).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("tuilab")


def write_atomically(path: Path, text: str, *, private: bool, overwrite: bool) -> None:
    """The file appears whole or not at all. A `private` one, and the folder made for it, are for the user alone."""
    if not overwrite and os.path.lexists(path):
        raise TuilabError(f"{path} exists already, and was left as it is.")
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        if private:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if path.exists() and not path.is_file():
            raise TuilabError(f"{path} is not an ordinary file. Choose another name.")
        mode = 0o600 if private else path.stat().st_mode & 0o777 if path.exists() else 0o666
        with _writing:
            try:
                with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
                    file.write(text.encode("utf-8", "backslashreplace"))
                    file.flush()
                    os.fsync(file.fileno())
                if not private:
                    # The umask may have taken rights from the file that is replaced, such as a group's to write.
                    with suppress(OSError):
                        draft.chmod(path.stat().st_mode & 0o777)
                os.replace(draft, path)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise TuilabError(f"Cannot write {path}: {error.strerror}.") from None


def exit_between_writes(status: int) -> NoReturn:
    """End the process from any thread, at once unless a file is being written."""
    _writing.acquire(timeout=LONGEST_WAIT_SECONDS)
    os._exit(status)
