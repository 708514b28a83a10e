"""The colours. Those of dark and light are all among a terminal's 256, and plain has only the terminal's own."""

from textual.theme import Theme


def _painted(name: str, inks: str, greys: str, shades: str) -> Theme:
    train, held, fit, warning, error, good = (f"#{each}" for each in inks.split())
    text, muted, edge, panel, ground = (f"#{each}" for each in greys.split())
    variables = {f"shade{step}": f"#{each}" for step, each in enumerate(shades.split())}
    variables |= {"muted": muted, "edge": edge, "faint": "none", "strong": "none", "focused": "round"}
    inked = {"train": train, "held": held, "fit": fit, "caution": warning, "fault": error, "good": good}
    grounds = {"ink": text, "paper": ground, "bar": panel}
    return Theme(
        name, train, foreground=text, background=ground, dark=name == "dark", variables=variables | inked | grounds
    )


def _plain() -> Theme:
    """Its colours read on a dark or a light ground, and nothing depends on them."""
    own = "ansi_default"
    variables = dict.fromkeys(["muted", "edge", "fit", "ink", "paper", "bar", *(f"shade{n}" for n in range(7))], own)
    variables |= {"train": "ansi_cyan", "held": "ansi_magenta", "good": "ansi_green"}
    variables |= {"caution": "ansi_yellow", "fault": "ansi_red", "faint": "dim", "strong": "bold", "focused": "double"}
    variables |= {"ansi-background": "ansi_black", "ansi-foreground": "ansi_white"}
    return Theme(
        "plain", "ansi_cyan", foreground=own, background=own, surface=own, panel=own, ansi=True, variables=variables
    )


THEMES = (
    _painted(
        "dark",
        "5fafff ff87af ffd75f ffaf5f ff5f5f 87d787",
        "d0d0d0 8a8a8a 4e4e4e 262626 121212",
        "005f87 00005f 1c1c1c 262626 3a3a3a 5f005f 87005f",
    ),
    _painted(
        "light",
        "005fd7 d7005f 875f00 af5f00 d70000 008700",
        "262626 6c6c6c b2b2b2 e4e4e4 ffffff",
        "87afff afd7ff d7ffff ffffff ffffd7 ffd7d7 ffafd7",
    ),
    _plain(),
)
