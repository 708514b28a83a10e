"""One row of inputs that the user types, and a model's prediction for it."""

from contextlib import suppress
from dataclasses import replace

from tuilab.engine import TuilabError
from tuilab.engine.text import brief, number
from tuilab.keeping.inputs import Input
from tuilab.keeping.predicting import FinalModel
from tuilab.lab.sheet import Cell, Paragraph, Sheet

# The arrow keys cross an input's span in about so many steps.
STEPS = 20
INTERVALS = {"mean": "95% mean", "prediction": "95% new value"}


class TypedRow:
    def __init__(self, model: FinalModel, before: "TypedRow | None") -> None:
        """What was typed `before` is kept for the inputs that it shares."""
        self.model = model
        self.cells = {each.name: each.typical for each in model.inputs}
        if before:
            typed = (each.name for each in before.model.inputs if before.cells[each.name] != each.typical)
            self.cells |= {name: before.cells[name] for name in typed if name in self.cells}

    def turn(self, given: Input, direction: int) -> None:
        """To the next level, or the next round number."""
        cell = self.cells[given.name]
        if given.levels:
            place = given.levels.index(cell) + direction if cell in given.levels else 0
            self.cells[given.name] = given.levels[place % len(given.levels)]
        elif given.span and given.kind == "numeric":
            step = float(f"{(given.span[1] - given.span[0]) / STEPS:.0e}") or 1.0
            with suppress(ValueError, OverflowError):
                self.cells[given.name] = brief((round(float(cell) / step) + direction) * step, 12)

    def sheet(self) -> Sheet:
        def value(given: Input) -> Cell:
            return Cell(self.cells[given.name] or "?", "plain" if self.cells[given.name] == given.typical else "train")

        rows = [[Cell(each.name), value(each), Cell(each.hint, "muted")] for each in self.model.inputs]
        return replace(Sheet.of(["input", "value".ljust(12), "in training"], rows, (0, 1, 2), 30), elastic=True)

    def answer(self) -> list[Paragraph]:
        try:
            found = self.model.predict_row(self.cells)
        except TuilabError as error:
            return [(line, "error") for line in str(error).split("\n")]
        row = {name: column[0] for name, column in found.columns.items()}
        target = self.model.fitted.design.target
        what = f"P({target.name} = {target.classes[-1]})" if target.classes else target.name
        lines: list[Paragraph] = [[(f"{what}  ", "header"), (number(row["prediction"]), "fit")]]
        lines += [
            f"{label}: {number(row[f'{name}_low'])} to {number(row[f'{name}_high'])}"
            for name, label in INTERVALS.items()
            if f"{name}_low" in row
        ]
        if row["flags"]:
            lines.append((f"Take care: {row['flags']}.", "warning"))
        if target.transformed:
            lines.append((found.notes[0], "muted"))
        return lines
