"""Separators, headers and everything around a table."""

import pytest

from tests.readers.contents import contents, told
from tuilab.engine.errors import TuilabError

PLAIN = "site,rain,cost\nNorth Park,1.5,10\nSouth,2.5,20\nSouth,4,35\nEast,0.5,12\n"
TABLE = {"site": ["North Park", "South", "South", "East"], "rain": [1.5, 2.5, 4, 0.5], "cost": [10, 20, 35, 12]}
NAMES, ROWS = PLAIN.split("\n", 1)

QUIET = {
    "semicolons and decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "tabs": PLAIN.replace(",", "\t"),
    "bars with spaces": PLAIN.replace(",", " | "),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "a BOM and sep=": "\ufeffsep=:\r\n" + PLAIN.replace(",", ":"),
    "a code fence": f"```csv\n{PLAIN}```\n",
    "comments": "# it's a test, with 2 commas,\n" * 300 + f"{NAMES}\n#pause\n{ROWS}# end",
    "a commented header": f"#{PLAIN}",
    "empty rows and columns": ",,,,\n" + "".join(f",{line},\n,,,,\n" for line in PLAIN.splitlines()),
    "a space before a quote": PLAIN.replace("North Park", ' "North Park" '),
    "a comma that ends only the header": f"{NAMES},\n{ROWS}",
    "a comma that ends some rows": PLAIN.replace("20\n", "20,\n"),
    "aligned columns": "site         rain  cost\nNorth Park    1.5    10\nSouth   2.5  20\nSouth  4  35\nEast  0.5  12",
    "Markdown": "".join(f"| {line.replace(',', ' | ')} |\n" for line in [NAMES, "---,--:,:-:", *ROWS.splitlines()]),
}
NOTED = {
    "a title": (f"Rain, by site\n\n{PLAIN}", "Line 1"),
    "a padded title": (f"Rain report,,\n,,\n{PLAIN}", "Rain report"),
    "export details": (f"Exported by,someone,\nRows,4,\nDate,2024-01-31,\n{PLAIN}", "Lines 1 to 3"),
    "a preamble": ("".join(f"Setting {i},{i}\n" for i in range(5)) + PLAIN, "Lines 1 to 5"),
    "group names": (f"Place,Measures,\n{PLAIN}", "Place"),
    "units": (f"{NAMES}\n,mm,EUR\n{ROWS}", "mm, EUR"),
    "dashes as units": (f"{NAMES}\n-,-,-\n{ROWS}", "Line 2"),
    "a source note": (f"{PLAIN}Source: a survey\n", "line 6"),
    "padded notes": (f"{PLAIN},,\nNotes,,\nRain is in mm,,\n", "line 7"),
    "a second header": (PLAIN.replace("East", f"\ufeff{NAMES}\nEast"), "Line 5"),
    "a row commented out": (PLAIN.replace("East", "# West,1,2\nEast"), "Line 5"),
}


@pytest.mark.parametrize("form", QUIET)
def test_another_way_to_save_a_table_reads_the_same_without_a_notice(read, form):
    table = read(QUIET[form])

    assert (contents(table), table.notices) == (TABLE, ())


@pytest.mark.parametrize("form", NOTED)
def test_lines_that_are_not_data_are_skipped_and_named(read, form):
    text, mention = NOTED[form]
    table = read(text)

    assert contents(table) == TABLE
    assert told(table, mention)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("x,y\n1,5\n2,25\n", {"x": [1, 2], "y": [5, 25]}),
        ("x y\n100 200\n300 400\n", {"x": [100, 300], "y": [200, 400]}),
        ("x y\n1,5 2,5\n3,5 4,5\n", {"x": [1.5, 3.5], "y": [2.5, 4.5]}),
        ("1,5;2,5\n3,5;4,5\n", {"column_1": [1.5, 3.5], "column_2": [2.5, 4.5]}),
        ("town\nNew York\nSan Jose\nBath\n", {"town": ["New York", "San Jose", "Bath"]}),
        ("rain mm\n1.5\n2\n", {"rain mm": [1.5, 2]}),
        ("tags,n\na;b,1\nc;d,2\n", {"tags": ["a;b", "c;d"], "n": [1, 2]}),
        ("a\tb\n1\t\n\t2\n", {"a": [1, None], "b": [None, 2]}),
        ("a,b\n1,2", {"a": [1], "b": [2]}),
        ("a,b\n<0.5,2\n1.5,3\n2.5,4\n3.5,4\n", {"a": [None, 1.5, 2.5, 3.5], "b": [2, 3, 4, 4]}),
        ("k,b\nx,error\ny,3\nx,4\ny,4\n", {"k": ["x", "y", "x", "y"], "b": [None, 3, 4, 4]}),
        ("a,b\nx,\ny,3\nx,4\n", {"a": ["x", "y", "x"], "b": [None, 3, 4]}),
        ("colour,n\n#ff0000,1\n#00ff00,2\n", {"colour": ["#ff0000", "#00ff00"], "n": [1, 2]}),
        ("# of rooms,rent\n1,2\n3,4\n", {"# of rooms": [1, 3], "rent": [2, 4]}),
        ("land,2019,2020\nA,1.5,2\nB,3,4\n", {"land": ["A", "B"], "2019": [1.5, 3], "2020": [2, 4]}),
        ("0,1,2\n5,6.5,7\n8,9,3\n", {"0": [5, 8], "1": [6.5, 9], "2": [7, 3]}),
        ("20+,1\n5,2\n6,3\n7,3\n", {"column_1": [None, 5, 6, 7], "column_2": [1, 2, 3, 3]}),
        ("k,1/22/20,1/23/20\nA,1,2\nB,3,4\n", {"k": ["A", "B"], "1/22/20": [1, 3], "1/23/20": [2, 4]}),
        ("% saved by a script\n1 2\n3 4\n", {"column_1": [1, 3], "column_2": [2, 4]}),
        ("Na,K\n1,2\n3,4\n", {"Na": [1, 3], "K": [2, 4]}),
        ("pet,size\ncat,small\ndog,big\n", {"pet": ["cat", "dog"], "size": ["small", "big"]}),
        ("a,x\nb,y\na,x\nb,x\n", {"column_1": list("abab"), "column_2": list("xyxx")}),
        ("A,,B,\nlo,hi,lo,hi\n1,2,3,4\n", {"A lo": [1], "A hi": [2], "B lo": [3], "B hi": [4]}),
        ('"two\nlines",b\n1,2\n', {"two lines": [1], "b": [2]}),
    ],
)
def test_tables_that_look_alike_are_told_apart(read, text, expected):
    assert contents(read(text)) == expected


@pytest.mark.parametrize("text", [",x\n0,5\n1,7\n2,6\n", "x,y\nMazda,1,2\nFiat,3,4\n", "Unnamed: 0,x\n0,5\n1,7\n"])
def test_row_labels_are_no_feature(read, text):
    assert [column.identifier for column in read(text).columns][:2] == [True, False]


def test_a_preamble_can_be_longer_than_the_table(read):
    table = read("".join(f"Setting {i},{i}\n" for i in range(60)) + NAMES + "\n" + ROWS * 6)

    assert contents(table) == {name: values * 6 for name, values in TABLE.items()}


def test_each_decision_is_stated_and_can_be_overridden(read):
    text = "Title\n10;20;5\n1,250;3;1\n2,500;4;1\n"
    stated = {"encoding": "utf-8", "separator": "semicolon", "header_row": "none", "decimal": "comma"}

    assert dict(read(text).reading) == stated
    assert contents(read(text, header_row=2, decimal="point")) == {"10": [1250, 2500], "20": [3, 4], "5": [1, 1]}
    assert contents(read("a,b\nc,d\n", header_row="none", separator="none")) == {"column_1": ["a,b", "c,d"]}
    assert contents(read("a~b\n1~2\n", separator="~")) == {"a": [1], "b": [2]}


def test_an_uneven_row_is_refused_unless_the_user_says_what_to_do(read):
    text = "a,b,c\n1,2,3\n4,5\n6,7,8\n"

    with pytest.raises(TuilabError, match="Line 3 has 2 fields and the header has 3"):
        read(text)
    assert contents(read(text, uneven_rows="pad"))["c"] == [3, None, 8]
    assert contents(read(text, uneven_rows="skip"))["c"] == [3, 8]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n1,5,2,5\n3,5,4,5\n", "Line 2 has 4 fields"),
        ("x,y,z\n1,2,3\n4,5,6\n7,8", "Line 4 has 2 fields"),
        ("x,y\n1,2,\n3,4,5,\n6,7,\n", "Line 3 has 4 fields"),
        ('x,y\n1,"open\n2,b\n3,"c"\n', "opens on line 2"),
        ('"x,y\n1,2\n', "opens on line 1"),
    ],
)
def test_a_broken_table_is_refused_at_its_line(read, text, cause):
    with pytest.raises(TuilabError, match=cause):
        read(text)


def test_a_header_that_could_be_data_is_pointed_out(read):
    assert told(read("lost,1.5\n5,2.5\n6,3\n"), "Line 1", "--header-row none")


def test_a_line_break_in_a_cell_counts_towards_later_line_numbers(read):
    assert told(read('k,x\n"a\nb",1.5\nc,2.5\nc,lost\nc,3.5\n'), '"lost" on line 5')


def test_stray_quotes_that_join_rows_are_pointed_out(read):
    assert told(read('x,note\n1,a\n2,"\n3,b\n4,"\n5,c\n'), "lines 3 to 5")


@pytest.mark.parametrize("gap", ["", '""', " "])
def test_an_empty_line_within_a_lone_column_is_a_gap_and_one_after_it_is_not(read, gap):
    table = read(f"x\n{gap}\n1\n{gap}\n2\n3\n\n\n")
    assert contents(table) == {"x": [None, 1, None, 2, 3]}
    assert told(table, "Line 2", "gap")


def test_a_long_run_of_empty_lines_in_a_lone_column_counts_only_above_a_value(read):
    assert contents(read("x\n1\n2\n" + "\n" * 150)) == {"x": [1, 2]}
    assert contents(read("x\n1\n2\n" + "\n" * 150 + "3\n")) == {"x": [1, 2, *[None] * 150, 3]}


def test_a_rule_under_the_name_of_a_lone_column_is_not_data(read):
    assert contents(read("x\n-----\n1\n2\n")) == {"x": [1, 2]}
