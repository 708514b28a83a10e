"""From settings and lists of values to the points of a sweep."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice, product
from typing import Any, NamedTuple

from tuilab.engine import Experiment, TuilabError
from tuilab.engine.errors import listed, nearest
from tuilab.engine.experiment import MODEL, all_settings
from tuilab.engine.models import MODELS, model_type
from tuilab.engine.settings import Setting, Value, declared

MOST_POINTS = 2_000
QUOTED = re.compile(r"""('[^']*'|"[^"]*")""")
TEXTS = {name: Setting("", "", str, name=name) for name in ("data", "formula")}


class Point(NamedTuple):
    """`swept` has the grid's values that have an effect here, and `settings` has the fixed ones as well."""

    swept: dict[str, Value]
    settings: dict[str, Any]


def points(fixed: Mapping[str, Any], over: Mapping[str, Any]) -> list[Point]:
    """Every combination of the values in `over`, with the last setting changing fastest.

    A setting is left out of a point where it has no effect, as `alpha` has none on a tree, and points that are then
    the same count once. A setting with no effect on any point is refused, as is a value that no point could take.
    """
    axes = _axes(over)
    fixed = {name: value for name, value in fixed.items() if name not in axes}
    models = [str(MODEL.parse(name)) for name in axes.get("model", [fixed.get("model", MODEL.default)])]
    general = {**all_settings(), **TEXTS}
    for name in [*fixed, *axes]:
        if name not in general:
            raise TuilabError(f"There is no setting {name}. {nearest(name, general)}")
    for name, values in axes.items():
        declarations = [own[name] for model in models if name in (own := declared(model_type(model)))]
        axes[name] = [_parsed(value, declarations or [general[name]]) for value in values]
    found: dict[str, Point] = {}
    for case in product(*axes.values()):
        settings = _effective(fixed | dict(zip(axes, case, strict=True)))
        swept = {name: settings[name] for name in axes if name in settings}
        found.setdefault(repr(swept), Point(swept, settings))
    used = {name for point in found.values() for name in point.settings}
    for name in (name for name in [*fixed, *axes] if name not in used):
        for value in axes.get(name) or [fixed[name]]:
            # The experiment has the words for why not.
            Experiment.from_settings({**next(iter(found.values())).settings, name: value})
    return list(found.values())


def _axes(over: Mapping[str, Any]) -> dict[str, list[Any]]:
    if not isinstance(over, Mapping) or not over:
        raise TuilabError("A sweep needs values to try, as in --over alpha=0.1,1, or in TOML, alpha = [0.1, 1].")
    axes = {}
    for name, values in over.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TuilabError(f"The values of {name} must be a list, not {values!r}.")
        axes[str(name).replace("-", "_")] = taken = list(islice(values, MOST_POINTS + 1))
        if not taken:
            raise TuilabError(f"The list of values of {name} is empty. Give one or more.")
    if math.prod(map(len, axes.values())) > MOST_POINTS:
        sizes = [f"{len(values):,}{'+' * (len(values) > MOST_POINTS)} of {name}" for name, values in axes.items()]
        raise TuilabError(
            f"The values ({listed(sizes)}) make more than {MOST_POINTS:,} points, which is the limit. "
            "Sweep a coarse grid first, and then a fine one around its best point."
        )
    return axes


def _parsed(value: Any, declarations: list[Setting]) -> Value:
    for declaration in declarations[1:]:
        with suppress(TuilabError):
            return declaration.parse(value)
    return declarations[0].parse(value)


def _effective(settings: dict[str, Any]) -> dict[str, Any]:
    """Less the settings of other models, and those whose condition does not hold."""
    model = model_type(str(MODEL.parse(settings.get("model", MODEL.default))))
    of_models = {name for each in MODELS for name in declared(model_type(each))}
    kept = {name: value for name, value in settings.items() if name in declared(model) or name not in of_models}
    for own in (declared(model), declared(Experiment)):
        values = {name: each.default for name, each in own.items()}
        for name in own.keys() & kept.keys():
            with suppress(TuilabError):
                values[name] = own[name].parse(kept[name])
        # Leaving one setting out can take away the condition of another.
        while idle := [name for name in own if name in kept and not own[name].applies(values)]:
            for name in idle:
                del kept[name]
                values[name] = own[name].default
    return kept


def split_values(text: str) -> list[str]:
    """The values of a list as it is typed. Quotes round a whole value are not part of it."""
    return [value[1:-1] if QUOTED.fullmatch(value) else value for value in _split(text) if value]


def _split(text: str) -> Iterator[str]:
    """At each comma outside brackets and quotes, so that `y ~ poly(x, 2), y ~ x` is two formulas."""
    depth, quote, start = 0, "", 0
    for place, character in enumerate(text):
        if quote:
            quote = "" if character == quote else quote
        elif character in "`\"'" and character in text[place + 1 :]:
            quote = character
        elif character in "()":
            depth += 1 if character == "(" else -1
        elif character == "," and depth <= 0:
            yield text[start:place].strip()
            start = place + 1
    yield text[start:].strip()
