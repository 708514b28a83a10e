"""The numbers of an experiment that can be turned, and the trail of errors that turning leaves."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from tuilab.engine import Table
from tuilab.engine.curves import DEGREE, Point
from tuilab.engine.degrees import degree_of, with_degree
from tuilab.engine.formula.terms import Formula
from tuilab.engine.models.linear import Linear
from tuilab.engine.settings import Setting, Value, declared
from tuilab.engine.solvers.descent import Descent
from tuilab.lab.draft import Draft, Entry
from tuilab.lab.turning import turned

# These tell most when turned, so they come first. The others follow in the order of the Model screen.
FAVOURITES = ("learning_rate", "alpha", "degree", "max_depth", "trees", "centres", "width", "hidden", "l1_ratio")


class Knob(NamedTuple):
    setting: Setting
    value: Value

    @property
    def name(self) -> str:
        return self.setting.name

    @property
    def of_the_solver(self) -> bool:
        """Whether it changes the way to the answer, rather than the answer."""
        return self.name in declared(Descent)

    def turned(self, direction: int, chosen: Mapping[str, float]) -> Value:
        """The next number. From auto, that is the one next to what auto chose."""
        start = chosen.get(self.name, self.value) if isinstance(self.value, str) else self.value
        value = turned(self.setting, start, direction)
        return self.value if isinstance(value, str) else value


@dataclass(frozen=True, eq=False)
class Panel:
    """A draft with its formula as read against the table, or None if that has a mistake."""

    draft: Draft
    table: Table
    formula: Formula | None

    @cached_property
    def knobs(self) -> list[Knob]:
        numeric = [entry for entry in self._entries if entry.setting.type in (int, float) and not entry.error]
        found = [Knob(entry.setting, entry.meant) for entry in numeric if entry.setting.name != "header_row"]
        if self.formula and issubclass(self.draft.model_type, Linear):
            degree = degree_of(self.formula, self.table)
            found += [Knob(DEGREE, degree)] if degree else []
        return sorted(found, key=lambda knob: (*FAVOURITES, knob.name).index(knob.name))

    def with_value(self, name: str, value: Value | None) -> Draft:
        """None is the default."""
        if name != DEGREE.name:
            return self.draft.changed(name, value)
        assert self.formula
        degree = int(DEGREE.parse(DEGREE.default if value is None else value))
        return replace(self.draft, formula=str(with_degree(self.formula, self.table, degree)))

    def apart_from(self, knob: Knob) -> Hashable:
        """The same for drafts that differ in nothing but this knob."""
        formula = self.with_value(knob.name, 2).formula
        others = {e.setting.name: e.meant for e in self._entries if e.meant != e.setting.default}
        return knob.name, self.draft.data, formula, frozenset((others | {knob.name: ""}).items())

    @cached_property
    def _entries(self) -> list[Entry]:
        return [*self.draft.entries(), *self.draft.source_entries(self.table.name)]


class Trails:
    """The scores of past runs, filed under each of their knobs."""

    def __init__(self) -> None:
        self._trails: dict[Hashable, dict[Value, Point]] = {}

    def add(self, panel: Panel, point: Point) -> None:
        for knob in panel.knobs:
            if not isinstance(knob.value, str):
                self._trails.setdefault(panel.apart_from(knob), {})[knob.value] = point._replace(value=knob.value)

    def along(self, panel: Panel, knob: Knob) -> list[Point]:
        return list(self._trails.get(panel.apart_from(knob), {}).values())
