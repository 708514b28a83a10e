"""A lesson and its steps, as plain values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tuilab.engine import Experiment
from tuilab.engine.settings import Value
from tuilab.lessons.wording import Placeholder, filled


class Filled(NamedTuple):
    """A step's words with no placeholders left. Each is one paragraph of Markdown."""

    text: str
    ask: str
    answer: str


@dataclass(frozen=True)
class Step:
    """`settings` are the flat keys besides `data` and `formula`.

    `variants` are the other experiments that the words quote, by name, each with all of its flat keys.
    """

    title: str
    text: str
    data: str
    formula: str
    settings: Mapping[str, Value] = field(default_factory=dict)
    ask: str = ""
    answer: str = ""
    screen: str = "train"
    view: str = ""
    chart: str = ""
    knob: str = ""
    variants: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)

    def experiment(self, variant: str = "") -> Experiment:
        own = {"data": self.data, "formula": self.formula, **self.settings}
        return Experiment.from_settings(self.variants[variant] if variant else own)

    def filled(self, figure: Callable[[Placeholder], str]) -> Filled:
        return Filled(*(filled(words, figure) for words in (self.text, self.ask, self.answer)))


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    about: str
    steps: tuple[Step, ...]


def unworked(step: Step) -> Filled:
    """The words at once, with … for each figure."""
    return step.filled(lambda _: "…")
