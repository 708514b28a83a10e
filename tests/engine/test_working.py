import numpy as np
import pytest

from tuilab import engine
from tuilab.engine import FoldDone, Step, Working, run


def table(rows):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, rows))
    return {"a": a, "b": b, "y": np.sin(a) + b + rng.normal(size=rows), "sold": rng.logistic(size=rows) < a}


@pytest.mark.parametrize(
    ("model", "settings", "words"),
    [
        (engine.Tree(), {}, "growing"),
        (engine.ModelTree(), {}, "inner folds"),
        (engine.Forest(trees=3), {}, "tree 1 of 3"),
        (engine.RBF(), {}, "trying widths"),
        (engine.MLP(hidden=2), {}, "choosing alpha"),
        (engine.Ridge(solver="gd"), {}, "choosing alpha"),
        (engine.Linear(), {"select": "lasso"}, "selecting terms"),
    ],
)
def test_work_that_comes_before_any_step_says_what_it_is(model, settings, words):
    said = []
    for event in run(table(200), "y ~ a + b", model, engine.KFold(2), **settings):
        if isinstance(event, Step | FoldDone):
            break
        if isinstance(event, Working) and event.fold == 0:
            said.append(event.doing)
    assert any(words in each for each in said)


@pytest.mark.parametrize(
    ("target", "model", "scheme"),
    [("sold", None, engine.KFold(3)), ("y", engine.Lasso(alpha=0.1), engine.LeaveOneOut())],
)
def test_folds_that_are_fitted_together_give_signs_of_life_on_the_way(target, model, scheme):
    _, event, *_ = run(table(6_000), f"{target} ~ a + b", model, scheme)
    assert isinstance(event, Working) and event.fold is None
