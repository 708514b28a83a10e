"""The fixed rows and grids on which a model is shown, and a snapshot of the model on them."""

from dataclasses import dataclass, replace

import numpy as np

from tuilab.charts.chart import extent
from tuilab.engine.arrays import Floats, Indices, Mask
from tuilab.engine.design import Design
from tuilab.engine.explanations import Branch, Branching, Radial
from tuilab.engine.fitted import Fitted
from tuilab.engine.formula.expressions import Call
from tuilab.engine.imputation import typical
from tuilab.engine.preparation import Problem
from tuilab.engine.table import Column, Table
from tuilab.engine.target import Target

# More rows than this only fill in the cloud, and each must be predicted again for every frame.
MOST_ROWS = 2_000
MOST_COLUMNS = 30
# Points along each column: many for a lone curve, fewer when there are dozens.
CURVE_POINTS, FEWER_CURVE_POINTS = 240, 80
PLANE_POINTS = 48, 28
MOST_BRANCHES = 300
MOST_BUMPS = 60


@dataclass(frozen=True, eq=False)
class Backdrop:
    """`table` has all `total` rows or a fixed random part of them, whose places are `rows`.

    `grids` are the values along each input, which is `discrete` if they are its levels. With just two inputs,
    both continuous, `plane` has the values along each side of a heat map.
    """

    table: Table
    actual: Floats
    target: Target
    inputs: list[str]
    discrete: set[str]
    grids: dict[str, Floats]
    plane: tuple[Floats, ...]
    rows: Indices
    total: int

    @classmethod
    def of(cls, problem: Problem) -> "Backdrop":
        total, inputs = len(problem.table), problem.blueprint.inputs
        rows = np.sort(np.random.default_rng(0).choice(total, min(total, MOST_ROWS), replace=False))
        table = problem.table.take(rows)
        factors = {factor for term in problem.blueprint.formula.terms for factor in term}
        discrete = {name for name in inputs if table[name].coded or Call("factor", (name,)) in factors}
        points = CURVE_POINTS if len(inputs) < 4 else FEWER_CURVE_POINTS
        grids = {name: _grid(table[name], name in discrete, points) for name in inputs[:MOST_COLUMNS]}
        flat = len(inputs) == 2 and not discrete
        plane = tuple(_grid(table[name], False, n) for name, n in zip(inputs, PLANE_POINTS, strict=False) if flat)
        actual = problem.scores(np.empty(0), rows).actual
        return cls(table, actual, problem.blueprint.target, inputs, discrete, grids, plane, rows, total)

    def along(self, name: str) -> Table:
        """Rows that run along one input, with each other at its mean or commonest level."""
        return Table(tuple(replace(self.table[each], values=self._values(each, name)) for each in self.inputs))

    def probe(self) -> Table:
        """The rows, then each grid, then the plane."""
        plane = dict(zip(self.inputs, np.meshgrid(*self.plane), strict=False))
        columns = []
        for name in self.inputs:
            parts = [self.table[name].values, *(self._values(name, along) for along in self.grids)]
            parts += [plane[name].ravel()] if plane else []
            columns.append(replace(self.table[name], values=np.concatenate(parts)))
        return Table(tuple(columns)) if columns else self.table

    def _values(self, name: str, along: str) -> Floats:
        if name == along:
            return self.grids[name]
        column = self.table[name]
        value = typical(column, name in self.discrete)
        return np.full(len(self.grids[along]), column.levels.index(value) if isinstance(value, str) else value)


def _grid(column: Column, discrete: bool, points: int) -> Floats:
    present = column.values[~column.gaps]
    low, high = extent(present) or (0.0, 1.0)
    return np.unique(present)[:points] if discrete else np.linspace(low, high, points)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A model as numbers to draw. It is small however large the model, and the lab need never predict."""

    predicted: Floats
    curves: dict[str, Floats]
    plane: Floats | None = None
    branches: tuple[Branch, ...] = ()
    centres: dict[str, Floats] | None = None
    bumps: Floats | None = None
    remark: str = ""


class Camera:
    """Takes snapshots over one backdrop. Successive ones of the same design share its matrix."""

    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop, self._probe = backdrop, backdrop.probe()
        self._design: Design | None = None
        self._matrix: tuple[Floats, Floats | None, Mask]

    def take(self, fitted: Fitted) -> Snapshot:
        backdrop, (design, predictor) = self.backdrop, fitted
        if design is not self._design:
            self._design, self._matrix = design, design.matrix(self._probe)
        X, offset, usable = self._matrix
        values = np.where(usable, design.target.restored(predictor.predict(X, offset)), np.nan)
        ends = np.cumsum([len(backdrop.rows), *map(len, backdrop.grids.values())])
        predicted, *curves, plane = np.split(values, ends)
        snapshot = Snapshot(predicted, dict(zip(backdrop.grids, curves, strict=True)))
        if backdrop.plane:
            snapshot = replace(snapshot, plane=plane.reshape(PLANE_POINTS[::-1]))
        if isinstance(predictor, Branching):
            snapshot = replace(snapshot, branches=tuple(predictor.branches(design, MOST_BRANCHES)))
        if isinstance(predictor, Radial):
            centres = {}
            for name, term in zip(design.labels, predictor.centres.T, strict=True):
                # The term may be the column scaled, as in a poly, so its place is read off the column's own grid.
                if name in backdrop.grids and name not in backdrop.discrete:
                    turn = list(backdrop.grids).index(name)
                    along = X[ends[turn] : ends[turn + 1], design.labels.index(name)]
                    centres[name] = np.interp(term, along, backdrop.grids[name])
            bumps = predictor.bumps(X[ends[0] : ends[1]])[:, :MOST_BUMPS] if len(backdrop.inputs) == 1 else None
            snapshot = replace(snapshot, centres=centres, bumps=bumps, remark=predictor.coverage)
        return snapshot
