"""Every model works as a scikit-learn estimator."""

import numpy as np
import pandas as pd
import pytest
import sklearn.linear_model as peers
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from tuilab.engine import Lasso, Linear, Tree, TuilabError
from tuilab.engine.models import MODELS, model_type
from tuilab.sklearn import Classifier, Regressor

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(80, 4))
Y = 2 * X[:, 0] - X[:, 1] + RANDOM.normal(size=80)
# The checks make some hundred fits, and do not bear on a model's own search for its settings.
QUICK = {
    **{name: {"alpha": 0.01} for name in ("ridge", "lasso", "elastic-net")},
    "forest": {"trees": 10},
    "boosting": {"max_steps": 25},
    "rbf": {"centres": 30, "alpha": 1e-4},
    "mlp": {"alpha": 1e-4, "hidden": 8, "max_steps": 100},
}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("adapter", [Regressor, Classifier])
@pytest.mark.parametrize("name", MODELS)
def test_scikit_learns_own_checks_pass(name, adapter):
    check_estimator(adapter(model_type(name)(**QUICK.get(name, {}))))


def test_a_grid_search_over_a_models_setting_agrees_with_scikit_learns_lasso():
    alphas = [0.01, 0.1, 1.0]
    ours = GridSearchCV(Regressor(Lasso()), {"model__alpha": np.array(alphas)}).fit(X, Y)
    theirs = GridSearchCV(make_pipeline(StandardScaler(), peers.Lasso(tol=1e-12)), {"lasso__alpha": alphas}).fit(X, Y)
    assert ours.cv_results_["mean_test_score"] == pytest.approx(theirs.cv_results_["mean_test_score"])
    assert ours.best_estimator_.model == Lasso(alpha=theirs.best_params_["lasso__alpha"])


def test_a_grid_search_can_change_the_model_and_its_settings_together():
    grid = [{"model": [Tree()], "model__max_depth": [1]}, {"model__learning_rate": [0.3], "model__solver": ["gd"]}]
    assert GridSearchCV(Regressor(), grid).fit(X, Y).best_estimator_.model == Linear(solver="gd", learning_rate=0.3)


def test_the_classifier_is_logistic_regression_on_any_labels():
    labels = np.where(Y > 0, "yes", "no")
    ours, theirs = Classifier().fit(X, labels), peers.LogisticRegression(C=1e12, tol=1e-10).fit(X, labels)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-6)
    assert ours.predict(X).tolist() == theirs.predict(X).tolist()


def test_a_frame_keeps_its_names_categories_and_gaps():
    frame = pd.DataFrame({"y": X[:, 0], "kind": ["a", "b"] * 40, "gappy": [np.nan, *X[1:, 1]]})
    target = frame["y"] ** 2 + 3 * (frame["kind"] == "b")
    adapter = Regressor(terms="poly(y, 2) + kind + gappy")
    assert cross_val_score(adapter, frame, target) == pytest.approx(1)
    assert adapter.fit(frame, target).result_.estimates["kind=b"] == pytest.approx(3)


def test_a_misspelt_setting_gets_the_nearest_name():
    with pytest.raises(TuilabError, match="Did you mean alpha"):
        Regressor(Lasso()).set_params(model__alfa=1)


def test_every_column_is_used_whatever_its_name_or_gaps():
    frame = pd.DataFrame({"id": np.arange(80), "sparse": [*X[:20, 0], *[np.nan] * 60]})
    estimates = Regressor().fit(frame, 2 * frame["id"]).result_.estimates
    assert estimates == pytest.approx({"(intercept)": 0, "id": 2, "sparse": 0}, abs=1e-9)


def test_a_row_with_an_undefined_term_is_given_no_class():
    classifier = Classifier(terms="log(x0)").fit(np.arange(1.0, 7)[:, None], list("ababab"))
    assert np.isnan(classifier.predict_proba([[-1], [2]])[:, 1]).tolist() == [True, False]
    with pytest.raises(ValueError, match="No class can be given for 1 row"):
        classifier.predict([[-1], [2]])
