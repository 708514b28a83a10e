"""The Predict screen: a model's answer for one typed row, or for a file of rows."""

import os
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from tuilab.engine import TuilabError
from tuilab.keeping.inputs import Input
from tuilab.keeping.predicting import FinalModel
from tuilab.keeping.runs import Run
from tuilab.lab import errands
from tuilab.lab.kept import Kept
from tuilab.lab.session import Notice
from tuilab.lab.typed_row import TypedRow
from tuilab.lab.workload import Chore
from tuilab.screens.exporting import ask_where
from tuilab.screens.pane import Desk, Pane, Sight
from tuilab.screens.widgets.form import FormRows
from tuilab.screens.widgets.words import Words


class PredictPane(Pane):
    """Predict with the fit to all rows. Each input starts at its mean or commonest level, and the answer follows as
    you change one. For a file, columns are matched by name, and each of its rows is written out with its prediction.
    """

    TAB, NEEDS_DATA = "runs", False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "turn(-1)", "change", key_display="←→"),
        Binding("right,l", "turn(1)", show=False),
        Binding("enter", "type", "type", tooltip="Type the value of the input under the cursor."),
        Binding("d", "reset", "typical", tooltip="Put the input back to its typical value."),
        Binding("o", "file", "predict a file", tooltip="Predict for each row of a file, and save that as CSV."),
        Binding("escape", "app.dismiss", "back"),
    ]

    def __init__(self, desk: Desk, kept: Kept) -> None:
        super().__init__(desk, "predict")
        self.kept = kept
        self.inputs, self.answer = FormRows(), Words("answer")
        self._row: TypedRow | None = None
        self._heading = ""

    def compose(self) -> ComposeResult:
        yield from (self.inputs, self.answer)

    def begin(self, subject: errands.Subject) -> None:
        def receive(model: FinalModel) -> None:
            self._row, self._heading = TypedRow(model, before), heading

        heading = f"predict with {subject.name if isinstance(subject, Run) else subject.model.name}"
        before, self._row = self._row, None
        self.kept.use("getting the model", errands.final_model, subject, each=receive)
        self.desk.look_at(Sight("predict"))

    @property
    def waits(self) -> bool:
        return self.display and "getting the model" in self.session.work.doing

    def sync(self) -> None:
        self.inputs.display = self._row is not None
        self.answer.titled("prediction")
        self.answer.show(self._row.answer() if self._row else ["Working…" if self.waits else "Press P to predict."])
        if self._row:
            self.inputs.show(self._row.sheet(), self._heading)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._row and (action == "file" or self._row.cells))

    @property
    def _input(self) -> Input:
        assert self._row
        return self._row.model.inputs[self.inputs.row]

    def action_turn(self, direction: int) -> None:
        assert self._row
        self._row.turn(self._input, direction)
        self.sync()

    def action_type(self) -> None:
        assert self._row
        self.desk.prompt.ask(self._input.name, self._row.cells[self._input.name], self._set, replacing=True)

    def action_reset(self) -> None:
        self._set(self._input.typical)

    def _set(self, text: str) -> None:
        assert self._row
        self._row.cells[self._input.name] = text
        self.sync()

    def action_file(self) -> None:
        assert self._row
        model = self._row.model

        def accept(data: str) -> None:
            def write(path: Path, overwrite: bool) -> None:
                chore = Chore("predicting", aside=True)
                self.session.work.start(chore, errands.predict_file, None, model, data, path, overwrite, each=tell)

            if not os.path.isfile(os.path.expanduser(data)):
                raise TuilabError(f"There is no file {data}. Type the path of one, from {Path.cwd()}.")
            name = f"{Path(data).name.partition('.')[0]}-predictions.csv"
            ask_where(self.desk, "save the predictions as", name, [data, *self.kept.data_files], write)

        def tell(lines: list[str]) -> None:
            self.session.tell(Notice(tuple(lines)))

        self.desk.prompt.ask("file of rows to predict", "", accept, folder=Path.cwd())
