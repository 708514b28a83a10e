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
    sheet: str = setting("", "The sheet of a workbook, by name or number.", str)
    separator: str = setting(
        "auto",
        "What separates the cells: a name, or any one character.",
        str,
        words=("auto", "comma", "semicolon", "tab", "bar", "space", "aligned", "none"),
    )
    header_row: int | str = setting(
        "auto", "The line that holds the column names, or none.", int, words=("auto", "none"), at_least=1
    )
    uneven_rows: str = setting(
        "refuse", "What to do with a row of too few or too many cells.", words=("refuse", "skip", "pad")
    )
    decimal: str = setting("auto", "The decimal mark: 1.5 has a point, 1,5 a comma.", words=("auto", "point", "comma"))
    date_order: str = setting(
        "auto", "The order of day, month and year in 01/02/03.", words=("auto", "dmy", "mdy", "ymd")
    )
    missing_markers: str = setting("", "Further cells that mean missing, such as -999,unknown.", str)
    keep_markers: str = setting("", "Cells to keep as levels though they look missing, such as NA.", str)
    as_numbers: str = setting("", "Columns to read as numbers, such as age,q*.", str)
    as_categories: str = setting("", "Columns to read as categories, such as zip,q*.", str)
    as_dates: str = setting("", "Columns to read as dates.", str)
    as_text: str = setting("", "Columns to read as free text, which . leaves out.", str)
