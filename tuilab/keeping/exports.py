"""The kinds of export, which the command line and the lab both list. Each one's code is imported when it is used."""

from importlib import import_module
from typing import NamedTuple

from tuilab.engine import Experiment, Result, TuilabError
from tuilab.engine.errors import listed, nearest
from tuilab.engine.models import MODELS

WITH_COEFFICIENTS = ("mean", "linear", "ridge", "lasso", "elastic-net", "lad")


class Export(NamedTuple):
    """`maker` is a module of this package and its function, which takes the result if `needs_result`.

    If only some `models` have such a thing, they are named.
    """

    name: str
    help: str
    suffix: str
    needs_result: bool
    maker: tuple[str, str]
    models: tuple[str, ...] = ()

    def refusal(self, experiment: Experiment) -> str:
        """Why the experiment has no such export, or nothing if it has."""
        # A model of the user's own is not listed anywhere, and may have any.
        if not self.models or experiment.model.name in self.models or experiment.model.name not in MODELS:
            return ""
        return f"Model {experiment.model.name} has no {self.name}, as {listed(self.models)} have. Export a report."

    def text(self, subject: Experiment | Result) -> str:
        experiment = subject.experiment if isinstance(subject, Result) else subject
        if refusal := self.refusal(experiment):
            raise TuilabError(refusal)
        if self.needs_result and subject is experiment:
            raise TuilabError(f"There is no fit yet to take the {self.name} from. Run the experiment first.")
        module, function = self.maker
        return getattr(import_module(f"{__package__}.{module}"), function)(subject if self.needs_result else experiment)


EXPORTS = {
    each.name: each
    for each in (
        Export("command", "the shell command that repeats the fit", ".sh", False, ("recipes", "shell_command")),
        Export("toml", "the experiment as a file for `tuilab run`", ".toml", False, ("recipes", "toml_file")),
        Export("python", "a Python script that repeats the fit", ".py", False, ("recipes", "python_script")),
        Export("predictions", "each row's prediction, as CSV", ".csv", True, ("tables", "predictions_csv")),
        Export("residuals", "each row's residual and influence, as CSV", ".csv", True, ("tables", "residuals_csv")),
        Export(
            "coefficients", "the coefficients, as CSV", ".csv", True, ("tables", "coefficients_csv"), WITH_COEFFICIENTS
        ),
        Export("report", "a Markdown report with tables and charts", ".md", True, ("markdown", "markdown_report")),
        Export("model", "the fitted model, for `tuilab predict`", ".json", True, ("saved", "saved_text")),
    )
}


def export_kind(name: str) -> Export:
    if name not in EXPORTS:
        raise TuilabError(f"There is no export {name}. {nearest(name, EXPORTS)}")
    return EXPORTS[name]


def export(subject: Experiment | Result, kind: str) -> str:
    """The text of an export, such as "report" or "coefficients"."""
    return export_kind(kind).text(subject)
