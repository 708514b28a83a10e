"""Settings declared once, as dataclass fields; flags, form rows and file keys are made from them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from numbers import Real
from typing import Any, Self, cast

from tuilab.engine.errors import TuilabError, listed

Value = bool | int | float | str
SWITCH_WORDS = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


@dataclass(frozen=True)
class Condition:
    """When a setting has an effect: a test of its owner's values, and the same in words."""

    holds: Callable[[Mapping[str, Any]], bool]
    words: str

    @classmethod
    def on(cls, name: str, *words: str) -> Self:
        """That the setting `name` is one of these words."""
        return cls(lambda values: values[name] in words, f"with {name} {' or '.join(words)}")


@dataclass(frozen=True)
class Setting:
    """What one setting accepts. `type` is None where it takes nothing but its `words`."""

    default: Value
    help: str
    type: type[Value] | None
    words: tuple[str, ...] = ()
    at_least: float = -math.inf
    at_most: float = math.inf
    above: float = -math.inf
    below: float = math.inf
    when: Condition | None = None
    names_column: bool = False
    name: str = ""

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")

    @property
    def title(self) -> str:
        """The label at the start of a sentence."""
        return self.label.upper() if self.name == "cv" else self.label.capitalize()

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def accepts(self) -> str:
        """The allowed values, in words."""
        if self.type is bool:
            return "on or off"
        if self.type is None:
            return listed(self.words, most=20, last="or")
        bounds = {
            "above": self.above,
            "at least": self.at_least,
            "below": self.below,
            "at most": self.at_most,
        }
        limits = " and ".join(f"{word} {bound:,.12g}" for word, bound in bounds.items() if math.isfinite(bound))
        noun = {int: "a whole number", float: "a number", str: "text"}[self.type]
        phrase = f"{noun} {'of ' if limits.startswith('at') else ''}{limits}".strip()
        return f"{phrase}, or {listed(self.words, most=20, last='or')}" if self.words else phrase

    def applies(self, values: Mapping[str, Any]) -> bool:
        return self.when is None or self.when.holds(values)

    def parse(self, given: object) -> Value:
        """The value meant by what was typed, read from a file or passed from Python."""
        word = given.strip().casefold() if isinstance(given, str) else None
        if word is not None and word in self.words:
            return word
        if self.type is bool and (_is_switch(given) or word in SWITCH_WORDS):
            return SWITCH_WORDS[word] if word else bool(given)
        if self.type is str and isinstance(given, str):
            return given
        if self.type is str and (text := _as_list(given)) is not None:
            return text
        if self.type in (int, float) and self._allows(value := _as_float(given)):
            return int(value) if self.type is int else value
        raise TuilabError(f"{self.title} must be {self.accepts}, not {given!r}.")

    def _allows(self, value: float) -> bool:
        in_range = self.above < value < self.below and self.at_least <= value <= self.at_most
        return in_range and (self.type is float or value.is_integer())


def _is_switch(given: object) -> bool:
    """Python's bool or NumPy's, which is known by name because the lab's first frame does not wait for NumPy."""
    return type(given).__name__ == "bool"


def _as_list(given: object) -> str | None:
    """A number, or a list of numbers and words, as it would be typed: 3, 17, "a, b"."""
    items = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(item, str | Real) and not isinstance(item, bool) for item in items):
        return None
    return ",".join('"' + text.replace('"', '""') + '"' if {*text} & {*',"'} else text for text in map(str, items))


def _as_float(given: object) -> float:
    if isinstance(given, bool) or not isinstance(given, str | Real):
        return math.nan
    try:
        return float(given)
    except (ValueError, OverflowError):
        return math.nan


def setting(default: Value, help: str, type: type[Value] | None = None, **details: Any) -> Any:
    """Declare a dataclass field as a setting. `details` are further fields of `Setting`."""
    return field(default=default, metadata={"setting": Setting(default, help, type, **details)})


def _declared(owner: type["Settings"]) -> dict[str, Setting]:
    """The settings of a class by name, in the order of declaration."""
    return {f.name: replace(f.metadata["setting"], name=f.name) for f in fields(owner) if f.metadata}


# mypy does not see that a dataclass type is hashable.
declared = cast(Callable[[type["Settings"]], dict[str, Setting]], cache(_declared))


@dataclass(frozen=True)
class Settings:
    """A frozen value whose settings are checked when it is made, whichever interface made it."""

    def __post_init__(self) -> None:
        known = declared(type(self))
        for name, value in self.changed().items():
            object.__setattr__(self, name, known[name].parse(value))
        for name in self.changed():
            when = known[name].when
            if when and not when.holds(vars(self)):
                raise TuilabError(f"{known[name].title} has an effect only {when.words}.")

    def changed(self) -> dict[str, Value]:
        """The settings that differ from their defaults."""
        values = vars(self)
        return {
            name: values[name]
            for name, declaration in declared(type(self)).items()
            if type(values[name]) is not type(declaration.default) or values[name] != declaration.default
        }

    def with_setting(self, name: str, value: Value) -> Self:
        """The same but for this setting. Any other that then has no effect goes back to its default."""
        values = vars(self) | {name: value}
        idle = {other: each.default for other, each in declared(type(self)).items() if not each.applies(values)}
        return replace(self, **(idle | {name: value}))

    @classmethod
    def taking(cls, values: dict[str, Any], **others: Any) -> Self:
        """An instance made from its own keys, which are removed from `values`."""
        return cls(**{name: values.pop(name) for name in declared(cls) if name in values}, **others)
