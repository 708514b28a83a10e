"""Names, paths, pipes, encodings and limits."""

import gzip
import io
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.readers.contents import contents
from tuilab.engine.errors import TuilabError
from tuilab.engine.source import Source
from tuilab.readers import files, limits, load

TEXT = "town,n\nBath,1\nPlzeň,2\n"
TABLE = {"town": ["Bath", "Plzeň"], "n": [1, 2]}


def test_a_file_wins_over_a_bundled_name_and_a_folder_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "engel").write_text(TEXT, encoding="utf-8")
    (tmp_path / "anscombe").mkdir()

    assert (len(load("engel")), len(load("anscombe"))) == (2, 11)


def test_a_path_may_start_at_home_and_a_source_takes_further_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "towns.csv").write_text(TEXT, encoding="cp1250")
    table = load(Source("~/towns.csv"), encoding="cp1250")

    assert (table.name, contents(table)) == ("towns.csv", TABLE)


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        ("autompgg", {}, "Did you mean autompg"),
        ("sub/twons.csv", {}, "Did you mean towns.csv"),
        ("nowhere/towns.csv", {}, "the folder nowhere does not exist"),
        ("sub", {}, "sub is a folder"),
        ("", {}, "no file"),
        ("a\0b", {}, "no file"),
        (7, {}, "must be a path"),
        ("sub/towns.csv", {"rows": 50}, "--rows is for a generator, and this is a text file"),
        ("sub/towns.csv", {"sheet": "2"}, "--sheet is for a workbook"),
        ("curve", {"encoding": "cp1252"}, "this is a generator"),
        ("autompg", {"noise": 1}, "this is a bundled set"),
        ("xor", {"noise": 0.7}, "at most 0.5"),
        ("sub/towns.csv", {"seperator": ";"}, "Did you mean separator"),
        ("sub/towns.csv", {"separator": "::"}, "one character"),
        ("sub/towns.csv", {"header_row": 9}, "no line 9"),
        ("sub/towns.csv", {"encoding": "klingon"}, "no encoding 'klingon'"),
        ("sub/towns.csv", {"encoding": "base64"}, "no encoding 'base64'"),
        ("sub/towns.csv", {"encoding": "utf-16"}, "not utf-16 text"),
    ],
)
def test_a_mistake_gets_one_plain_message(tmp_path, monkeypatch, data, settings, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "towns.csv").write_text(TEXT, encoding="utf-8")

    with pytest.raises(TuilabError, match=message):
        load(data, **settings)


@pytest.mark.parametrize(("encoding", "line"), [("cp1250", 3), ("utf-16", 1), ("utf-16-le", 1)])
def test_another_encoding_is_refused_until_it_is_named(read, encoding, line):
    with pytest.raises(TuilabError, match=f"Line {line} .*--encoding"):
        read(TEXT.encode(encoding))
    assert contents(read(TEXT.encode(encoding), encoding=encoding)) == TABLE


def test_gzip_is_known_by_its_content(read):
    packed = gzip.compress(TEXT.encode())

    assert contents(read(packed)) == TABLE
    with pytest.raises(TuilabError, match="cut short"):
        read(packed[:-12])


def test_a_pipe_on_standard_input_is_read(monkeypatch):
    out, into = os.pipe()
    os.write(into, gzip.compress(TEXT.encode()))
    os.close(into)
    with open(out, "rb") as pipe:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(pipe))

        assert contents(load("-")) == TABLE


@pytest.mark.parametrize(
    ("content", "what"),
    [(b"PAR1\x15\x04", "Parquet"), (b'[{"a": 1, "b": 2}]', "JSON"), (b"<!DOCTYPE html>\n<p>404", "web page")],
)
def test_another_format_is_named(read, content, what):
    with pytest.raises(TuilabError, match=what):
        read(content)


@pytest.mark.parametrize(
    ("limit", "content", "noun"),
    [
        ("MOST_BYTES", gzip.compress(b"a\n" + b"1\n" * 500), "MB"),
        ("MOST_COLUMNS", b",".join([b"1"] * 101), "columns"),
        ("MOST_ROWS", b"a\n" + b"1\n" * 101, "rows"),
        ("MOST_CELLS", b"a,b\n" + b"1,2\n" * 51, "cells"),
        ("MOST_LINE_CHARACTERS", b"a" * 101, "characters"),
    ],
)
def test_each_limit_is_named_when_it_is_passed(read, monkeypatch, limit, content, noun):
    monkeypatch.setattr(limits, limit, 100)

    with pytest.raises(TuilabError, match=rf"limit of [\d.e-]+ {noun}"):
        read(content)


def test_a_file_of_many_blocks_equals_pandas_and_reports_progress(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 8192)
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=3000), "k": random.choice(["a, b", 'c "d"'], 3000), "late": 1.5})
    frame.loc[2500:, "late"] = np.nan
    frame.to_csv(tmp_path / "big.csv", index=False)
    shares = []
    table = load(tmp_path / "big.csv", progress=shares.append)

    assert contents(table) == frame.astype(object).where(frame.notna(), None).to_dict("list")
    assert len(shares) > 5
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_bad_byte_far_down_is_given_its_line(read, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 100)

    with pytest.raises(TuilabError, match="Line 502 "):
        read(b"a,b\r\n" + b"1,2\r\n" * 500 + b"3,\xe9\r\n")


def test_a_plain_csv_file_imports_no_rare_reader():
    rare = ["python_calamine", "gzip", "zipfile", "numpy.random", "tuilab.readers.arff", "tuilab.readers.dates"]
    code = (
        f"import sys; from tuilab.readers import load; load('boston'); print([m for m in {rare} if m in sys.modules])"
    )

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_no_row_is_lost_where_later_lines_are_far_shorter_than_the_first(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 4096)
    long, short = [(n + 0.123456789012, 1e6 + n / 8) for n in range(300)], [(n % 7, n % 3) for n in range(20_000)]
    (path := tmp_path / "shrinking.csv").write_text("a,b\n" + "".join(f"{a},{b}\n" for a, b in long + short))
    table = load(path)
    assert list(zip(table["a"].values, table["b"].values, strict=True)) == long + short
