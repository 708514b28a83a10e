"""What a predictor may be able to tell of itself, besides its predictions. Reports and charts ask by protocol."""

from typing import NamedTuple, Protocol, runtime_checkable

from tuilab.engine.arrays import Floats
from tuilab.engine.design import Design


class Branch(NamedTuple):
    """A node of a tree. `condition` leads to it from its parent, and `outcome` is what it predicts."""

    depth: int
    condition: str
    rows: int
    outcome: str
    leaf: bool


@runtime_checkable
class Branching(Protocol):
    def branches(self, design: Design, most: int) -> list[Branch]:
        """The nodes depth first, in the columns' own units. Of more than `most`, those nearest the root."""

    def rules(self, design: Design, most: int) -> list[Branch]:
        """The `most` leaves with most rows, each with all its conditions merged into one."""


@runtime_checkable
class Ranking(Protocol):
    def importances(self, design: Design) -> dict[str, float]:
        """Each input's share of the error that the model removes."""


@runtime_checkable
class Radial(Protocol):
    @property
    def centres(self) -> Floats:
        """(units, terms), in the terms' own units."""

    @property
    def coverage(self) -> str:
        """A few words on how well the units' widths cover the training rows."""

    def bumps(self, X: Floats) -> Floats:
        """(rows, units): each unit's output times its weight."""
