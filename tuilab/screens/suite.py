"""All the screens, and the state that they share beyond the session."""

from collections.abc import Callable

from tuilab.lab.errands import Subject
from tuilab.lab.kept import Kept
from tuilab.screens.data import DataPane
from tuilab.screens.exporting import Exporter
from tuilab.screens.features import FeaturesPane
from tuilab.screens.help import Help
from tuilab.screens.lesson import LessonPanel
from tuilab.screens.model import ModelPane
from tuilab.screens.pane import Desk, Pane
from tuilab.screens.predict import PredictPane
from tuilab.screens.results import ResultsPane
from tuilab.screens.runs import RunsPane
from tuilab.screens.train import TrainPane


class Suite:
    def __init__(self, desk: Desk, chooser: Pane) -> None:
        self.desk, self.kept = desk, Kept(desk.session)
        self.train, self.runs, self.predict = TrainPane(desk), RunsPane(desk, self.kept), PredictPane(desk, self.kept)
        self.lesson, self.help = LessonPanel(desk), Help()
        panes = chooser, DataPane(desk), FeaturesPane(desk), ModelPane(desk), self.train, ResultsPane(desk), self.runs
        self.panes = {str(pane.id): pane for pane in (*panes, self.predict)}

    @property
    def subject(self) -> Subject:
        """What is exported or predicted with: the kept run under the cursor, or else the experiment in hand."""
        return self.runs.run or self.desk.session.experiment()

    def exporter(self, to_clipboard: Callable[[str], None]) -> Exporter:
        return Exporter(self.desk, self.kept, self.subject, to_clipboard)
