"""What the lab is asked to begin with."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from tuilab.engine.settings import Value

if TYPE_CHECKING:
    from tuilab.lessons import Lesson


class Start(NamedTuple):
    """An experiment's flat keys, or a `lesson`, or the list of `lessons`."""

    data: str = ""
    formula: str = ""
    settings: Mapping[str, Value] = MappingProxyType({})
    lesson: "Lesson | None" = None
    lessons: bool = False
