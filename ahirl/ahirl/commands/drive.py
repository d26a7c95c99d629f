"""`ahirl drive`."""

from argparse import ArgumentParser
from typing import Any

from ahirl import graph
from ahirl.commands import add_options
from ahirl.hosting import host
from ahirl.options import Drive


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    add_options(parser, Drive)
    parser.epilog = "The world, the robot and the seed are the run's own unless they are named."
    parser.set_defaults(run_command=drive)


def drive(params: str | None, **given: Any) -> None:
    """Run the driving graph until it is ended."""
    host(graph.driving(Drive.gather(given, params)))
