"""What a reader decided, and what it has to tell the user."""

from collections import defaultdict

from tuilab.engine.errors import counted

# A wide file can have one fault in every column; a few examples say as much as all of them.
MOST_OF_A_TOPIC = 3


class Report:
    """Gathers `Table.reading` and `Table.notices` while a file is read."""

    def __init__(self) -> None:
        self.reading: dict[str, str] = {}
        self._said: dict[str, list[str]] = defaultdict(list)

    def say(self, topic: str, notice: str) -> None:
        self._said[topic].append(notice)

    @property
    def notices(self) -> tuple[str, ...]:
        notices = []
        for topic, said in self._said.items():
            notices += said[:MOST_OF_A_TOPIC]
            if rest := len(said[MOST_OF_A_TOPIC:]):
                notices.append(f"There {'is' if rest == 1 else 'are'} {counted(rest, 'more case')} of {topic}.")
        return tuple(notices)


def quoted(text: str, most: int = 40) -> str:
    """A cell or line as a message shows it: on one line, and cut short."""
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= most else f'"{text[: most - 1]}…"'
