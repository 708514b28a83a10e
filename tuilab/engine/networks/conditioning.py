"""The settings that both kinds of network share: the scaling of the terms and the penalty on the weights."""

from dataclasses import dataclass

from tuilab.engine.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class Conditioning(Settings):
    alpha: float | str = setting(
        "auto",
        "The strength of the penalty. Auto picks it on the training rows.",
        float,
        words=("auto",),
        at_least=0,
        at_most=1e100,
    )
    standardise: bool = setting(True, "Scale the terms alike, so that their units do not matter.", bool)
