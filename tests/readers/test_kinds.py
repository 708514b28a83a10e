"""Numbers, gaps, labels and dates, as people write them."""

from datetime import UTC, datetime

import pytest

from tests.readers.contents import cells, told
from tuilab.engine.errors import TuilabError


@pytest.fixture
def column_of(read):
    """A table whose column x has these cells."""

    def column_of(texts, separator=",", **settings):
        rows = (f'"{text}"{separator}{i % 2}\n' for i, text in enumerate(texts))
        return read(f"x{separator}n\n" + "".join(rows), **settings)

    return column_of


def moment(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1,234.5", "22,000", "7"], [1234.5, 22000, 7]),
        (["1.234,5", "22.000", "7"], [1234.5, 22000, 7]),
        (["1\xa0234,5", "22\u202f000", "0,25"], [1234.5, 22000, 0.25]),
        (["1'234.5", "12,34,567", "+3"], [1234.5, 1234567, 3]),
        (["−4.5", "１２", "1E-3", ".5"], [-4.5, 12, 0.001, 0.5]),
        (["012.5", "003.0", "100.5"], [12.5, 3, 100.5]),
        (["1", "NA", "?", "", "n/a", "None", "-", "NaN", "2"], [1, *[None] * 7, 2]),
    ],
)
def test_numbers_in_other_spellings_need_no_notice(column_of, texts, values):
    table = column_of(texts)

    assert cells(table["x"]) == values
    assert [notice for notice in table.notices if "is missing in" not in notice] == []


@pytest.mark.parametrize(
    ("texts", "values", "mention"),
    [
        (["12%", "7.5 %", "0"], [0.12, 0.075, 0], "0.12"),
        (["$1,200.50", "-$3", "$4"], [1200.5, -3, 4], "1200.5"),
        (["12.5 mm", "3mm", "4 mm"], [12.5, 3, 4], "12.5 mm"),
        (["(45.5)", "3-", "4"], [-45.5, -3, 4], "accounts"),
        (["1,234", "987", "22,000"], [1234, 987, 22000], "--decimal comma"),
        (["5 kg", "6 kg", "300 g", "7 kg"], [5, 6, None, 7], '"300 g" on line 4'),
        (["1.5", "2,5", "3.5", "4.5"], [1.5, None, 3.5, 4.5], '"2,5" on line 3'),
        (["1.5", "-inf", "1e999", "4.5"], [1.5, None, None, 4.5], "2 infinite values"),
    ],
)
def test_a_reading_that_could_be_wrong_is_told(column_of, texts, values, mention):
    table = column_of(texts)

    assert cells(table["x"]) == values
    assert told(table, mention)


def test_a_point_among_semicolons_is_a_doubt_until_a_cell_or_the_user_settles_it(read, column_of):
    assert told(column_of(["1.234", "2.500"], ";"), "1.234", "--decimal comma")
    assert cells(column_of(["1.234", "2.500"], ";", decimal="comma")["x"]) == [1234, 2500]
    assert cells(read("x;y\n1.234;0,5\n2.500;1\n")["x"]) == [1234, 2500]
    assert cells(read("x;y\n1,234;0.5\n2,500;1\n")["x"]) == [1234, 2500]


def test_a_frequent_word_among_measurements_does_not_make_levels(column_of):
    table = column_of(["below limit"] * 150 + [f"{i}.5" for i in range(100)])

    assert (table["x"].kind, table["x"].missing) == ("numeric", 150)


@pytest.mark.parametrize(
    "texts",
    [
        ["0", "1", "2", "3+", "1", "3+"],
        ["1st", "2nd", "3rd", "1st"],
        ["2A", "3A", "2A"],
        ["1.2.3", "1.2.10", "2.0.1"],
        ["AA", "Aa", "aa", "AA", "Aa", "aa"],
        ["AABBCC", "AaBbCc", "aabbcc"] * 2,
        ["None", "Low", "High"],
        ["Na", "K", "Ca"],
        ["2011-12", "2012-13", "2013-14"],
    ],
)
def test_labels_stay_as_written(column_of, texts):
    table = column_of(texts)

    assert (cells(table["x"]), table.notices) == (texts, ())


def test_spellings_of_one_word_are_one_level(column_of):
    table = column_of(["Male", "male", " Male ", "MALE", "cafe\u0301", "café", "No", "no", "No"])

    assert cells(table["x"]) == ["Male"] * 4 + ["café"] * 2 + ["No"] * 3
    assert told(table, "Male", "male", "one level")


def test_na_is_missing_except_among_like_codes(read, column_of):
    assert cells(column_of(["red", "NA", "blue"])["x"]) == ["red", None, "blue"]
    assert cells(column_of(["M", "NA", "F"])["x"]) == ["M", None, "F"]
    assert cells(read("x,y\nEU,1\nNA,NA\nSA,3\n")["x"]) == ["EU", None, "SA"]
    assert cells(read("x,y\nEU,1\nNA,NA\nSA,3\n", keep_markers="NA")["x"]) == ["EU", "NA", "SA"]
    assert cells(column_of(["EU", "NA", "SA"], missing_markers="NA")["x"]) == ["EU", None, "SA"]


def test_the_users_markers_match_words_and_the_value_of_numbers(read):
    table = read("x,y\n1.5,a\n-999.0,lost\nlost,b\n2,a\n", missing_markers="-999, lost")

    assert (cells(table["x"]), cells(table["y"])) == ([1.5, None, None, 2], ["a", None, "b", "a"])
    assert table.notices == ()


@pytest.mark.parametrize(
    "text",
    [
        *["2024-01-31", "2024/1/31", "31/01/2024", "1/31/2024", "31.01.2024", "31-01-2024", "31 Jan 2024"],
        *["31-JAN-24", "January 31, 2024", "Wed, 31 Jan 2024 00:00:00 GMT", "31st January 2024"],
        *["2024-01-31T01:30:00+01:30", "2024-01-30 19:00-0500", "1/31/2024 12:00 AM", "2024-01-31T00:00:00.000Z"],
    ],
)
def test_a_date_in_a_usual_spelling_is_a_time(column_of, text):
    table = column_of([text, "", text])

    assert (table["x"].kind, table.notices) == ("date", ())
    assert cells(table["x"]) == [moment(2024, 1, 31), None, moment(2024, 1, 31)]


@pytest.mark.parametrize("texts", [["01/02/2024", "03/04/2024"], ["01/02/2024", "13/04/2024", "04/13/2024"]])
def test_day_and_month_are_never_guessed(column_of, texts):
    assert column_of(texts)["x"].kind == "text"
    assert told(column_of(texts), "01/02/2024", "--date-order")
    assert column_of(texts, date_order="dmy")["x"].values[0] == moment(2024, 2, 1)
    assert column_of(texts, date_order="mdy")["x"].values[0] == moment(2024, 1, 2)


def test_an_impossible_date_is_a_gap_with_a_notice(column_of):
    table = column_of(["2023-02-28", "2023-02-30", "2023-03-01"])

    assert cells(table["x"]) == [moment(2023, 2, 28), None, moment(2023, 3, 1)]
    assert told(table, "2023-02-30", "line 3")


@pytest.mark.parametrize("number", ["45292", "202401", "20240101", "1704067200", "1704067200000", "2024"])
def test_a_stray_zero_among_numbers_read_as_dates_is_a_gap_and_is_told(column_of, number):
    table = column_of([number, "0", number], as_dates="x")

    assert cells(table["x"]) == [moment(2024, 1, 1), None, moment(2024, 1, 1)]
    assert told(table, "No date", "1 number of x")


@pytest.mark.parametrize("number", ["45292", "20240101", "1704067200", "2024"])
def test_numbers_become_dates_on_request(column_of, number):
    assert cells(column_of([number, "", number], as_dates="x")["x"]) == [moment(2024, 1, 1), None, moment(2024, 1, 1)]


@pytest.mark.parametrize("number", ["45292", "20240101", "1704067200", "2024"])
def test_a_code_for_missing_is_no_date_and_does_not_change_the_others(column_of, number):
    table = column_of([number, "-999", number], as_dates="x", missing_markers="-999")

    assert cells(table["x"]) == [moment(2024, 1, 1), None, moment(2024, 1, 1)]


def test_kinds_can_be_set_for_one_or_many_columns(read):
    text = "id,q1,q2,Zip\n1,1.10,10,007\n2,1.1,9,012\n"
    table = read(text, as_categories="q*", as_numbers="id, zip")

    assert (table["q1"].levels, table["q2"].levels) == (("1.1", "1.10"), ("9", "10"))
    assert (cells(table["Zip"]), table["id"].identifier, table.notices) == ([7, 12], False, ())
    with pytest.raises(TuilabError, match="Did you mean Zip"):
        read(text, as_text="zap")
    with pytest.raises(TuilabError, match="q1 is to be read both"):
        read(text, as_categories="q*", as_text="q1")


def test_words_cannot_be_forced_into_numbers(column_of):
    with pytest.raises(TuilabError, match="No cell of x is a number"):
        column_of(["a", "b"], as_numbers="x")


def test_a_fault_in_every_column_is_told_a_few_times(read):
    rows = [[f"x{j}" for j in range(50)], *[[f"{i}.5"] * 50 for i in range(9)], ["lost"] * 50, ["1"] * 50]
    table = read("\n".join(map(",".join, rows)))

    assert len(table.notices) == 4
    assert "47 more" in table.notices[-1]


@pytest.mark.parametrize(
    ("name", "values", "identifier"),
    [
        ("PassengerId", range(1, 30), True),
        ("order id", [*range(100, 130), 100], True),
        ("index", range(30), True),
        ("price index", range(100, 130), False),
        ("year", range(1990, 2020), False),
        ("Order No.", range(100, 130), True),
        ("smoker_yes_ill_no", range(100, 130), False),
        ("acid", range(30), False),
        ("group_id", [1, 2, 3] * 10, False),
    ],
)
def test_only_a_counter_named_like_one_is_an_identifier(read, name, values, identifier):
    assert read(f"{name},y\n" + "".join(f"{value},1.5\n" for value in values))[name].identifier == identifier


def test_a_total_is_pointed_out_without_its_label(read):
    assert told(read("a,b\n1,5\n2,7\n4,1\n3,2\n10,15\n"), "line 6", "total")
