"""Times tuilab beside its peers, interleaved, after checking that their answers agree."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Contest:
    """Each contestant does the same work and returns its answer as numbers."""

    work: str
    size: str
    ours: Callable[[], object]
    peers: dict[str, Callable[[], object]]
    target: float
    rtol: float = 1e-6


def regression(rows: int, columns: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Correlated columns on unlike scales, and a signal of unit variance from a third of them."""
    rng = np.random.default_rng(seed)
    Z = rng.standard_normal((rows, columns)) + 0.6 * rng.standard_normal((rows, 1))
    signal = Z @ (rng.standard_normal(columns) * (np.arange(columns) % 3 == 0))
    return Z * rng.uniform(0.5, 20, columns) + rng.uniform(-5, 5, columns), signal / signal.std()


def as_columns(X: np.ndarray, y: np.ndarray) -> dict[str, np.ndarray]:
    """The same numbers as a data frame holds them, one array a column."""
    return {f"x{j}": np.ascontiguousarray(column) for j, column in enumerate(X.T)} | {"y": y}


def timed(contestants: dict[str, Callable[[], object]], seconds: float) -> dict[str, float]:
    """Median seconds of each, taking turns for at least three rounds and about `seconds`."""
    times: dict[str, list[float]] = {name: [] for name in contestants}
    deadline, rounds = time.perf_counter() + seconds, 0
    while rounds < 3 or time.perf_counter() < deadline:
        for name, work in contestants.items():
            start = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - start)
        rounds += 1
    return {name: float(np.median(each)) for name, each in times.items()}


def report(contests: Iterable[Contest], seconds: float = 1.5) -> None:
    """Print a Markdown row for each contest, against its fastest peer."""
    print("| Work | Size | Fastest peer | Peer, ms | tuilab, ms | Ratio | Target |")
    print("| --- | --- | --- | ---: | ---: | ---: | ---: |")
    with threadpool_limits(1):
        for contest in contests:
            answer = np.asarray(contest.ours(), float)
            for name, peer in contest.peers.items():
                floor = contest.rtol * np.abs(answer).max()
                np.testing.assert_allclose(answer, peer(), contest.rtol, floor, err_msg=f"{contest.work}: {name}")
            times = timed({"tuilab": contest.ours, **contest.peers}, seconds)
            ours = times.pop("tuilab")
            name, best = min(times.items(), key=lambda item: item[1])
            cells = contest.work, contest.size, name, f"{best * 1e3:,.2f}", f"{ours * 1e3:,.2f}", f"{best / ours:.1f}"
            print("|", " | ".join(cells), f"| {contest.target:g} |", flush=True)
