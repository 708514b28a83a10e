import random
import re

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from tuilab.engine import Experiment, KFold, Linear, Ridge, TimeOrdered, TuilabError, fit
from tuilab.engine.frames import as_table
from tuilab.engine.preparation import read_formula

rng = np.random.default_rng(1)
N = 60
DATA = {
    "y": rng.uniform(1, 9, N),
    "a": rng.uniform(1, 3, N),
    "b": rng.uniform(2, 5, N),
    "g": rng.choice(["p", "q", "r"], N),
    "h": rng.choice(["u", "v"], N),
    "class": rng.integers(1, 4, N),
    "mass [kg]": rng.normal(size=N),
}
y, a, b = DATA["y"], DATA["a"], DATA["b"]


def spelled(text):
    return str(read_formula(Experiment(None, text), as_table(DATA)))


def solved(target, *columns):
    return np.linalg.lstsq(np.column_stack(columns), target)[0]


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("y~a*b", "y ~ a + b + a:b"),
        ("y ~ a:b + b:a + a", "y ~ a + a:b"),
        ("y ~ (a + b):g - a:g", "y ~ b:g"),
        ("y ~ (a + b + g)^2", "y ~ a + b + g + a:b + a:g + b:g"),
        ("y ~ . - g - h - class", "y ~ a + b + `mass [kg]`"),
        ("y ~ a - 1", "y ~ 0 + a"),
        ("y ~ -1 + a", "y ~ 0 + a"),
        ("y ~ 1", "y ~ 1"),
        ("Y ~ A", "y ~ a"),
        ("y ~ a^-1 + a**2 + I(a^2) + a^(1/2) + 1/b", "y ~ a^-1 + a^2 + a^0.5 + 1/b"),
        ("ln(y) ~ ln(a+1) + I(-a^2) + I(a-(b-1)*2)", "log(y) ~ log(a + 1) + I(-a^2) + I(a - (b - 1)*2)"),
        ("y ~ a + poly(a, 3) + a^2 + a^4", "y ~ poly(a, 3) + a^4"),
        ("y ~ factor(class) + factor(g) + offset(log(b))", "y ~ factor(class) + g + offset(log(b))"),
    ],
)
def test_a_formula_is_spelled_out_and_reads_back_the_same(text, meaning):
    assert spelled(text) == meaning
    assert spelled(meaning) == meaning


@pytest.mark.parametrize(
    ("text", "words", "marked"),
    [
        ("y ~ a + clas", "Did you mean class?", "clas"),
        ("y ~ lgo(a)", "Did you mean log?", "lgo"),
        ("y ~ a +", "missing here", ""),
        ("y ~ a b", "Expected +", "b"),
        ("y ~ log(a", "Expected )", ""),
        ("y ~ a / b", "I(a/b)", "/"),
        ("y ~ log(g)", "holds categories", "g)"),
        ("y ~ poly(a, 2.5)", "whole number", "2.5"),
        ("y ~ log(poly(a, 2))", "several columns", "poly"),
        ("y ~ a + 2", "inside I()", "2"),
        ("y ~ mass [kg]", "needs backticks: `mass [kg]`", "mass"),
        ("y ~ `mass", "never closed", "`mass"),
        ("y + a ~ b", "one target", "+"),
        ("y ~ __import__('os')", "no function __import__", "__import__"),
    ],
)
def test_a_mistake_is_named_and_pointed_at(text, words, marked):
    with pytest.raises(TuilabError, match=re.escape(words)) as caught:
        spelled(text)
    _, excerpt, mark = str(caught.value).split("\n")
    rest = excerpt[mark.index("^") :]
    assert rest.startswith(marked) if marked else rest == ""


@pytest.mark.parametrize(
    "text", ["y ~ " + "(" * 5000 + "a", "y ~ I(" + "a+" * 5000 + "a)", "y ~ " + "log(" * 999 + "a" + ")" * 999]
)
def test_a_formula_too_deep_is_refused(text):
    with pytest.raises(TuilabError, match="deep"):
        spelled(text)


def test_a_formula_with_too_many_terms_is_refused():
    with pytest.raises(TuilabError, match="5,000 terms"):
        fit({f"x{j}": a for j in range(40)} | {"y": y}, "y ~ .^9")


def test_random_text_gives_a_fit_or_our_own_error():
    pieces = ["a", "b", "g", "y", "class", ".", "1", "0", "2", "-1", "1e999", "log(", "poly(", "scale(", "I(", "exp("]
    pieces += ["spline(", "factor(", "offset(", ",3)", ")", ")", "(", "+", "+", "-", "*", ":", "^", "/", "`", "~", " "]
    chance, fitted = random.Random(0), 0
    for _ in range(6000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 6)))
        try:
            str(fit(DATA, chance.choice([f"y ~ {text}", f"y ~ a + {text}", f"{text} ~ a"]), None, KFold(3)))
            fitted += 1
        except TuilabError:
            pass
    assert fitted > 100


def test_each_function_computes_what_it_says():
    result = fit(DATA, "y ~ log(a + 1) + 1/a + b^-2 + sin(a) + cos(b) + sqrt(b) + exp(a) + scale(b) + abs(a - 2)")
    columns = np.log(a + 1), 1 / a, b**-2, np.sin(a), np.cos(b), b**0.5, np.exp(a), (b - b.mean()) / b.std(ddof=1)
    expected = solved(y, np.ones(N), *columns, abs(a - 2))
    np.testing.assert_allclose(list(result.estimates.values()), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("y ~ g", ["(intercept)", "g=q", "g=r"]),
        ("y ~ 0 + g + h", ["g=p", "g=q", "g=r", "h=v"]),
        ("y ~ a:h", ["(intercept)", "a:h=u", "a:h=v"]),
        ("y ~ g*h", ["(intercept)", "g=q", "g=r", "h=v", "g=q:h=v", "g=r:h=v"]),
        ("y ~ factor(class)", ["(intercept)", "class=2", "class=3"]),
    ],
)
def test_indicators_follow_the_rules_of_r(text, terms):
    assert list(fit(DATA, text).estimates) == terms


@pytest.mark.parametrize(
    ("with_poly", "raw"),
    [
        ("poly(a, 3)", "a + a^2 + a^3"),
        ("0 + poly(a, 2)", "0 + a + a^2"),
        ("poly(a, 2) * g", "(a + a^2) * g"),
        ("0 + g + poly(a, 3)", "0 + g + a + a^2 + a^3"),
        ("poly(a, 2) * g + a:g", "(a + a^2) * g"),
        ("poly(a, 3) * g + poly(a, 2) * g", "(a + a^2 + a^3) * g"),
        ("poly(a, 2):b", "(a + a^2):b"),
        ("poly(a, 2) * poly(b, 2)", "(a + a^2) * (b + b^2)"),
        ("0 + g + poly(a, 2):g", "0 + g + (a + a^2):g"),
    ],
)
def test_poly_is_reported_as_raw_powers(with_poly, raw):
    got, expected = ({c.term: c[1:3] for c in fit(DATA, f"y ~ {text}").coefficients} for text in (with_poly, raw))
    assert got.keys() == expected.keys()
    np.testing.assert_allclose([got[term] for term in expected], list(expected.values()), rtol=1e-6)


def test_a_spline_is_the_natural_cubic_on_quantile_knots_and_straight_beyond():
    knots = np.quantile(a, [0, 0.25, 0.5, 0.75, 1])
    basis = CubicSpline(knots, np.eye(5), bc_type="natural")
    heights = np.linalg.lstsq(basis(a), y)[0]
    result = fit(DATA, "y ~ spline(a, 4)")
    np.testing.assert_allclose(result.predict(DATA), basis(a) @ heights)
    for end, beyond in ((knots[0], -2), (knots[-1], 2)):
        tangent = (basis(end) + beyond * basis(end, 1)) @ heights
        np.testing.assert_allclose(result.predict({"a": [end + beyond]}), tangent)


@pytest.mark.parametrize(
    ("target", "forward", "back"),
    [
        ("log(y)", np.log, np.exp),
        ("log(y + 1)", np.log1p, np.expm1),
        ("sqrt(y)", np.sqrt, np.square),
        ("1/y", np.reciprocal, np.reciprocal),
        ("I(10 - y/2)", lambda v: 10 - v / 2, lambda v: 20 - 2 * v),
    ],
)
def test_a_transformed_target_is_scored_in_its_own_units(target, forward, back):
    intercept, slope = solved(forward(y), np.ones(N), a)
    result = fit(DATA, f"{target} ~ a")
    assert result.estimates["a"] == pytest.approx(slope)
    assert result.train.mse == pytest.approx(np.mean((y - back(intercept + slope * a)) ** 2))


def test_an_undefined_term_is_refused_unless_zero_is_chosen():
    with pytest.raises(TuilabError, match=rf"log\(a - 2\) is undefined on {(a <= 2).sum()} rows"):
        fit(DATA, "y ~ log(a - 2)")
    filled = np.log(np.where(a > 2, a - 2, 1))
    result = fit(DATA, "y ~ log(a - 2)", undefined="zero")
    np.testing.assert_allclose(list(result.estimates.values()), solved(y, np.ones(N), filled))


def test_a_polynomial_of_an_undefined_value_is_zero_there_in_every_fold():
    filled = np.log(np.where(a > 2, a - 2, 1))
    result = fit(DATA, "y ~ poly(log(a - 2), 2)", None, KFold(3), undefined="zero")
    np.testing.assert_allclose(list(result.estimates.values()), solved(y, np.ones(N), filled, filled**2))
    plain = fit({"y": y, "x": filled}, "y ~ x + x^2", None, KFold(3))
    np.testing.assert_allclose(result.validation.predicted, plain.validation.predicted)


def test_a_scaled_target_that_cannot_be_turned_back_has_the_same_units_in_every_fold():
    drifting = DATA | {"y": b * (y + np.arange(N)), "t": np.arange(N)}
    scaled, plain = (fit(drifting, f"{each} ~ t", None, TimeOrdered()) for each in ("scale(y/b)", "I(y/b)"))
    assert scaled.validation.r2 == pytest.approx(plain.validation.r2)


def test_a_column_named_like_a_made_term_stays_apart():
    result = fit({"y": y, "a": a, "a^2": b, "(intercept)": b**2}, "y ~ . + a^2")
    assert list(result.estimates) == ["(intercept)", "a", "`a^2`", "`(intercept)`", "a^2"]


def test_the_dot_leaves_out_identifiers_text_and_nearly_empty_columns():
    sparse = np.where(np.arange(N) < 5, b, np.nan)
    result = fit({"y": y, "a": a, "id": np.arange(N), "note": [f"n{i}" for i in range(N)], "rare": sparse}, "y ~ .")
    assert list(result.estimates) == ["(intercept)", "a"]
    assert result.rows_used == N
    assert all(name in result.notices[0] for name in ("id", "note", "rare"))


def without(values, rows):
    return np.where(np.isin(np.arange(N), rows), np.nan, values)


@pytest.mark.parametrize("missing", ["drop", "impute"])
def test_the_dot_counts_gaps_only_on_rows_that_have_a_target(missing):
    data = {"y": without(y, range(40)), "a": without(a, range(40)), "b": without(b, range(42, N))}
    result = fit(data, "y ~ .", missing=missing)
    assert (list(result.estimates), result.rows_used) == (["(intercept)", "a"], 20)
    assert "leaves out b (18 of 20 missing)" in result.notices[0]


def test_a_column_taken_away_from_the_dot_crowds_no_other_out():
    data = {"y": y, "junk": without(b, range(18)), "more": without(b, range(18, 37)), "a": without(a, range(40, N))}
    result = fit(data, "y ~ . - junk - more")
    assert (list(result.estimates), result.rows_used) == (["(intercept)", "a"], 40)


def test_a_column_named_beside_the_dot_is_not_said_to_be_left_out():
    assert fit({"y": y, "a": a, "id": np.arange(N)}, "y ~ . + id").notices == ()


@pytest.mark.parametrize(
    "terms", ["poly(a, 2)*b + a*b", "poly(a, 2)*b + poly(b, 2)*a", "poly(a, 3) + poly(b, 2):a", "poly(a, 2)*poly(b, 3)"]
)
@pytest.mark.parametrize("model", [Linear(), Ridge(alpha=0.1)], ids=["linear", "ridge"])
def test_the_reported_coefficients_are_the_model_that_predicts(terms, model):
    result, values = fit(DATA, f"y ~ {terms}", model), {"a": a, "b": b, "(intercept)": np.ones(N)}
    values |= {f"{name}^{k}": DATA[name] ** k for name in "ab" for k in (2, 3)}
    total = sum(
        weight * np.prod([values[factor] for factor in term.removesuffix(" (2)").split(":")], axis=0)
        for term, weight in result.estimates.items()
    )
    np.testing.assert_allclose(total, result.predict(DATA), rtol=1e-8)


@pytest.mark.parametrize("terms", ["poly(a, 2) * poly(b, 2)", "0 + g + poly(a, 4)"])
def test_a_polynomial_fit_does_not_depend_on_where_its_column_starts(terms):
    shifted = DATA | {"a": a + 2000, "b": b + 2000}
    assert fit(shifted, f"y ~ {terms}").train.mse == pytest.approx(fit(DATA, f"y ~ {terms}").train.mse, rel=1e-9)


@pytest.mark.parametrize("terms", ["poly(x, 2) * g", "scale(x) * g"])
def test_an_imputed_value_is_exactly_the_centre(terms):
    data = {"x": [0.1, 0.2, 0.3, 0.4, 0.7, None], "g": list("aaaaab"), "y": [1, 2, 2, 4, 5, 9]}
    assert abs(fit(data, f"y ~ {terms}", Ridge(alpha=0.1), missing="impute").predict({"x": [0.5], "g": ["b"]})) < 20
