"""Models are ranked on the same folds, and their gaps are tested only where the test holds."""

import pickle
from functools import partial

import numpy as np
import pytest
from scipy import stats
from threadpoolctl import threadpool_limits

import tuilab
from tuilab.contests import compare, comparison, sweep
from tuilab.contests.noise import corrected_p
from tuilab.engine import (
    Experiment,
    GroupKFold,
    Holdout,
    KFold,
    LeaveOneOut,
    Linear,
    OwnSolver,
    RepeatedKFold,
    Ridge,
    TimeOrdered,
    Tree,
    TuilabError,
    fit,
)
from tuilab.engine.models import MODELS, model_type
from tuilab.engine.text import width

RANDOM = np.random.default_rng(1)
X = RANDOM.normal(size=60)
NOISY = X + RANDOM.normal(size=60)
DATA = {"x": X, "y": NOISY, "up": NOISY > 0, "site": np.arange(60) % 12, "w": RANDOM.uniform(0.1, 9, 60)}


def by_model(board):
    return {standing.entry.settings["model"]: standing for standing in board.standings}


def test_every_model_gets_the_score_that_fit_gives_it_best_first():
    board = compare(DATA, "y ~ x", KFold(2), seed=3)
    with threadpool_limits(1):
        alone = {name: fit(DATA, "y ~ x", model_type(name)(), KFold(2), seed=3).validation.rmse for name in MODELS}
    ranked = [(each["model"], each["validation"]["rmse"]) for each in board.to_dict()["models"]]
    assert ranked == sorted(alone.items(), key=lambda item: item[1])
    assert board.groups[0].best.baseline["rmse"] == pytest.approx(alone["mean"])
    assert max(map(width, str(board).splitlines())) <= 78


@pytest.mark.parametrize(
    ("formula", "validation", "loss"),
    [
        ("y ~ x", KFold(5), "mse"),
        ("y ~ x", RepeatedKFold(3, 5), "mse"),
        ("y ~ x", GroupKFold("site", 4), "mse"),
        ("up ~ x", KFold(5), "log_loss"),
    ],
)
def test_p_is_that_of_the_paired_t_test_with_its_variance_corrected(formula, validation, loss):
    a, b = (
        [getattr(fold, loss) for fold in fit(DATA, formula, model, validation).validation.folds]
        for model in (Linear(), Tree())
    )
    t = stats.ttest_rel(a, b).statistic / np.sqrt(1 + len(a) / (validation.cv - 1))
    best, other = compare(DATA, formula, validation, models=["tree", "linear"]).standings
    assert (best.verdict, best.p_value) == ("best", None)
    assert other.p_value == pytest.approx(2 * stats.t.sf(abs(t), len(a) - 1))
    assert other.verdict == ("worse" if other.p_value < 0.05 else "unclear")


def test_with_weights_the_folds_add_up_to_the_pooled_score():
    score = compare(DATA, "y ~ x", RepeatedKFold(2, 4), models=["linear"], weights="w").standings[0].score
    assert np.dot(score.shares, score.losses["rmse"]) == pytest.approx(score.validation["mse"])
    assert np.mean(score.losses["rmse"]) != pytest.approx(score.validation["mse"])


def test_a_fold_counts_by_its_share():
    # The weighted gap is 0, though the plain mean of the gaps is not.
    assert corrected_p([1, 5, 5], [2, 2, 2], [0.75, 0.125, 0.125], 0.5, 1) == 1


def test_models_that_are_equally_good_are_seldom_told_apart():
    def p(seed):
        a, b, noise = np.random.default_rng(seed).normal(size=(3, 60))
        data = {"a": a, "b": b, "y": a + b + noise}
        losses = [
            [each.mse for each in fit(data, f"y ~ {x}", None, RepeatedKFold(3, 5)).validation.folds] for x in "ab"
        ]
        return corrected_p(*losses, [1 / 15] * 15, 1 / 4, 1), stats.ttest_rel(*losses).pvalue

    corrected, plain = (np.array([p(seed) for seed in range(100)]) < 0.05).mean(axis=0)
    assert corrected <= 0.1 < 0.2 < plain


def test_a_gap_that_is_only_rounding_is_not_significant():
    assert corrected_p([1 + 2e-16] * 5, [1.0] * 5, [0.2] * 5, 0.25, 3) == 1
    assert corrected_p([2e-30] * 5, [1e-30] * 5, [0.2] * 5, 0.25, 3) == 1


@pytest.mark.parametrize(
    ("validation", "why"), [(Holdout(), "one split"), (LeaveOneOut(), "one row"), (TimeOrdered(), "time order")]
)
def test_the_test_is_withheld_where_it_does_not_hold(validation, why):
    board = compare(DATA, "y ~ x", validation, models=["mean", "linear"])
    assert [(each.verdict, each.p_value) for each in board.standings] == [("best", None), ("", None)]
    assert why in " ".join(str(board).split())


def test_two_classes_are_ranked_by_log_loss_without_the_median():
    board = compare(DATA, "up ~ x", models=["lad", "mean", "linear"])
    assert board.metric == "log_loss"
    assert [each["model"] for each in board.to_dict()["models"]] == ["linear", "mean"]
    assert "no probability" in by_model(board)["lad"].entry.outcome.reason


def test_a_family_goes_to_the_models_that_have_one():
    counts = {"x": X, "y": np.random.default_rng(2).poisson(np.exp(X))}
    board = compare(counts, "y ~ x", KFold(3), models=["linear", "lad", "tree"], family="poisson")
    found = by_model(board)
    assert (found["linear"].entry.experiment.model, found["lad"].verdict) == (Linear(family="poisson"), "skipped")
    assert found["tree"].score and "does not apply to tree" in board.notices[0]


def test_a_model_that_refuses_the_formula_does_not_stop_the_rest():
    found = by_model(compare(DATA, "y ~ x + offset(w)", models=["mean", "linear"]))
    assert found["linear"].score
    assert "no offset" in found["mean"].entry.outcome.reason


def test_a_slow_model_is_set_aside_unless_it_is_named():
    bikes, experiment = tuilab.load("bikes"), Experiment(None, "bikers ~ humidity", validation=LeaveOneOut())
    found = by_model(next(comparison(experiment, bikes)))
    assert (found["linear"].verdict, found["mlp"].verdict) == ("waiting", "skipped")
    assert "8,645 folds" in found["mlp"].entry.outcome.reason
    assert by_model(next(comparison(experiment, bikes, ["mlp"])))["mlp"].verdict == "waiting"


def test_the_stream_is_of_small_boards_with_quick_models_first():
    experiment = Experiment(None, "bikers ~ humidity", Ridge(alpha=3), Holdout())
    boards = list(comparison(experiment, tuilab.load("bikes"), ["tree", "linear"]))
    assert [board.waiting for board in boards] == [3, 2, 1, 0]
    assert by_model(boards[1])["linear"].score
    assert by_model(boards[-1])["your ridge"].entry.experiment == experiment
    for board in boards:
        assert len(board.lines()) == 4
        assert len(sent := pickle.dumps(board)) < 10_000
        assert pickle.loads(sent) == board


def test_a_mistake_is_raised_before_any_model_runs(cars):
    with pytest.raises(TuilabError, match="Did you mean weight"):
        comparison(Experiment(None, "mpg ~ wight", validation=KFold()), cars)
    with pytest.raises(TuilabError, match="validation other than none"):
        comparison(Experiment(None, "mpg ~ weight"), cars)
    with pytest.raises(TuilabError, match="Model must be"):
        compare(cars, "mpg ~ weight", models=["svm"])


def test_odd_names_stay_text_in_a_terminal_and_a_notebook():
    board = compare({"<i>\x1b[2J": X, "y": NOISY}, "y ~ `<i>\x1b[2J`", models=["linear"])
    assert "\x1b" not in str(board) + board._repr_html_()
    assert "&lt;i&gt;" in board._repr_html_() and "<i>" not in board._repr_html_()


def test_models_given_as_values_run_with_their_own_settings():
    board = compare(DATA, "y ~ x", models=[Ridge(alpha=9), "linear", Ridge(alpha=0.5)])
    assert [each.entry.settings.get("alpha") for each in board.standings] == [None, 0.5, 9]
    assert board.standings[2].score.validation["rmse"] == fit(DATA, "y ~ x", Ridge(alpha=9), KFold()).validation.rmse


@pytest.mark.parametrize(("formula", "said"), [("y ~ x + up", False), ("y ~ w", True)])
def test_it_is_said_when_nothing_beats_the_mean(formula, said):
    assert ("No model is shown" in str(compare(DATA, formula, models=["mean", "linear"]))) == said


def test_a_solver_of_ones_own_can_be_ranked(cars):
    mine = OwnSolver(lambda X, y: [np.linalg.lstsq(X, y)[0]])
    first, second = compare(cars, "mpg ~ weight", models=["linear", mine]).standings
    assert first.score.validation["rmse"] == pytest.approx(second.score.validation["rmse"])


@pytest.mark.parametrize("contest", [compare, partial(sweep, over={"seed": [1, 2]})])
def test_a_setting_for_reading_is_refused_for_a_table_that_is_read_already(cars, contest):
    with pytest.raises(TuilabError, match="read already, so missing_markers"):
        contest(cars, "mpg ~ weight", missing_markers="3504")
