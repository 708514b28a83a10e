"""The target: its values on the fitted scale, and predictions turned back into its own units."""

from dataclasses import dataclass, replace

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.errors import TuilabError, counted, listed
from tuilab.engine.formula.expressions import Call, Expression, evaluate, invert, learn, names_in, written
from tuilab.engine.table import Table

# The squares of smaller differences cannot be held.
TINIEST = 1e-150


@dataclass(frozen=True)
class Target:
    """`label` is what is fitted and `name` is what is predicted and scored; a transform makes them differ.

    A binary target has two `classes`, of which the second counts as 1. A transform that cannot be turned back, as in
    `scale(y/area)`, is itself what is scored. So it is learned once, or the folds would predict in different units.
    """

    expression: Expression
    label: str
    name: str
    classes: tuple[str, ...] = ()

    @classmethod
    def of(cls, expression: Expression, table: Table) -> "Target":
        """The target as all of `table` shows it, refused if no model could fit it."""
        column = table[names_in(expression)[0]]
        if column.coded or (isinstance(expression, Call) and expression.function == "factor"):
            column = column.as_categories()
            classes = tuple(level for level, count in zip(column.levels, column.counts, strict=True) if count)
            if len(classes) > 2:
                raise TuilabError(
                    f"The target {column.name} has {len(classes):,} classes ({listed(classes, most=4)}), but "
                    "tuilab fits a number or two classes. Choose another target."
                )
            target = cls(column.name, column.name, column.name, classes)
        else:
            label = expression if isinstance(expression, str) else written(expression)
            target = cls(learn(expression, _numbers(expression, table)), label, label)
        values = target.fitted_scale(table)
        lowest, highest = values.min(), values.max()
        if lowest == highest:
            raise TuilabError(f"The target {target.label} is constant, so there is nothing to predict.")
        if highest / 2 - lowest / 2 < TINIEST:
            raise TuilabError(f"The target {target.label} varies by less than 1e-150. Multiply it by a constant.")
        if isinstance(target.expression, Call):
            restored = invert(target.expression, values)
            slack = 1e-6 * np.abs(column.values).max()
            undone = restored is not None and np.allclose(restored, column.values, rtol=0, atol=slack)
            target = replace(target, expression=expression, name=column.name) if undone else target
        binary = lowest == 0 and highest == 1 and not (values % 1).any()
        return replace(target, classes=target.classes or ("0", "1")) if binary and not target.transformed else target

    @property
    def transformed(self) -> bool:
        return self.name != self.label

    def learned(self, table: Table) -> "Target":
        if not self.transformed:
            return self
        return replace(self, expression=learn(self.expression, _numbers(self.expression, table)))

    def fitted_scale(self, table: Table) -> Floats:
        if isinstance(self.expression, str) and self.classes:
            column = table[self.expression].as_categories()
            return np.array([level == self.classes[-1] for level in column.levels], float)[column.values]
        values = evaluate(self.expression, _numbers(self.expression, table))
        if undefined := len(values) - np.count_nonzero(np.isfinite(values)):
            raise TuilabError(
                f"The target {self.label} is undefined on {counted(int(undefined), 'row')} of {len(values):,}. "
                "Shift it, as in log(y + 1), or leave it untransformed."
            )
        return values

    def actual(self, table: Table) -> Floats:
        """The values that predictions are scored against."""
        return table[self.name].values if self.transformed else self.fitted_scale(table)

    def restored(self, predicted: Floats) -> Floats:
        """Predictions on the fitted scale, in the target's own units."""
        restored = invert(self.expression, predicted) if self.transformed else None
        return predicted if restored is None else restored


def _numbers(expression: Expression, table: Table) -> dict[str, Floats]:
    return {name: table[name].values for name in names_in(expression)}
