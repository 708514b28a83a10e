"""The engine: tables, formulas, models and validation, in NumPy and the standard library alone."""

from importlib import import_module
from typing import TYPE_CHECKING

from tuilab.engine.errors import TuilabError

if TYPE_CHECKING:
    from tuilab.engine.correlation import correlate
    from tuilab.engine.curves import learning_curve, validation_curve
    from tuilab.engine.events import Event, Finished, FoldDone, Started, Step, Working
    from tuilab.engine.experiment import Experiment
    from tuilab.engine.fits import Diverged
    from tuilab.engine.models.boosting import Boosting
    from tuilab.engine.models.forest import Forest
    from tuilab.engine.models.lad import LAD
    from tuilab.engine.models.linear import Linear
    from tuilab.engine.models.mean import Mean
    from tuilab.engine.models.mlp import MLP
    from tuilab.engine.models.model_tree import ModelTree
    from tuilab.engine.models.own_solver import OwnSolver
    from tuilab.engine.models.penalised import ElasticNet, Lasso, Ridge
    from tuilab.engine.models.rbf import RBF
    from tuilab.engine.models.tree import Tree
    from tuilab.engine.result import Result
    from tuilab.engine.running import fit, run
    from tuilab.engine.table import Column, Table
    from tuilab.engine.validation import FoldColumn, GroupKFold, Holdout, KFold, LeaveOneOut, RepeatedKFold, TimeOrdered
else:
    # Each module with its public names. The models are in their registry.
    _HOMES = {
        "experiment": "Experiment",
        "table": "Column Table",
        "running": "fit run",
        "result": "Result",
        "events": "Event Finished FoldDone Started Step Working",
        "fits": "Diverged",
        "validation": "FoldColumn GroupKFold Holdout KFold LeaveOneOut RepeatedKFold TimeOrdered",
        "correlation": "correlate",
        "curves": "learning_curve validation_curve",
        "models.own_solver": "OwnSolver",
    }

    def __getattr__(name: str) -> object:
        """Each name is imported when it is first asked for, so that a command loads only what it needs."""
        for module, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"{__name__}.{module}"), name)
        if name[:1].isupper():
            from tuilab.engine.models import MODELS, model_type

            for model, (_, title) in MODELS.items():
                if title == name:
                    return model_type(model)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "LAD",
    "MLP",
    "RBF",
    "Boosting",
    "Column",
    "Diverged",
    "ElasticNet",
    "Event",
    "Experiment",
    "Finished",
    "FoldColumn",
    "FoldDone",
    "Forest",
    "GroupKFold",
    "Holdout",
    "KFold",
    "Lasso",
    "LeaveOneOut",
    "Linear",
    "Mean",
    "ModelTree",
    "OwnSolver",
    "RepeatedKFold",
    "Result",
    "Ridge",
    "Started",
    "Step",
    "Table",
    "TimeOrdered",
    "Tree",
    "TuilabError",
    "Working",
    "correlate",
    "fit",
    "learning_curve",
    "run",
    "validation_curve",
]
