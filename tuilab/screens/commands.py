"""The keys as the user is told of them: in the bottom line, in help, and in the command palette."""

from collections.abc import Iterable, Iterator
from functools import partial

from textual.binding import ActiveBinding, Binding
from textual.dom import DOMNode
from textual.keys import key_to_character

from tuilab.screens.console import console
from tuilab.screens.pane import Pane, Sight
from tuilab.screens.widgets.keys import Hint
from tuilab.screens.widgets.menu import Choice

NAMES = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "Esc",
    "space": "Space",
    "backspace": "Bksp",
    "slash": "/",
    "minus": "-",
    "plus": "+",
}


def key_name(key: str) -> str:
    if key.startswith("unbound"):
        return ""
    return NAMES.get(key) or (key.capitalize() if key in ("enter", "tab") else key_to_character(key) or key)


def distinct(active: Iterable[ActiveBinding]) -> list[ActiveBinding]:
    """Each action under the first of its keys."""
    found: dict[tuple[DOMNode, str], ActiveBinding] = {}
    for each in active:
        found.setdefault((each.node, each.binding.action), each)
    return list(found.values())


def hints(pane: Pane) -> list[Hint]:
    """The views come first, by name."""
    found: list[Hint] = []
    look = console(pane).look
    for node, binding, *_ in distinct(pane.screen.active_bindings.values()):
        hint = Hint(
            binding.key,
            look.naming_keys(binding.key_display or key_name(binding.key)),
            [(binding.description, "plain")],
        )
        if binding.show and node is pane and pane.VIEWS and binding.action.startswith("next_view"):
            views = [(view, "header" if view == pane.view else "muted") for view in pane.VIEWS]
            found.insert(0, hint._replace(words=[piece for view in views for piece in (view, ("/", "muted"))][:-1]))
        elif binding.show and binding.description:
            found.append(hint)
    return found


def palette(current: Pane, panes: Iterable[Pane]) -> Iterator[Choice]:
    """What works now, and then all that works on other screens and views."""
    active = [each for each in distinct(current.screen.active_bindings.values()) if each.binding.tooltip]
    for node, binding, *_ in active:
        yield Choice(
            console(current).look.naming_keys(key_name(binding.key)),
            binding.tooltip,
            partial(current.app.run_action, binding.action, node),
        )
    told = {binding.tooltip for _, binding, *_ in active}
    for pane in panes:
        name = str(pane.id)
        yield from pane.choices()
        for view in pane.VIEWS:
            yield Choice(
                "", f"{name.capitalize()}: show the {view} view.", partial(pane.desk.look_at, Sight(name, view))
            )
        for declared in type(pane).BINDINGS:
            if isinstance(declared, Binding) and declared.tooltip and declared.tooltip not in told:
                about = f"{(pane.TAB or name).capitalize()}: {declared.tooltip[0].lower()}{declared.tooltip[1:]}"
                if not declared.action.startswith("next_view"):
                    yield Choice(
                        key_name(declared.key.partition(",")[0]), about, partial(_go_and_do, pane, declared.action)
                    )


async def _go_and_do(pane: Pane, action: str) -> None:
    pane.desk.look_at(Sight(str(pane.id), pane.ONLY_IN.get(action.partition("(")[0], "")))
    await pane.app.run_action(action, pane)
