import numpy as np
import pytest
from sklearn import linear_model

from tuilab.engine import LAD, KFold, LeaveOneOut, Linear, Mean, Ridge, TuilabError, fit

rng = np.random.default_rng(0)
X = rng.normal(size=(70, 8)) * np.logspace(-2, 2, 8)
y = (X / X.std(axis=0)) @ [2, 0, 0, -1, 0, 0.3, 0, 0] + 0.5 * rng.normal(size=70)
DATA = {f"x{j}": column for j, column in enumerate(X.T)} | {"y": y}
SELECT = {"select": "lasso", "select_alpha": 0.05, "select_threshold": 0.03}


def kept_by_peer(rows):
    Z = X[rows] / X[rows].std(axis=0)
    return np.abs(linear_model.Lasso(0.05, tol=1e-12).fit(Z, y[rows]).coef_) > 0.03


def test_the_model_is_refitted_on_the_terms_kept_and_the_others_are_zero():
    kept, result = kept_by_peer(slice(None)), fit(DATA, "y ~ .", **SELECT)
    peer = linear_model.LinearRegression().fit(X[:, kept], y)
    expected = np.zeros(8)
    expected[kept] = peer.coef_
    np.testing.assert_allclose(list(result.estimates.values()), [peer.intercept_, *expected], rtol=1e-9)
    np.testing.assert_allclose(result.predict(DATA), peer.predict(X[:, kept]))
    assert f"kept {kept.sum()} of 8 terms: x0, " in result.notices[0]
    assert "selected" in result.review.withheld and {c.p_value for c in result.coefficients} == {None}


@pytest.mark.parametrize("scheme", [KFold(5), LeaveOneOut()], ids=repr)
@pytest.mark.parametrize("leak", [False, True])
def test_each_fold_selects_for_itself_unless_told_to_learn_on_all_rows(scheme, leak):
    result = fit(DATA, "y ~ .", Linear(), scheme, learn_on_all_rows=leak, **SELECT)
    expected = []
    for held in np.split(result.validation.rows, result.validation.bounds[1:-1]):
        train = np.setdiff1d(np.arange(70), held)
        Z = X[:, kept_by_peer(slice(None) if leak else train)]
        expected += list(linear_model.LinearRegression().fit(Z[train], y[train]).predict(Z[held]))
    np.testing.assert_allclose(result.validation.predicted, expected)
    assert any("flattered" in notice for notice in result.notices) == leak


def test_selecting_on_all_rows_finds_signal_in_noise_and_selecting_inside_folds_does_not():
    noise = np.random.default_rng(1).normal(size=(201, 40))
    data = {f"x{j}": column for j, column in enumerate(noise[1:])} | {"y": noise[0]}
    honest, leaky = (
        fit(data, "y ~ .", Ridge(alpha=0.1), KFold(), select="lasso", select_alpha=0.15, learn_on_all_rows=leak)
        for leak in (False, True)
    )
    assert honest.validation.r2 < 0.1 < 0.5 < leaky.validation.r2


@pytest.mark.parametrize("model", [Mean(), Linear(), Ridge(), LAD(), Linear(solver="gd")])
def test_keeping_no_term_leaves_the_intercept(model):
    result = fit(DATA, "y ~ .", model, KFold(3), select="elastic-net", select_alpha=100)
    assert np.ptp(result.predict(DATA)) == 0
    assert "kept no term" in result.notices[0]


def test_a_kept_power_is_reported_in_original_units():
    x = np.linspace(3, 7, 41)
    data = {"x": x, "y": (x - 5) ** 2 + 0.01 * np.cos(40 * (x - 5))}
    result = fit(data, "y ~ poly(x, 3)", select="lasso", select_alpha=0.1)
    assert result.design.labels == ["x^2"]
    assert list(result.estimates.values()) == pytest.approx([25, -10, 1, 0], rel=0.01)


def test_a_setting_of_selection_needs_selection():
    with pytest.raises(TuilabError, match="only with select lasso or elastic-net"):
        fit(DATA, "y ~ .", select_threshold=0.1)
