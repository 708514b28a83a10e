"""The models, by the names that flags and files use. Each is imported when first needed, to start up sooner."""

from importlib import import_module

from tuilab.engine.models.base import Model

# Each name's module in this package, and its class.
MODELS = {
    "mean": ("mean", "Mean"),
    "linear": ("linear", "Linear"),
    "ridge": ("penalised", "Ridge"),
    "lasso": ("penalised", "Lasso"),
    "elastic-net": ("penalised", "ElasticNet"),
    "lad": ("lad", "LAD"),
    "tree": ("tree", "Tree"),
    "model-tree": ("model_tree", "ModelTree"),
    "forest": ("forest", "Forest"),
    "boosting": ("boosting", "Boosting"),
    "rbf": ("rbf", "RBF"),
    "mlp": ("mlp", "MLP"),
}


def model_type(name: str) -> type[Model]:
    module, title = MODELS[name]
    return getattr(import_module(f"{__name__}.{module}"), title)
