"""The lessons that come with tuilab, and the way to a lecturer's own."""

import os
from functools import cache
from pathlib import Path

from tuilab.engine import TuilabError
from tuilab.engine.errors import nearest
from tuilab.lessons.checking import check
from tuilab.lessons.lesson import Lesson
from tuilab.lessons.reading import read

FOLDER = Path(__file__).parent / "course"
NAMES = (
    "tour",
    "least-squares",
    "gradient-descent",
    "validation",
    "overfitting",
    "regularisation",
    "features",
    "logistic",
    "correlation",
    "multiple-regression",
    "glm",
    "trees",
    "rbf",
    "rbf-training",
)


def catalogue() -> list[Lesson]:
    """In teaching order."""
    return [_bundled(name) for name in NAMES]


def find(name_or_path: str | os.PathLike[str]) -> Lesson:
    """A bundled lesson, or else a file, which is checked against its data."""
    name = os.fspath(name_or_path)
    if name.casefold() in NAMES:
        return _bundled(name.casefold())
    path = Path(os.path.expanduser(name))
    if not os.path.isfile(path):
        if path.suffix or path.parent.name or os.path.isdir(path):
            raise TuilabError(f"There is no file {name}. Name a lesson's TOML file, or see `tuilab lesson --list`.")
        raise TuilabError(f"There is no lesson {name}. {nearest(name, NAMES)}")
    lesson = read(path)
    check(lesson, str(path))
    return lesson


@cache
def _bundled(name: str) -> Lesson:
    return read(FOLDER / f"{name}.toml")
