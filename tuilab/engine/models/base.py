"""What every model provides."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from tuilab.engine.arrays import Floats
from tuilab.engine.design import Design
from tuilab.engine.families import Family
from tuilab.engine.fits import Ending, Fit, Training
from tuilab.engine.sample import Sample
from tuilab.engine.settings import Settings
from tuilab.engine.target import Target


class Task(NamedTuple):
    """What a model knows besides the numbers."""

    design: Design
    family: Family
    seed: int


class Review(NamedTuple):
    """How a fit really ended, what the user should know of it, and why it has no standard errors, if so."""

    ending: Ending
    notices: tuple[str, ...] = ()
    withheld: str = ""


@dataclass(frozen=True, kw_only=True)
class Model(Settings):
    """A model's fields are its settings, and the first line of its docstring is its help."""

    name: ClassVar[str]

    def train(self, sample: Sample, task: Task) -> Training:
        """Yield progress, if there is any to watch, and return the fit."""
        raise NotImplementedError

    def objective(self, family: Family) -> str:
        """What is minimised, as one line of mathematics."""
        raise NotImplementedError

    def describe(self, family: Family) -> str:
        """A few words for a heading."""
        return self.name

    def family_for(self, target: Target) -> Family:
        return Family.of("binomial" if target.classes else "gaussian")

    def review(self, fit: Fit, sample: Sample, task: Task) -> Review:
        return Review(fit.ending)

    @property
    def ignores_basis(self) -> bool:
        """Whether any terms with the same span give the same predictions."""
        return False

    def leave_one_out(self, sample: Sample, task: Task) -> Floats | None:
        """Each row's prediction from the others without refitting, where that is exact, and else NaN."""
        return None
