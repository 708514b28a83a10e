"""Changing one column's kind, as an edit of the reading settings."""

import csv
import io

from tuilab.engine import Column
from tuilab.engine.table import Kind
from tuilab.lab.draft import Draft
from tuilab.readers.overrides import KIND_SETTINGS, items

KINDS: tuple[Kind, ...] = ("numeric", "categorical", "text")


def with_next_kind(draft: Draft, column: Column) -> Draft:
    """Numbers if any level is one, categories, text, and then back to the reader's own choice."""
    chosen = {setting: items(str(draft.values.get(setting, ""))) for setting in KIND_SETTINGS}
    was_chosen = any(column.name in names for names in chosen.values())
    has_numbers = any(character.isdigit() for level in column.levels[:1000] for character in level)
    ahead = KINDS[KINDS.index(column.kind) + 1 :] if was_chosen and column.kind in KINDS else KINDS[not has_numbers :]
    wanted = next((kind for kind in ahead if kind != column.kind), None)
    for setting, kind in KIND_SETTINGS.items():
        names = [name for name in chosen[setting] if name != column.name] + [column.name] * (kind == wanted)
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(names)
        draft = draft.changed(setting, line.getvalue() or None)
    return draft
