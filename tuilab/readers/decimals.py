"""Parse many plain decimals such as -12.5 at once, to the same bits as `float`.

A cell's characters are held as one to three 64-bit words, and eight digits become a number in three
multiplications. `numpy.loadtxt` is slower, most of all on long numbers, and stops at a gap or a decimal comma.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tuilab.engine.arrays import Floats, Indices, Mask
from tuilab.readers.cells import LARGEST_PLAIN
from tuilab.readers.fields import MARGIN, Bytes

Words = NDArray[np.uint64]
ZERO, MINUS, PLUS = b"0-+"
# With more places, a decimal can lie too near halfway between two floats for `_quotient` to tell.
MOST_PLACES = 20
POWERS = np.array([float(10**k) for k in range(MOST_PLACES + 1)])
# These two have an entry for no mark, and then one for each number k of places after the mark.
TENTHS = np.array([0.0, *(0.1 / 10**k for k in range(MARGIN))])
EXCESS = np.array([0, *(9 * 10**k % 2**64 for k in range(MARGIN))], np.uint64)


def plain_decimals(data: Bytes, starts: Indices, ends: Indices, mark: str) -> Floats:
    """The value of each `data[start:end]` that has the form -12.5 or 1.25e+01, and NaN for the others.

    Also NaN: leading zeros, more than 19 digits or 20 places, and a size from LARGEST_PLAIN. Shapes: (n,).
    """
    negative = data.take(starts) == MINUS
    starts = starts + negative
    ends, exponents = _without_exponents(data, starts, ends)
    number, places, wrong = _significands(data, ends, ends - starts, mark)
    wrong |= (data.take(starts) == ZERO) & (data[1:].take(starts, mode="clip") - ZERO < 10) & (ends - starts > 1)
    places -= exponents
    wrong |= (places < 0) | (places > MOST_PLACES)
    values = _quotient(number, POWERS.take(places, mode="clip"))
    wrong |= values >= LARGEST_PLAIN
    values *= 1 - 2 * negative.view(np.int8)
    values[wrong] = np.nan
    return values


def _without_exponents(data: Bytes, starts: Indices, ends: Indices) -> tuple[Indices, Indices | int]:
    """Where each cell's digits end, and the exponent after them, if it is written as C does: e-05."""
    found = data.take(ends - 4) | 0x20 == ord("e")
    if not found.any():
        return ends, 0
    sign, tens, units = data.take(ends - 3), data.take(ends - 2) - ZERO, data.take(ends - 1) - ZERO
    found &= (ends - starts > 4) & ((sign == MINUS) | (sign == PLUS)) & (tens < 10) & (units < 10)
    sizes = ((10 * tens + units) * found).astype(np.intp)
    return ends - 4 * found, np.where(sign == MINUS, -sizes, sizes)


def _significands(data: Bytes, ends: Indices, sizes: Indices, mark: str) -> tuple[Words, Indices, Mask]:
    """Each cell's digits as a whole number, how many of them follow the mark, and which cells are no decimal."""
    count = min(max(1, (int(sizes.max()) + 7) // 8), MARGIN // 8)
    words = _digits(data, ends, sizes, count)
    characters = words.view(np.uint8)
    is_mark = characters == ord(mark) ^ ZERO
    marks = is_mark.view("<u8")
    characters *= ~is_mark
    wrong = np.bitwise_or.reduce((characters > 9).view("<u8")) != 0
    mark_count = np.bitwise_count(marks).sum(axis=0, dtype=np.uint8)
    wrong |= (mark_count > 1) | (sizes <= mark_count) | (sizes > 8 * count)

    # In two's complement, -m sets the bits from the mark's upwards: 8 for it and for each later character.
    after = np.bitwise_count(-marks) >> 3
    after += (after > 0) * np.arange(8 * count - 8, -1, -8, dtype=np.uint8)[:, None]
    from_mark = after.max(axis=0).astype(np.intp)

    number, *lower = _eight_digits(words)
    if count == 3:
        # 19 digits fit in 64 bits. With the mark among them they wrap round, and back as it is removed.
        wrong |= number > np.where((from_mark > 0) & (from_mark < 20), 9999, 999).view(np.uint64)
    whole = number.view(np.int64).astype(float)
    for eight in lower:
        number = number * 10**8 + eight
        whole = whole * 1e8 + eight.view(np.int64)
    # The mark was read as a 0, so the whole part stands ten times too high, and less than 0.1 trails it.
    whole *= TENTHS.take(from_mark)
    whole += 0.4
    wrong |= whole > 1e14
    number -= np.minimum(whole, 1e14).astype(np.int64).view(np.uint64) * EXCESS.take(from_mark)
    return number, from_mark - mark_count, wrong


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
    if number.max() <= LARGEST_PLAIN:
        return number.view(np.int64) / powers
    quotient = number / powers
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
