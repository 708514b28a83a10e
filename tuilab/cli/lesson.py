"""`tuilab lesson`: list the guided lessons, take one in the lab, or print it."""

from argparse import Namespace

from tuilab.cli.arguments import Arguments
from tuilab.cli.inputs import print_json
from tuilab.cli.lab import LOOKS, open_lab
from tuilab.engine import TuilabError
from tuilab.engine.text import aligned
from tuilab.lab.start import Start
from tuilab.lessons import catalogue, find
from tuilab.lessons.handout import handout

ARGUMENTS: Arguments = {
    "name": {"metavar": "NAME", "nargs": "?", "help": "a lesson's name or TOML file; without it, choose in the lab"},
    "--list": {"action": "store_true", "help": "list the lessons"},
    "--json": {"action": "store_true", "help": "list them as one JSON object"},
    "--print": {"action": "store_true", "help": "write the lesson as plain text, with its figures and answers"},
    **LOOKS,
}


def main(options: Namespace) -> None:
    if options.list or options.json:
        if options.name or options.print:
            raise TuilabError("--list and --json show every lesson, and go alone. For one, use NAME --print.")
        _list(options.json)
    elif options.print:
        if not options.name:
            raise TuilabError("--print needs a lesson, as in: tuilab lesson overfitting --print")
        for place, paragraph in enumerate(handout(find(options.name))):
            print("\n" * bool(place) + paragraph)
    else:
        open_lab(options, Start(lesson=find(options.name)) if options.name else Start(lessons=True))


def _list(as_json: bool) -> None:
    lessons = catalogue()
    if as_json:
        entries = [{"name": e.name, "title": e.title, "about": e.about, "steps": len(e.steps)} for e in lessons]
        print_json({"lessons": entries})
    else:
        print("\n".join(aligned([(lesson.name, lesson.about) for lesson in lessons], left=(0, 1), widest=60)))
        print("\nTake one with `tuilab lesson NAME`, or read it with `tuilab lesson NAME --print`.")
