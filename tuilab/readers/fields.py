"""Find the cells of a regular block of text with array operations, making no Python object for each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tuilab.engine.arrays import Indices, Mask

Bytes = NDArray[np.uint8]
LINE_FEED, TAB, SPACE, QUOTE = b'\n\t "'
# Room before the first cell, so that a window of fixed size can end at any cell's end.
MARGIN = 24


@dataclass(frozen=True)
class Fields:
    """The cell in row i of column j is `data[starts[j, i] : ends[j, i]]`, in UTF-8, without outer quotes.

    `lines` has the line on which each row starts, counted from 0, and then the number of lines.
    """

    data: Bytes
    starts: Indices
    ends: Indices
    lines: Indices

    def texts(self, chosen: Mask) -> list[str]:
        """The chosen cells, column by column."""
        positions = np.flatnonzero(chosen)
        if not len(positions):
            return []
        starts = self.starts.take(positions)
        sizes = self.ends.take(positions) - starts + 1
        stops = np.cumsum(sizes)
        joined = self.data.take(np.repeat(starts - stops + sizes, sizes) + np.arange(stops[-1]))
        joined[stops - 1] = ord("\r")  # Decoding has turned all others into line feeds.
        return joined[:-1].tobytes().decode(errors="surrogatepass").replace('""', '"').split("\r")

    def rows(self, rows: Indices) -> list[list[str]]:
        chosen = np.zeros(self.starts.shape, bool)
        chosen[:, rows] = True
        texts = self.texts(chosen)
        return [texts[i :: len(rows)] for i in range(len(rows))]


def regular_fields(text: str, delimiter: str, width: int) -> Fields | None:
    """The cells, if each row has `width` of them and quotes only ever enclose a whole cell.

    A space as the delimiter stands for any run of blanks. Every row may end in one delimiter too many.
    """
    if not text or not delimiter.isascii():
        return None
    data = np.frombuffer(b"0" * (MARGIN - 1) + b"\n" + text.encode(errors="surrogatepass"), np.uint8)
    line_ends = data == LINE_FEED
    breaks = line_ends | (data == ord(delimiter))
    if delimiter == " ":
        breaks |= data == TAB
    lines = np.arange(np.count_nonzero(line_ends))
    if '"' in text:
        quotes, positions, outside = _quotes_and_breaks(data, breaks)
        if not _enclose_cells(quotes, breaks):
            return None
        if line_ends[enclosed := positions[~outside]].any():
            lines = np.flatnonzero(outside[line_ends[positions]])
            line_ends[enclosed] = False
        positions = positions[outside]
    else:
        positions = np.flatnonzero(breaks)
    starts, ends = positions[:-1] + 1, positions[1:]
    rows = len(lines) - 1
    if delimiter == " ":
        filled = starts < ends
        starts, ends = starts[filled], ends[filled]
    spare = len(ends) == rows * (width + 1) and bool((starts == ends)[width :: width + 1].all())
    if len(ends) != rows * (width + spare):
        return None
    starts, ends = starts.reshape(rows, -1), ends.reshape(rows, -1)
    if delimiter == " ":
        row_ends = np.flatnonzero(line_ends)
        even = (row_ends[:-1] < starts[:, 0]).all() and (ends[:, -1] <= row_ends[1:]).all()
    else:
        even = line_ends[ends[:, -1]].all()
    if not even:
        return None
    starts, ends = starts.T[:width].copy(), ends.T[:width].copy()
    if '"' in text:
        quoted = data.take(starts) == QUOTE
        starts += quoted
        ends -= quoted
    if " " in text:
        starts += (data.take(starts) == SPACE) & (starts < ends)
    return Fields(data, starts, ends, lines)


def _quotes_and_breaks(data: Bytes, breaks: Mask) -> tuple[Indices, Indices, Mask]:
    """The positions of each, and which breaks have an even number of quotes before them."""
    either = np.flatnonzero(breaks | (data == QUOTE))
    is_quote = data.take(either) == QUOTE
    others = np.flatnonzero(~is_quote)
    # Before the k-th break, at place `others[k]`, stand k breaks, and the rest are quotes.
    return either.compress(is_quote), either.take(others), (others - np.arange(len(others))) & 1 == 0


def _enclose_cells(quotes: Indices, breaks: Mask) -> bool:
    """Whether every quote opens a cell, closes one, or is half of a doubled quote inside one."""
    if len(quotes) % 2:
        return False
    opening, closing = quotes[::2], quotes[1::2]
    doubled = closing[:-1] + 1 == opening[1:]
    opens = breaks[opening - 1] | np.append(False, doubled)
    closes = breaks[closing + 1] | np.append(doubled, False)
    return bool(opens.all() and closes.all())
