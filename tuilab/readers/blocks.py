"""Decode bytes into blocks of whole lines, so that a large file is never in memory as text."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from tuilab.engine.errors import TuilabError
from tuilab.readers import limits

# Small enough for the cells of one block to stay in the processor's cache.
BLOCK_BYTES = 1 << 19
ENCODING_ADVICE = "Name its encoding with --encoding, such as utf-16, cp1252, cp1250 or cp1251."


class WrongEncoding(TuilabError):
    """The bytes are not text in the encoding given."""


class Block(NamedTuple):
    """Lines that each end in a line feed, and the number of the first."""

    line: int
    text: str


def blocks(chunks: Iterable[bytes], encoding: str) -> Iterator[Block]:
    decoder = io.IncrementalNewlineDecoder(_decoder(encoding), translate=True)
    line, rest = 1, ""
    for chunk in chain(chunks, [b""]):
        try:
            text = rest + decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                before = error.object[: error.start]
                line += max(before.count(b"\n"), before.count(b"\r"))
            raise WrongEncoding(f"Line {line} is not {encoding} text. {ENCODING_ADVICE}") from None
        if line == 1:
            text = text.lstrip("\ufeff")
            if 4 * text.count("\0", 0, 200) > len(text[:200]):
                raise WrongEncoding(f"Line 1 is full of zero bytes, so it is not {encoding} text. {ENCODING_ADVICE}")
        if not chunk and (text := text.removesuffix("\x1a")):  # The end-of-file mark of DOS.
            text += "\n"
        end = text.rfind("\n") + 1
        text, rest = text[:end], text[end:]
        if len(rest) > limits.MOST_LINE_CHARACTERS:
            raise TuilabError(
                f"Line {line} is longer than the limit of {limits.MOST_LINE_CHARACTERS:,} characters. "
                "Save the table with one row on each line."
            )
        if text:
            yield Block(line, text)
            # Several times as fast as str.count.
            line += int(np.count_nonzero(np.frombuffer(text.encode(errors="replace"), np.uint8) == ord("\n")))
            limits.check_shape(line - 1, 1)


def joined(text: Iterable[Block], least: int) -> Iterator[Block]:
    """The same lines, in blocks of at least so many characters."""
    waiting: list[Block] = []
    for block in chain(text, [None]):
        waiting += [block] if block else []
        if waiting and (block is None or sum(len(part.text) for part in waiting) >= least):
            yield Block(waiting[0].line, "".join(part.text for part in waiting))
            waiting = []


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)  # Unlike the look-up below, this refuses codecs that are not for text.
        return codecs.getincrementaldecoder(encoding)()
    except (LookupError, ValueError):
        raise TuilabError(f"There is no encoding {encoding!r}. {ENCODING_ADVICE}") from None
