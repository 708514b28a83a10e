"""A table as the lab shows it. Rows are made on demand, so a million cost no more than ten."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tuilab.engine.text import literal, width

WIDEST_COLUMN = 24


class Cell(NamedTuple):
    text: str
    ink: str = "plain"


Row = Sequence[str | Cell]
Pieces = list[tuple[str, str]]  # stretches of text, each with its ink
Paragraph = str | tuple[str, str] | Pieces


@dataclass(frozen=True)
class Sheet:
    """The first column stays in view. Columns in `left` are set to the left, the others right or centred."""

    header: Sequence[str] = ()
    count: int = 0
    row: Callable[[int], Row] = lambda _: ()
    widths: Sequence[int] = ()
    left: Sequence[int] = (0,)
    centred: bool = False
    elastic: bool = False  # the last column is a remark, which is cut to whatever room is left

    @classmethod
    def of(
        cls, header: Sequence[str], rows: Sequence[Row], left: Sequence[int] = (0,), widest: int = WIDEST_COLUMN
    ) -> "Sheet":
        return cls(
            header, len(rows), rows.__getitem__, column_widths([header, *rows] if header else rows, widest), left
        )

    @property
    def span(self) -> int:
        """The width of a bordered grid that shows every column whole."""
        return sum(self.widths) + 2 * len(self.widths) + 2

    @classmethod
    def listing(cls, items: Sequence[str]) -> "Sheet":
        return cls.of([], [[item] for item in items], widest=60)


def column_widths(rows: Sequence[Row], widest: int) -> list[int]:
    texts = ([cell if isinstance(cell, str) else cell.text for cell in column] for column in zip(*rows, strict=True))
    return [min(widest, max(width(literal(text)) for text in column)) for column in texts]
