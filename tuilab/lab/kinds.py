"""Changing one column's kind, as an edit of the reading settings."""

import csv
import io

from tuilab.engine import Column
from tuilab.engine.table import Kind
from tuilab.lab.draft import Draft
from tuilab.readers.overrides import KIND_SETTINGS, items

NEXT_KIND: dict[Kind, Kind] = {
    "numeric": "categorical",
    "categorical": "text",
    "text": "numeric",
    "date": "categorical",
}


def with_next_kind(draft: Draft, column: Column) -> Draft:
    """Numbers, categories, text, and then back to the reader's own choice."""
    chosen = {setting: items(str(draft.values.get(setting, ""))) for setting in KIND_SETTINGS}
    was_chosen = any(column.name in names for names in chosen.values())
    wanted = None if was_chosen and column.kind != "categorical" else NEXT_KIND[column.kind]
    for setting, kind in KIND_SETTINGS.items():
        names = [name for name in chosen[setting] if name != column.name] + [column.name] * (kind == wanted)
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(names)
        draft = draft.changed(setting, line.getvalue() or None)
    return draft
