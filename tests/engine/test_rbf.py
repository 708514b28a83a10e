"""Properties of RBF networks, on seeded data."""

import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression, Ridge

from tuilab.engine import FoldDone, GroupKFold, KFold, Step, TimeOrdered, TuilabError, fit, run
from tuilab.engine.explanations import Radial
from tuilab.engine.families import Family
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.folds import Folds
from tuilab.engine.models.mlp import MLP
from tuilab.engine.models.rbf import RBF
from tuilab.engine.networks.centres import MOST_LLOYD_STEPS, k_means
from tuilab.engine.networks.judging import Judge
from tuilab.engine.networks.refining import gradients
from tuilab.engine.networks.units import KERNELS, Units
from tuilab.engine.sample import Sample
from tuilab.engine.settings import declared

PLACEMENTS = declared(RBF)["placement"].words
WIDTHS = declared(RBF)["width"].words
NOISE = 0.1


def hills(rows=120, seed=0):
    random = np.random.default_rng(seed)
    a, b = random.uniform(-2, 2, (2, rows))
    y = np.sin(2 * a) * np.cos(b) + NOISE * random.standard_normal(rows)
    up = (y + 0.3 * random.standard_normal(rows) > 0).astype(float)
    return {"a": a, "b": 100 * b + 5, "y": y, "up": up, "w": random.uniform(0.2, 3, rows), "o": random.random(rows)}


def rmse(result, rows):
    return float(np.mean((result.predict(rows) - rows["y"]) ** 2)) ** 0.5


def steps_of(events):
    return [event for event in events if isinstance(event, Step)]


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("placement", PLACEMENTS)
def test_every_placement_and_width_learns_a_smooth_surface(placement, width):
    result = fit(hills(), "y ~ a + b", RBF(placement=placement, width=width))
    # A plane leaves an error of 0.45.
    assert rmse(result, hills(300, seed=1)) < (2 * NOISE if width == "auto" else 0.35)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("rows", [100, 6_000])
def test_the_fit_is_weighted_ridge_on_the_textbook_units(kernel, rows):
    data, width, alpha = hills(rows), 0.8, 1e-4
    result = fit(data, "y ~ a + b + offset(o)", RBF(kernel=kernel, centres=15, width=width, alpha=alpha), weights="w")
    X = np.column_stack([data["a"], data["b"]])
    variances = np.diag(np.cov(X.T, aweights=data["w"], ddof=0))
    u2 = cdist(X, result.fit.predictor.centres, "seuclidean", V=variances) ** 2
    G = [np.exp(-u2 / (2 * width**2)), 1 / (u2 + width**2), (u2 + width**2) ** -0.5][list(KERNELS).index(kernel)]
    peer = Ridge(alpha * data["w"].sum()).fit(G, data["y"] - data["o"], data["w"])
    np.testing.assert_allclose(result.predict(data), peer.predict(G) + data["o"], atol=1e-8)
    np.testing.assert_allclose(result.fit.predictor.bumps(X), G * peer.coef_, atol=1e-7)


def test_a_binary_target_gets_penalised_logistic_regression_on_the_units():
    data, alpha = hills(), 1e-3
    result = fit(data, "up ~ a + b", RBF(centres=12, width=60, alpha=alpha, standardise=False), weights="w")
    G = np.exp(-(cdist(np.column_stack([data["a"], data["b"]]), result.fit.predictor.centres) ** 2) / (2 * 60**2))
    peer = LogisticRegression(C=1 / (alpha * data["w"].sum()), solver="newton-cholesky", tol=1e-12)
    np.testing.assert_allclose(result.predict(data), peer.fit(G, data["up"], data["w"]).predict_proba(G)[:, 1], 1e-7)


def test_defaults_solve_xor():
    x1, x2 = np.random.default_rng(0).uniform(-1, 1, (2, 200))
    result = fit({"x1": x1, "x2": x2, "y": (x1 * x2 < 0).astype(float)}, "y ~ x1 + x2", RBF())
    corners = {"x1": np.array([-0.5, 0.5, -0.5, 0.5]), "x2": np.array([-0.5, -0.5, 0.5, 0.5])}
    np.testing.assert_allclose(result.predict(corners), [0, 1, 1, 0], atol=0.05)


def test_defaults_solve_xor_from_its_four_rows():
    corners = {"x1": np.array([0.0, 1, 0, 1]), "x2": np.array([0.0, 0, 1, 1]), "y": np.array([0.0, 1, 1, 0])}
    result = fit(corners, "y ~ x1 + x2", RBF())
    np.testing.assert_allclose(result.predict(corners), corners["y"], atol=0.1)
    assert any("only 4 rows" in notice for notice in result.notices)


@pytest.mark.parametrize("seed", range(3))
def test_weighted_k_means_takes_the_same_steps_as_scikit_learn(seed):
    random = np.random.default_rng(seed)
    X, weights = random.standard_normal((5_000, 3)), random.uniform(0.5, 2, 5_000)
    X += 6 * random.integers(0, 2, X.shape)
    *_, centres = k_means(X, weights, X[:30])
    peer = KMeans(30, init=X[:30], n_init=1, max_iter=MOST_LLOYD_STEPS, tol=0).fit(X, sample_weight=weights)
    np.testing.assert_allclose(centres, peer.cluster_centers_, atol=0.05)


@pytest.mark.parametrize("scheme", ["rows", "blocks", "refits", "forward"])
@pytest.mark.parametrize("intercept", [True, False])
def test_the_judge_gives_the_error_of_really_holding_rows_out(scheme, intercept):
    data, alpha = hills(40), 1e-3
    X, weights = np.column_stack([data["a"], data["b"] / 100]), data["w"]
    units = Units("gaussian", X[:9], np.full(9, 0.9))
    folds = Folds(np.arange(40), 40, "")
    if scheme != "rows":
        folds = Folds(np.arange(40) % 4, 3 if scheme == "forward" else 4, "", forward=scheme == "forward")
    refits = scheme in ("refits", "forward")
    points = Sample(X.T, data["y"], weights, data["o"])
    judge = Judge(points, Family(), intercept, alpha, 0.0, None if scheme == "rows" else folds, refits)
    G, y, errors = units.outputs(X).T, data["y"] - data["o"], np.full(40, np.nan)
    for fold in range(folds.count):
        rows, held = folds.training(fold), folds.held_out(fold)
        # The formula keeps the penalty of all the rows, and a refit has that of its own.
        peer = Ridge(alpha * (weights[rows] if refits else weights).sum(), fit_intercept=intercept)
        errors[held] = peer.fit(G[rows], y[rows], weights[rows]).predict(G[held]) - y[held]
    scored = ~np.isnan(errors)
    assert judge.verdict(units).loss == pytest.approx(np.average(errors[scored] ** 2, weights=weights[scored]))


@pytest.mark.parametrize("scheme", [GroupKFold("group", 3), TimeOrdered("group", 3)])
def test_choices_respect_groups_and_time(scheme):
    """Each group is six near copies of one row of pure noise, so single rows are easy to predict and groups are not."""
    random = np.random.default_rng(0)
    a, b, y = random.standard_normal((3, 40)).repeat(6, axis=1) + 0.01 * random.standard_normal((3, 240))
    data = {"a": a, "b": b, "y": y, "group": np.arange(240.0) // 6}
    assert fit(data, "y ~ a + b", RBF(), KFold(3)).train.r2 > 0.95
    assert fit(data, "y ~ a + b", RBF(), scheme).train.r2 < 0.5


@pytest.mark.parametrize("model", [RBF(), RBF(placement="ols", centres=12), MLP(max_steps=20)])
def test_a_fold_learns_nothing_from_its_held_out_rows(model):
    data = hills(60)
    done = next(event for event in run(data, "y ~ a + b", model, KFold(3)) if isinstance(event, FoldDone))
    kept = np.isin(data["y"], done.trial.training.y)
    alone = fit({name: values[kept] for name, values in data.items()}, "y ~ a + b", model)
    np.testing.assert_allclose(done.fitted.predict(data), alone.predict(data), atol=1e-5)


def test_giving_the_chosen_settings_repeats_the_fit():
    data = hills()
    first = fit(data, "y ~ a + b", RBF())
    assert [name for name, _ in first.fit.chosen] == ["centres", "width", "alpha"]
    again = fit(data, "y ~ a + b", RBF(**dict(first.fit.chosen)))
    np.testing.assert_array_equal(again.predict(data), first.predict(data))


def test_units_and_baseline_levels_do_not_matter():
    data = hills() | {"kind": np.array(list("pqqrrr") * 20)}
    model = RBF(centres=20, width=1, alpha=1e-4)
    rescaled = data | {"a": 1e6 * data["a"] + 1e9}
    other = fit(rescaled, "y ~ a + b + kind", model, baseline_levels="kind=r")
    np.testing.assert_allclose(other.predict(rescaled), fit(data, "y ~ a + b + kind", model).predict(data), atol=1e-6)


def test_centres_are_given_in_the_terms_own_units():
    data = hills(12) | {"kind": np.array(list("pqr") * 4), "flat": np.full(12, 7.0)}
    result = fit(data, "y ~ a + b + kind + flat", RBF(placement="rows"))
    assert isinstance(result.fit.predictor, Radial)
    np.testing.assert_allclose(result.fit.predictor.centres, result.sample.X, atol=1e-12)


def test_auto_widths_stay_tame_far_from_the_rows():
    x = np.linspace(0, 1, 50)
    far = fit({"x": x, "y": x**3}, "y ~ x", RBF()).predict({"x": np.array([-3.0, 4.0])})
    assert np.abs(far).max() < 1.5


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("family", [Family(), Family.of("binomial")])
def test_the_gradients_of_refinement_match_finite_differences(kernel, family):
    data, random = hills(30), np.random.default_rng(1)
    points = Sample(np.array([data["a"], data["b"] / 100]), data["up"], data["w"], data["o"])
    units = Units(kernel, random.standard_normal((4, 2)), random.uniform(0.5, 2, 4))
    output = LinearPredictor(0.1, random.standard_normal(4), family)
    in_centres, in_widths = gradients(units, output, points)
    along_centres, along_widths = 1e-6 * random.standard_normal((4, 2)), 1e-6 * random.standard_normal(4)

    def half_loss(by_centres, by_widths):
        moved = Units(kernel, units.centres + by_centres, units.widths * np.exp(by_widths))
        return output.loss(moved.sample(points)) / 2

    assert (half_loss(along_centres, 0) - half_loss(-along_centres, 0)) / 2 == pytest.approx(
        (in_centres * along_centres).sum(), rel=1e-5, abs=0
    )
    assert (half_loss(0, along_widths) - half_loss(0, -along_widths)) / 2 == pytest.approx(
        in_widths @ along_widths, rel=1e-5, abs=0
    )


def test_refinement_lowers_the_error_of_few_centres():
    fixed, refined = (fit(hills(), "y ~ a + b", RBF(centres=5, width=width)) for width in ("auto", "alternating"))
    assert refined.train.mse < 0.6 * fixed.train.mse


@pytest.mark.parametrize("target", ["y", "up"])
@pytest.mark.parametrize(
    "model",
    [
        *(RBF(placement=placement) for placement in PLACEMENTS),
        RBF(centres=5, width="alternating", refinements=3),
        RBF(centres=8, solver="widrow-hoff", max_steps=5),
    ],
    ids=lambda model: model.describe(Family()),
)
def test_watching_shows_true_steps_and_changes_nothing(model, target):
    data, formula = hills(50), f"{target} ~ a + b"
    *events, finished = run(data, formula, model)
    steps, quiet = steps_of(events), fit(data, formula, model)
    assert len(steps) > 2
    assert (np.diff([step.number for step in steps]) > 0).all()
    for step in steps:
        assert step.loss == pytest.approx(step.fitted.predictor.loss(quiet.sample))
    if model.solver == "exact":
        assert not np.array_equal(steps[0].fitted.predictor.centres, quiet.fit.predictor.centres)
    assert finished.result.fit[1:] == quiet.fit[1:]
    for fitted in (steps[-1].fitted, pickle.loads(pickle.dumps(finished.result.fitted))):
        np.testing.assert_array_equal(fitted.predict(data), quiet.predict(data))


@pytest.mark.parametrize("solver", ["gd", "momentum", "adam"])
def test_descent_reaches_the_exact_weights(solver):
    data, units = hills(), {"centres": 8, "width": 0.7, "alpha": 0.01}
    exact, descended = (fit(data, "y ~ a + b", RBF(solver=each, **units)) for each in ("exact", solver))
    np.testing.assert_allclose(descended.predict(data), exact.predict(data), atol=1e-3)


def test_a_descent_cut_short_says_so():
    (notice,) = fit(hills(), "y ~ a + b", RBF(solver="gd", max_steps=2)).notices
    assert "the least possible penalised MSE" in notice


@pytest.mark.parametrize(("width", "fault"), [(0.05, "too small"), (0.7, ""), (50, "too large")])
def test_coverage_tells_of_bad_widths(width, fault):
    result = fit(hills(), "y ~ a + b", RBF(centres=10, width=width))
    for said in (result.fit.predictor.coverage, " ".join(result.notices)):
        assert fault in said if fault else "too" not in said


@pytest.mark.parametrize("rule", ["spread", "nearest", "neighbours"])
def test_a_single_centre_has_a_width_and_a_notice(rule):
    x = np.linspace(-1, 1, 30)
    result = fit({"x": x, "y": np.exp(-2 * x**2)}, "y ~ x", RBF(centres=1, width=rule))
    assert result.train.r2 > 0.95
    assert any("needs two centres" in notice for notice in result.notices)


@pytest.mark.parametrize("placement", PLACEMENTS)
@pytest.mark.parametrize("formula", ["y ~ flat", "y ~ 1"])
def test_with_nothing_to_learn_the_network_is_the_mean(placement, formula):
    data = hills(12) | {"flat": np.full(12, 3.0)}
    result = fit(data, formula, RBF(placement=placement), KFold(2))
    np.testing.assert_allclose(result.predict(data), data["y"].mean(), atol=1e-6)


@pytest.mark.parametrize("model", [RBF(placement="rows"), RBF(centres=100_000), RBF(placement="ols", centres=100_000)])
def test_too_many_centres_are_refused_with_an_alternative(model):
    with pytest.raises(TuilabError, match=r"00,000 centres on 200,000 rows.*GiB.*k-means"):
        fit(hills(200_000), "y ~ a + b", model)


def test_many_rows_are_fitted_down_to_the_noise():
    assert rmse(fit(hills(30_000), "y ~ a + b", RBF()), hills(5_000, seed=1)) < 1.03 * NOISE


@pytest.mark.parametrize("model", [RBF, MLP])
def test_help_fits_on_a_line(model):
    assert max(len(text) for text in (model.__doc__, *(each.help for each in declared(model).values()))) < 75
