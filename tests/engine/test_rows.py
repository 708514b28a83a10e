import random

import numpy as np
import pytest

from tuilab.engine import KFold, TuilabError, fit
from tuilab.engine.conditions import satisfied
from tuilab.engine.frames import as_table
from tuilab.engine.rows import RowChoice, as_ranges

TABLE = as_table(
    {
        "x": [1, 2, None, 4, -5],
        "tree kind": ["red oak", "Pine", "Pine", None, "ash"],
        "day": np.array(["2024-01-01", "2024-02-01", "2024-03-01", "2024-04-01", "NaT"], "datetime64[D]"),
    }
)


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("x >= 2", [1, 3]),
        ("X<-1e0", [4]),
        ("x != 2", [0, 3, 4]),
        ("not x = 2", [0, 3, 4]),
        ("x is missing or x in (1, 4)", [0, 2, 3]),
        ("`tree kind` = pine and x is not missing", [1]),
        ("`tree kind` not in ('red oak', ash)", [1, 2]),
        ("x = 1 OR x = 2 and x = 4", [0]),
        ("not (x > 1 and `tree kind` == Pine)", [0, 4]),
        ("day >= 2024-03-01", [2, 3]),
    ],
)
def test_a_condition_picks_its_rows_and_a_gap_meets_none(condition, rows):
    assert np.flatnonzero(satisfied(condition, TABLE)).tolist() == rows


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("z > 1", "no column z"),
        ("x > one", "needs a number"),
        ("`tree kind` = pin", "Did you mean Pine"),
        ("`tree kind` < ash", "no order"),
        ("day > 1/2/2024", "2024-03-31"),
        ("x > 1 x < 3", "Expected `and`"),
        ("(" * 999, "deep"),
    ],
)
def test_a_bad_condition_is_explained(condition, words):
    with pytest.raises(TuilabError, match=words):
        satisfied(condition, TABLE)


def test_random_conditions_give_a_mask_or_our_own_error():
    pieces = [
        "x",
        "day",
        "`tree kind`",
        "ash",
        "1",
        "nan",
        "=",
        "<",
        "!",
        "in",
        "is",
        "not",
        "missing",
        "and",
        *"(),'`",
    ]
    chance, sound = random.Random(0), 0
    for _ in range(5000):
        try:
            sound += satisfied("x " + " ".join(chance.choices(pieces, k=chance.randint(0, 5))), TABLE).shape == (5,)
        except TuilabError as error:
            assert str(error).endswith("^")
    assert sound


def test_excluded_rows_are_written_as_ranges_that_read_back():
    marked = np.array([True, False, True, True, True])
    assert as_ranges(marked) == "1, 3-5"
    assert (RowChoice(exclude="1, 3-5").struck(TABLE) == marked).all()
    with pytest.raises(TuilabError, match="from 1 to 5"):
        RowChoice(exclude="0").struck(TABLE)


def test_a_fit_uses_the_chosen_rows_and_keeps_their_numbers():
    x = np.arange(20.0)
    y = 2 * x + np.sin(x) + 500 * (x == 6) + 30 * (x == 11)
    result = fit({"x": x, "y": y}, "y ~ x", None, KFold(3), where="x >= 3", exclude="7")
    kept = (x >= 3) & (x != 6)
    assert result.estimates["x"] == pytest.approx(np.polyfit(x[kept], y[kept], 1)[0])
    assert (result.rows_used, result.worst_rows[0].row) == (16, 11)
