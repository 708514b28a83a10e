"""One small fit of each model and each feature of a design, and the rows that they are made from."""

from functools import cache
from pathlib import Path

import numpy as np

from tuilab import load
from tuilab.engine import Experiment, Finished
from tuilab.engine.running import stream

FORMAT_1 = Path(__file__).parent / "format-1"
PLAIN = "y ~ x + z + colour"
MODELS = {
    "mean": {},
    "linear": {},
    "ridge": {"alpha": 0.1},
    "lasso": {"alpha": 0.05},
    "elastic-net": {"alpha": 0.05, "l1_ratio": 0.3},
    "lad": {},
    "tree": {"min_leaf": 3},
    "model-tree": {"pruning": "off", "max_depth": 2, "min_leaf": 8},
    "forest": {"trees": 4, "max_depth": 3},
    "boosting": {"max_steps": 5},
    "rbf": {"centres": 5},
    "mlp": {"hidden": 3, "max_steps": 20},
}
CASES = {
    **{name: {"formula": PLAIN, "model": name, **settings} for name, settings in MODELS.items()},
    **{
        f"binary-{name}": {"formula": "sold ~ x + colour", "model": name, **MODELS[name]}
        for name in ("linear", "tree", "model-tree", "forest", "boosting", "rbf", "mlp")
    },
    "poisson": {"formula": "visits ~ x + offset(log(z))", "family": "poisson"},
    "gamma": {"formula": "y ~ z", "family": "gamma", "link": "log"},
    "poly": {"formula": "y ~ poly(x, 3) * colour"},
    "spline": {"formula": "y ~ spline(x, 3) + scale(z)"},
    "factor": {"formula": "y ~ 0 + factor(size) + colour + day", "baseline_levels": "colour=red"},
    "imputed": {"formula": "y ~ patchy + colour + factor(size)", "missing": "impute"},
    "transformed": {"formula": "scale(log(y)) ~ x + sqrt(x)", "undefined": "zero"},
    "selected": {"formula": f"{PLAIN} + size", "select": "lasso", "select_alpha": 0.4},
    "selected-tree": {"formula": PLAIN, "model": "tree", "select": "lasso", "select_alpha": 0.4},
    "weighted": {"formula": PLAIN, "weights": "z"},
    "rbf-kernel": {"formula": PLAIN, "model": "rbf", "centres": 4, "kernel": "inverse-quadratic"},
}


def result_of(table=None, **settings):
    experiment = Experiment.from_settings({"data": str(FORMAT_1 / "training.csv"), "cv": 3, **settings})
    events = stream(experiment, table or load(experiment.data), watched=False)
    return next(event.result for event in events if isinstance(event, Finished))


@cache
def case(name):
    return result_of(**CASES[name])


def assert_same(found, expected):
    assert list(found) == list(expected)
    for name, values in expected.items():
        np.testing.assert_array_equal(found[name], values, err_msg=name)
