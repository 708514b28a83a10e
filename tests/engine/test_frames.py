"""pandas and polars frames become tables, whatever the types of their columns."""

import subprocess
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tuilab.engine import KFold, TuilabError, fit
from tuilab.engine.frames import as_table

DAY = 86_400
DAYS = [date(1970, 1, 2), None, date(1970, 1, 4)]
MOMENTS = [datetime(1970, 1, 2), None, datetime(1970, 1, 4)]
SPANS = [timedelta(1), None, timedelta(3)]
WORDS = ["z", None, "a"]


def column(series):
    return as_table(series.rename("x").to_frame())["x"]


def type_of(value):
    return f"{type(value).__module__.partition('.')[0]}-{value.dtype}" if hasattr(value, "dtype") else None


@pytest.mark.parametrize(
    ("series", "kind", "first", "last"),
    [
        (pd.Series([1, None, 3], dtype="Int64"), "numeric", 1, 3),
        (pd.Series([1.5, None, 3], dtype="Float32"), "numeric", 1.5, 3),
        (pd.Series([True, None, False], dtype="boolean"), "numeric", 1, 0),
        (pd.Series([Decimal("1.5"), None, Decimal(3)]), "numeric", 1.5, 3),
        (pd.Series(SPANS), "numeric", DAY, 3 * DAY),
        (pd.Series(SPANS, dtype=object), "numeric", DAY, 3 * DAY),
        (pd.Series(DAYS), "date", DAY, 3 * DAY),
        (pd.Series(MOMENTS), "date", DAY, 3 * DAY),
        (pd.Series(MOMENTS).dt.tz_localize("Europe/Paris"), "date", DAY - 3600, 3 * DAY - 3600),
        (pl.Series([1, None, 3]), "numeric", 1, 3),
        (pl.Series([1, None, 3], dtype=pl.Int128), "numeric", 1, 3),
        (pl.Series([True, None, False]), "numeric", 1, 0),
        (pl.Series([Decimal("1.5"), None, Decimal(3)]), "numeric", 1.5, 3),
        (pl.Series(SPANS), "numeric", DAY, 3 * DAY),
        (pl.Series(DAYS), "date", DAY, 3 * DAY),
        (pl.Series(MOMENTS).dt.replace_time_zone("Europe/Paris"), "date", DAY - 3600, 3 * DAY - 3600),
    ],
    ids=type_of,
)
def test_numbers_and_dates_keep_their_values_and_gaps(series, kind, first, last):
    assert column(series).kind == kind
    np.testing.assert_array_equal(column(series).values, [first, np.nan, last])


@pytest.mark.parametrize(
    ("series", "levels", "codes"),
    [
        (pd.Series(WORDS, dtype="string"), ("a", "z"), [1, -1, 0]),
        (pd.Series(WORDS, dtype=object), ("a", "z"), [1, -1, 0]),
        (pd.Series(pd.Categorical(WORDS, ["z", "m", "a"])), ("z", "m", "a"), [0, -1, 2]),
        (pd.Series(pd.Categorical([2**60 + 1, None, 2**60])), (str(2**60), str(2**60 + 1)), [1, -1, 0]),
        (pl.Series(WORDS), ("a", "z"), [1, -1, 0]),
        (pl.Series(WORDS, dtype=pl.Categorical), ("a", "z"), [1, -1, 0]),
        (pl.Series(WORDS, dtype=pl.Enum(["z", "m", "a"])), ("z", "m", "a"), [0, -1, 2]),
    ],
    ids=type_of,
)
def test_levels_keep_a_declared_order_and_are_otherwise_sorted(series, levels, codes):
    assert (column(series).levels, column(series).values.tolist()) == (levels, codes)


def test_a_polars_category_does_not_take_the_levels_of_another_column():
    frame = pl.DataFrame({"a": ["p", "q"], "b": ["s", "r"]}).cast(pl.Categorical)
    assert [each.levels for each in as_table(frame).columns] == [("p", "q"), ("r", "s")]


def test_a_lazy_frame_is_refused_with_the_next_step():
    with pytest.raises(TuilabError, match="collect"):
        as_table(pl.LazyFrame({"x": [1]}))


def test_a_fit_imports_neither_library():
    code = (
        "import sys, tuilab.contests; tuilab.fit({'x': ['a', 'b', 'a'], 'y': [1, 2, 4]}, 'y ~ x');"
        "sys.exit(bool({'pandas', 'polars', 'sklearn', 'distributed'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_notebook_shows_odd_names_as_text():
    name, tags, texts = "<script>a & b</script>", set(), []
    result = fit(pl.DataFrame({name: [1, 2, 3, 4], "y": [2, 4, 5, 9]}), "y ~ .", None, KFold(2))
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(result._repr_html_())
    assert tags == {"div", "p", "b", "table", "tr", "th", "td"}
    assert {name, "2.2000", "held out"} <= set(texts)


def test_editing_a_frame_does_not_change_a_result_made_from_it():
    frame = pd.DataFrame({"x": [1.0, 2, 3], "y": [2.0, 4, 6]})
    result = fit(frame, "y ~ x")
    frame.loc[:, "x"] = 0.0
    assert result.train.r2 == pytest.approx(1)


def test_series_whose_rows_do_not_pair_up_are_refused():
    x = pd.Series([1.0, 2, 3])
    assert fit({"x": x, "y": 2 * x}, "y ~ x").estimates["x"] == pytest.approx(2)
    with pytest.raises(TuilabError, match="different indexes"):
        as_table({"x": x, "y": 2 * x[::-1]})


@pytest.mark.parametrize("row", [{"x": 5, "k": "b"}, pd.Series({"x": 5, "k": "b"})], ids=["dict", "series"])
def test_single_values_are_one_row(row):
    result = fit({"x": [1, 2, 3, 4], "k": list("abab"), "y": [2, 5, 6, 9]}, "y ~ x + k")
    assert result.predict(row) == pytest.approx([11])


@pytest.mark.parametrize(
    "series",
    [pd.Series([(1, [2]), (3, [4])]), pl.Series([{"a": 1, "b": 2}, {"a": 3, "b": 4}]), pl.Series(np.eye(2))],
    ids=type_of,
)
def test_a_column_of_nested_values_is_read_as_their_text(series):
    assert column(series).values.tolist() in ([0, 1], [1, 0])
