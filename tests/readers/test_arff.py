"""ARFF beyond the files in tests/inputs."""

from datetime import UTC, datetime

import pytest

from tests.readers.contents import contents
from tuilab.engine.errors import TuilabError

HEADER = "% a comment\n@relation r\n@attribute x numeric\n@attribute k {a,\n 'b c'}\n@data\n"


def test_levels_may_span_lines_and_sparse_rows_may_have_weights(read):
    table = read(HEADER + "007,a\n{1 'b c'}, {2.5}\n'3',?\n")

    assert contents(table) == {"x": [7, 0, 3], "k": ["a", "b c", None]}
    assert (table.weights.tolist(), table.target) == ([1, 2.5, 1], "k")


def test_a_date_follows_its_java_pattern(read):
    table = read("@relation r\n@attribute t date \"d MMM yy 'at' h:mm a Z\"\n@data\n'2 Mar 21 at 1:05 PM +0100'\n")

    assert contents(table) == {"t": [datetime(2021, 3, 2, 12, 5, tzinfo=UTC).timestamp()]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "1,a\n2\n", "Line 8 has 1 value and the header declares 2"),
        (HEADER + "1,a\nhigh,a\n", '"high" on line 8 is not a number'),
        (HEADER + "1,'b c\n", "quote that opens on line 7"),
        (HEADER + "{5 1}\n", "sparse row on line 7"),
        (HEADER + "1,a,{-1}\n", "weight .* on line 7"),
        (HEADER, "no data rows"),
        (HEADER.replace("@data\n", ""), "no @data"),
        (HEADER.replace("k {", "x {"), "declares x a second time"),
        (HEADER.replace("}", ""), "no closing brace"),
        (HEADER.replace("'b c'", "a"), "level a twice"),
        (HEADER.replace("numeric", "float"), "x on line 3 has the unknown type"),
        (HEADER.replace("numeric", "relational"), "x on line 3 is relational"),
        (HEADER.replace("numeric", "date") + "2021,a\n", "line 7 is not a date"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(TuilabError, match=cause):
        read(text)
