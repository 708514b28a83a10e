"""The engine: tables, formulas, models and validation, in NumPy and the standard library alone."""

from importlib import import_module
from typing import TYPE_CHECKING

from tuilab.engine.errors import TuilabError
from tuilab.engine.events import Event, Finished, FoldDone, Started, Step, Working
from tuilab.engine.experiment import Experiment
from tuilab.engine.fits import Diverged
from tuilab.engine.models import MODELS, model_type
from tuilab.engine.result import Result
from tuilab.engine.running import fit, run
from tuilab.engine.table import Column, Table
from tuilab.engine.validation import FoldColumn, GroupKFold, Holdout, KFold, LeaveOneOut, RepeatedKFold, TimeOrdered

if TYPE_CHECKING:
    from tuilab.engine.correlation import correlate
    from tuilab.engine.curves import learning_curve, validation_curve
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
else:

    def __getattr__(name: str) -> object:
        """What a plain fit does not need is imported when it is first asked for."""
        for model, (_, title) in MODELS.items():
            if title == name:
                return model_type(model)
        modules = {
            "correlate": "correlation",
            "learning_curve": "curves",
            "validation_curve": "curves",
            "OwnSolver": "models.own_solver",
        }
        if name not in modules:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{modules[name]}"), name)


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
