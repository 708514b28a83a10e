"""A regression lab in the terminal. `load` reads data, `fit` fits it, and `run` streams the same fit.

`save` and `load_model` keep a fit in a file, `predictions` gives intervals and flags, and `export` gives reports.
`verdict` and `permutation_importance` say more of a result.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tuilab.engine import TuilabError, fit, run
    from tuilab.engine.importance import permutation_importance
    from tuilab.engine.verdict import verdict
    from tuilab.keeping.exports import export
    from tuilab.keeping.predicting import predictions
    from tuilab.keeping.saved import load_model, save
    from tuilab.readers import load
else:
    _HOMES = {
        "TuilabError": "engine",
        "fit": "engine",
        "run": "engine",
        "verdict": "engine.verdict",
        "permutation_importance": "engine.importance",
        "load": "readers",
        "export": "keeping.exports",
        "predictions": "keeping.predicting",
        "load_model": "keeping.saved",
        "save": "keeping.saved",
    }

    def __getattr__(name: str) -> object:
        """Imported on first use, so that importing the engine does not import the readers."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"tuilab.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "TuilabError",
    "export",
    "fit",
    "load",
    "load_model",
    "permutation_importance",
    "predictions",
    "run",
    "save",
    "verdict",
]
