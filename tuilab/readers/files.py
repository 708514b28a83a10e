"""Open a file or standard input, and hand it to the reader that its content calls for."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

from tuilab.engine.errors import TuilabError
from tuilab.engine.source import Source
from tuilab.engine.table import Table
from tuilab.readers import limits
from tuilab.readers.blocks import BLOCK_BYTES, Block, blocks
from tuilab.readers.overrides import check_settings

GZIP = b"\x1f\x8b"
# xlsx and ods are zip files; xls is a compound document.
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
OTHER_FORMATS = {
    b"PAR1\x15": "a Parquet file",
    b"ARROW1\0": "an Arrow file",
    b"SQLite format 3": "an SQLite database",
    b"%PDF-": "a PDF document",
    b"\x89HDF": "an HDF5 file",
    b"\x93NUMPY": "a NumPy array",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"$FL2@": "an SPSS file",
    b"<stata_dta>": "a Stata file",
    b"X\n\0\0\0": "an R data file",
    b"RDX3\nX": "an R data file",
    b"BZh91AY": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
}
ARFF_START = re.compile(r"(?i)(?:\s*+(?:%|```).*+)*+\s*+@(?:relation|attribute)\s")
MARKUP_START = re.compile(r'(?i)\s*+(?:(?P<json>(?:\[\s*)?\{\s*"|\[\s*\[)|<(?:\?xml|!doctype|html|table))')

Progress = Callable[[float], None]


def read_file(path: Path | None, source: Source, progress: Progress | None = None) -> Table:
    """The table in a file, or on standard input if `path` is None. Every error names the file."""
    name = path.name if path else "standard input"
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(path.open("rb")) if path else _standard_input()
            return _read(stream, name, source, progress)
    except TuilabError as error:
        raise type(error)(f"Cannot read {name}. {error}") from None
    except OSError as error:
        cause = f"{error.strerror or error}. Check the path, and that you may read the file."
    except MemoryError:
        cause = "It does not fit in the memory that is free. Keep fewer rows or columns in the file."
    raise TuilabError(f"Cannot read {name}. {cause}")


def _standard_input() -> BinaryIO:
    if sys.stdin is None or sys.stdin.isatty():
        raise TuilabError("Nothing is piped in. Give a path, or pipe a table: cat data.csv | tuilab describe -")
    return sys.stdin.buffer


def _read(stream: BinaryIO, name: str, source: Source, progress: Progress | None) -> Table:
    if not stream.seekable() or stream.tell():
        stream = _copied(stream)
    size = stream.seek(0, os.SEEK_END)
    limits.check_size(size, limits.MOST_BYTES)
    if _start(stream).startswith(GZIP):
        stream, size = _unzipped(stream)
    start = _start(stream)
    if start.startswith(WORKBOOKS):
        from tuilab.readers.workbook import read_workbook

        check_settings(source, "a workbook")
        return read_workbook(stream, name, source)
    for signature, what in OTHER_FORMATS.items():
        if start.startswith(signature):
            raise TuilabError(f"It is {what}, which tuilab does not read. Save the table as CSV.")

    def chunks() -> Iterator[bytes]:
        while chunk := stream.read(BLOCK_BYTES):
            yield chunk
            if progress:
                progress(stream.tell() / max(size, stream.tell()))

    return _read_text(blocks(chunks(), source.encoding), size, name, source)


def _read_text(text: Iterator[Block], size: int, name: str, source: Source) -> Table:
    first = next(text, None)
    if first is None:
        raise TuilabError("It is empty, with no rows. Check that it was saved or downloaded in full.")
    if ARFF_START.match(first.text):
        from tuilab.readers.arff import read_arff

        check_settings(source, "an ARFF file")
        return read_arff(chain([first], text), name, source)
    if markup := MARKUP_START.match(first.text):
        what = "JSON" if markup["json"] else "a web page or XML"
        raise TuilabError(f"It is {what}, which tuilab does not read. Save the table as CSV.")
    from tuilab.readers.delimited import read_delimited

    check_settings(source, "a text file")
    return read_delimited(chain([first], text), size, name, source)


def _start(stream: BinaryIO) -> bytes:
    stream.seek(0)
    start = stream.read(16)
    stream.seek(0)
    return start


def _copied(pipe: BinaryIO) -> BinaryIO:
    copy = io.BytesIO()
    while chunk := pipe.read(BLOCK_BYTES):
        copy.write(chunk)
        limits.check_size(copy.tell(), limits.MOST_BYTES)
    return copy


def _unzipped(stream: BinaryIO) -> tuple[BinaryIO, int]:
    """The content and its size, which is counted first so that too much is refused before any is kept."""
    import gzip
    import zlib

    content = gzip.GzipFile(fileobj=stream, mode="rb")
    try:
        size = content.seek(limits.MOST_BYTES + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise TuilabError("Its gzip data is damaged or cut short. Download or compress it again.") from None
    limits.check_size(size, limits.MOST_BYTES)
    return cast(BinaryIO, content), size
