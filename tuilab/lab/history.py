"""Earlier and undone drafts, for undo and redo."""

from collections import deque

from tuilab.lab.draft import Draft

MOST_UNDOS = 1_000


class History:
    def __init__(self) -> None:
        self.past: deque[Draft] = deque(maxlen=MOST_UNDOS)
        self.future: deque[Draft] = deque()
        self._run: object = None

    def note(self, before: Draft, run: object = None) -> None:
        """A draft is being replaced. Changes in the same `run`, such as the letters of one edit, undo as one."""
        if run is None or run is not self._run:
            self.past.append(before)
        self.future.clear()
        self._run = run

    def travel(self, present: Draft, back: bool) -> Draft | None:
        """The draft before or after the present one, if there is any."""
        source, sink = (self.past, self.future) if back else (self.future, self.past)
        if not source:
            return None
        sink.append(present)
        self._run = None
        return source.pop()
