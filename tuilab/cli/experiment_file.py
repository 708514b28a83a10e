"""An experiment's settings, read from TOML."""

import tomllib
from pathlib import Path
from typing import Any

from tuilab.catalogue import descriptions
from tuilab.engine import TuilabError
from tuilab.engine.settings import declared
from tuilab.engine.validation import VALIDATIONS


def read_settings(path: Path, overrides: dict[str, Any]) -> dict[str, Any]:
    """The file's keys under the overrides. A relative data path starts from the file's own folder."""
    try:
        written = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise TuilabError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise TuilabError(f'{path} is not TOML in UTF-8: {error}. Its lines read: formula = "y ~ x"') from None
    settings = {name.lower().replace("-", "_"): value for name, value in written.items()}
    if len(settings) < len(written):
        raise TuilabError(f"{path} gives one setting twice, spelled in two ways. Remove one.")
    for name, value in settings.items():
        if isinstance(value, dict):
            raise TuilabError(f"{path} has a [{name}] section, but its settings must all stand at the top level.")
    # A flag that chooses a way to validate replaces the file's, and the settings that went with it.
    schemes = [list(declared(scheme)) for scheme in VALIDATIONS.values()]
    for own in schemes:
        if own and own[0] in overrides and (own[0] not in settings or not str(overrides[own[0]])[:1].isdigit()):
            settings = {name: value for name, value in settings.items() if not any(name in keys for keys in schemes)}
    if isinstance(data := settings.get("data"), str) and data != "-":
        beside = path.parent / Path(data).expanduser()
        if beside.is_file() or data.casefold() not in descriptions():
            settings["data"] = str(beside)
    return settings | overrides
