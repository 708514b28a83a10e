"""Prints a Markdown table of the seconds that each model, solver, validation and diagnostic takes, as rows grow.

Each job runs in a process of its own, on one thread, and ends with its printed report. The last two columns are for
the most rows: the longest time without an event, and the peak memory beyond the data, in design matrices.
"""

import argparse
import multiprocessing
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.samples import regression
from tuilab import engine
from tuilab.engine import Column, Experiment, KFold, Result, Table, TuilabError
from tuilab.engine.models import MODELS, model_type
from tuilab.engine.running import stream
from tuilab.engine.solvers.descent import GRADIENT_SOLVERS

NUMBERS = " + ".join(f"x{j}" for j in range(10))
# The terms of each shape of data, and its settings. The columns are correlated, and x7 to x9 are heavy-tailed.
SHAPES = {
    "numbers": (NUMBERS, {}),
    "levels": (f"{NUMBERS} + town", {}),
    "gaps": (NUMBERS.replace("x0 + x1", "gappy0 + gappy1"), {"missing": "impute"}),
    "curves": (NUMBERS.replace("x0 + x1", "spline(x0, 5) + poly(x1, 4)"), {}),
}
TARGETS = {"binomial": "sold", "poisson": "visits", "gamma": "cost"}
SCHEMES = (
    engine.Holdout(),
    engine.RepeatedKFold(),
    engine.GroupKFold("patient"),
    engine.TimeOrdered(),
    engine.FoldColumn("batch"),
    engine.LeaveOneOut(),
)


@cache
def table(rows: int) -> Table:
    """There are 30 towns on few rows and 200 on many, with a long tail of rare ones."""
    X, signal = regression(rows, 10)
    rng, towns = np.random.default_rng(1), 30 if rows < 5_000 else 200
    X = X * np.where(np.arange(10) < 7, 1, rng.lognormal(size=X.shape))
    shares = 1 / np.arange(1, towns + 1)
    town = rng.choice(towns, rows, p=shares / shares.sum())
    signal = signal + np.sin(2 * X[:, 1] / X[:, 1].std()) / 2 + rng.normal(0, 0.3, towns)[town]
    numbers = {
        **{f"x{j}": x.copy() for j, x in enumerate(X.T)},
        **{f"gappy{j}": np.where(rng.random(rows) < 0.05, np.nan, X[:, j]) for j in range(2)},
        "y": signal + rng.standard_t(4, rows) / 2,
        "sold": rng.logistic(size=rows) < signal,
        "visits": rng.poisson(np.exp(1 + signal / 2)),
        "cost": rng.gamma(3, np.exp(signal / 2)),
        "patient": rng.integers(rows // 5, size=rows),
        "batch": rng.integers(5, size=rows),
    }
    columns = [Column(name, "numeric", values.astype(float)) for name, values in numbers.items()]
    return Table((*columns, Column("town", "categorical", town, tuple(f"t{k}" for k in range(towns)))))


class Job(NamedTuple):
    name: str
    shape: str = "numbers"
    model: object = None
    validation: object = None
    target: str = "y"
    settings: tuple[tuple[str, object], ...] = ()
    then: Callable[[Result, Table], object] = lambda result, data: result.report()

    def run(self, data: Table) -> tuple[Result, list[float]]:
        """Also gives the times of the start, of each event and of the end."""
        terms, settings = SHAPES[self.shape]
        settings, model = settings | dict(self.settings), self.model or engine.Linear()
        experiment = Experiment(None, f"{self.target} ~ {terms}", model, self.validation, **settings)
        times = [time.process_time()]
        for event in stream(experiment, data, watched=False):  # noqa: B007
            times.append(time.process_time())
        self.then(event.result, data)
        return event.result, [*times, time.process_time()]


def jobs() -> Iterator[Job]:
    for shape in SHAPES:
        for name in MODELS:
            yield Job(f"{name}, one fit", shape, model_type(name)())
        for name in ("linear", "ridge", "lasso"):
            yield Job(f"{name}, 10 folds", shape, model_type(name)(), KFold())
        for family, target in TARGETS.items():
            yield Job(f"{family}, 10 folds", shape, engine.Linear(family=family), KFold(), target)
        yield Job("linear, leave-one-out", shape, None, engine.LeaveOneOut())
        yield Job("details of inference", shape, then=lambda result, data: result.report(details=True))
        yield Job("predict", shape, then=lambda result, data: result.predict(data))
    for name in [*MODELS][2:]:
        if name != "lad":
            yield Job(f"{name}, binary target", model=model_type(name)(), target="sold")
    for solver in GRADIENT_SOLVERS:
        yield Job(f"linear by {solver}", model=engine.Linear(solver=solver))
        yield Job(f"binomial by {solver}", model=engine.Linear(solver=solver), target="sold")
    for scheme in SCHEMES:
        yield Job(f"ridge at alpha 0.1, {scheme.name}", model=engine.Ridge(alpha=0.1), validation=scheme)
    yield Job("lasso at alpha 0.01, leave-one-out", model=engine.Lasso(alpha=0.01), validation=engine.LeaveOneOut())
    yield Job("selection by lasso, 10 folds", validation=KFold(), settings=(("select", "lasso"),))
    yield Job("weighted, 10 folds", validation=KFold(), settings=(("weights", "cost"),))
    yield Job("lasso path", model=engine.Lasso(alpha=0.01), then=lambda result, data: result.path)


def _measure(job: Job, rows: int, report: Callable[[object], None]) -> None:
    with threadpool_limits(1):
        try:
            result, times = job.run(table(rows))
        except TuilabError:
            return report(("refused", ""))
        report((f"{times[-1] - times[0]:.3f}", f"{np.diff(times).max():.2f}"))
        tracemalloc.start()
        job.run(table(rows))
        return report(f"{tracemalloc.get_traced_memory()[1] / (8 * rows * len(result.design.all_labels)):.1f}")


def measure(job: Job, rows: int, limit: float, memory: bool) -> tuple[str, str, str]:
    """Seconds of processor time, the longest silence, and peak memory if that is wanted, which takes a second run."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=partial(_measure, job, rows, theirs.send))
    process.start()
    seconds, silence = ours.recv() if ours.poll(limit) else (f"over {limit:g}", "")
    peak = ours.recv() if memory and seconds[0].isdigit() and ours.poll(2 * limit) else ""
    process.kill()
    process.join()
    return seconds, silence, peak


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.survey", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the jobs whose name or shape has all of these")
    parser.add_argument("--rows", type=int, nargs="+", default=[500, 20_000, 500_000])
    parser.add_argument("--limit", type=float, default=20, help="the seconds after which a job is given up")
    asked = parser.parse_args()
    print("| Job | Shape |", " | ".join(f"{len(table(rows)):,} rows" for rows in asked.rows), "| Silence | Memory |")
    print("| --- | --- |" + " ---: |" * (len(asked.rows) + 2))
    for job in jobs():
        if all(word in f"{job.name} {job.shape}" for word in asked.words):
            cells, last = [], ["", ""]
            for rows in asked.rows:
                if cells and not cells[-1][:1].isdigit():
                    cells.append("")
                    continue
                seconds, *last = measure(job, rows, asked.limit, memory=rows == asked.rows[-1])
                cells.append(seconds)
            print("|", " | ".join([job.name, job.shape, *cells, *last]), "|", flush=True)


if __name__ == "__main__":
    main()
