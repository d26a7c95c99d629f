"""One module a subcommand. Its `define(parser)` adds the arguments and sets `run_command`."""

import argparse
from collections.abc import Callable, Iterable

from ahirl.options import PARAMS_HELP, Options
from ahirl_core.rules import SIDES


def add_options(
    parser: argparse.ArgumentParser, model: type[Options], names: Iterable[str] | None = None
) -> None:
    """Add a flag for each named option, or else for all and for a parameter file."""
    offered = model.offered()
    for name in offered if names is None else names:
        if name == "run":
            parser.add_argument("run", metavar="RUN", help="The run folder")
            continue
        is_switch = model.model_fields[name].annotation is bool
        action = "store_true" if is_switch else "append" if name == "floor" else "store"
        parser.add_argument(
            f"--{name}", action=action, default=argparse.SUPPRESS, help=offered[name]
        )
    if names is None:
        parser.add_argument("--params", metavar="FILE", help=PARAMS_HELP)


def add_json(parser: argparse.ArgumentParser) -> None:
    """Add `--json`."""
    parser.add_argument("--json", action="store_true", dest="as_json", help="Print one JSON value")


def add_force(parser: argparse.ArgumentParser) -> None:
    """Add `--force`, for a command that has `Outputs`."""
    about = "Replace an existing file that AHIRL did not write, or that was changed since"
    parser.add_argument("--force", action="store_true", help=about)


def add_pose_choices(parser: argparse.ArgumentParser) -> None:
    """Add the flags that choose among what a bag holds."""
    about = "The robot's frame or pose topic, if a bag has several; repeat it for more robots"
    parser.add_argument("--pose", action="append", default=[], metavar="NAME", help=about)
    about = "The frame that the map is drawn in, if a bag doesn't call it map"
    parser.add_argument("--frame", metavar="NAME", help=about)


def add_rules(parser: argparse.ArgumentParser, verb: str) -> None:
    """Add the flags that name a site's rules. `verb` says what is done by them."""
    add = parser.add_argument
    add("--avoid", default="", metavar="MASK.yaml", help=f"{verb} by areas to avoid")
    add("--lanes", default="", metavar="GRAPH.geojson", help=f"{verb} by a graph of lanes")
    add("--keep", default="", choices=SIDES, help=f"{verb} by a side of corridors to keep")


def at_least(lowest: int) -> Callable[[str], int]:
    """Return an argument type."""

    def integer(text: str) -> int:
        if not lowest <= int(text) < 2**63:
            raise argparse.ArgumentTypeError(f"must be {lowest} or more, and under 2**63")
        return int(text)

    return integer
