"""An experiment's settings, read from TOML."""

from pathlib import Path
from typing import Any

from tuilab.engine import TuilabError
from tuilab.engine.experiment import CV_WORDS
from tuilab.engine.settings import declared
from tuilab.engine.validation import VALIDATIONS
from tuilab.keeping.toml_files import as_settings, located, read_toml


def read_settings(path: Path, overrides: dict[str, Any]) -> dict[str, Any]:
    """The file's keys under the overrides. A relative data path starts from the file's own folder."""
    settings = as_settings(read_toml(path, 'formula = "y ~ x"'))
    for name, value in settings.items():
        if isinstance(value, dict):
            raise TuilabError(f"{path} has a [{name}] section, but its settings must all stand at the top level.")
    if isinstance(data := settings.get("data"), str):
        settings["data"] = located(data, path.parent)
    elif isinstance(data, list):
        settings["data"] = [located(each, path.parent) if isinstance(each, str) else each for each in data]
    return {name: value for name, value in settings.items() if not _gives_way(name, value, overrides)} | overrides


def _gives_way(name: str, value: Any, overrides: dict[str, Any]) -> bool:
    """Whether a file's key belongs to another way to validate than the flags do.

    A number of folds suits several, so `--cv 5` leaves a file's group column in place, and `--cv loo` does not.
    """
    schemes = [declared(scheme).keys() for scheme in VALIDATIONS.values()]
    keys = {key for scheme in schemes for key in scheme}
    flags = keys & overrides.keys()
    if name not in keys or not flags:
        return False
    stands_alone = _names_a_scheme(overrides.get("cv", "")) or (name == "cv" and _names_a_scheme(value))
    return stands_alone or not any({name, *flags} <= scheme for scheme in schemes)


def _names_a_scheme(cv: Any) -> bool:
    """In a sweep, `cv` is a list."""
    return all(str(each).strip().casefold() in CV_WORDS for each in (cv if isinstance(cv, list) else [cv]))
