"""A regression lab in the terminal. `load` reads data, `fit` fits it, and `run` streams the same fit."""

from tuilab.engine import TuilabError, fit, run
from tuilab.readers import load

__all__ = ["TuilabError", "fit", "load", "run"]
