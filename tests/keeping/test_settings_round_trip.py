import random
from contextlib import suppress
from dataclasses import replace

from tuilab.engine import Experiment, Holdout, KFold, Lasso, TuilabError
from tuilab.engine.models import MODELS, model_type
from tuilab.engine.settings import declared
from tuilab.engine.source import Source
from tuilab.engine.validation import VALIDATIONS

TRIED = {bool: [True, False], int: [1, 2, 5, 40], float: [0.0, 0.1 + 0.2, 1.0, 7.5], str: ["a b", "-1", "="], None: []}


def varied(value, chance):
    for name, setting in declared(type(value)).items():
        if chance.random() < 0.4:
            with suppress(TuilabError):
                value = replace(value, **{name: chance.choice([*setting.words, *TRIED[setting.type]])})
    return value


def random_experiment(chance):
    scheme = chance.choice([None, *VALIDATIONS.values()])
    needed = {name: "g" for name, each in declared(scheme).items() if each.default == ""} if scheme else {}
    model = varied(model_type(chance.choice(list(MODELS)))(), chance)
    validation = scheme and varied(scheme(**needed), chance)
    return varied(Experiment(varied(Source("some.csv"), chance), "y ~ x", model, validation), chance)


def test_any_experiment_comes_back_from_its_settings():
    chance = random.Random(0)
    for _ in range(500):
        experiment = random_experiment(chance)
        assert Experiment.from_settings(experiment.to_settings()) == experiment
        assert Experiment.from_settings(experiment.to_settings(complete=True)) == experiment


def test_only_complete_settings_spell_out_the_defaults():
    experiment = Experiment(Source("autompg"), "mpg ~ .", Lasso(alpha=0.5), KFold())
    assert experiment.to_settings() == {"data": "autompg", "formula": "mpg ~ .", "model": "lasso", "alpha": 0.5}
    complete = experiment.to_settings(complete=True)
    assert (complete["seed"], complete["cv"], complete["missing"]) == (0, "auto", "drop")
    assert "select_alpha" not in complete


def test_a_scheme_at_its_defaults_is_still_named():
    assert Experiment(None, "y ~ x", validation=Holdout()).to_settings() == {"formula": "y ~ x", "holdout": 0.25}
