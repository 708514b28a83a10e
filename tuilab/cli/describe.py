"""`tuilab describe`: the rows, columns and notices of some data."""

from argparse import Namespace

from tuilab.cli.arguments import DATA, JSON, Arguments
from tuilab.cli.inputs import loaded, print_json
from tuilab.engine import profile
from tuilab.engine.source import Source

ARGUMENTS: Arguments = {**DATA, **JSON}


def main(options: Namespace) -> None:
    table = loaded(Source(options.data, **options.settings))
    if options.json:
        print_json(profile.as_plain(table))
    else:
        print(profile.as_text(table))
