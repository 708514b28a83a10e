"""The Runs screen's state: the kept runs, and the leaderboard."""

from collections.abc import Callable, Iterator
from typing import Any

from tuilab.contests import Board
from tuilab.engine import Experiment, Table, TuilabError
from tuilab.keeping.runs import Curve, Run
from tuilab.keeping.store import Listing, Store
from tuilab.lab import errands
from tuilab.lab.draft import Draft
from tuilab.lab.session import Session
from tuilab.lab.workload import Chore

COMPARING = "comparing the models"


class Kept:
    """`listing` is None until the folder has been read. `deleted` are those that undo can bring back.

    `wanted` is the run that the cursor should be on: the latest made here, or the one last moved to.
    """

    def __init__(self, session: Session) -> None:
        self.session = session
        self.listing: Listing | None = None
        self.marked: Run | None = None
        self.wanted: Run | None = None
        self.deleted: list[Run] = []
        self.board: Board | None = None
        self._made: dict[Experiment, Run] = {}
        self._table: Table | None = None

    @property
    def runs(self) -> list[Run]:
        return self.listing.runs if self.listing else []

    @property
    def data_files(self) -> list[str]:
        """Those that the open experiment and the runs were read from."""
        return [self.session.draft.data, *(run.experiment.data.name for run in self.runs if run.experiment.data)]

    def refresh(self) -> None:
        def receive(listing: Listing) -> None:
            self.listing = listing
            self.marked = next((run for run in listing.runs if self.marked and run.id == self.marked.id), None)

        self.session.work.start(Chore(aside=True), errands.listing, None, each=receive)

    def run(self) -> None:
        """Train the draft, and keep the run when it ends."""
        self.session.run(then=lambda: self.keep(quietly=True))

    def keep(self, quietly: bool = False) -> None:
        """Keep the draft's run, unless this lab has kept that very one."""
        session = self.session
        experiment = session.ran if quietly and session.ran else session.experiment()
        if session.playback and session.playback.working and not quietly:
            raise TuilabError("The run is not over yet. Press K again when it is.")
        if self._table is not session.table:
            self._table, self._made = session.table, {}
        made = self._made

        def receive(run: Run) -> None:
            made[experiment] = self.wanted = run
            if self.listing:
                self.refresh()
            if not quietly:
                session.tell(f"Kept as {run.name}, on the Runs screen (6).")

        if experiment in made:
            receive(made[experiment])
        else:
            curve = Curve.of(session.playback.reel) if session.playback and session.ran == experiment else None
            chore = Chore("keeping the run" * (not quietly), lasting=True)
            session.work.start(chore, errands.keep, session.table, experiment, curve, each=receive)

    def rename(self, run: Run, name: str) -> None:
        self.session.work.start(Chore(aside=True), errands.rename, None, run, name, each=lambda _: self.refresh())

    def delete(self, run: Run) -> None:
        assert self.listing
        Store().delete(run)
        self.deleted.append(run)
        self.listing.runs.remove(run)
        self.marked = None if self.marked is run else self.marked
        self._made = {experiment: each for experiment, each in self._made.items() if each.id != run.id}
        self.session.tell(f"Deleted {run.name}. Press u to bring it back.")

    def restore(self) -> None:
        self.wanted = self.deleted.pop()
        Store().restore(self.wanted)
        self.refresh()
        self.session.tell(None)

    def reopen(self, run: Run, then: Callable[[], None]) -> None:
        """Read its data afresh and fit it again."""

        def warn(changed: bool) -> None:
            if changed:
                self.session.tell(
                    f"The data has changed since {run.name} was kept. This fit is to the data as it is now."
                )

        def opened() -> None:
            self.session.run()
            self.session.work.start(Chore(aside=True), errands.has_changed, None, run, each=warn)
            then()

        if run.experiment.data is None or run.experiment.data.name in ("", "-"):
            raise TuilabError(f"{run.name} was given its rows in Python or through a pipe. It can only predict (P).")
        self.session.open(Draft.of(run.experiment), opened)

    def compare(self) -> None:
        def receive(board: Board) -> None:
            self.board = board
            self.session.changed()

        experiment = self.session.experiment()
        if COMPARING not in self.session.work.doing:
            self.board = None
            self.session.work.start(Chore(COMPARING), errands.compare, self.session.table, experiment, each=receive)

    def use(
        self,
        doing: str,
        job: Callable[..., Iterator[Any]],
        subject: errands.Subject,
        *arguments: Any,
        each: Callable[[Any], None],
    ) -> None:
        """Start a job on a kept run, or on the open table's experiment in the process that has its result."""
        aside = isinstance(subject, Run)
        table = None if aside else self.session.table
        self.session.work.start(Chore(doing, True, aside), job, table, subject, *arguments, each=each)
