import json
import random
import subprocess
import sys

import numpy as np
import pytest

import tuilab
from tests.keeping.cases import CASES, FORMAT_1, assert_same, case, result_of
from tuilab.engine import Forest, TuilabError
from tuilab.engine.models import MODELS
from tuilab.keeping.plain import Part, plain_array
from tuilab.keeping.saved import _laid_out, load_run

NEW = FORMAT_1 / "new.csv"
# What each fit predicted for the new rows before it was saved. These files are never written again.
EXPECTED = [json.loads(line) for line in (FORMAT_1 / "expected.jsonl").read_text().splitlines()]


def parts_of(name):
    return json.loads((FORMAT_1 / f"{name}.json").read_text())


def signed(path, document):
    """As an editor would leave it who also made the checksums right."""
    path.write_text(_laid_out("edited", document["run"], document["model"]))
    return path


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda expected: expected["file"])
def test_a_file_of_format_1_still_predicts_what_its_fit_did(expected):
    found = tuilab.load_model(FORMAT_1 / expected["file"]).predictions(NEW)
    assert found.columns.keys() - {"class", "flags"} == expected.keys() - {"file"}
    for name in expected.keys() - {"file"}:
        np.testing.assert_allclose(found[name], np.array(expected[name], float), rtol=1e-9)
    assert load_run(FORMAT_1 / expected["file"]).validation["rmse"] > 0


def test_every_model_has_a_saved_file():
    assert {load_run(FORMAT_1 / each["file"]).experiment.model.name for each in EXPECTED} == set(MODELS)


@pytest.mark.parametrize("name", CASES)
def test_a_loaded_fit_is_the_same_to_the_last_bit(name, tmp_path):
    result = case(name)
    tuilab.save(result, tmp_path / "fit.json")
    loaded = tuilab.load_model(tmp_path / "fit.json")
    for table in (tuilab.load(NEW), tuilab.load(FORMAT_1 / "training.csv")):
        np.testing.assert_array_equal(loaded.predict(table), result.predict(table))
        assert_same(loaded.predictions(table).columns, tuilab.predictions(result, table).columns)
    assert loaded.fitted.estimates == result.fitted.estimates
    run = load_run(tmp_path / "fit.json")
    assert (run.experiment, run.validation["mse"]) == (result.experiment, result.validation.mse)


def test_every_model_predicts_identically_in_a_new_process(tmp_path):
    for name in MODELS:
        tuilab.save(case(name), tmp_path / name)
    code = "import sys, tuilab\nfor f in sys.argv[2:]: print(tuilab.load_model(f).predict(sys.argv[1]).tolist())"
    printed = subprocess.check_output([sys.executable, "-c", code, NEW, *MODELS], cwd=tmp_path, text=True)
    assert printed.splitlines() == [str(case(name).predict(tuilab.load(NEW)).tolist()) for name in MODELS]


def test_a_large_forest_takes_few_bytes_a_node(tmp_path):
    cars = tuilab.load("autompg")
    result = tuilab.fit(cars, "mpg ~ .", Forest(trees=30))
    tuilab.save(result, tmp_path / "forest.json")
    assert (tmp_path / "forest.json").stat().st_size < 20 * len(result.fit.predictor.nodes.value)
    np.testing.assert_array_equal(tuilab.load_model(tmp_path / "forest.json").predict(cars), result.predict(cars))
    assert load_run(tmp_path / "forest.json").experiment.data is None


@pytest.mark.parametrize("repeats", [1, 500])
def test_arrays_come_back_exactly(repeats):
    for values in ([0.1, -0.0, 5e-324, 1.7e308], [np.nan, np.inf, -np.inf]):
        array = np.array(values * repeats)
        assert Part(json.loads(json.dumps(plain_array(array)))).floats(-1, finite=False).tobytes() == array.tobytes()
    whole = np.array([-1, 128, 2**31] * repeats)
    assert Part(plain_array(whole)).indices(-1, least=-1, below=2**32).tolist() == whole.tolist()


@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ x + I(z/(1/0))", "I(y/z) ~ x"])
@pytest.mark.parametrize("model", ["linear", "tree", "forest"])
def test_odd_formulas_are_saved(formula, model, tmp_path):
    result = result_of(formula=formula, model=model)
    tuilab.save(result, tmp_path / "fit.json")
    np.testing.assert_array_equal(
        tuilab.load_model(tmp_path / "fit.json").predict(NEW), result.predict(tuilab.load(NEW))
    )


def test_saving_replaces_a_file_only_when_told_to(tmp_path):
    (path := tmp_path / "fit.json").write_text("mine")
    with pytest.raises(TuilabError, match="exists"):
        tuilab.save(case("linear"), path)
    assert path.read_text() == "mine"
    tuilab.save(case("linear"), path, name="again", overwrite=True)
    assert load_run(path).name == "again"


def test_a_file_laid_out_afresh_still_opens(tmp_path):
    (tmp_path / "fit.json").write_text(json.dumps(parts_of("forest"), indent=2, sort_keys=True) + "\n")
    assert load_run(tmp_path / "fit.json").name == "forest"
    assert len(tuilab.load_model(tmp_path / "fit.json").predict(NEW)) == 7


@pytest.mark.parametrize("opening", [tuilab.load_model, load_run])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-40], "cut short"),
        (lambda text: text[:90], "cut short"),
        (lambda text: "", "not a saved fit"),
        (lambda text: "x,y\n1,2\n", "not a saved fit"),
        (lambda text: '{"rows": 3}', "not a saved fit"),
        (lambda text: '{"a":' * 100_000, "damaged"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "format 2, which is newer"),
        (lambda text: text.replace("blue", "bleu").replace('"seed": 0', '"seed": 1'), "changed after it was saved"),
    ],
)
def test_a_bad_file_is_reported_and_left_alone(opening, spoil, message, tmp_path):
    text = spoil((FORMAT_1 / "linear.json").read_text())
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(TuilabError, match=f"bad.json.*{message}"):
        opening(tmp_path / "bad.json")
    assert (tmp_path / "bad.json").read_text() == text


def test_a_tree_that_goes_in_a_circle_is_refused(tmp_path):
    document = parts_of("tree")
    document["model"]["predictor"]["children"][2] = 0
    with pytest.raises(TuilabError, match="children does not make trees"):
        tuilab.load_model(signed(tmp_path / "fit.json", document))


def test_a_file_can_name_only_the_formulas_functions(tmp_path):
    document = parts_of("linear")
    document["model"]["design"]["terms"][0][0]["expression"] = ["print", "x"]
    with pytest.raises(TuilabError, match=r"expression\[0\] is not one of log"):
        tuilab.load_model(signed(tmp_path / "fit.json", document))


def places(value):
    for key in list(value) if isinstance(value, dict) else range(min(len(value), 3)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_any_one_wrong_value_is_refused_or_harmless(tmp_path):
    chance, refused, new = random.Random(1), 0, tuilab.load(NEW)
    for _ in range(600):
        document = parts_of(chance.choice(list(CASES)))
        part = chance.choice(["run", "model", "model", "model"])
        holder, key = chance.choice(list(places(document[part])))
        holder[key] = chance.choice([None, True, -1, 0, 10**400, 1e308, "x", "colour", [], [[]], {}])
        try:
            load_run(signed(tmp_path / "fit.json", document))
            assert len(tuilab.load_model(tmp_path / "fit.json").predictions(new)) == len(new)
        except TuilabError:
            refused += 1
    assert refused > 300


def test_a_file_that_is_replaced_keeps_its_permissions(tmp_path):
    (path := tmp_path / "shared.json").touch()
    path.chmod(0o666)
    tuilab.save(case("linear"), path, overwrite=True)
    assert path.stat().st_mode & 0o777 == 0o666
