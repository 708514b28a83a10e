"""What every model provides."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.design import Design
from tuilab.engine.families import Family
from tuilab.engine.fits import Busy, BusyTraining, Ending, Fit, Path
from tuilab.engine.folds import Folds, inner_folds
from tuilab.engine.penalties import standard_scales
from tuilab.engine.sample import Partition, Sample
from tuilab.engine.settings import Settings
from tuilab.engine.summary import Summary
from tuilab.engine.target import Target

NO_LIKELIHOOD = "the usual ones hold only for a likelihood"


class Task(NamedTuple):
    """What a model knows besides the numbers.

    `keys` and `forward` are those of the outer folds, for the training rows. `scaling` is the summary to
    standardise by, where that is not the training rows' own. `watched` says that someone follows the steps.
    """

    design: Design
    family: Family
    seed: int
    keys: Floats | None = None
    forward: bool = False
    scaling: Summary | None = None
    watched: bool = False

    def inner_folds(self, sample: Sample) -> Folds:
        """Folds within the training rows, for choosing a setting."""
        classes = sample.y if self.design.target.classes else None
        return inner_folds(len(sample), classes, self.seed, self.keys, self.forward)

    def scales(self, rows: Sample | Summary, standardise: bool) -> Floats:
        """What each term is divided by."""
        if standardise:
            summary = self.scaling or (rows.summary if isinstance(rows, Sample) else rows)
            return standard_scales(summary, self.design.intercept)
        return np.ones(len(self.design.labels))


class Review(NamedTuple):
    """How a fit really ended, what the user should know of it, and why it has no standard errors, if so.

    If not `trusted`, rounding decided the fit, and its scores mean little.
    """

    ending: Ending
    notices: tuple[str, ...] = ()
    withheld: str = ""
    trusted: bool = True


class LeftOut(NamedTuple):
    """Each row's prediction from the others, or NaN if it must be refitted, and by row any fits that were made."""

    predicted: Floats
    fits: dict[int, Fit]


@dataclass(frozen=True, kw_only=True)
class Model(Settings):
    """A model's fields are its settings, and the first line of its docstring is its help."""

    name: ClassVar[str]
    # What a chart of the loss counts along its x axis.
    step_name: ClassVar[str] = "step"
    # Whether it fits its training rows closely by design, and predicts no worse for that.
    memorises: ClassVar[bool] = False

    def train(self, sample: Sample, task: Task) -> BusyTraining:
        """Yield progress, if there is any to watch, and return the fit."""
        raise NotImplementedError

    def objective(self, family: Family) -> str:
        """What is minimised, as one line of mathematics."""
        raise NotImplementedError

    def describe(self, family: Family) -> str:
        """A few words for a heading."""
        return self.name

    def loss_name(self, family: Family) -> str:
        """What the loss of each step is called."""
        return family.loss_name

    def family_for(self, target: Target) -> Family:
        return Family.of("binomial" if target.classes else "gaussian")

    def review(self, fit: Fit, sample: Sample, task: Task) -> Review:
        """Standard errors are those of maximum likelihood, so a model has them only if it says so."""
        return Review(fit.ending, withheld=NO_LIKELIHOOD)

    def path(self, fit: Fit, sample: Sample, task: Task) -> Path | None:
        """The fit at other strengths of the penalty, if there is one."""
        return None

    @property
    def ignores_basis(self) -> bool:
        """Whether any terms with the same span give the same predictions."""
        return False

    def leave_one_out(self, sample: Sample, task: Task) -> Busy[LeftOut | None]:
        """What the plain loop would find, if there is a quicker way to it."""
        yield from ()
        return None

    def fit_together(self, partition: Partition, task: Task) -> Busy[dict[int | None, Fit]]:
        """The fits of any folds, and under None of all rows, that come sooner together and are just the same."""
        yield from ()
        return {}
