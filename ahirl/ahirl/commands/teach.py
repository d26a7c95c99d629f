"""`ahirl teach`."""

import sys
from argparse import ArgumentParser
from typing import Any

from ahirl import graph
from ahirl.commands import add_options
from ahirl.hosting import host
from ahirl.options import Teach


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    add_options(parser, Teach)
    parser.set_defaults(run_command=teach)


def teach(params: str | None, **given: Any) -> None:
    """Run the teaching graph until it finishes or is interrupted."""
    options = Teach.gather(given, params)
    if not host(graph.teaching(options)):
        print(f"stopped; every label is saved in {options.run}", file=sys.stderr)
