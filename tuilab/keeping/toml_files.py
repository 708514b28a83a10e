"""What experiment files and lessons share: TOML whose keys are settings, and whose data lies beside it."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tuilab.catalogue import descriptions
from tuilab.engine import TuilabError


def read_toml(path: Path, example: str) -> dict[str, Any]:
    """`example` is a line that such a file could have."""
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise TuilabError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise TuilabError(f"{path} is not text in UTF-8. Save it in that encoding.") from None
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise TuilabError(f"{path} is not TOML: {error}. Its lines read: {example}") from None


def as_settings(table: Mapping[str, Any]) -> dict[str, Any]:
    """With each key as Python spells it, so that `Max-Depth` is `max_depth`."""
    settings = {key.lower().replace("-", "_"): value for key, value in table.items()}
    if len(settings) < len(table):
        raise TuilabError("One setting is given twice, spelled in two ways. Remove one.")
    return settings


def located(data: str, folder: Path) -> str:
    """The data that a file in this folder means. As everywhere, a file wins over a bundled set of the same name."""
    beside = folder / os.path.expanduser(data)
    return data if data == "-" or (data.casefold() in descriptions() and not beside.is_file()) else str(beside)
