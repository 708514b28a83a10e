"""The colours. Those of dark and light are all among a terminal's 256, and plain has only the terminal's own.

An ink is the part that some text or series plays. Inks are kept here and not in the stylesheet, where Textual would
work each one out again for every widget whenever the focus moves.
"""

from typing import NamedTuple

from rich.style import Style
from textual.theme import Theme

SHAPES = {"plain": "none", "header": "bold", "italic": "italic"}


class Palette(NamedTuple):
    """The theme has the variables of lab.tcss."""

    theme: Theme
    inks: dict[str, Style]


def _inks(styles: dict[str, str]) -> dict[str, Style]:
    styles |= {"rows": styles["train"], "cursor": f"{styles['train']} reverse", "knob": f"{styles['fit']} reverse"}
    return {name: Style.parse(style) for name, style in (SHAPES | styles).items()}


def _painted(name: str, colours: str, greys: str, shades: str) -> Palette:
    inks = dict(zip(("train", "held", "fit", "warning", "error", "good"), colours.split(), strict=True))
    text, muted, edge, bar, ground = greys.split()
    inks |= {"muted": muted} | {f"shade{step}": f"on {each}" for step, each in enumerate(shades.split())}
    variables = {"muted": muted, "edge": edge, "bar": bar, "focused": "round", "caution": inks["warning"]}
    variables |= {"fault": inks["error"], "train": inks["train"], "fit": inks["fit"], "ink": text, "paper": ground}
    theme = Theme(name, inks["train"], foreground=text, background=ground, dark=name == "dark", variables=variables)
    return Palette(theme, _inks(inks))


def _plain() -> Palette:
    """Its colours read on a dark or a light ground, and nothing depends on them."""
    own = "ansi_default"
    variables = dict.fromkeys(["muted", "edge", "bar", "fit", "ink", "paper"], own)
    variables |= {"train": "ansi_cyan", "caution": "ansi_yellow", "fault": "ansi_red", "focused": "double"}
    variables |= {"ansi-background": "ansi_black", "ansi-foreground": "ansi_white"}
    theme = Theme("plain", own, foreground=own, background=own, surface=own, panel=own, ansi=True, variables=variables)
    inks = {"train": "cyan", "held": "magenta", "fit": "bold", "warning": "bold", "error": "bold red", "good": "green"}
    return Palette(theme, _inks(inks | {"muted": "dim"}))


PALETTES = {
    "dark": _painted(
        "dark",
        "#5fafff #ff87af #ffd75f #ffaf5f #ff5f5f #87d787",
        "#d0d0d0 #8a8a8a #4e4e4e #262626 #121212",
        "#005f87 #00005f #1c1c1c #262626 #3a3a3a #5f005f #87005f",
    ),
    "light": _painted(
        "light",
        "#005fd7 #d7005f #875f00 #af5f00 #d70000 #008700",
        "#262626 #6c6c6c #b2b2b2 #e4e4e4 #ffffff",
        "#87afff #afd7ff #d7ffff #ffffff #ffffd7 #ffd7d7 #ffafd7",
    ),
    "plain": _plain(),
}
