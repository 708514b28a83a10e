"""The experiment as it is being edited. It keeps whatever was typed, right or wrong."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from tuilab.catalogue import catalogue
from tuilab.engine import Experiment, TuilabError
from tuilab.engine.experiment import CV_WORDS, MODEL
from tuilab.engine.folds import USUAL_FOLDS
from tuilab.engine.models import model_type
from tuilab.engine.models.base import Model
from tuilab.engine.rows import RowChoice
from tuilab.engine.settings import Setting, Settings, Value, declared
from tuilab.engine.solvers.stopping import Stopping
from tuilab.engine.source import Source
from tuilab.engine.text import shown
from tuilab.engine.validation import VALIDATIONS, KFold, Validation
from tuilab.readers.overrides import SETTINGS_OF

VALIDATION = Setting(
    KFold.name, "How held-out error is measured.", None, words=(*VALIDATIONS, "none"), name="validation"
)


class Entry(NamedTuple):
    """A row of a form."""

    section: str
    setting: Setting
    value: Value

    @property
    def error(self) -> str:
        try:
            self.setting.parse(self.value)
        except TuilabError as error:
            return str(error)
        return ""

    @property
    def meant(self) -> Value:
        """The value as the engine takes it, or as it was typed if it is wrong."""
        return self.value if self.error else self.setting.parse(self.value)


@dataclass(frozen=True)
class Draft:
    """`values` has only what was set. Those that do not apply to the present choices are kept, and ignored."""

    data: str = ""
    formula: str = ""
    values: Mapping[str, Value] = field(default_factory=dict)

    @classmethod
    def from_settings(cls, data: str, formula: str, settings: Mapping[str, Value]) -> Self:
        """From flat keys as on the command line, which are checked together as `tuilab fit` would."""
        validation = Experiment.from_settings({"data": data, **settings}).validation
        values = {name: value for name, value in settings.items() if name != "cv" or str(value).lower() not in CV_WORDS}
        return cls(data, formula, values | {VALIDATION.name: validation.name if validation else "none"})

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        settings = experiment.to_settings()
        return cls.from_settings(str(settings.pop("data")), str(settings.pop("formula")), settings)

    def changed(self, name: str, value: Value | None) -> Self:
        """None puts the setting back to its default. So does a new model, for those whose default it changes."""
        stale = {name}
        if name == MODEL.name and value in MODEL.words:
            old, new = declared(self.model_type), declared(model_type(str(value)))
            stale |= {key for key in old.keys() & new.keys() if old[key].default != new[key].default}
        others = {key: held for key, held in self.values.items() if key not in stale}
        return replace(self, values=others if value is None else others | {name: value})

    def for_data(self, data: str) -> Self:
        """For other data: how to read it, and settings that speak of its columns or target, start afresh."""
        naming = {entry.setting.name for entry in self.entries() if entry.setting.type is str}
        stale = {*declared(Source), *naming, "family", "link"}
        if self._scheme and naming & set(declared(self._scheme)):
            stale.add(VALIDATION.name)
        return replace(self, data=data, formula="", values={k: v for k, v in self.values.items() if k not in stale})

    def source(self) -> Source:
        return Source.taking(self._given(Source), name=self.data)

    def row_choice(self) -> RowChoice:
        return RowChoice.taking(self._given(RowChoice))

    def model(self) -> Model:
        return self.model_type.taking(self._given(self.model_type))

    def experiment(self) -> Experiment:
        validation = self._scheme.taking(self._given(self._scheme)) if self._scheme else None
        parts = {"data": self.source(), "formula": self.formula, "model": self.model(), "validation": validation}
        return Experiment.taking(self._given(Experiment), **parts)

    def experiment_if_sound(self) -> Experiment | None:
        with suppress(TuilabError):
            return self.experiment()
        return None

    def entries(self) -> list[Entry]:
        """The Model screen's form."""
        model = self._entries("model", self.model_type)
        stopping = [entry._replace(section="stopping") for entry in model if entry.setting.name in declared(Stopping)]
        return [
            self._chooser("model", MODEL, self.model_type),
            *(entry for entry in model if entry.setting.name not in declared(Stopping)),
            *stopping,
            self._chooser("validation", VALIDATION, self._scheme),
            *(self._entries("validation", self._scheme) if self._scheme else []),
            *self._entries("preparing", Experiment),
        ]

    def is_read_like(self, source: Source | None) -> bool:
        with suppress(TuilabError):
            return self.source() == source
        return False

    def source_entries(self, name: str = "") -> list[Entry]:
        """The settings of the bundled set or generator of that name, or else those of any file."""
        sorts = ["a generator" if e.generated else "a bundled set" for e in catalogue() if e.name == name]
        usable = {key for sort in sorts or ("a text file", "a workbook") for key in SETTINGS_OF[sort]}
        return [entry for entry in self._entries("", Source) if entry.setting.name in usable]

    def summary(self) -> list[str]:
        """The parts of the line at the top of every screen."""
        words = [self.data.rpartition("/")[2], self.formula]
        if (experiment := self.experiment_if_sound()) is None:
            return [*words, "a setting needs fixing"]
        words[0] += f" where {experiment.where}" * bool(experiment.where)
        model = experiment.model.changed() | experiment.changed()
        for told in ("where", "seed") if type(experiment.validation) is KFold else ("where",):
            model.pop(told, None)
        solver = f" by {model.pop('solver')}" if "solver" in model else ""
        details = [str(model.pop(name)) for name in ("family", "link") if name in model]
        details += [f"{name.replace('_', ' ')} {shown(value)}" for name, value in model.items()]
        validation = experiment.validation
        return [*words, ", ".join([experiment.model.name + solver, *details]), _in_brief(validation, experiment.seed)]

    @property
    def model_type(self) -> type[Model]:
        return model_type(str(MODEL.parse(self.values.get(MODEL.name, MODEL.default))))

    @property
    def _scheme(self) -> type[Validation] | None:
        return VALIDATIONS.get(str(self.values.get(VALIDATION.name, VALIDATION.default)))

    def _chooser(self, section: str, setting: Setting, chosen: type[Model] | type[Validation] | None) -> Entry:
        """With the help of whatever is chosen."""
        word = chosen.name if chosen else "none"
        return Entry(section, replace(setting, help=meaning(setting, word)), word)

    def _entries(self, section: str, owner: type[Settings]) -> list[Entry]:
        """The settings that apply now, a class's own before those it inherits."""
        settings = declared(owner)
        held = {name: self.values.get(name, setting.default) for name, setting in settings.items()}
        meant = {name: setting.default for name, setting in settings.items()}
        for name, setting in settings.items():
            with suppress(TuilabError):
                meant[name] = setting.parse(held[name])
        order = dict.fromkeys(name for each in owner.__mro__ for name in inspect.get_annotations(each))
        return [
            Entry(section, settings[name], held[name])
            for name in order
            if name in settings and settings[name].applies(meant)
        ]

    def _given(self, owner: type[Settings]) -> dict[str, Value]:
        return {entry.setting.name: entry.value for entry in self._entries("", owner)}


def meaning(setting: Setting, word: str) -> str:
    """What a choice of model or validation does. Other settings' words are explained in their help."""
    if setting.name not in (MODEL.name, VALIDATION.name):
        return ""
    chosen = model_type(word) if setting.name == MODEL.name else VALIDATIONS.get(word)
    return (inspect.getdoc(chosen) or "").partition("\n")[0] if chosen else "Fit all rows, and hold out none."


def _in_brief(validation: Validation | None, seed: int) -> str:
    if validation is None:
        return "not validated"
    if type(validation) is KFold:
        folds = USUAL_FOLDS if validation.cv == "auto" else validation.cv
        return f"{folds} folds, seed {seed}"
    return " ".join([validation.name, *map(shown, validation.changed().values())])
