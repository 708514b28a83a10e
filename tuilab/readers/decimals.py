"""Parse many plain decimals such as -12.5 at once, to the same bits as `float`.

A cell's characters are held as one to three 64-bit words, and eight digits become a number in three
multiplications (Lemire, "Number parsing at a gigabyte per second", 2021). `numpy.loadtxt` takes two to
four times as long, and stops at the first gap.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tuilab.engine.arrays import Floats, Indices
from tuilab.readers.cells import LARGEST_PLAIN
from tuilab.readers.fields import MARGIN, Bytes

Words = NDArray[np.uint64]
ZERO, MINUS = b"0-"
# With more places, a decimal can lie too near halfway between two floats for `_quotient` to tell.
MOST_PLACES = 20
# These tables have an entry for no mark, and then one for each number k of places after the mark.
POWERS = np.array([1.0, *(float(10**k) for k in range(MARGIN))])
TENTHS = np.array([0.0, *(0.1 / 10**k for k in range(MARGIN))])
# With the mark read as a 0, the whole part stands 10 times too high: 9 * 10^k of it must go.
EXCESS = np.array([0, *(9 * 10**k % 2**64 for k in range(MARGIN))], np.uint64)
# Three words hold 24 digits, of which 19 always fit in 64 bits.
MOST_IN_THIRD_WORD = 999


def plain_decimals(data: Bytes, starts: Indices, ends: Indices, mark: str) -> Floats:
    """The value of each `data[start:end]`; NaN unless it is digits, with a minus sign and a `mark` at most.

    Also NaN: leading zeros, more than 19 digits, and a size from LARGEST_PLAIN. Shapes: (n,) for all.
    """
    negative = data.take(starts) == MINUS
    starts = starts + negative
    sizes = ends - starts
    count = min(max(1, (int(sizes.max()) + 7) // 8), MARGIN // 8)
    words = _digits(data, ends, sizes, count)

    characters = words.view(np.uint8)
    is_mark = characters == ord(mark) ^ ZERO
    marks = is_mark.view("<u8")
    characters *= ~is_mark
    wrong = np.bitwise_or.reduce((characters > 9).view("<u8")) != 0
    mark_count = np.bitwise_count(marks).sum(axis=0, dtype=np.uint8)
    wrong |= (mark_count > 1) | (sizes <= mark_count) | (sizes > 8 * count)
    wrong |= (data.take(starts) == ZERO) & (data[1:].take(starts, mode="clip") - ZERO < 10) & (sizes > 1)

    # In two's complement, -m sets every bit from the mark's upwards: 8 for it and for each later character.
    after = np.bitwise_count(-marks) >> 3
    after += (after > 0) * np.arange(8 * count - 8, -1, -8, dtype=np.uint8)[:, None]
    marked_places = after.max(axis=0).astype(np.intp)

    eights = _eight_digits(words)
    number = eights[0]
    if count == 3:
        wrong |= (number > MOST_IN_THIRD_WORD) | (marked_places > MOST_PLACES + 1)
    for lower in eights[1:]:
        number = number * 10**8 + lower
    # The digit in the mark's place is 0, so the quotient is a whole number plus less than 0.1.
    whole = number.astype(float)
    whole *= TENTHS.take(marked_places)
    whole += 0.4
    wrong |= whole > 1e14
    number -= whole.astype(np.int64).view(np.uint64) * EXCESS.take(marked_places)
    powers = POWERS.take(marked_places)
    values = number.view(np.int64) / powers if count == 1 else _quotient(number, powers)
    wrong |= values >= LARGEST_PLAIN
    values *= 1 - 2 * negative.view(np.int8)
    values[wrong] = np.nan
    return values


def _digits(data: Bytes, ends: Indices, sizes: Indices, count: int) -> Words:
    """Shape (count, n): the end of each cell, with 0 to 9 for digits and 0 for what precedes the cell."""
    size = 8 * count
    windows = np.ndarray(len(data) - size + 1, f"V{size}", data, strides=(1,))
    words = np.ascontiguousarray(windows[ends - size].view("<u8").reshape(-1, count).T)
    words ^= int.from_bytes(b"0" * 8)
    words &= _masks(count).take(sizes, axis=1, mode="clip")
    return words


@cache
def _masks(count: int) -> Words:
    """Column k keeps the last k bytes of `count` words."""
    keep = np.arange(8 * count) >= np.arange(8 * count, -1, -1)[:, None]
    return (keep * np.uint8(255)).view("<u8").T.copy()


def _eight_digits(words: Words) -> Words:
    """Join neighbouring digits, then pairs, then fours, in place."""
    for lane, base, bits in (("<u2", 10, 8), ("<u4", 100, 16), ("<u8", 10_000, 32)):
        lanes = words.view(lane)
        lanes *= (base << bits) + 1
        lanes >>= bits
    return words


def _quotient(number: Words, powers: Floats) -> Floats:
    """number / powers, correctly rounded although `number` may have more bits than a float.

    The rounded quotient is corrected by its remainder, which Dekker's product gives exactly.
    """
    quotient = number / powers
    if number.max() <= LARGEST_PLAIN:
        return quotient
    high = (number >> 11).view(np.int64) * 2048.0
    low = (number & 0x7FF).view(np.int64)
    (q1, q2), (p1, p2) = _halves(quotient), _halves(powers)
    product = quotient * powers
    error = ((q1 * p1 - product) + q1 * p2 + q2 * p1) + q2 * p2
    return quotient + ((high - product + low) - error) / powers


def _halves(values: Floats) -> tuple[Floats, Floats]:
    """Two parts of 26 bits each, whose products are exact."""
    scaled = values * (2.0**27 + 1)
    upper = scaled - (scaled - values)
    return upper, values - upper
