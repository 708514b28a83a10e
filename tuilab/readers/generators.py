"""Seeded made-up data, each set with one thing to show."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tuilab.catalogue import descriptions
from tuilab.engine.arrays import Floats
from tuilab.engine.errors import TuilabError
from tuilab.engine.source import Source
from tuilab.engine.table import Column, Table

Draw = Callable[[np.random.Generator, int, float], dict[str, Floats]]
NOISE_COLUMNS = [f"noise{number}" for number in range(1, 101)]


@dataclass(frozen=True)
class Generator:
    """`draw(random, rows, noise)` makes the columns, with the target last; `noise` is its default."""

    draw: Draw
    noise: float
    rows: int = 200
    most_noise: float = 1e6
    most_rows: int | None = None


def _around(mean: Callable[[Floats], Floats]) -> Draw:
    """x uniform on [0, 10], and y normal around `mean(x)` with `noise` as its standard deviation."""

    def draw(random: np.random.Generator, rows: int, noise: float) -> dict[str, Floats]:
        x = random.uniform(0, 10, rows)
        return {"x": x, "y": mean(x) + random.normal(0, noise, rows)}

    return draw


def _outliers(random: np.random.Generator, rows: int, noise: float) -> dict[str, Floats]:
    columns = _around(lambda x: 1 + 2 * x)(random, rows, noise)
    # Outliers at one end tilt the line; spread evenly they would only shift it.
    far_end = np.argsort(columns["x"])[-max(1, rows // 4) :]
    struck = random.choice(far_end, max(1, rows // 12), replace=False)
    columns["y"][struck] -= random.uniform(20, 35, len(struck))
    return columns


def _xor(random: np.random.Generator, rows: int, noise: float) -> dict[str, Floats]:
    x1, x2 = random.uniform(-1, 1, (2, rows))
    flipped = random.random(rows) < noise
    return {"x1": x1, "x2": x2, "y": ((x1 > 0) ^ (x2 > 0) ^ flipped).astype(float)}


def _coin(random: np.random.Generator, rows: int, noise: float) -> dict[str, Floats]:
    heads = random.random(rows) < 0.7
    flipped = random.random(rows) < noise
    return {"flip": np.arange(1.0, rows + 1), "heads": (heads ^ flipped).astype(float)}


def _pure_noise(random: np.random.Generator, rows: int, noise: float) -> dict[str, Floats]:
    inputs = dict(zip(NOISE_COLUMNS, random.standard_normal((len(NOISE_COLUMNS), rows)), strict=True))
    return {**inputs, "y": random.normal(0, noise, rows)}


GENERATORS = {
    "positive": Generator(_around(lambda x: 1 + 2 * x), noise=2),
    "negative": Generator(_around(lambda x: 20 - 2 * x), noise=2),
    "uncorrelated": Generator(_around(lambda x: np.full_like(x, 10)), noise=2),
    "outliers": Generator(_outliers, noise=1, rows=120),
    "curve": Generator(_around(lambda x: np.sin(0.8 * x) + 0.2 * x), noise=0.3, rows=80),
    "three-pieces": Generator(_around(lambda x: np.interp(x, [0, 3, 7, 10], [0, 6, 2, 11])), noise=0.5),
    "xor": Generator(_xor, noise=0.05, most_noise=0.5),
    "coin": Generator(_coin, noise=0, rows=100, most_noise=0.5),
    "pure-noise": Generator(_pure_noise, noise=1, rows=40, most_rows=100_000),
}
ABOUT_COLUMNS = {
    **dict.fromkeys(NOISE_COLUMNS, "input, standard normal"),
    "x": "input, uniform from 0 to 10",
    "x1": "input, uniform from -1 to 1",
    "x2": "input, uniform from -1 to 1",
    "y": "target",
    "flip": "number of the flip",
    "heads": "1 heads, 0 tails",
}


def generate(source: Source) -> Table:
    generator, entry = GENERATORS[source.name], descriptions()[source.name]
    rows = generator.rows if isinstance(source.rows, str) else source.rows
    noise = generator.noise if isinstance(source.noise, str) else source.noise
    if noise > generator.most_noise:
        raise TuilabError(f"Noise for {source.name} must be at most {generator.most_noise:,.12g}, not {noise:g}.")
    if generator.most_rows and rows > generator.most_rows:
        raise TuilabError(f"Rows for {source.name} must be at most {generator.most_rows:,}, not {rows:,}.")
    drawn = generator.draw(np.random.default_rng(source.data_seed), rows, noise)
    return Table(
        tuple(Column(name, "numeric", values, about=ABOUT_COLUMNS[name]) for name, values in drawn.items()),
        name=source.name,
        reading=(("rows", str(rows)), ("noise", f"{noise:g}"), ("data_seed", str(source.data_seed))),
        about=entry["about"],
        target=list(drawn)[-1],
        formula=entry["formula"],
        family=entry.get("family", "auto"),
    )
