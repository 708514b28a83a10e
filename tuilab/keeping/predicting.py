"""A model ready for new rows, and its predictions with their intervals and flags."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tuilab.engine.arrays import Floats, Mask
from tuilab.engine.distributions import critical_value
from tuilab.engine.errors import counted, listed
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.fitted import Fitted
from tuilab.engine.frames import as_table
from tuilab.engine.inference import Uncertainty
from tuilab.engine.result import Result
from tuilab.engine.settings import Value
from tuilab.engine.source import Source
from tuilab.engine.table import Column, Table
from tuilab.engine.text import aligned, literal, number
from tuilab.keeping.inputs import Input, as_typed, conformed, model_inputs, typed_row
from tuilab.keeping.new_files import carried_reading, read_rows
from tuilab.keeping.spreadsheet import as_csv
from tuilab.readers.files import Progress
from tuilab.readers.overrides import chosen_kinds, items

# Rows are taken in pieces whose terms have about this many values, so that memory does not grow with the file.
PIECE_VALUES = 2**24
SHOWN_ROWS = 10
GAP, FILLED, UNSEEN, BEYOND, UNDEFINED = "gap", "filled gap", "unseen level", "extrapolation", "undefined term"
CONSEQUENCES = {
    GAP: "no prediction",
    FILLED: "the training rows' typical value stands in",
    UNSEEN: "the commonest level stands in",
    BEYOND: "beyond the training rows' range",
}


@dataclass(frozen=True, eq=False, repr=False)
class Predictions:
    """`columns` has one value for each row given, and suits a data frame. `notes` say how to read them."""

    columns: dict[str, NDArray[Any]]
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self["prediction"])

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.columns[name]

    def __repr__(self) -> str:
        first = zip(*(column[:SHOWN_ROWS].tolist() for column in self.columns.values()), strict=True)
        rows = [[cell if isinstance(cell, str) else number(cell) for cell in row] for row in first]
        more = [f"and {counted(len(self) - SHOWN_ROWS, 'more row')}"] * (len(self) > SHOWN_ROWS)
        lines = aligned([list(self.columns), *rows], left=[len(self.columns) - 1])
        return "\n".join([*lines, *more, *map(literal, self.notes)])

    def to_csv(self) -> str:
        return as_csv(self.columns)


@dataclass(frozen=True, eq=False, repr=False)
class FinalModel:
    """The fit to all rows, without the rows. `reading` has the settings that new files are read with."""

    fitted: Fitted
    inputs: tuple[Input, ...]
    uncertainty: Uncertainty | None
    reading: dict[str, Value]

    @classmethod
    def of(cls, result: Result) -> Self:
        uncertainty = result.inference.uncertainty if result.inference else None
        return cls(result.fitted, model_inputs(result), uncertainty, carried_reading(result))

    def __repr__(self) -> str:
        names = listed([each.name for each in self.inputs]) or "no columns"
        return literal(f"<FinalModel of {self.fitted.design.target.name} from {names}>")

    def read(
        self, data: str | os.PathLike[str], *, keep: str = "", progress: Progress | None = None, **settings: Any
    ) -> Table:
        """As `tuilab.load`, with the inputs read as they were in training and the columns to `keep` as written."""
        named = [name for name in items(keep) if "*" not in name]
        return read_rows(os.fspath(data), self.inputs, self.reading, settings, progress, named)

    def predict(self, data: Any) -> Floats:
        """As `Result.predict`. `data` may also be a path."""
        return self.fitted.predict(self._table(data))

    def predict_row(self, cells: Mapping[str, str], level: float = 0.95) -> Predictions:
        """For one row typed as text, by the names of the inputs."""
        # A form shows its values with a decimal point, whatever the training file had.
        row = conformed(typed_row(cells, self.inputs), self.inputs, self.reading | {"decimal": "auto"})
        return self.predictions(row, level)

    def predictions(self, data: Any, level: float = 0.95, keep: str = "") -> Predictions:
        """For a table, a data frame, a dict of arrays or a path, with intervals of this level where they are valid.

        `keep` names columns of the data to put first, as in "id,name". A * stands for any text.
        """
        critical_value(level, None)
        table, classes = self._table(data, keep), self.fitted.design.target.classes
        kept = [table[name] for name in chosen_kinds(Source("", as_text=keep), table.names)]
        step = PIECE_VALUES // (len(self.fitted.design.all_labels) + 1)
        starts = range(0, len(table), step)
        parts = [self._numbers(table.take(np.arange(s, min(s + step, len(table)))), level) for s in starts]
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        predicted, undefined = columns.pop("prediction"), columns.pop(UNDEFINED)
        named = {}
        if classes:
            named["class"] = np.array([*classes, ""], object)[np.where(np.isnan(predicted), 2, predicted > 0.5)]
        found = [flag for flag in self._flags(table, undefined) if flag[2].any()]
        flags = np.full(len(table), "", object)
        for kind, name, rows in found:
            words = f"{kind} in {name}" if name else kind
            flags[rows] += np.array([f"; {words}", words], object)[(flags[rows] == "").astype(int)]
        notes = (*self._meaning(columns, level), *self._counts(found), *table.notices)
        return Predictions(_after(kept, {"prediction": predicted, **named, **columns, "flags": flags}), notes)

    def _table(self, data: Any, keep: str = "") -> Table:
        table = self.read(data, keep=keep) if isinstance(data, str | os.PathLike) else as_table(data)
        return conformed(table, self.inputs, self.reading)

    def _numbers(self, table: Table, level: float) -> dict[str, NDArray[Any]]:
        design, predictor = self.fitted
        X, offset, usable = design.matrix(table)
        with np.errstate(all="ignore"):
            predicted = design.target.restored(predictor.predict(X, offset))
        usable &= np.isfinite(predicted)
        columns = {"prediction": np.where(usable, predicted, np.nan), UNDEFINED: ~usable}
        if design.blueprint.undefined_as_zero:
            columns[UNDEFINED] |= ~design.strict.matrix(table)[2]
        if self.uncertainty and isinstance(predictor, LinearPredictor):
            for name in ("mean", "prediction")[: 1 + (predictor.family.squared and not design.target.classes)]:
                _, low, high = self.uncertainty.interval(design, predictor, table, name == "prediction", level)
                columns[f"{name}_low"], columns[f"{name}_high"] = np.where(usable, [low, high], np.nan)
        return columns

    def _flags(self, table: Table, undefined: Mask) -> Iterator[tuple[str, str, Mask]]:
        """Each kind of flag, the input that it is about, and its rows."""
        design = self.fitted.design
        categories = design.categories
        for name, _, _, span, _ in self.inputs:
            column = table[name]
            yield FILLED if name in design.fills else GAP, name, column.gaps
            if name not in design.fills:
                undefined = undefined & ~column.gaps
            if name in categories:
                yield UNSEEN, name, categories[name].strangers(table)
            elif span:
                yield BEYOND, name, (column.values < span[0]) | (column.values > span[1])
        yield UNDEFINED, "", undefined

    def _meaning(self, intervals: Mapping[str, Any], level: float) -> Iterator[str]:
        target = self.fitted.design.target
        if target.classes:
            yield f"Predictions are the probability of {target.name} = {target.classes[-1]}."
        elif target.transformed:
            yield f"Predictions are in units of {target.name}, turned back from {target.label} with no bias correction."
        elif not isinstance(target.expression, str):
            yield f"Predictions are on the scale of {target.label}, which cannot be turned back."
        if intervals:
            new = ", and for one new value (prediction_low, prediction_high)" * ("prediction_low" in intervals)
            yield f"Intervals are {100 * level:g}%, for the mean (mean_low, mean_high){new}."

    def _counts(self, found: list[tuple[str, str, Mask]]) -> Iterator[str]:
        zeroed = self.fitted.design.blueprint.undefined_as_zero
        for kind, consequence in (CONSEQUENCES | {UNDEFINED: "taken as zero" if zeroed else "no prediction"}).items():
            if own := {name: rows for each, name, rows in found if each == kind}:
                count, where = int(np.any(list(own.values()), axis=0).sum()), listed(list(own))
                yield f"{kind.capitalize()}{f' in {where}' * bool(where)} on {counted(count, 'row')}: {consequence}."


def _after(kept: list[Column], own: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """The kept columns and then the model's own, whose names they give way to."""
    first: dict[str, NDArray[Any]] = {}
    for column in kept:
        name, values = column.name, column.values
        while name in own or name in first:
            name = f"given_{name}"
        if column.coded:
            values = np.array([*column.levels, ""], object)[values]
        elif column.kind == "date":
            moments, places = np.unique(values, return_inverse=True)
            values = np.array(["" if np.isnan(each) else as_typed(each, "date") for each in moments], object)[places]
        first[name] = values
    return first | own


def predictions(fit: Result | FinalModel, data: Any, level: float = 0.95, keep: str = "") -> Predictions:
    """A result's or a loaded model's predictions for new rows, with intervals where they are valid, and flags."""
    return (FinalModel.of(fit) if isinstance(fit, Result) else fit).predictions(data, level, keep)
