"""The names of the bundled sets and the generators, and what datasets/catalogue.toml says of each."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple


class Entry(NamedTuple):
    """A name that `load` knows."""

    name: str
    title: str
    about: str
    generated: bool


def catalogue() -> list[Entry]:
    """The bundled sets, then the generators. No data is read."""
    return [Entry(name, each["title"], each["about"], "file" not in each) for name, each in descriptions().items()]


def folder() -> Path:
    """datasets/ is inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / "datasets" if (package / "datasets").is_dir() else package.parent / "datasets"


@cache
def descriptions() -> dict[str, dict[str, Any]]:
    import tomllib

    return tomllib.loads((folder() / "catalogue.toml").read_text(encoding="utf-8"))
