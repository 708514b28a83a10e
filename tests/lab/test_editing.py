import pytest

import tuilab
from tuilab.engine import Experiment, Holdout, Linear, TuilabError
from tuilab.engine.experiment import all_settings
from tuilab.engine.preparation import read_formula
from tuilab.lab.draft import Draft
from tuilab.lab.feature_grid import HEADINGS, FeatureGrid
from tuilab.lab.turning import turned

CARS = tuilab.load("autompg")
SETTINGS = all_settings()


def grid(formula):
    return FeatureGrid(CARS, read_formula(Experiment(None, formula), CARS))


def cell(name, heading):
    return [column.name for column in grid("mpg ~ 1").rows].index(name), HEADINGS.index(heading)


def test_settings_that_stop_applying_are_kept_for_when_they_apply_again():
    draft = Draft("autompg", "mpg ~ .").changed("solver", "gd").changed("learning_rate", "0.3")
    exact = draft.changed("solver", "exact")
    assert exact.experiment().model == Linear()
    assert "learning_rate" not in [entry.setting.name for entry in exact.entries()]
    assert exact.changed("solver", "adam").experiment().model == Linear(solver="adam", learning_rate=0.3)


def test_a_bad_value_stays_as_typed_with_its_reason():
    draft = Draft("autompg", "mpg ~ .").changed("cv", "ten")
    (entry,) = [entry for entry in draft.entries() if entry.error]
    assert entry.value == "ten"
    with pytest.raises(TuilabError, match=entry.error):
        draft.experiment()


@pytest.mark.parametrize("settings", [{"cv": "loo"}, {"cv": "none"}, {"holdout": "0.1", "solver": "gd", "seed": "3"}])
def test_the_lab_reads_flags_as_the_command_line_does(settings):
    expected = Experiment.from_settings({"data": "autompg", "formula": "mpg ~ .", **settings})
    assert Draft.from_settings("autompg", "mpg ~ .", settings).experiment() == expected


def test_other_data_keeps_the_model_but_not_what_named_the_old_columns():
    values = {"solver": "gd", "family": "poisson", "weights": "weight", "validation": "holdout", "noise": 2}
    experiment = Draft("curve", "y ~ x", values).for_data("engel").experiment()
    assert (experiment.model, experiment.validation) == (Linear(solver="gd"), Holdout())
    assert (experiment.weights, experiment.formula, experiment.data.noise) == ("", "", "auto")


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.parametrize("direction", [1, -1])
def test_turning_any_setting_gives_only_values_it_takes(name, direction):
    setting = SETTINGS[name]
    value = setting.default
    for _ in range(90):
        value = turned(setting, value, direction, CARS.names)
        assert setting.parse(value) == value


def test_a_rate_turns_along_round_numbers():
    rate = SETTINGS["learning_rate"]
    assert [turned(rate, value, 1) for value in ("auto", 0.1, 0.2, "0.33")] == [0.1, 0.2, 0.5, 0.5]


def test_the_grid_writes_the_formula():
    start = grid("mpg ~ weight + origin")
    assert str(start.toggled(*cell("weight", "1/x"))) == "mpg ~ weight + origin + 1/weight"
    assert str(start.toggled(*cell("origin", "x"))) == "mpg ~ weight"
    assert str(start.toggled(*cell("mpg", "ln"))) == "log(mpg) ~ weight + origin"
    assert str(start.toggled(*cell("weight", "poly"))) == "mpg ~ origin + poly(weight, 2)"
    assert str(start.crossed("weight", "origin")) == "mpg ~ weight + origin + weight:origin"
    assert str(grid("mpg ~ poly(weight, 2) * origin").resized(*cell("weight", "poly"), 1)).count("poly(weight, 3)") == 2
    roots = "sqrt(displacement) + sqrt(horsepower) + sqrt(weight) + sqrt(acceleration)"
    assert str(grid("mpg ~ 1").toggled_for_all(HEADINGS.index("√x"))) == f"mpg ~ {roots}"


def test_every_cell_of_the_grid_writes_a_formula_that_shows_it_as_on():
    start = grid("mpg ~ 1")
    for row in range(len(CARS.columns)):
        for function in (f for f in range(len(HEADINGS)) if start.factor(row, f)):
            assert grid(str(start.toggled(row, function))).sheet().row(row)[function + 1].text != "·"
