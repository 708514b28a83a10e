"""The experiment: one frozen value that the lab, flags, TOML files and Python all build."""

from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

from tuilab.engine.errors import TuilabError, listed, nearest
from tuilab.engine.models import MODELS, model_type
from tuilab.engine.models.base import Model
from tuilab.engine.models.linear import Linear
from tuilab.engine.rows import RowChoice
from tuilab.engine.settings import Condition, Setting, Settings, Value, declared, setting
from tuilab.engine.source import Source
from tuilab.engine.validation import VALIDATIONS, KFold, LeaveOneOut, Validation

MODEL = Setting("linear", "The kind of model.", None, words=tuple(MODELS), name="model")
# As a flag or key, cv also names the schemes that have no setting of their own.
CV_WORDS: dict[str, type[Validation] | None] = {"loo": LeaveOneOut, "none": None}
CV = Setting(
    "auto",
    "How many folds, loo to leave one out, or none. Auto is usually 10.",
    int,
    words=("auto", *CV_WORDS),
    at_least=2,
    name="cv",
)
SELECTS = Condition.on("select", "lasso", "elastic-net")


@dataclass(frozen=True)
class Experiment(RowChoice):
    """Everything that decides a result. `data` is None for a table handed over from Python."""

    data: Source | None
    formula: str
    model: Model = field(default_factory=Linear)
    validation: Validation | None = None
    _: KW_ONLY
    missing: str = setting(
        "drop",
        "Drop rows with gaps, or impute the training rows' mean or commonest level.",
        words=("drop", "impute"),
    )
    undefined: str = setting(
        "refuse",
        "Refuse a term that is undefined on some rows, or make it zero there.",
        words=("refuse", "zero"),
    )
    weights: str = setting("", "A column of row weights.", str, names_column=True)
    baseline_levels: str = setting("", "The levels to compare others with, as in: origin=3, cylinders=4", str)
    select: str = setting(
        "off",
        "First keep only the terms that this penalty keeps, inside each fold.",
        words=("off", "lasso", "elastic-net"),
    )
    select_alpha: float | str = setting(
        "auto",
        "The strength of the selecting penalty. Auto cross-validates it.",
        float,
        words=("auto",),
        at_least=0,
        at_most=1e100,
        when=SELECTS,
    )
    select_alpha_rule: str = setting(
        "minimum",
        "Select at the least inner error, or within one standard error of it.",
        words=("minimum", "one-se"),
        when=Condition(
            lambda values: SELECTS.holds(values) and values["select_alpha"] == "auto",
            "when selecting with select alpha auto",
        ),
    )
    select_l1_ratio: float = setting(
        0.5,
        "The lasso's share of the selecting penalty.",
        float,
        at_least=0,
        at_most=1,
        when=Condition.on("select", "elastic-net"),
    )
    select_threshold: float = setting(
        0.0, "Keep a term if its penalised weight is larger in size than this.", float, at_least=0, when=SELECTS
    )
    select_standardise: bool = setting(
        True, "Scale the terms alike for the selecting penalty and its threshold.", bool, when=SELECTS
    )
    learn_on_all_rows: bool = setting(
        False, "Let scaling, imputing, knots and selection see held-out rows: a leak.", bool
    )
    seed: int = setting(0, "The seed of the folds and of the solver.", int, at_least=0, below=2**32)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.formula, str):
            raise TuilabError(f'The formula must be text such as "y ~ x", not {self.formula!r}.')
        if not isinstance(self.model, Model):
            raise TuilabError(f"The model must be a value such as Linear(), not {self.model!r}.")
        if not isinstance(self.validation, Validation | None):
            raise TuilabError(f"The validation must be a value such as KFold(10), not {self.validation!r}.")

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """The experiment for flat keys, as in a TOML file: `data`, `formula`, `model` and any setting."""
        left = {name.replace("-", "_"): value for name, value in settings.items()}
        if not isinstance(data := left.pop("data", None), str):
            raise TuilabError('The experiment needs its data, as in: data = "autompg"')
        source = Source.taking(left, name=data)
        model = model_type(str(MODEL.parse(left.pop("model", MODEL.default)))).taking(left)
        validation = _validation(left)
        formula = left.pop("formula", "")
        experiment = cls.taking(left, data=source, formula=formula, model=model, validation=validation)
        for name in left:
            if name not in (known := all_settings()):
                raise TuilabError(f"There is no setting {name}. {nearest(name, [*known, 'data', 'formula'])}")
            owners = [owner for owner in MODELS if name in declared(model_type(owner))]
            kind = f"model {model.name}; it is for {listed(owners)}" if owners else "this validation"
            raise TuilabError(f"{known[name].label.capitalize()} is not a setting of {kind}.")
        return experiment

    def to_settings(self, complete: bool = False) -> dict[str, Value]:
        """The flat keys that `from_settings` turns back into this experiment. Without data there is no `data` key.

        Defaults are left out unless `complete`, which is for keys that must mean the same after a default changes.
        """

        def own(owner: Settings) -> dict[str, Value]:
            values = vars(owner)
            applying = {name: values[name] for name, each in declared(type(owner)).items() if each.applies(values)}
            return applying if complete else owner.changed()

        scheme, kind = self.validation, self.validation and type(self.validation)
        telling: dict[str, Value] = {}
        if words := [word for word, meant in CV_WORDS.items() if meant is kind]:
            telling = {"cv": words[0]}
        elif scheme and kind is not KFold:
            telling = {name: getattr(scheme, name) for name in list(declared(type(scheme)))[:1]}
        return {
            **({"data": self.data.name} if self.data else {}),
            "formula": self.formula,
            **({"model": self.model.name} if complete or self.model.name != MODEL.default else {}),
            **own(self.model),
            **telling,
            **(own(scheme) if scheme else {}),
            **own(self),
            **(own(self.data) if self.data else {}),
        }

    @property
    def reserved_columns(self) -> list[str]:
        """The columns that settings name, which have a job other than being a term."""
        return [
            str(value)
            for owner in (self, self.validation)
            if owner
            for name, value in owner.changed().items()
            if declared(type(owner))[name].names_column
        ]


def setting_groups() -> Iterator[tuple[str, dict[str, Setting]]]:
    """Every flat key but `data` and `formula`, under its heading in help. Models share some, and come last."""
    validations = {name: each for scheme in VALIDATIONS.values() for name, each in declared(scheme).items()}
    yield "data", declared(Source)
    yield "preparing", declared(Experiment)
    yield "validation", {**validations, "cv": CV}
    yield "model", {"model": MODEL}
    for name in MODELS:
        yield f"--model {name}", declared(model_type(name))


def all_settings() -> dict[str, Setting]:
    """Of the declarations that share a name, the first."""
    return {name: each for _, group in reversed(list(setting_groups())) for name, each in group.items()}


def _validation(left: dict[str, Value]) -> Validation | None:
    """The scheme is told by its first setting, and is k-fold if none is given."""
    by_key = {next(iter(declared(scheme))): scheme for scheme in VALIDATIONS.values() if declared(scheme)}
    given = [key for key in by_key if key in left]
    # With a scheme that has a number of folds, cv is that number.
    if "cv" in given and CV.parse(left["cv"]) not in CV_WORDS and "cv" in declared(by_key[given[-1]]):
        given = given[1:] or given
    if len(given) > 1:
        first, second = (key.replace("_", " ") for key in given[:2])
        raise TuilabError(f"Choose one way to validate, not both {first} and {second}.")
    if "cv" in left and (word := CV.parse(left["cv"])) in CV_WORDS:
        del left["cv"]
        scheme = CV_WORDS[str(word)]
        return scheme() if scheme else None
    return (by_key[given[0]] if given else KFold).taking(left)
