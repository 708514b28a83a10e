"""Where an experiment's rows come from, and how they are to be read."""

from dataclasses import KW_ONLY, dataclass

from tuilab.engine.settings import Settings, setting


@dataclass(frozen=True)
class Source(Settings):
    """A path, a bundled set, a generator or `-` for standard input, with the settings for reading it."""

    name: str
    _: KW_ONLY
    rows: int | str = setting(
        "auto", "How many rows a generator makes.", int, words=("auto",), at_least=4, at_most=5_000_000
    )
    noise: float | str = setting(
        "auto", "How much noise a generator adds; 0 is none.", float, words=("auto",), at_least=0
    )
    data_seed: int = setting(0, "The seed of a generator's rows.", int, at_least=0, below=2**32)
    encoding: str = setting("utf-8", "The text encoding of a file, such as utf-16 or cp1252.", str)
