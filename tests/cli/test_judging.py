"""The verdict, permutation importance and the equation, as Python and the command line give them."""

import json
import re

import numpy as np
import pytest
from sklearn.inspection import permutation_importance as peer_importance
from sklearn.linear_model import LinearRegression, LogisticRegression

import tuilab
from tuilab import fit, permutation_importance, verdict
from tuilab.cli import main
from tuilab.engine import FoldColumn, Forest, Holdout, KFold, Linear, Mean, Ridge, TimeOrdered, Tree, sections
from tuilab.engine.importance import is_held_out


def made(rows, columns, signal, noise=1.0, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(columns, rows))
    return {f"x{j}": x for j, x in enumerate(X)} | {"y": signal(X) + noise * random.normal(size=rows)}


def plane(X):
    return 2 * X[0] + X[1]


def nothing(X):
    return 0 * X[0]


def two_classes(data):
    return data | {"y": (data["y"] > 0) * 1.0}


@pytest.mark.parametrize(
    ("data", "model", "word", "told"),
    [
        (made(100, 3, plane), Linear(), "better than the mean", "little sign"),
        (made(100, 2, plane, noise=0), Linear(), "better than the mean", "over 99%"),
        (made(300, 1, lambda X: X[0] + 0.002 * X[0] ** 2, 0.001), Linear(), "better than the mean", "over 99%"),
        (two_classes(made(200, 3, plane)), Linear(), "better than the mean", "log loss"),
        (made(300, 3, plane), Forest(trees=10), "better than the mean", "usual for this model"),
        (made(20_000, 2, lambda X: 0.15 * X[0]), Linear(), "barely better than the mean", "below the baseline's"),
        (made(300, 3, nothing), Linear(), "no better than the mean", "other terms"),
        (made(200, 3, nothing), Forest(trees=10), "overfit, and no better than the mean", "held-out ones"),
        (made(60, 30, plane), Linear(), "overfit", "a penalty"),
        (made(200, 3, plane), Tree(min_leaf=1, pruning="off"), "overfit", "is 0 on training rows"),
        (made(200, 3, lambda X: 2 * X[0] + X[1] ** 2), Linear(), "underfit", "along x1"),
        (made(200, 2, plane), Ridge(alpha=5), "underfit", "more flexible"),
        (made(200, 2, plane), Linear(solver="gd", learning_rate=0.01, max_steps=30), "underfit", "more steps"),
        (made(200, 2, plane), Mean(), "underfit, and no better than the mean", "along x0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_verdict_names_what_the_data_was_built_to_show(data, model, word, told):
    found = verdict(fit(data, "y ~ .", model, KFold(5)))
    assert found.word == word and told in found.reason


def test_chance_on_few_rows_is_seldom_taken_for_a_finding():
    def words(signal):
        fits = (fit(made(50, 2, signal, seed=seed), "y ~ .", Linear(), Holdout(0.2)) for seed in range(100))
        return [verdict(each).word for each in fits]

    assert words(nothing).count("better than the mean") <= 4
    assert words(plane).count("better than the mean") >= 90


def test_a_gap_that_has_another_cause_is_not_called_overfitting():
    data = made(100, 3, plane)
    data["x0"][6] = 60
    assert "through row 7." in verdict(fit(data, "y ~ .", Linear(), KFold(5))).reason
    t = np.arange(200.0)
    drifting = fit({"t": t, "y": t + t**2 / 100 + np.sin(t)}, "y ~ t", Linear(), TimeOrdered("t"))
    assert verdict(drifting).word == "overfit or drifting"


def test_a_category_that_the_fit_ignores_is_a_pattern():
    data = made(200, 1, lambda X: 9 * X[0])
    data |= {"side": ["left", "right"] * 100, "y": data["y"] + [0, 3] * 100}
    assert "along side" in verdict(fit(data, "y ~ .", Linear(), KFold(5), select="lasso", select_alpha=3)).reason


def test_scores_that_prove_nothing_get_no_praise():
    data = made(100, 3, plane)
    assert verdict(fit(data, "y ~ .")).word == "not validated"
    assert verdict(fit(data, "y ~ scale(x0)", Linear(), KFold(5), learn_on_all_rows=True)).word == "unreliable"


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_importance_is_that_of_scikit_learn_on_the_same_folds(binary, weighted):
    data = made(2000, 4, lambda X: 2 * X[0] + X[1] + 0.5 * X[2], noise=1.5)
    data = two_classes(data) if binary else data
    X, y, fold = np.column_stack([data[f"x{j}"] for j in range(4)]), data["y"], np.arange(2000) % 2
    w = np.where(weighted & (np.abs(X[:, 1]) > 1), 5.0, 1.0)
    peer = LogisticRegression(C=1e9) if binary else LinearRegression()
    scoring, rises = "neg_log_loss" if binary else "neg_root_mean_squared_error", []
    for held in (fold == 0, fold == 1):
        peer.fit(X[~held], y[~held], sample_weight=w[~held])
        options = {"scoring": scoring, "n_repeats": 15, "random_state": 0, "sample_weight": w[held]}
        rises.append(peer_importance(peer, X[held], y[held], **options).importances_mean)
    found = permutation_importance(fit(data | {"f": fold, "w": w}, "y ~ .", Linear(), FoldColumn("f"), weights="w"))
    assert list(found) == ["x0", "x1", "x2", "x3"]
    np.testing.assert_allclose(list(found.values()), np.mean(rises, axis=0), rtol=0.06, atol=0.005)


def test_importance_on_a_part_of_many_rows_is_near_its_expectation():
    found = permutation_importance(fit(made(100_000, 2, lambda X: 2 * X[0] + 0.4 * X[1]), "y ~ .", Linear(), KFold(5)))
    # Shuffling a term of weight b adds 2 b^2 to an MSE of 1.
    np.testing.assert_allclose(list(found.values()), np.sqrt(1 + 2 * np.array([2, 0.4]) ** 2) - 1, rtol=0.06)


def test_folds_of_unequal_size_count_by_their_rows():
    data = made(2000, 2, lambda X: X[0]) | {"f": np.repeat([0, 1, 2], [990, 990, 20])}
    data["y"][-20:] += 10
    found = permutation_importance(fit(data, "y ~ .", Linear(), FoldColumn("f")))
    assert found["x0"] == pytest.approx(np.sqrt(2 + 2) - np.sqrt(2), rel=0.1)


def test_noise_that_a_tree_learned_by_heart_matters_only_on_its_training_rows():
    data, tree = made(400, 2, nothing), Tree(min_leaf=1, pruning="off")
    validated, alone = fit(data, "y ~ .", tree, KFold(5)), fit(data, "y ~ .", tree)
    assert is_held_out(validated) and max(permutation_importance(validated).values()) < 0.15
    assert not is_held_out(alone) and min(permutation_importance(alone).values()) > 1


def test_a_column_is_shuffled_whole_however_many_terms_it_makes():
    result = fit(tuilab.load("autompg"), "log(mpg) ~ poly(weight, 3) * origin + horsepower", missing="impute")
    assert permutation_importance(result).keys() == {"weight", "horsepower", "origin"}


def worked_out(equation, data):
    """The right side, as a reader with a calculator would take it."""
    text = re.sub(r"\[(\w+)=(\w+)\]", r"(\1=='\2')", " ".join(equation[1:]))
    text = re.sub(r"(?<=\d) (?=[\w(`])", "*", text).replace("×", "*").replace("^", "**").replace("`a + b`", "x0")
    return eval(text, {"log": np.log, "I": lambda x: x, **data})


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ x0 + log(year)",
        "y ~ poly(year, 3)",
        "y ~ 0 + side + x0",
        "y ~ poly(x0, 2) * side",
        "y ~ I(x0 - x1) + offset(x1 - 2)",
        "y ~ `a + b` + x1",
        "y ~ x0 + twin",
        "y ~ 1",
    ],
)
def test_the_equation_worked_out_by_hand_gives_the_predictions(formula):
    data = made(80, 3, lambda X: 5 - 2 * X[0] + X[1] ** 3)
    data |= {"year": 2000 + 5 * data["x1"], "side": np.array(["left", "right"] * 40), "a + b": data["x0"]}
    data["twin"] = data["x0"] + 1e-5 * data["x2"]
    result = fit(data, formula)
    equation = sections.equation(result)
    assert equation[0] == "y ="
    np.testing.assert_allclose(worked_out(equation, data), result.predict(data), atol=1e-3 * data["y"].std())


def test_the_left_side_says_what_is_modelled():
    data = {"x": [0, 0, 1, 1], "y": [1, 3, 5, 7], "sold": ["no", "yes", "yes", "no"]}
    assert " ".join(sections.equation(fit(data, "y ~ x"))) == "y = 2 + 4 x"
    counts = fit(data, "y ~ x", Linear(family="poisson"))
    assert " ".join(sections.equation(counts)) == f"log(mean y) = {np.log(2):.5f} + {np.log(3):.4f} x"
    assert sections.equation(fit(data, "log(y) ~ x"))[0] == "log(y) ="
    assert sections.equation(fit(data, "sold ~ y"))[0] == "logit(P(sold = yes)) ="
    assert sections.equation(fit(data, "y ~ x", Tree())) == []


def test_the_command_line_gives_the_verdict_always_and_importance_when_asked(capsys):
    def printed(*options):
        assert main(["fit", "autompg", "mpg ~ acceleration + weight", *options]) == 0
        return capsys.readouterr().out

    result = fit(tuilab.load("autompg"), "mpg ~ acceleration + weight", Linear(), KFold(10))
    plain, asked = json.loads(printed("--json")), json.loads(printed("--json", "--importance"))
    assert asked.pop("permutation_importance") == {"held_out": True, "rises": permutation_importance(result)}
    assert asked == plain and plain["verdict"] == verdict(result)._asdict()
    assert "Permutation" not in printed()
    for options in (["--importance"], ["--importance", "--plot"], ["--export", "report"]):
        text = " ".join(printed(*options).split())
        assert str(verdict(result)) in text
        assert re.search("Permutation importance, on held-out rows.*rise in RMSE.*weight.*acceleration", text)
