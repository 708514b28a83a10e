"""The child's jobs that put a result to use: keeping, comparing, exporting and predicting."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tuilab.contests import Board, comparison
from tuilab.engine import Experiment, Table, TuilabError
from tuilab.engine.errors import counted
from tuilab.keeping.exports import Export
from tuilab.keeping.home import write_atomically
from tuilab.keeping.predicting import FinalModel
from tuilab.keeping.runs import Curve, Run, data_state
from tuilab.keeping.store import Listing, Store
from tuilab.lab.child import while_wanted
from tuilab.lab.jobs import result_of
from tuilab.readers import load

# The experiment on the open table, or a kept run.
Subject = Experiment | Run
# Terminals drop longer copies without a word.
LONGEST_COPY = 70_000


def keep(table: Table, experiment: Experiment, curve: Curve | None) -> Iterator[Run]:
    result = result_of(table, experiment)
    yield Store().keep(replace(Run.of(result), curve=curve), FinalModel.of(result))


def listing(_: Table | None) -> Iterator[Listing]:
    yield Store().listing()


def rename(_: Table | None, run: Run, name: str) -> Iterator[Run]:
    yield Store().rename(run, name)


def has_changed(_: Table | None, run: Run) -> Iterator[bool]:
    yield data_state(run) == "changed"


def compare(table: Table, experiment: Experiment) -> Iterator[Board]:
    return while_wanted(comparison(experiment, table))


def final_model(table: Table, subject: Subject) -> Iterator[FinalModel]:
    yield Store().model(subject) if isinstance(subject, Run) else FinalModel.of(result_of(table, subject))


def predict_file(_: Table | None, model: FinalModel, data: str, path: Path, overwrite: bool) -> Iterator[list[str]]:
    predictions = model.predictions(data, keep="*")
    write_atomically(path, predictions.to_csv(), private=False, overwrite=overwrite)
    yield [f"Wrote {counted(len(predictions), 'prediction')} to {path}.", *predictions.notes]


def save(table: Table, subject: Subject, export: Export, path: Path, overwrite: bool) -> Iterator[str]:
    write_atomically(path, _text(table, subject, export), private=False, overwrite=overwrite)
    yield f"Wrote {path}."


def copy(table: Table, subject: Subject, export: Export) -> Iterator[str]:
    text = _text(table, subject, export)
    if len(text.encode("utf-8", "replace")) > LONGEST_COPY:
        raise TuilabError("That is too long for a terminal to copy. Save it to a file.")
    yield text


def _text(table: Table, subject: Subject, export: Export) -> str:
    if not isinstance(subject, Run):
        return export.text(result_of(table, subject) if export.needs_result else subject)
    if not export.needs_result:
        return export.text(subject.experiment)
    if export.name == "model":
        return Store().path(subject).read_text("utf-8")
    if (state := data_state(subject)) != "same":
        raise TuilabError(f"The {export.name} of {subject.name} would need its data, which is {state}.")
    assert subject.experiment.data
    return export.text(result_of(load(subject.experiment.data), subject.experiment))
