"""What a fit is judged against."""

import numpy as np
import pytest

import tuilab
from tuilab.engine import KFold, Linear, fit

RANDOM = np.random.default_rng(0)
YEARS = RANDOM.uniform(0.1, 5, 400)
CLAIMS = {
    "claims": RANDOM.poisson(2 * YEARS),
    "years": YEARS,
    "noise": RANDOM.normal(size=400),
    "fold": np.arange(400) % 4,
}
FORMULA = "claims ~ noise + offset(log(years))"


def test_with_an_offset_the_baseline_is_each_folds_own_rate():
    result = fit(CLAIMS, FORMULA, Linear(family="poisson"), tuilab.engine.FoldColumn(fold_column="fold"))
    others = [CLAIMS["fold"] != fold for fold in range(4)]
    rates = np.array([CLAIMS["claims"][rows].sum() / YEARS[rows].sum() for rows in others])
    assert result.baseline.mse == pytest.approx(np.mean((CLAIMS["claims"] - rates[CLAIMS["fold"]] * YEARS) ** 2))


def test_noise_gets_no_credit_for_an_offset():
    result = fit(CLAIMS, FORMULA, Linear(family="poisson"), KFold(), where="years > 0.5")
    assert tuilab.verdict(result).word == "no better than the mean"


def test_an_offset_that_leaves_no_error_at_all_still_has_a_verdict():
    result = fit(CLAIMS | {"copy": CLAIMS["claims"]}, "claims ~ noise + offset(copy)", None, KFold())
    assert (result.validation.mse, tuilab.verdict(result).word) == (0, "no better than the mean")


def test_a_wild_row_that_spoils_every_score_is_named():
    y = np.where(np.arange(400) == 122, 1e6, 3 * YEARS)
    assert "row 123 has" in tuilab.verdict(fit({"x": YEARS, "y": y}, "y ~ x", None, KFold())).reason
