"""The models, by the names that flags and files use."""

from tuilab.engine.models.base import Model
from tuilab.engine.models.linear import Linear
from tuilab.engine.models.mean import Mean

__all__ = ["MODELS", "Linear", "Mean", "Model"]

MODELS: dict[str, type[Model]] = {model.name: model for model in (Mean, Linear)}
