"""The session and all the screens. They need NumPy and the engine, so they are loaded after the first frame."""

from collections.abc import Callable

from tuilab.lab.draft import Draft
from tuilab.lab.errands import Subject
from tuilab.lab.kept import Kept
from tuilab.lab.phrasing import for_the_lab
from tuilab.lab.recovery import Recovery, offer_of
from tuilab.lab.session import Notice, Session
from tuilab.lab.start import Start
from tuilab.screens.data import DataPane
from tuilab.screens.exporting import Exporter
from tuilab.screens.features import FeaturesPane
from tuilab.screens.help import Help
from tuilab.screens.lesson import LessonPanel
from tuilab.screens.model import ModelPane
from tuilab.screens.pane import Desk, Sight
from tuilab.screens.predict import PredictPane
from tuilab.screens.reading import ReadingPane
from tuilab.screens.results import ResultsPane
from tuilab.screens.runs import RunsPane
from tuilab.screens.train import TrainPane


class Suite:
    """`abandoned` is the experiment of a lab that was cut off, for as long as it is on offer."""

    def __init__(self, desk: Desk, start: Start, changed: Callable[[], None]) -> None:
        self.desk, self._start = desk, start
        desk.session = self.session = Session(Draft.from_settings(start.data, start.formula, start.settings), changed)
        self.kept, self.recovery = Kept(self.session), Recovery()
        self.abandoned = self.recovery.abandoned()
        self.reading, self.train = ReadingPane(desk), TrainPane(desk)
        self.runs, self.predict = RunsPane(desk, self.kept), PredictPane(desk, self.kept)
        self.lesson, self.help = LessonPanel(desk), Help()
        first = self.reading, DataPane(desk), FeaturesPane(desk), ModelPane(desk)
        self.panes = [*first, self.train, ResultsPane(desk), self.runs, self.predict]

    def begin(self) -> None:
        if self._start.data:
            self.reading.open(self.session.draft)
        elif self._start.lesson:
            self.lesson.begin(self._start.lesson)
        elif self._start.lessons:
            self.lesson.offer()

    def sync(self) -> None:
        self.lesson.sync()
        if self.session.table:
            self.recovery.follow(self.session.draft)

    @property
    def notice(self) -> Notice | None:
        notice, playback = self.session.notice, self.session.playback
        if notice is None:
            # Once another fit is run, the offer gives up its room. Its key still works.
            return offer_of(self.abandoned) if self.abandoned and not playback else None
        # A divergence is told once the replay has shown it.
        if (
            not notice.passing
            and self.train.display
            and playback
            and playback.failure == "diverged"
            and playback.moving
        ):
            return None
        where = (
            "Press s for the reading settings."
            if self.desk.pane.id == "chooser"
            else "The reading settings are in Data's about view."
        )
        return notice._replace(lines=tuple(for_the_lab(notice.lines, where)))

    def dismiss(self) -> None:
        self.abandoned = self.abandoned if self.session.notice else None
        self.session.tell(None)

    def resume(self) -> None:
        def resumed() -> None:
            self.abandoned = None
            self.recovery.forget(own=False)
            self.desk.look_at(Sight("data"))

        assert self.abandoned
        self.session.open(self.abandoned, resumed)

    @property
    def subject(self) -> Subject:
        """What is exported or predicted with: the kept run under the cursor, or else the experiment in hand."""
        return self.runs.run or self.session.experiment()

    def exporter(self, to_clipboard: Callable[[str], None]) -> Exporter:
        return Exporter(self.desk, self.kept, self.subject, to_clipboard)

    async def close(self, finished: bool) -> None:
        await self.session.work.close()
        self.recovery.close(finished)
