"""The panel that carries a lesson beneath the screens, and the list of lessons."""

from collections.abc import Iterable
from functools import partial

from textual.geometry import Size

from tuilab.engine.text import padded
from tuilab.engine.text import width as cells
from tuilab.lab.course import TIE, Course
from tuilab.lessons import Lesson, Step, catalogue
from tuilab.screens.console import console
from tuilab.screens.pane import Desk, Sight
from tuilab.screens.widgets.lines import Line
from tuilab.screens.widgets.menu import Choice
from tuilab.screens.widgets.words import Words

# Longer lines are hard to read.
WIDEST = 110


class LessonPanel(Words):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.course: Course | None = None
        self.folded = self.display = False

    def offer(self) -> None:
        lessons = catalogue()
        choices = [Choice(lesson.name, lesson.about, partial(self.begin, lesson)) for lesson in lessons]
        names, first = [lesson.name for lesson in lessons], 0
        if course := self.course:
            choices.append(Choice("leave", "Close the lesson, and keep its experiment.", self._leave))
            first = names.index(course.lesson.name) + course.is_last if course.lesson.name in names else len(names)
        self.desk.menu.offer("lessons", choices, first)

    def begin(self, lesson: Lesson) -> None:
        self.course, self.folded = Course(self.desk.session, lesson, self._arrive), False
        self.course.go(0)

    def act(self, what: str) -> None:
        course = self.course
        assert course
        self.folded = what == "fold" and not self.folded
        if what == "next" and course.is_last:
            self.offer()
        elif what == "answer":
            course.answering = bool(course.step.answer) and not course.answering
        elif what != "fold":
            course.go(course.place + {"next": 1, "previous": -1, "again": 0}[what])
        self.desk.session.changed()

    def sync(self) -> None:
        self.display = self.course is not None
        if self.course:
            worded = console(self).look.naming_keys
            self.show(
                [(worded(text), ink) for text, ink in each] for each in self.course.paragraphs() if not self.folded
            )
            self.repaint()

    def lines(self, width: int, height: int) -> Iterable[Line]:
        if (course := self.course) is None:
            return []
        keys = {"p": "back"} if course.place else {}
        keys |= {"w": "text" if course.answering else "answer"} if course.step.answer else {}
        keys |= {"n": "lessons" if course.is_last else "next", "z": "show" if self.folded else "hide"}
        told = "  ".join(f"{key} {word}" for key, word in keys.items())
        room, named = max(width - len(told) - 2, 0), f" {course.lesson.name} {course.heading}"
        heading = padded(named if cells(named) < room else f" {course.heading}", room)
        return [[(f"{heading} {told} ", "cursor")], *([(" ", "plain"), *line] for line in self.wrapped(width))]

    def wrapped(self, width: int) -> list[list[tuple[str, str]]]:
        lines = super().wrapped(min(width - 2, WIDEST))
        return [[(text.replace(TIE, " "), ink) for text, ink in line] for line in lines]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return 1 + len(self.wrapped(width))

    def _arrive(self, step: Step) -> None:
        # A step that sends the student to Results means the scores, whatever an earlier step showed there.
        self.desk.look_at(Sight("results", "summary"))
        self.desk.look_at(Sight(step.screen, step.view, step.chart, step.knob))

    def _leave(self) -> None:
        self.course = None
        self.desk.session.changed()
