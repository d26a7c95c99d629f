"""`ahirl export`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from ahirl.commands import add_force, add_options
from ahirl.options import Drive
from ahirl_core.errors import InputError
from ahirl_core.map_server import is_yaml
from ahirl_core.outputs import Outputs
from ahirl_high_level.run import Run
from ahirl_nav2.export import Export, companions
from ahirl_nav2.mask import TITLES, Nav2Planner


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    add_options(parser, Drive, ["run", "world", "scale", "floor"])
    parser.epilog = "The world is the run's own unless one is named."
    about = "The mask's YAML file; its image, Nav2's parameters and a picture go beside it"
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.yaml", help=about)
    about = "The Nav2 planner that will read the mask (default navfn)"
    parser.add_argument("--planner", choices=TITLES, default="navfn", help=about)
    about = "Include the distance that the robot keeps from walls"
    parser.add_argument("--clearance", action="store_true", help=about)
    add_force(parser)
    parser.set_defaults(run_command=export)


def export(out: Path, planner: Nav2Planner, clearance: bool, force: bool, **given: Any) -> None:
    """Write the mask, and print what it holds and what it can't."""
    options = Drive.of(**given)
    if not is_yaml(out):
        raise InputError(f"{out}: name a .yaml file")
    with Run.read(options.run) as run:
        inputs = [*run.files(), *options.files()]
        outputs = Outputs(out, *companions(out), force=force, inputs=inputs)
        settings, policy = run.settings_with(**options.named()), run.policy()
    exported = Export(settings, policy, planner, clearance=clearance)
    with outputs.staged() as path:
        exported.write(path, out)
    print(*exported.report(), sep="\n")
    print(f"wrote {out}, and beside it {', '.join(path.name for path in companions(out))}")
