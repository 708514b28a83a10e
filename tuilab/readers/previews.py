"""How a file that is not UTF-8 reads in the common encodings, for the user to choose between."""

import gzip
import unicodedata
from pathlib import Path
from typing import NamedTuple

from tuilab.readers.files import GZIP

COMMON = {
    "cp1252": "Windows, Western",
    "cp1250": "Windows, Central European",
    "cp1251": "Windows, Cyrillic",
    "utf-16": "Excel's Unicode text",
}
SEARCHED_BYTES = 20_000_000
BYTES_BEFORE, BYTES_SHOWN = 12, 200


class Preview(NamedTuple):
    encoding: str
    about: str
    text: str


def previews(path: Path) -> list[Preview]:
    """The first stretch that is not ASCII, which is where encodings differ; for UTF-16, the start."""
    with path.open("rb") as raw:
        start = (gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP) else raw).read(SEARCHED_BYTES)
    odd = max(start.decode("ascii", "replace").find("\ufffd"), 0)
    first = max(start.rfind(b"\n", 0, odd) + 1, odd - BYTES_BEFORE)
    stretches = {encoding: start[0 if encoding == "utf-16" else first :][:BYTES_SHOWN] for encoding in COMMON}
    texts = {encoding: stretch.decode(encoding, "replace") for encoding, stretch in stretches.items()}
    # A misreading can give any character at all, and those of no width would shift the row.
    return [
        Preview(each, about, "".join(c if unicodedata.category(c)[0] in "LNPS" else " " for c in texts[each]).strip())
        for each, about in COMMON.items()
    ]
