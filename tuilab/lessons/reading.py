"""From a TOML file to a Lesson."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tuilab.engine import TuilabError
from tuilab.engine.errors import nearest
from tuilab.engine.settings import Value
from tuilab.engine.text import literal
from tuilab.keeping.toml_files import as_settings, located, read_toml
from tuilab.lessons.lesson import Lesson, Step
from tuilab.lessons.wording import placeholders

# Fifty times the longest bundled lesson. A larger file is data that was named by mistake.
MOST_BYTES = 500_000
LESSON_KEYS = ("title", "about", "experiments", "step")
WORDS, PLACES = ("title", "text", "ask", "answer"), ("screen", "view", "chart", "knob")

Keys = dict[str, Value]


@contextmanager
def blamed_on(place: str) -> Iterator[None]:
    """Begin any mistake's message with where it was made."""
    try:
        yield
    except TuilabError as error:
        first, *others = error.args
        raise TuilabError(f"{place}: {first}", *others) from None


def read(path: Path) -> Lesson:
    """Only the file's shape is checked here, so that listing lessons is quick."""
    if path.stat().st_size > MOST_BYTES:
        raise TuilabError(f"{path} is over {MOST_BYTES:,} bytes, too large for a lesson. Name a lesson's TOML file.")
    written = read_toml(path, 'title = "A first line"')
    with blamed_on(str(path)):
        for key in written:
            if key not in LESSON_KEYS:
                raise TuilabError(f"A lesson has no {key} at its top level. {nearest(key, LESSON_KEYS)}")
        tables, named = written.get("step"), written.get("experiments", {})
        if not (isinstance(tables, list) and tables and all(isinstance(table, dict) for table in tables)):
            raise TuilabError("A lesson needs steps. Begin each with the line [[step]].")
        if not (isinstance(named, dict) and all(isinstance(table, dict) for table in named.values())):
            raise TuilabError('The lines under [experiments] read: line = { data = "boston", formula = "MEDV ~ RM" }')
        title, about = _words(written, "title") or literal(path.stem), _words(written, "about")
    experiments: dict[str, Keys] = {}
    for name, table in named.items():
        with blamed_on(f"{path}, experiment {name}"):
            experiments[name] = _resolved(table, experiments, path.parent)
    steps, keys = [], Keys()
    for number, table in enumerate(tables, 1):
        with blamed_on(f"{path}, step {number}"):
            if own := {key: value for key, value in table.items() if key not in WORDS + PLACES}:
                # With neither like nor data, the keys change the experiment of the step before.
                keys = (keys if own.keys().isdisjoint(("like", "data")) else {}) | _resolved(
                    own, experiments, path.parent
                )
            steps.append(_step(table, keys, experiments))
    return Lesson(path.stem, title, about, tuple(steps))


def _words(table: Mapping[str, Any], key: str) -> str:
    """As one harmless line."""
    if not isinstance(words := table.get(key, ""), str):
        raise TuilabError(f"The {key} must be text in quotes, not {words!r}.")
    return literal(" ".join(words.split()))


def _resolved(table: Mapping[str, Any], experiments: Mapping[str, Keys], folder: Path) -> Keys:
    """The table's keys over those of the experiment that it is `like`."""
    keys = as_settings(table)
    for key, value in keys.items():
        if not isinstance(value, Value) or (key in ("like", "data", "formula") and not isinstance(value, str)):
            raise TuilabError(f"The value of {key} cannot be {value!r}. Give one value, with any text in quotes.")
    if keys.get("data") == "-":
        raise TuilabError("A lesson cannot read standard input. Put the data in a file beside it.")
    if "data" in keys:
        keys["data"] = located(keys["data"], folder.absolute())
    if "formula" in keys:
        keys["formula"] = " ".join(line.strip() for line in keys["formula"].splitlines())
    like = keys.pop("like", None)
    return keys if like is None else _named(like, experiments) | keys


def _named(name: str, experiments: Mapping[str, Keys]) -> Keys:
    if name not in experiments:
        advice = nearest(name, experiments) if experiments else "Name it under [experiments]."
        raise TuilabError(f"No experiment above is called {name}. {advice}")
    return experiments[name]


def _step(table: Mapping[str, Any], keys: Keys, experiments: Mapping[str, Keys]) -> Step:
    said: dict[str, Any] = {key: words for key in WORDS + PLACES if (words := _words(table, key))}
    for key, example in (("title", "A first line"), ("text", "Heavier cars use more fuel.")):
        if not said.get(key):
            raise TuilabError(f'The step needs its {key}, as in: {key} = "{example}"')
    for key, example in (("data", "autompg"), ("formula", "mpg ~ weight")):
        if not keys.get(key):
            raise TuilabError(f'The step needs its {key}, as in: {key} = "{example}"')
    quoted = {each.variant for key in WORDS[1:] for each in placeholders(said.get(key, ""))} - {""}
    return Step(
        **said,
        data=str(keys["data"]),
        formula=str(keys["formula"]),
        settings={key: value for key, value in keys.items() if key not in ("data", "formula")},
        variants={name: _named(name, experiments) for name in sorted(quoted)},
    )
