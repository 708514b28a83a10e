"""The engine: tables, formulas, models and validation, in NumPy and the standard library alone."""

from tuilab.engine.correlation import correlate
from tuilab.engine.errors import TuilabError
from tuilab.engine.events import Event, Finished, FoldDone, Started, Step
from tuilab.engine.experiment import Experiment
from tuilab.engine.fits import Diverged
from tuilab.engine.models import Linear, Mean
from tuilab.engine.result import Result
from tuilab.engine.running import fit, run
from tuilab.engine.table import Column, Table
from tuilab.engine.validation import FoldColumn, Holdout, KFold, LeaveOneOut

__all__ = [
    "Column",
    "Diverged",
    "Event",
    "Experiment",
    "Finished",
    "FoldColumn",
    "FoldDone",
    "Holdout",
    "KFold",
    "LeaveOneOut",
    "Linear",
    "Mean",
    "Result",
    "Started",
    "Step",
    "Table",
    "TuilabError",
    "correlate",
    "fit",
    "run",
]
