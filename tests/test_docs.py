"""The examples in the docs run as written."""

import re
import shlex
from pathlib import Path

import pytest

from docs import generate
from tuilab.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


COMMANDS = [
    line
    for page in (ROOT / "README.md", ROOT / "docs" / "command-line.md")
    for block in blocks(page, "sh")
    for line in block.splitlines()
    if re.match("(uv run )?tuilab (fit|describe)", line)
]


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_succeeds(line):
    assert main(shlex.split(line.removeprefix("uv run "), comments=True)[1:]) == 0


@pytest.mark.parametrize("page", [ROOT / "README.md", ROOT / "docs" / "python.md"], ids=lambda page: page.name)
def test_the_python_examples_print_something(page, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out


def test_the_experiment_file_runs(tmp_path):
    (tmp_path / "cars.toml").write_text(*blocks(ROOT / "docs" / "command-line.md", "toml"))
    assert main(["run", str(tmp_path / "cars.toml")]) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", generate.PAGES)
def test_a_generated_page_is_up_to_date(name):
    assert (ROOT / "docs" / name).read_text("utf-8") == generate.PAGES[name](), "Run python -m docs.generate."
