import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import tuilab
from tests.keeping.cases import FORMAT_1, assert_same, case, result_of
from tuilab.engine import TuilabError
from tuilab.keeping import predicting
from tuilab.keeping.predicting import FinalModel

NEW = FORMAT_1 / "new.csv"


def test_intervals_of_a_saved_fit_are_those_of_statsmodels():
    peer = smf.wls("y ~ x + z + colour", rows := pd.read_csv(FORMAT_1 / "training.csv"), weights=rows["z"]).fit()
    new = pd.read_csv(NEW)[:5]
    expected = peer.get_prediction(new, weights=new["z"]).summary_frame(alpha=0.2).drop(columns="mean_se")
    found = pd.DataFrame(tuilab.load_model(FORMAT_1 / "weighted.json").predictions(new, level=0.8).columns)
    np.testing.assert_allclose(found.drop(columns="flags"), expected, rtol=1e-8)


def test_each_row_is_flagged_for_what_is_odd_in_it():
    found = tuilab.predictions(case("linear"), NEW)
    assert found["flags"].tolist() == [
        *[""] * 4,
        "extrapolation in x; extrapolation in z",
        "unseen level in colour",
        "gap in x; gap in colour",
    ]
    assert np.isnan(found["prediction"]).tolist() == [False] * 6 + [True]
    assert "Gap in x and colour on 1 row: no prediction." in found.notes
    assert tuilab.predictions(case("imputed"), NEW)["flags"][4] == "filled gap in patchy; unseen level in size"


def test_an_undefined_term_is_flagged_whether_or_not_it_counts_as_zero():
    zeroed = tuilab.predictions(case("transformed"), {"x": [-0.5, 2]})
    refused = tuilab.predictions(result_of(formula="y ~ log(x)", where="x > 0"), {"x": [-0.5, 2]})
    assert zeroed["flags"].tolist() == ["undefined term", ""] and np.isfinite(zeroed["prediction"]).all()
    assert "undefined term" in refused["flags"][0] and np.isnan(refused["prediction"]).tolist() == [True, False]


def test_a_binary_target_gives_a_probability_and_a_class():
    found = tuilab.predictions(case("binary-linear"), NEW)
    assert list(found.columns) == ["prediction", "class", "mean_low", "mean_high", "flags"]
    assert found["class"].tolist() == ["yes" if p > 0.5 else "no" for p in found["prediction"][:6]] + [""]
    assert set(found["class"]) == {"yes", "no", ""} and "probability of sold = yes" in found.notes[0]


def test_the_scale_of_a_transformed_target_is_told():
    assert "in units of y, turned back from scale(log(y))" in repr(tuilab.predictions(case("transformed"), NEW))
    assert "on the scale of y/z" in tuilab.predictions(result_of(formula="I(y/z) ~ x"), NEW).notes[0]


def test_a_penalised_fit_has_no_intervals():
    assert list(tuilab.predictions(case("lasso"), NEW).columns) == ["prediction", "flags"]


def test_rows_taken_in_pieces_get_the_same_predictions(monkeypatch):
    whole = tuilab.predictions(case("binary-forest"), NEW)
    monkeypatch.setattr(predicting, "PIECE_VALUES", 15)
    assert_same(tuilab.predictions(case("binary-forest"), NEW).columns, whole.columns)


def test_a_form_can_be_made_from_the_inputs_and_its_row_predicted():
    model, rows = FinalModel.of(case("factor")), pd.read_csv(FORMAT_1 / "training.csv")
    assert [(each.name, each.kind, each.hint) for each in model.inputs] == [
        ("size", "numeric", "2, 4 or 6"),
        ("colour", "categorical", "red, blue, green or white"),
        ("day", "date", f"{rows['day'].min()} to {rows['day'].max()}"),
    ]
    assert model.predict_row({each.name: each.typical for each in model.inputs})["flags"].tolist() == [""]
    typed = model.predict_row({"size": "2.0", "colour": " Red ", "day": "5 March 2024"})
    assert typed["prediction"][0] == pytest.approx(model.predict(NEW)[0], rel=1e-12)
    assert model.predict_row({"size": "", "colour": "?", "day": "n/a"})["flags"][0].count("gap") == 3


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"size": "big", "colour": "red", "day": ""}, "size must be a number, not 'big'"),
        ({"size": "2", "colour": "red", "day": "01/02/2024"}, "day must be a date such as 2024-01-31"),
        ({"color": "red"}, "needs size, colour and day"),
    ],
)
def test_a_mistyped_row_names_its_fault(cells, message):
    with pytest.raises(TuilabError, match=message):
        FinalModel.of(case("factor")).predict_row(cells)


@pytest.mark.parametrize("decimal", ["auto", "comma"])
def test_a_form_reads_its_own_values_back_after_training_with_decimal_commas(tmp_path, decimal):
    (tmp_path / "rows.csv").write_text("y;x\n1,25;1,25\n1,5;1,5\n1,75;1,75\n2;2\n")
    model = FinalModel.of(result_of(data=str(tmp_path / "rows.csv"), formula="y ~ x", decimal=decimal))
    assert model.inputs[0].typical == "1.625"
    assert [model.predict_row({"x": x})["prediction"][0] for x in ("1.625", "1,6")] == pytest.approx([1.625, 1.6])
    assert model.predict({"x": ["1,625"]}) == pytest.approx([1.625])


def test_a_frame_whose_dates_are_text_is_read_as_in_training():
    model = FinalModel.of(case("factor"))
    np.testing.assert_array_equal(model.predict(pd.read_csv(NEW)), model.predict(NEW))
