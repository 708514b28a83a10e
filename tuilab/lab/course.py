"""A lesson being taken: the step in hand, and its words."""

from collections.abc import Callable, Iterator

from tuilab.engine import Table, TuilabError
from tuilab.lab.draft import Draft
from tuilab.lab.session import Session
from tuilab.lab.sheet import Pieces
from tuilab.lab.workload import Chore
from tuilab.lessons import Filled, Lesson, Step, spans, unworked, worked_out
from tuilab.readers import load

INKS = {"bold": "header", "italic": "italic", "code": "fit"}
# Stands for a space within a formula while lines are broken, since Rich would break at a no-break space too.
TIE = "\N{OPEN BOX}"
LONGEST_TIED = 30


def work_out(_: Table | None, step: Step) -> Iterator[Filled]:
    """A job. It reads the step's data itself, since the student may have opened other data by now."""
    source = step.experiment().data
    assert source
    yield worked_out(step, load(source))


def inked(markdown: str, plain: str) -> Pieces:
    """A paragraph in its inks, with the spaces of each short formula tied."""
    return [
        (text.replace(" ", TIE) if style == "italic" and len(text) <= LONGEST_TIED else text, INKS.get(style, plain))
        for text, style in spans(markdown)
    ]


class Course:
    """`arrive` is called with each step once its experiment is set up."""

    def __init__(self, session: Session, lesson: Lesson, arrive: Callable[[Step], None]) -> None:
        self.session, self.lesson, self._arrive = session, lesson, arrive
        self.place, self.answering = 0, False
        self._words: dict[int, Filled] = {}

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.place]

    @property
    def is_last(self) -> bool:
        return self.place == len(self.lesson.steps) - 1

    @property
    def heading(self) -> str:
        return f"{self.place + 1}/{len(self.lesson.steps)}: {self.step.title}"

    def go(self, place: int) -> None:
        self.place, self.answering = max(0, min(place, len(self.lesson.steps) - 1)), False
        place, step = self.place, self.step

        def begin() -> None:
            self.session.run(then=draw)
            self._arrive(step)
            if place not in self._words:
                self.session.work.start(Chore(aside=True), work_out, None, step, each=receive, failed=refuse)

        def draw() -> None:
            if step.view == "curves" and step.chart:
                self.session.trace(step.chart)

        def receive(words: Filled) -> None:
            self._words[place] = words

        def refuse(error: TuilabError) -> None:
            self.session.tell(TuilabError(f"The figures of step {place + 1} could not be worked out.", *error.args))

        self.session.edit(Draft.from_settings(step.data, step.formula, step.settings), then=begin)

    def paragraphs(self) -> list[Pieces]:
        words = self._words.get(self.place) or unworked(self.step)
        texts = [(words.ask, "train"), (words.answer, "plain")]
        if not self.answering:
            texts = [(words.text, "plain"), texts[0]]
        return [inked(text, ink) for text, ink in texts if text]
