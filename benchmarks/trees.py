"""A tree, a forest and boosting."""

from functools import partial

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from benchmarks import r
from benchmarks.harness import Contest, Row
from benchmarks.samples import as_columns, bumpy
from tuilab.engine import Boosting, Forest, Tree, fit

MEDIUM, LARGE = (20_000, 20), (200_000, 10)
MIN_LEAF = 5
# rpart goes no deeper than this.
UNLIMITED = 30
# Predictions on so many new rows are scored, to show that each side has built a model as good as the other's.
NEW_ROWS = 1_000
# It does no more work than tuilab: no cross-validation, competitors or surrogates.
RPART = """with(rpart(y ~ ., frame, maxdepth = {0}, minbucket = {1}, minsplit = 2 * {1}, cp = 0, xval = 0,
                      maxcompete = 0, maxsurrogate = 0, y = FALSE)$frame, sum(dev[var == "<leaf>"]))"""


def one_tree(size: tuple[int, int], depth: int, in_r: bool) -> Contest:
    """The answer is the squared error of the training rows, which each side reads from its leaves."""
    X, y = bumpy(*size)
    data = as_columns(X, y)

    def ours() -> float:
        nodes = fit(data, "y ~ .", Tree(max_depth=depth, min_leaf=MIN_LEAF, pruning="off")).fit.predictor.nodes
        return nodes.error[~nodes.splits].sum()

    def peer() -> float:
        nodes = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=MIN_LEAF).fit(X, y).tree_
        return (nodes.impurity * nodes.n_node_samples)[nodes.children_left < 0].sum()

    if in_r:
        return Contest(
            ours, r.peer("rpart", RPART.format(depth, MIN_LEAF), "frame <- data.frame(X, y)", X=X, y=y), 1e-3
        )
    # scikit-learn does not part values closer than 1e-7, which now and then changes a small node.
    return Contest(ours, {"DecisionTreeRegressor": peer}, 1e-3)


def ensemble(size: tuple[int, int], model: object, peer: object, rtol: float) -> Contest:
    """The answer is the RMSE on new rows."""
    rows, columns = size
    X, y = bumpy(rows + NEW_ROWS, columns)
    data, new = as_columns(X[:rows], y[:rows]), as_columns(X[rows:], y[rows:])
    theirs = {type(peer).__name__: lambda: np.std(peer.fit(X[:rows], y[:rows]).predict(X[rows:]) - y[rows:])}
    return Contest(lambda: np.std(fit(data, "y ~ .", model).predict(new) - y[rows:]), theirs, rtol)


def forest(size: tuple[int, int], trees: int) -> Contest:
    """The two sides draw different samples, so their answers agree only roughly."""
    peer = RandomForestRegressor(trees, max_features=0.5, min_samples_leaf=2, random_state=0)
    return ensemble(size, Forest(trees=trees, input_share=0.5, min_leaf=2), peer, 0.04)


def boosting(size: tuple[int, int], trees: int, exact: bool) -> Contest:
    shared = {"max_depth": 6, "min_samples_leaf": MIN_LEAF, "random_state": 0}
    peer = GradientBoostingRegressor(n_estimators=trees, **shared)
    if not exact:
        peer = HistGradientBoostingRegressor(max_iter=trees, max_leaf_nodes=None, early_stopping=False, **shared)
    model = Boosting(max_steps=trees, max_depth=6, min_leaf=MIN_LEAF, row_share=1)
    return ensemble(size, model, peer, 1e-3 if exact else 0.04)


ROWS = [
    *(
        Row(work, size, 1.5 if in_r else 3, partial(one_tree, size, depth, in_r), size == MEDIUM)
        for work, depth in (("tree, depth 6", 6), (f"tree, leaves of {MIN_LEAF}", UNLIMITED))
        for size in (MEDIUM, LARGE)
        for in_r in (False, True)
        # Past some thousands of nodes, rpart's time grows much faster than its rows, which is no fair contest.
        if not (in_r and size == LARGE and depth == UNLIMITED)
    ),
    Row("forest of 10", MEDIUM, 2, partial(forest, MEDIUM, 10), True),
    Row("forest of 3", LARGE, 2, partial(forest, LARGE, 3)),
    Row("exact boosting, 10 trees", MEDIUM, 2, partial(boosting, MEDIUM, 10, exact=True), True),
    Row("exact boosting, 3 trees", LARGE, 2, partial(boosting, LARGE, 3, exact=True)),
    Row("boosting, 100 trees, against histograms", MEDIUM, 0, partial(boosting, MEDIUM, 100, exact=False)),
]
