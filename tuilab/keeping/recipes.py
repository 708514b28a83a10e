"""An experiment as the shell command, the TOML file or the Python script that repeats it."""

import re
import shlex

from tuilab.engine import Experiment, TuilabError
from tuilab.engine.settings import Settings
from tuilab.engine.text import ACTIVE, shown
from tuilab.keeping.runs import anchored


def shell_command(experiment: Experiment) -> str:
    settings = _with_data(experiment).to_settings()
    data, formula = str(settings.pop("data")), str(settings.pop("formula"))
    # A formula that started with a minus would be taken for an option.
    words = [data, " " * formula.startswith("-") + formula]
    for name, value in settings.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += [f"--{flag}={value}"] if str(value).startswith("-") else [f"--{flag}", shown(value)]
    return f"tuilab fit {' '.join(map(_shell_word, words))}\n"


def toml_file(experiment: Experiment) -> str:
    import tomli_w

    text = tomli_w.dumps(
        {name.replace("_", "-"): value for name, value in _with_data(experiment).to_settings().items()}
    )
    if re.search("[\ud800-\udfff]", text):
        raise TuilabError("TOML holds only UTF-8, and the data's path or a setting is not. Export a command instead.")
    return ACTIVE.sub(lambda found: found[0] if found[0] == "\n" else f"\\u{ord(found[0]):04x}", text)


def python_script(experiment: Experiment) -> str:
    experiment = _with_data(experiment)
    assert experiment.data
    parts = [part for part in (experiment.model, experiment.validation) if part]
    calls = [f"{type(part).__name__}({', '.join(_keywords(part))})" for part in parts]
    arguments = ["data", repr(experiment.formula), *calls, *_keywords(experiment)]
    return (
        "import tuilab\n"
        f"from tuilab.engine import {', '.join(sorted(type(part).__name__ for part in parts))}, fit\n\n"
        f"data = tuilab.load({', '.join([repr(experiment.data.name), *_keywords(experiment.data)])})\n"
        f"result = fit({', '.join(arguments)})\n"
        "print(result)\n"
    )


def _with_data(experiment: Experiment) -> Experiment:
    if experiment.data is None:
        raise TuilabError("This fit was given its rows in Python, so no command can find them. Fit them from a file.")
    return anchored(experiment)


def _keywords(owner: Settings) -> list[str]:
    return [f"{name}={value!r}" for name, value in owner.changed().items()]


def _shell_word(word: str) -> str:
    """Quoted for any POSIX shell. What a terminal would act on is left for printf to make."""

    def made(found: re.Match[str]) -> str:
        octal = "".join(f"\\{byte:03o}" for byte in found[0].encode("utf-8", "surrogateescape"))
        # A substitution would lose a newline, which is safe between quotes.
        return found[0] if found[0] == "\n" else f"'\"$(printf '{octal}')\"'"

    # In zsh a word that starts with = is looked up as a command.
    return ACTIVE.sub(made, f"'{word}'" if re.fullmatch(r"=[\w@%+=:,./-]*", word) else shlex.quote(word))
