"""The engine: tables, formulas, models and validation, in NumPy and the standard library alone."""

from tuilab.engine.correlation import correlate
from tuilab.engine.errors import TuilabError
from tuilab.engine.events import Event, Finished, FoldDone, Started, Step
from tuilab.engine.experiment import Experiment
from tuilab.engine.fits import Diverged
from tuilab.engine.models import LAD, ElasticNet, Lasso, Linear, Mean, Ridge
from tuilab.engine.result import Result
from tuilab.engine.running import fit, run
from tuilab.engine.table import Column, Table
from tuilab.engine.validation import FoldColumn, GroupKFold, Holdout, KFold, LeaveOneOut, RepeatedKFold, TimeOrdered

__all__ = [
    "LAD",
    "Column",
    "Diverged",
    "ElasticNet",
    "Event",
    "Experiment",
    "Finished",
    "FoldColumn",
    "FoldDone",
    "GroupKFold",
    "Holdout",
    "KFold",
    "Lasso",
    "LeaveOneOut",
    "Linear",
    "Mean",
    "RepeatedKFold",
    "Result",
    "Ridge",
    "Started",
    "Step",
    "Table",
    "TimeOrdered",
    "TuilabError",
    "correlate",
    "fit",
    "run",
]
