"""Any model as a scikit-learn estimator. This needs the extra `tuilab[sklearn]`."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_regressor
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from tuilab.engine import Column, Table, TuilabError, fit
from tuilab.engine.arrays import Floats
from tuilab.engine.errors import counted, nearest
from tuilab.engine.formula.expressions import quoted
from tuilab.engine.frames import as_table
from tuilab.engine.models.base import Model
from tuilab.engine.models.linear import Linear
from tuilab.engine.models.mean import Mean
from tuilab.engine.settings import declared

PREFIX = "model__"


class _Adapter(BaseEstimator):
    """`terms` is the right side of a formula, or empty for every column. An array's columns are x0, x1 and so on.

    Gaps are imputed. The model's settings are the parameters `model__alpha` and so on. After `fit`, `result_` is
    tuilab's result.
    """

    def __init__(self, model: Model | None = None, terms: str = "", seed: int = 0) -> None:
        self.model = model
        self.terms = terms
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        own = declared(type(self.model)) if deep and isinstance(self.model, Model) else {}
        return super().get_params(deep) | {PREFIX + name: getattr(self.model, name) for name in own}

    def set_params(self, **params: Any) -> Self:
        """The model's settings change all at once, since one may be allowed only with another."""
        settings = {name.removeprefix(PREFIX): params.pop(name) for name in list(params) if name.startswith(PREFIX)}
        super().set_params(**params)
        if settings:
            model = self.model or Linear()
            for name in settings.keys() - (known := declared(type(model))).keys():
                raise TuilabError(f"Model {model.name} has no setting {name}. {nearest(name, known) if known else ''}")
            self.model = replace(model, **settings)
        return self

    def _table(self, X: Any, fitting: bool) -> Table:
        """A frame keeps its categories. Columns go by position, as scikit-learn has it, under their names in `fit`."""
        framed = hasattr(X, "columns")
        checks = {"ensure_all_finite": "allow-nan", "ensure_min_samples": 1 + fitting, "dtype": np.float64}
        X = validate_data(self, X, reset=fitting, skip_check_array=framed, **checks)
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(self.n_features_in_)])
        return as_table(dict(zip(names, [X[name] for name in X.columns] if framed else X.T.copy(), strict=True)))

    def _target(self, table: Table, y: Any) -> Any:
        if y is None:
            raise TuilabError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        y = column_or_1d(y, warn=True)
        check_consistent_length(table.columns[0].values, y)
        y = y.astype(np.float64) if is_regressor(self) else y
        if y.dtype.kind == "f" and not np.isfinite(y).all():
            raise TuilabError("The target y has NaN or infinity. Leave those rows out.")
        return y

    def _fit(self, table: Table, y: Floats) -> Self:
        name = "y"
        while name in map(str.casefold, table.names):
            name += "_"
        # Unlike `.`, this leaves out no column for its name or its gaps.
        terms = self.terms or " + ".join(map(quoted, table.names))
        table = replace(table, columns=(*table.columns, Column(name, "numeric", y)))
        self.result_ = fit(table, f"{quoted(name)} ~ {terms}", self.model, missing="impute", seed=self.seed)
        return self

    def _predicted(self, X: Any) -> Floats:
        check_is_fitted(self, "result_")
        return self.result_.predict(self._table(X, fitting=False))


class Regressor(RegressorMixin, _Adapter):
    """A tuilab model, by default `Linear()`, that predicts a number."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = isinstance(self.model, Mean)
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        table = self._table(X, fitting=True)
        return self._fit(table, self._target(table, y))

    def predict(self, X: Any) -> Floats:
        return self._predicted(X)


class Classifier(ClassifierMixin, _Adapter):
    """A tuilab model, by default `Linear()`, which is then logistic regression, that predicts one of two classes."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = isinstance(self.model, Mean)
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        table = self._table(X, fitting=True)
        y = self._target(table, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            found = "one class" if len(self.classes_) == 1 else f"{len(self.classes_):,} classes"
            raise TuilabError(f"Only binary classification is supported, and y has {found}.")
        return self._fit(table, codes.astype(np.float64))

    def predict_proba(self, X: Any) -> Floats:
        """A model that is not binomial, such as `LAD`, can predict beyond 0 and 1, and is clipped."""
        second = np.clip(self._predicted(X), 0, 1)
        return np.column_stack([1 - second, second])

    def predict(self, X: Any) -> NDArray[Any]:
        second = self._predicted(X)
        if undefined := int(np.isnan(second).sum()):
            raise TuilabError(
                f"No class can be given for {counted(undefined, 'row')}, where a term is undefined. "
                "Use predict_proba, which gives NaN there."
            )
        return self.classes_[(second > 0.5).astype(int)]
