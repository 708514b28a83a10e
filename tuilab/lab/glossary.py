"""A sentence on each figure that the lab shows."""

import re

# Each term as it stands on a screen, with what it means.
GLOSSARY = {
    "held out": "Scored on rows that the model did not train on, so it shows how new rows will fare.",
    "train": "Scored on the rows that the model trained on, which flatters it.",
    "baseline": "The score of always predicting the training rows' mean, on the same folds: the one to beat.",
    "fold SD": "The standard deviation of a score over the folds: how much it depends on which rows were held out.",
    "MSE": "The mean squared error. Large errors count far more than small ones.",
    "RMSE": "The root of the mean squared error: a typical error, in the target's units.",
    "MAE": "The mean absolute error, in the target's units.",
    "median error": "Half of the errors are smaller than this. No single row can move it.",
    "R²": "The share of the target's variance that is explained: 1 is perfect, and 0 or less no better than the mean.",
    "adjusted R²": "R² less what so many terms would explain by chance.",
    "deviance": "A GLM's sum of squares, from its log-likelihood. For two classes, its mean is twice the log loss.",
    "null deviance": "The deviance of the intercept alone.",
    "log loss": "The mean of -log(probability given to the true class). A coin toss scores 0.693; less is better.",
    "accuracy": "The share of rows put in the right class, at a probability of 0.5.",
    "AUC": "The chance that a random positive row is ranked above a random negative one; 0.5 is guessing.",
    "ROC": "The true against the false positive rate, as the threshold falls. Better curves hug the top left.",
    "Confusion matrix": "How many rows of each actual class were put in each class, at a probability of 0.5.",
    "estimate": "How much the fitted value changes when the term rises by 1 and the others stay put.",
    "std error": "How much the estimate would vary from one sample of rows to the next.",
    "t": "The estimate over its standard error. Beyond about ±2, it is hard to put down to chance.",
    "z": "The estimate over its standard error. Beyond about ±2, it is hard to put down to chance.",
    "p": "The chance of an estimate this far from 0 if the term had no effect. It is not the size of the effect.",
    "per SD": "The effect of one SD of the term, beside the largest. Negative is left; a poly's go both ways.",
    "odds ratio": "What the odds are multiplied by when the term rises by 1.",
    "importances": "Each input's share of the training error that the splits remove.",
    "Permutation importance": "How much the error rises when a column is shuffled. Correlated columns hide each other.",
    "when shuffled": "Permutation importance: a column that the model relies on raises the error when it is shuffled.",
    "95% intervals": "Intervals made this way hold the true coefficient in 95% of samples.",
    "HC3": "A standard error that stays valid when the errors' spread differs from row to row.",
    "VIF": "How many times the other terms inflate this one's variance. Above about 10, they nearly determine it.",
    "residual df": "The rows less the coefficients: what is left to estimate the noise from.",
    "residual standard error": "The estimated standard deviation of the noise.",
    "dispersion": "The variance beside what the family assumes. For counts, well above 1 makes errors too small.",
    "F": "Tests all the terms together against the intercept alone.",
    "Pearson χ²": "The sum of squared residuals, each over the variance that the family gives it.",
    "log-likelihood": "The log of the probability of the rows under the fitted model.",
    "AIC": "-2 log-likelihood plus 2 for each parameter. On the same rows, less is better.",
    "BIC": "As AIC, with log(rows) for each parameter, which favours smaller models.",
    "leverage": "How unusual a row's inputs are, from 0 to 1. A row with much leverage can pull the fit its way.",
    "studentised": "A residual over its own standard deviation, as judged without its row. Beyond ±3 is rare.",
    "Cook's": "How far the whole fit moves if this row is left out. Look at any row near or above 1.",
    "95% mean": "Where the mean of rows with these inputs probably lies.",
    "95% new value": "Where one new row with these inputs will probably lie.",
    "share": "This row's part of all the squared error.",
    "by actual": "Each dot is a row. The nearer the dots lie to the diagonal, the better the fit.",
    "residual by prediction": "Actual less predicted. A curve means a missing term; a funnel, try a log target.",
    "Q-Q": "Dots along the line are normal residuals. Ends that bend away are heavy tails, skew or outliers.",
    "fit + residual": "The other inputs are held at typical values, and each dot is the curve plus its row's residual.",
    "standardised": "Each weight is multiplied by its term's standard deviation, so that they compare.",
    "alpha": "The strength of the penalty: more gives smaller weights and a smoother fit.",
    "±1 SE": "One standard error of the inner folds' mean error. Differences within it are noise.",
    "(level)": "The intercept, measured at the means of the terms and not at zero.",
    "surface": "The loss at each value of the weights that travel most, with the others where they ended.",
    "stops at": "Each bar fills as its stopping rule comes nearer. The first to fill ends the fit.",
    "before": "The fit before the last turn of the knob.",
    "coverage": "Whether the units' widths leave gaps between centres, or are so wide that all units look alike.",
    "Pearson": "How near the points lie to a straight line, from -1 to 1.",
    "Spearman": "How steadily the points rise or fall, along any curve, from -1 to 1.",
    "verdict": "Whether the gap to the best model is more than the folds' noise, by a corrected paired t-test.",
    "gaps": "How many rows have no value.",
}


def explained(text: str) -> list[tuple[str, str]]:
    """The terms that occur in the text, in the order of their first appearance."""
    text = text.replace("held-out", "held out")
    found = {term: re.search(rf"(?<![\w'’-]){re.escape(term)}(?![\w'’])", text) for term in GLOSSARY}
    places = {term: match.start() for term, match in found.items() if match}
    return [(term, GLOSSARY[term]) for term in sorted(places, key=places.__getitem__)]
