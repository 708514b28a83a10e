"""A regression lab in the terminal. `load` reads data, `fit` fits it, and `run` streams the same fit."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tuilab.engine import TuilabError, fit, run
    from tuilab.readers import load
else:

    def __getattr__(name: str) -> object:
        """Imported on first use, so that importing the engine does not import the readers."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("tuilab.readers" if name == "load" else "tuilab.engine"), name)


__all__ = ["TuilabError", "fit", "load", "run"]
