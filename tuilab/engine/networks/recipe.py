"""The settings that say how an RBF network's units are made."""

from dataclasses import dataclass

from tuilab.engine.networks.conditioning import Conditioning
from tuilab.engine.networks.units import KERNELS
from tuilab.engine.settings import Condition, setting

COUNTED = ("k-means", "random", "ols")
WIDTH_RULES = ("spread", "nearest", "neighbours")
INCREMENTAL = Condition.on("placement", "incremental")


@dataclass(frozen=True, kw_only=True)
class Recipe(Conditioning):
    kernel: str = setting("gaussian", "How a unit's output falls with distance from its centre.", words=tuple(KERNELS))
    placement: str = setting(
        "k-means",
        "How centres are placed. ols adds the row that removes most error.",
        words=(*COUNTED, "rows", "incremental"),
    )
    centres: int | str = setting(
        "auto",
        "How many centres. Auto doubles them while held-out error falls.",
        int,
        words=("auto",),
        at_least=1,
        when=Condition.on("placement", *COUNTED),
    )
    radius: float | str = setting(
        "auto",
        "A row this far from every centre becomes a new one.",
        float,
        words=("auto",),
        at_least=1e-50,
        at_most=1e50,
        when=INCREMENTAL,
    )
    first_centres: int = setting(1, "How many random rows are centres at the start.", int, at_least=1, when=INCREMENTAL)
    centre_rate: float = setting(
        0.2, "The share of the way that a row pulls its centre.", float, at_least=0, at_most=1, when=INCREMENTAL
    )
    centre_decay: float = setting(
        0.75, "Pass t pulls by the centre rate over t to this power.", float, above=0, when=INCREMENTAL
    )
    centre_passes: int = setting(5, "The most passes over the rows.", int, at_least=1, when=INCREMENTAL)
    width: float | str = setting(
        "auto",
        "The units' σ, or a rule for it. Auto takes the least held-out error.",
        float,
        words=("auto", *WIDTH_RULES, "alternating"),
        at_least=1e-25,
        at_most=1e25,
    )
    gamma: float = setting(
        0.75,
        "σ is this times the distance to the nearest other centre.",
        float,
        at_least=1e-6,
        at_most=1e6,
        when=Condition.on("width", "nearest"),
    )
    neighbours: int = setting(
        2,
        "σ is the mean distance to this many nearest centres.",
        int,
        at_least=1,
        when=Condition.on("width", "neighbours"),
    )
    refinements: int = setting(
        20,
        "How many times to move the centres and then the widths.",
        int,
        at_least=1,
        when=Condition.on("width", "alternating"),
    )
