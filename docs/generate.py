"""Writes the reference pages from the code's own declarations, and with --pictures retakes the picture of the lab.

Run it as `python -m docs.generate`. The picture needs the font DejaVu Sans Mono.
"""

import argparse
import inspect
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from textual.binding import Binding

from benchmarks.terminal import Terminal
from tuilab.app import Lab
from tuilab.engine.experiment import setting_groups
from tuilab.engine.text import shown
from tuilab.screens import chooser, data, features, predict, reading, results, runs, train
from tuilab.screens.commands import key_name
from tuilab.screens.widgets.branches import Branches
from tuilab.screens.widgets.form import Form

FOLDER = Path(__file__).parent
MADE = "<!-- Made by `python -m docs.generate`. -->"
KEY_OWNERS = {
    "Anywhere": Lab,
    "Choosing data": chooser.ChooserPane,
    "How to read a file": reading.ReadingPane,
    "Data": data.DataPane,
    "Features": features.FeaturesPane,
    "Model, and other lists of settings": Form,
    "Train": train.TrainPane,
    "A tree": Branches,
    "Results": results.ResultsPane,
    "Runs": runs.RunsPane,
    "Predict": predict.PredictPane,
}
CELL_WIDTH, CELL_HEIGHT = 10, 20


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def keys_page():
    parts = ["# Keys", MADE, "Each is also in the command palette, `:`. [The lab](lab.md) explains the screens."]
    for title, owner in KEY_OWNERS.items():
        told = (each for each in owner.BINDINGS if isinstance(each, Binding) and each.tooltip)
        named = ((filter(None, map(key_name, each.key.split(","))), each.tooltip) for each in told)
        rows = [(" ".join(f"`{name}`" for name in names) or "by name", tooltip) for names, tooltip in named]
        parts += [f"## {title}", table(("Key", "Does"), rows)]
    return "\n\n".join(parts) + "\n"


def settings_page():
    about = """A setting is a flag (`--max-depth`), a TOML key and a Python keyword (`max_depth`), and a row in the lab.
    One that several models share is described at its first."""
    parts, seen = ["# Settings", MADE, inspect.cleandoc(about)], []
    for title, settings in setting_groups():
        rows = [
            (f"`{each.flag}`", shown(each.default), each.accepts, each.help)
            for each in settings.values()
            if each not in seen
        ]
        shared = ", ".join(f"`{each.flag}`" for each in settings.values() if each in seen)
        seen += settings.values()
        parts += [f"## {title[0].upper()}{title[1:]}"] * bool(settings)
        parts += [table(("Setting", "Default", "Takes", "Meaning"), rows)] * bool(rows)
        parts += [f"{'Also' if rows else 'As above:'} {shared}."] * bool(shared)
    return "\n\n".join(parts) + "\n"


PAGES = {"keys.md": keys_page, "settings.md": settings_page}


def picture(screen):
    """The font has no braille, so its dots are drawn one by one."""
    font = ImageFont.truetype("DejaVuSansMono.ttf", 17)
    image = Image.new("RGB", (screen.columns * CELL_WIDTH, screen.lines * CELL_HEIGHT))
    draw = ImageDraw.Draw(image)
    cells = [
        (x * CELL_WIDTH, y * CELL_HEIGHT, screen.buffer[y][x])
        for y in range(screen.lines)
        for x in range(screen.columns)
    ]
    for left, top, cell in cells:
        draw.rectangle((left, top, left + CELL_WIDTH, top + CELL_HEIGHT), f"#{cell.fg if cell.reverse else cell.bg}")
    for left, top, cell in cells:
        if not cell.data.strip():
            continue
        ink, dots = f"#{cell.bg if cell.reverse else cell.fg}", ord(cell.data) - 0x2800
        if not 0 <= dots < 256:
            draw.text((left, top), cell.data, ink, font)
            continue
        for row, bits in enumerate(((1, 8), (2, 16), (4, 32), (64, 128))):
            for column in (column for column, bit in enumerate(bits) if dots & bit):
                draw.circle((left + 2 + 5 * column, top + 2 + 5 * row), 1.3, ink)
    return image


def take_picture():
    experiment = ("autompg", "mpg ~ poly(weight, 2)", "--solver", "gd", "--learning-rate", "0.05")
    with tempfile.TemporaryDirectory() as home, Terminal(*experiment, size=(100, 28), TUILAB_HOME=home) as terminal:
        terminal.sees("398 rows")
        terminal.send("r")
        terminal.sees("5 shows the results")
        terminal.send("g" + "." * 45)
        terminal.sees("step 45")
        terminal.watch(0.5)
        picture(terminal.screen).save(FOLDER / "train.png", optimize=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m docs.generate", description=__doc__)
    parser.add_argument("--pictures", action="store_true", help="retake the picture too")
    if parser.parse_args().pictures:
        take_picture()
    for name, page in PAGES.items():
        (FOLDER / name).write_text(page(), "utf-8")
