"""The Features screen: the formula, a grid that edits it, and a preview of the term under the cursor."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content
from textual.widget import Widget

from tuilab.engine import TuilabError
from tuilab.engine.formula.expressions import Expression, written_as_factor
from tuilab.engine.formula.terms import Formula
from tuilab.lab import jobs
from tuilab.lab.feature_grid import FeatureGrid
from tuilab.screens.pane import Desk, Pane, Sight
from tuilab.screens.widgets.field import Field
from tuilab.screens.widgets.grid import Grid
from tuilab.screens.widgets.plot import Plot
from tuilab.screens.widgets.words import Words


class FeaturesPane(Pane):
    """Choose the terms. Each cell applies a function to a column, and the top row transforms the target.
    z is the z-score, ln+1 is ln(x + 1), spl is a spline, and 0/1 makes an indicator for each value.

    The formula can say more: y ~ a*b adds an interaction, x^-2 is a power, I(a/b) is arithmetic, and . is every
    other column. Put a name with spaces in `backticks`.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space,enter", "toggle_term", "on/off", tooltip="Add or remove the term under the cursor."),
        Binding("enter,escape,tab", "leave", "done"),
        Binding("e", "edit", "edit formula", tooltip="Type in the formula."),
        Binding("a", "toggle_all", "all", tooltip="Add or remove this function of every column."),
        Binding(
            "plus,equals_sign", "resize(1)", "degree", key_display="+-", tooltip="Raise the degree of a poly or spline."
        ),
        Binding("minus", "resize(-1)", show=False, tooltip="Lower the degree of a poly or spline."),
        Binding("asterisk", "cross", "interact", tooltip="Press on two terms to add or remove their product."),
        Binding("i", "intercept", "intercept", tooltip="Fit with or without an intercept."),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "features")
        self.text, self.field, self.verdict = Words(id="formula-text"), Field(self._typed), Words()
        self.box = Container(self.field, id="formula-box")
        self.box.display, self.box.border_title = False, "formula"
        self._edit = object()
        self.cells, self.preview = Grid("feature-grid", cursor="cell", moved=self._preview), Plot(id="preview")
        self._grid: FeatureGrid | None = None
        self._marked: Expression | None = None

    def compose(self) -> ComposeResult:
        yield from (self.text, self.box, self.verdict, Container(self.cells, self.preview))

    def sync(self) -> None:
        table = self.session.table
        assert table
        self.text.show([self.session.draft.formula])
        fresh = self._grid is None or self._grid.table is not table
        if self._grid is None or fresh:
            self._grid, self._marked = FeatureGrid(table, Formula(table.names[-1], ())), None
        try:
            self._grid = FeatureGrid(table, self.session.formula())
            experiment = self.session.draft.experiment()
        except TuilabError as error:
            self._object(error)
        else:
            self.session.ask(jobs.outline, experiment, answered=self._accept, failed=self._object)
        if fresh:
            self.cells.row = next((i for i, column in enumerate(self._grid.rows) if i and not column.coded), 1)
        self.cells.show(self._grid.sheet(self._marked), "terms")
        self.cells.styles.max_height = len(table.columns) + 3
        self._preview()

    def _preview(self) -> None:
        assert self._grid
        factor = self._grid.factor(self.cells.row, self.cells.column)
        if factor is None:
            self.preview.say("This function does not apply to this column.")
            return
        target, terms = (self._grid.formula.target, ((factor,),)) if self.cells.row else (factor, ())
        self.session.ask(
            jobs.view_term,
            str(Formula(target, terms)),
            self.session.draft.values.get("undefined") == "zero",
            self.session.draft.row_choice(),
            answered=self.preview.show,
            failed=lambda error: self.preview.say(str(error), written_as_factor(factor)),
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.box.display == (action == "leave")

    def stops(self) -> list[Widget]:
        return [self.field if self.box.display else self.cells]

    def look_at(self, sight: Sight) -> None:
        self.action_leave()

    def action_toggle_term(self) -> None:
        self._rewrite(lambda grid: grid.toggled(self.cells.row, self.cells.column))

    def action_toggle_all(self) -> None:
        self._rewrite(lambda grid: grid.toggled_for_all(self.cells.column))

    def action_resize(self, change: int) -> None:
        self._rewrite(lambda grid: grid.resized(self.cells.row, self.cells.column, change))

    def action_intercept(self) -> None:
        self._rewrite(lambda grid: replace(grid.formula, intercept=not grid.formula.intercept))

    def action_cross(self) -> None:
        def cross(grid: FeatureGrid) -> Formula:
            if not self.cells.row:
                raise TuilabError("The target cannot be part of an interaction.")
            factor, first = grid.required(self.cells.row, self.cells.column), self._marked
            self._marked = factor if first is None else None
            return grid.formula if first is None else grid.crossed(first, factor)

        self._rewrite(cross)

    def action_edit(self) -> None:
        self.text.display, self.box.display, self._edit = False, True, object()
        self.field.edit(self.session.draft.formula)

    def action_leave(self) -> None:
        self.text.display, self.box.display = True, False

    def _typed(self, formula: str) -> None:
        self.session.edit(replace(self.session.draft, formula=formula), self._edit)

    def _rewrite(self, edit: Callable[[FeatureGrid], Formula]) -> None:
        """A formula with a mistake is left as typed, since the grid would lose part of it."""
        assert self._grid
        try:
            before = self.session.formula()
        except TuilabError:
            raise TuilabError("The grid cannot edit a formula with a mistake. Press e to correct it.") from None
        after, draft = edit(self._grid), self.session.draft
        self.session.edit(draft if after == before else replace(draft, formula=str(after)))

    def _accept(self, outline: jobs.Outline) -> None:
        if outline.formula == self.session.draft.formula:
            waiting = "; press * on the other term" * (self._marked is not None)
            self._judge(outline.size + waiting, [])

    def _object(self, error: TuilabError) -> None:
        self._judge("", str(error).split("\n"))

    def _judge(self, size: str, objection: list[str]) -> None:
        self.text.titled("formula", size)
        self.box.border_subtitle = Content(size)
        self.verdict.show((line, "error") for line in objection)
