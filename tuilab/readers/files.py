"""Read a comma-separated or ARFF file."""

import csv
from pathlib import Path

import numpy as np

from tuilab.engine.roles import with_role
from tuilab.engine.source import Source
from tuilab.engine.table import Column, Table


def read_file(path: Path, source: Source) -> Table:
    lines = path.read_text(encoding=source.encoding).splitlines()
    lines = [line for line in lines if line.strip() and not line.startswith("%")]
    declared = {}
    if lines[0].lower().startswith("@relation"):
        attributes = [line.split(None, 2)[1:] for line in lines if line.lower().startswith("@attribute")]
        names = [name for name, _ in attributes]
        declared = {n: [s.strip() for s in t.strip("{} ").split(",")] for n, t in attributes if "{" in t}
        rows = list(csv.reader(line for line in lines if not line.startswith("@")))
    else:
        names, *rows = csv.reader(lines)
    columns = (
        _column(n, cells, declared.get(n)) for n, cells in zip(names, zip(*rows, strict=True), strict=True)
    )
    return Table(tuple(map(with_role, columns)), name=path.name)


def _column(name: str, cells: tuple[str, ...], levels: list[str] | None) -> Column:
    gaps = ("", "?", "NA")
    if levels is None:
        try:
            return Column(name, "numeric", np.array([np.nan if c in gaps else float(c) for c in cells]))
        except ValueError:
            levels = sorted(set(cells) - set(gaps))
    codes = {level: code for code, level in enumerate(levels)}
    return Column(name, "categorical", np.array([codes.get(c, -1) for c in cells]), tuple(levels))
