"""The models, by the names that flags and files use."""

from tuilab.engine.models.base import Model
from tuilab.engine.models.lad import LAD
from tuilab.engine.models.linear import Linear
from tuilab.engine.models.mean import Mean
from tuilab.engine.models.penalised import ElasticNet, Lasso, Ridge

__all__ = ["LAD", "MODELS", "ElasticNet", "Lasso", "Linear", "Mean", "Model", "Ridge"]

MODELS: dict[str, type[Model]] = {model.name: model for model in (Mean, Linear, Ridge, Lasso, ElasticNet, LAD)}
