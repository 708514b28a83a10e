"""A tree, a forest and exact boosting, beside scikit-learn and, where R has it, rpart."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from harness import Contest, as_columns, regression, report
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from tuilab.engine import Boosting, Forest, Tree, fit

SIZES = [(20_000, 20), (200_000, 10)]
MIN_LEAF = 5
# rpart goes no deeper than this.
UNLIMITED = 30
# Predictions on so many new rows are scored, to show that each side has built a model as good as the other's.
NEW_ROWS = 1_000
# R stays open with the data loaded, and grows a tree for each depth that it reads. It does no more work than we do:
# no cross-validation, competitors or surrogates.
RPART = """
library(rpart)
asked <- commandArgs(TRUE)
columns <- as.integer(asked[2])
frame <- as.data.frame(matrix(readBin(asked[1], "double", file.size(asked[1]) / 8), ncol = columns, byrow = TRUE))
names(frame)[columns] <- "y"
leaf <- as.integer(asked[3])
input <- file("stdin", "r")
while (length(depth <- readLines(input, 1))) {
  nodes <- rpart(y ~ ., frame, maxdepth = as.integer(depth), minbucket = leaf, minsplit = 2 * leaf, cp = 0, xval = 0,
                 maxcompete = 0, maxsurrogate = 0, y = FALSE)$frame
  cat(sprintf("%.17g\\n", sum(nodes$dev[nodes$var == "<leaf>"]) / nrow(frame)))
  flush(stdout())
}
"""


def bumpy(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """scikit-learn works in float32, so the inputs are numbers that it holds exactly."""
    X, signal = regression(rows, columns)
    X = X.astype(np.float32).astype(float)
    noise = np.random.default_rng(1).standard_normal(rows)
    return X, signal + np.sin(3 * X[:, 1] / X[:, 1].std()) * (X[:, 2] > X[:, 2].mean()) + 0.5 * noise


@contextmanager
def rpart(X: np.ndarray, y: np.ndarray) -> Iterator[Callable[[int], float] | None]:
    """From a depth to the training MSE of rpart's tree; None without R and rpart."""
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", "library(rpart)"], capture_output=True).returncode
    ):
        yield None
        return
    with tempfile.TemporaryDirectory() as folder:
        script, numbers = Path(folder, "grow.R"), Path(folder, "numbers")
        script.write_text(RPART)
        np.column_stack([X, y]).tofile(numbers)
        command = ["Rscript", script, numbers, str(X.shape[1] + 1), str(MIN_LEAF)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as R:

            def grow(depth: int) -> float:
                print(depth, file=R.stdin, flush=True)
                return float(R.stdout.readline())

            yield grow


def one_tree(rows: int, columns: int) -> Iterator[Contest]:
    """The answer is the training MSE, which each side reads from its leaves."""
    X, y = bumpy(rows, columns)
    data, size = as_columns(X, y), f"{rows:,}x{columns}"
    with rpart(X, y) as in_r:
        for depth, work in ((6, "tree, depth 6"), (UNLIMITED, f"tree, leaves of {MIN_LEAF}")):

            def ours(depth: int = depth) -> float:
                model = Tree(max_depth=depth, min_leaf=MIN_LEAF, pruning="off")
                nodes = fit(data, "y ~ .", model).fit.predictor.nodes
                return nodes.error[~nodes.splits].sum() / rows

            def peer(depth: int = depth) -> float:
                nodes = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=MIN_LEAF).fit(X, y).tree_
                return (nodes.impurity * nodes.n_node_samples)[nodes.children_left < 0].sum() / rows

            # scikit-learn does not part values closer than 1e-7, which now and then changes a small node.
            yield Contest(work, size, ours, {"DecisionTreeRegressor": peer}, 3, rtol=1e-3)
            # Past some thousands of nodes, rpart's time grows much faster than its rows, which is no fair contest.
            if in_r and min(2**depth, rows / MIN_LEAF) < 10_000:
                yield Contest(work, size, ours, {"rpart": lambda depth=depth: in_r(depth)}, 1.5, rtol=1e-3)


def ensembles(rows: int, columns: int, trees: int) -> Iterator[Contest]:
    """The answer is the RMSE on new rows. The two forests draw different samples, so theirs agree only roughly."""
    X, y = bumpy(rows + NEW_ROWS, columns)
    data, size = as_columns(X[:rows], y[:rows]), f"{rows:,}x{columns}"

    def contest(work: str, model: object, peer: object, rtol: float) -> Contest:
        def ours() -> float:
            return np.std(fit(data, "y ~ .", model).predict(as_columns(X[rows:], y[rows:])) - y[rows:])

        def theirs() -> float:
            return np.std(peer.fit(X[:rows], y[:rows]).predict(X[rows:]) - y[rows:])

        return Contest(work, size, ours, {type(peer).__name__: theirs}, 2, rtol)

    for share, leaf in ((0.5, 2), (1.0, 1)):
        yield contest(
            f"forest of {trees}, input share {share:g}, leaves of {leaf}",
            Forest(trees=trees, input_share=share, min_leaf=leaf),
            RandomForestRegressor(trees, max_features=share, min_samples_leaf=leaf, random_state=0),
            0.04,
        )
    for depth in (3, 6):
        yield contest(
            f"boosting, {trees} trees of depth {depth}",
            Boosting(max_steps=trees, max_depth=depth, min_leaf=MIN_LEAF, row_share=1),
            GradientBoostingRegressor(n_estimators=trees, max_depth=depth, min_samples_leaf=MIN_LEAF, random_state=0),
            1e-3,
        )


def contests() -> Iterator[Contest]:
    for size in SIZES:
        yield from one_tree(*size)
    yield from ensembles(*SIZES[0], trees=20)
    yield from ensembles(*SIZES[1], trees=3)


if __name__ == "__main__":
    report(contests())
