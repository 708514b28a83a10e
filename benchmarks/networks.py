"""An RBF network with fixed settings, beside scikit-learn's k-means, kernel design and ridge.

k-means takes more or fewer steps from different first centres, so the peers are handed tuilab's, and the answers
can be compared row by row. They still draw their own first centres, as tuilab has to, and discard them.
Each side fits, and then predicts the same few rows from their raw values.
"""

from functools import partial

import numpy as np
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import Contest, Row
from benchmarks.samples import as_columns, regression
from tuilab.engine import RBF, Step, fit, run
from tuilab.engine.networks.building import MOST_PILOT_ROWS
from tuilab.engine.networks.centres import MOST_LLOYD_STEPS

WIDTH, ALPHA = 3.0, 1e-5
COMPARED_ROWS = 100
# A row about equally near two centres may go to either, by rounding, and the centres then drift a little apart.
AGREEMENT = 0.02


def contest(rows: int, columns: int, centres: int) -> Contest:
    X, signal = regression(rows, columns)
    y = np.sin(signal) + 0.3 * np.random.default_rng(1).standard_normal(rows)
    data, model = as_columns(X, y), RBF(centres=centres, width=WIDTH, alpha=ALPHA)
    some = as_columns(X[:COMPARED_ROWS], y[:COMPARED_ROWS])
    start = next(event for event in run(data, "y ~ .", model) if isinstance(event, Step)).fitted.predictor.centres
    start = StandardScaler().fit(X).transform(start)

    def peer(algorithm: str, precision: type) -> np.ndarray:
        scaler = StandardScaler()
        points = scaler.fit_transform(X)
        clustered = points.astype(precision, copy=False)
        kmeans_plusplus(clustered[:MOST_PILOT_ROWS], centres, n_local_trials=1, random_state=0)
        k_means = KMeans(centres, init=start, n_init=1, max_iter=MOST_LLOYD_STEPS, tol=0, algorithm=algorithm)
        units = partial(rbf_kernel, Y=k_means.fit(clustered).cluster_centers_, gamma=0.5 / WIDTH**2)
        ridge = Ridge(ALPHA * rows, solver="cholesky", copy_X=False).fit(units(points), y)
        return ridge.predict(units(scaler.transform(X[:COMPARED_ROWS])))

    peers = {
        f"KMeans ({algorithm}, {precision.__name__}) and Ridge": partial(peer, algorithm, precision)
        for algorithm in ("lloyd", "elkan")
        for precision in (np.float32, np.float64)
    }
    return Contest(lambda: fit(data, "y ~ .", model).predict(some), peers, AGREEMENT)


ROWS = [
    Row(f"RBF, {centres} centres", (rows, columns), target, partial(contest, rows, columns, centres), quick)
    for rows, columns, centres, target, quick in (
        (506, 13, 40, 2, True),
        (20_000, 20, 40, 1.2, True),
        (20_000, 20, 200, 1.2, False),
        (200_000, 10, 200, 1, False),
    )
]
