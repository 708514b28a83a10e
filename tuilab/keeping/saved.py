"""The file of a saved fit or a kept run, which docs/saved-formats.md describes."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, cast, get_args

from tuilab.engine import Experiment, Result, TuilabError
from tuilab.engine.fits import LinearPredictor
from tuilab.engine.fitted import Fitted
from tuilab.engine.settings import declared
from tuilab.engine.source import Source
from tuilab.engine.table import Kind
from tuilab.keeping.home import write_atomically
from tuilab.keeping.inputs import Input
from tuilab.keeping.new_files import CARRIED
from tuilab.keeping.plain import Damaged, Part, plain_array
from tuilab.keeping.predicting import FinalModel
from tuilab.keeping.runs import Basis, Curve, Run, Scores
from tuilab.keeping.stored_design import plain_design, read_design
from tuilab.keeping.stored_predictors import plain_predictor, plain_uncertainty, read_predictor, read_uncertainty

FORMAT, VERSION = "tuilab fit", 1
# The first line holds all but the model, so that a list of runs need not read any.
BEFORE_MODEL, END = ",\n", "}\n"
LONGEST_FIRST_LINE = 2**22
MOST_BYTES = 2**31


def save(result: Result, path: str | os.PathLike[str], *, name: str = "", overwrite: bool = False) -> None:
    """Write the fit to a JSON file, from which `load_model` and `tuilab predict` give the same predictions."""
    write_atomically(Path(os.path.expanduser(path)), saved_text(result, name), private=False, overwrite=overwrite)


def saved_text(result: Result, name: str = "") -> str:
    return as_json(Run.of(result, name), FinalModel.of(result))


def load_model(path: str | os.PathLike[str]) -> FinalModel:
    """The model in a saved fit or a kept run."""
    with _opening(path) as file:
        return _read_model(_checked(_whole(file), "model"))


def load_run(path: str | os.PathLike[str]) -> Run:
    """What a saved fit or a kept run tells of itself. Its model is not read."""
    with _opening(path) as file:
        document = _first_line(file) or _whole(file)
        return _read_run(_checked(document, "run"), document["name"].text())


def renamed(path: Path, name: str) -> str:
    """The file's text with another name for its run."""
    with _opening(path) as file:
        document = _whole(file)
        return _laid_out(name, _checked(document, "run").value, _checked(document, "model").value)


def as_json(run: Run, model: FinalModel) -> str:
    try:
        text = _laid_out(run.name, _plain_run(run), _plain_model(model))
    except TuilabError:
        raise
    except ValueError:
        raise TuilabError("The fit has a number that is not finite, so it cannot be saved. Scale the data.") from None
    if len(text) > MOST_BYTES:
        raise TuilabError(f"The model would take more than {MOST_BYTES // 2**30} GiB on disk. Fit a smaller one.")
    return text


def _laid_out(name: str, run: Any, model: Any) -> str:
    model_text = _canonical(model)
    sums = {"run": _checksum(_canonical(run)), "model": _checksum(model_text)}
    head = json.dumps({"format": FORMAT, "version": VERSION, "name": name, "checksums": sums, "run": run})
    return f'{head[:-1]}{BEFORE_MODEL}"model": {model_text}{END}'


def _canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False)


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@contextmanager
def _opening(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Whatever goes wrong while the file is read becomes one error that names it."""
    try:
        file = Path(os.path.expanduser(path))
        if file.stat().st_size > MOST_BYTES or not file.is_file():
            raise TuilabError("It is not a saved fit. Make one with `tuilab fit --save`.")
        yield file
    except OSError as error:
        raise TuilabError(f"Cannot open {path}: {error.strerror}.") from None
    except TuilabError as error:
        raise TuilabError(f"Cannot open {path}. {error}") from None
    except (ValueError, OverflowError, RecursionError) as error:
        fault = error if isinstance(error, Damaged) else "a value in it cannot be held"
        raise TuilabError(f"Cannot open {path}. It is damaged: {fault}. Use a copy, or run the fit again.") from None


def _first_line(file: Path) -> Part | None:
    """All but the model, if the file is laid out as it was written and has its end."""
    with file.open("rb") as stream, suppress(ValueError, OSError):
        line = stream.readline(LONGEST_FIRST_LINE).decode()
        stream.seek(-len(END), os.SEEK_END)
        if line.endswith(BEFORE_MODEL) and stream.read() == END.encode():
            head = json.loads(line.removesuffix(BEFORE_MODEL) + END)
            return Part(head) if {"format", "version", "name", "checksums", "run"} <= head.keys() else None
    return None


def _whole(file: Path) -> Part:
    with file.open("rb") as stream:
        if not stream.read(64).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
            raise TuilabError("It is not a saved fit, or is damaged. Make one with `tuilab fit --save`.")
        stream.seek(0)
        try:
            return Part(json.load(stream))
        except ValueError:
            raise Damaged("it is cut short, or is not JSON") from None


def _checked(document: Part, key: str) -> Part:
    if document.value.get("format") != FORMAT:
        raise TuilabError("It is JSON, but not a saved fit. Make one with `tuilab fit --save`.")
    if (version := document["version"].whole()) > VERSION:
        raise TuilabError(f"It has format {version}, which is newer than this tuilab reads. Upgrade tuilab.")
    document["version"].check(version, "is out of range")
    part = document[key]
    unchanged = _checksum(_canonical(part.value)) == document["checksums"][key].text()
    part.check(unchanged, "was changed after it was saved")
    return part


def _plain_run(run: Run) -> dict[str, Any]:
    curve = run.curve
    return {
        "time": run.time.isoformat(),
        "experiment": {name.replace("_", "-"): value for name, value in run.experiment.to_settings(True).items()},
        "data_hash": run.data_hash,
        "rows_used": run.rows_used,
        "stop_reason": run.stop_reason,
        "scores": {"train": run.train, "validation": run.validation, "baseline": run.baseline},
        "basis": {"target": run.basis.target, "rows": run.basis.rows, "folds": run.basis.folds},
        "fold_rmse": plain_array(run.fold_rmse),
        "curve": curve
        and {
            "loss": curve.loss_name,
            "against": curve.step_name,
            "steps": plain_array(curve.steps),
            "train": plain_array(curve.train),
            "held_out": plain_array(curve.held_out),
        },
    }


def _read_run(part: Part, name: str) -> Run:
    settings = {key: each.value for key, each in part["experiment"].named().items()}
    experiment = Experiment.from_settings({"data": "", **settings})
    scores, basis = part["scores"], part["basis"]
    return Run(
        name,
        datetime.fromisoformat(part["time"].text()).astimezone(UTC),
        experiment if "data" in settings else replace(experiment, data=None),
        part["data_hash"].text(),
        part["rows_used"].whole(),
        part["stop_reason"].text(),
        _read_scores(scores["train"]),
        _read_scores(scores["validation"]) if scores["validation"].given else None,
        _read_scores(scores["baseline"]),
        Basis(basis["target"].text(), basis["rows"].text(), basis["folds"].text()),
        part["fold_rmse"].floats(-1, finite=False),
        _read_curve(part["curve"]) if part["curve"].given else None,
    )


def _read_scores(part: Part) -> Scores:
    return {name: score.number() if score.given else None for name, score in part.named().items()}


def _read_curve(part: Part) -> Curve:
    steps = part["steps"].floats(-1)
    train, held_out = (part[name].floats(len(steps), finite=False) for name in ("train", "held_out"))
    return Curve(part["loss"].text(), part["against"].text(), steps, train, held_out)


def _plain_model(model: FinalModel) -> dict[str, Any]:
    return {
        "inputs": [
            {"name": name, "kind": kind, "typical": typical, "span": span, "levels": levels}
            for name, kind, typical, span, levels in model.inputs
        ],
        "reading": {name.replace("_", "-"): value for name, value in model.reading.items()},
        "design": plain_design(model.fitted.design),
        "predictor": plain_predictor(model.fitted.predictor),
        "uncertainty": model.uncertainty and plain_uncertainty(model.uncertainty),
    }


def _read_model(part: Part) -> FinalModel:
    inputs = tuple(map(_read_input, part["inputs"].items()))
    numeric = tuple(each.name for each in inputs if each.kind in ("numeric", "date"))
    design = read_design(part["design"], numeric, tuple(each.name for each in inputs if each.name not in numeric))
    predictor, uncertainty = read_predictor(part["predictor"], design), None
    if part["uncertainty"].given:
        part["uncertainty"].check(isinstance(predictor, LinearPredictor), "is only for a linear model")
        uncertainty = read_uncertainty(part["uncertainty"], len(design.labels))
    reading = {name.replace("-", "_"): each.value for name, each in part["reading"].named().items()}
    part["reading"].check(reading.keys() <= set(CARRIED), "has an unknown setting")
    reading = {name: declared(Source)[name].parse(value) for name, value in reading.items()}
    return FinalModel(Fitted(design, predictor), inputs, uncertainty, reading)


def _read_input(part: Part) -> Input:
    kind, span = cast(Kind, part["kind"].word(get_args(Kind))), None
    if part["span"].given:
        least, most = part["span"].floats(2).tolist()
        span = least, most
    return Input(part["name"].text(), kind, part["typical"].text(), span, part["levels"].texts())
