"""Random tables in random dialects read back, and random bytes never end in a traceback."""

import contextlib
import csv
import io
import os
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from tests.readers.contents import contents
from tuilab.engine.errors import TuilabError
from tuilab.readers import files

SEEDS = range(int(os.environ.get("TUILAB_SEEDS", "8")))
SAMPLES = sorted(path for path in (Path(__file__).parents[1] / "inputs").iterdir() if path.stat().st_size < 5000)
LABELS = ["red", "dark blue", "a, b", 'say "hi"', "x;y", "two\nlines", "Žluť", "晴れ", "None", "3 of 4", "a|b", "#tag"]
PIECES = [*'\n\n\r\t ,,;|""\'#%{}?-.0179e\0', "NA", "é", "\ufeff", "@data", "1,5", "2024-13-01", "9" * 30, "1e999"]


def random_column(draw, rows, mark):
    """Values, and how each is written."""
    kind = draw.choice(["whole", "rounded", "precise", "labels", "dates"])
    if kind == "labels":
        values = draw.choices(["green", *draw.sample(LABELS, 3)], k=rows)
        values[-1] = values[-2] = "green"
        return values, values
    if kind == "dates":
        days = [datetime(1990, 1, 1, tzinfo=UTC) + timedelta(draw.randrange(20_000)) for _ in range(rows)]
        pattern = draw.choice(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%Y-%m-%dT%H:%M:%S"])
        return [day.timestamp() for day in days], [day.strftime(pattern) for day in days]
    places = {"whole": 0, "rounded": 2, "precise": 40}[kind]
    values = [round(draw.gauss(0, 1) * 10 ** draw.randint(-6, 7), places) for _ in range(rows)]
    return values, [repr(value).removesuffix(".0").replace(".", mark) for value in values]


def random_file(draw):
    rows, mark = draw.choice([5, 12, 150]), draw.choice("..,")
    gap, share = draw.choice(["", "NA", "?", "#N/A"]), draw.choice([0, 0.15])
    expected, written = {}, []
    for j in range(draw.randint(2, 6)):
        name = draw.choice(["x", "rain mm ", "Größe", "a/b "]) + str(j)
        values, texts = random_column(draw, rows, mark)
        lost = [j > 0 and i < rows - 2 and draw.random() < share for i in range(rows)]
        expected[name] = [None if gone else value for gone, value in zip(lost, values, strict=True)]
        written.append([name, *(gap if gone else text for gone, text in zip(lost, texts, strict=True))])
    text = io.StringIO()
    text.write(draw.choice(["", "", "\ufeff", "# made for a test\n", "\n\n", "Results\n\n"]))
    csv.writer(
        text,
        delimiter=draw.choice(",;\t|"),
        lineterminator=draw.choice(["\n", "\r\n"]),
        quoting=draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(zip(*written, strict=True))
    return text.getvalue(), expected


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_table_reads_back_wherever_its_blocks_end(read, monkeypatch, seed):
    draw = random.Random(seed)
    for _ in range(25):
        text, expected = random_file(draw)
        monkeypatch.setattr(files, "BLOCK_BYTES", draw.choice([37, 500, 1 << 18]))

        assert contents(read(text)) == expected, text[:600]


def damaged(draw):
    if draw.random() < 0.1:
        return draw.choice([b"", b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"]) + draw.randbytes(draw.randrange(99))
    if draw.random() < 0.4:
        return "".join(draw.choices(PIECES, k=draw.randrange(40))).encode()
    content = bytearray(draw.choice(SAMPLES).read_bytes())
    for _ in range(draw.randint(1, 5)):
        start = draw.randrange(min(len(content), draw.choice([60, 9999])) + 1)
        content[start : start + draw.choice([0, 1, 9])] = draw.choice(PIECES).encode()
    return bytes(content)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_bytes_give_a_sound_table_or_a_message(read, seed):
    draw = random.Random(seed)
    choices = [{"header_row": 2}, {"header_row": "none"}, {"separator": "space"}, {"decimal": "comma"}]
    choices += [{"as_dates": "*"}, {"as_numbers": "*"}, {"as_categories": "*"}, {"uneven_rows": "pad"}]
    loaded = 0
    for _ in range(150):
        with contextlib.suppress(TuilabError):
            table = read(damaged(draw), **draw.choice(choices + [{}] * 8))
            loaded += 1
            assert len(table) > 0
            assert len(table.names) == len(table.columns)
            for column in table.columns:
                assert len(column.values) == len(table)
                assert column.values.max() < len(column.levels) if column.coded else not np.isinf(column.values).any()
    assert loaded > 10
