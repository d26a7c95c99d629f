"""`ahirl export`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import numpy as np

from ahirl.commands import add_force, add_options
from ahirl.exporting import graded_mask, source_of
from ahirl.options import Drive
from ahirl_core.errors import InputError
from ahirl_core.map_server import is_yaml
from ahirl_core.outputs import Outputs
from ahirl_high_level.planner.policy import Planner
from ahirl_high_level.run import Run


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    add_options(parser, Drive, ["run", "world", "scale", "floor"])
    parser.epilog = "The world is the run's own unless one is named."
    about = "The YAML file to write; its image goes beside it"
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.yaml", help=about)
    about = "Include the distance that the ant keeps from walls"
    parser.add_argument("--clearance", action="store_true", help=about)
    add_force(parser)
    parser.set_defaults(run_command=export)


def export(out: Path, clearance: bool, force: bool, **given: Any) -> None:
    """Write the mask, and print what each floor type costs."""
    options = Drive.of(**given)
    if not is_yaml(out):
        raise InputError(f"{out}: name a .yaml file")
    with Run.read(options.run) as run:
        inputs = [*run.files(), *options.files()]
        outputs = Outputs(out, out.with_suffix(".pgm"), force=force, inputs=inputs)
        settings, policy = run.settings_with(**options.settings()), run.policy()
    if not isinstance(policy, Planner):
        raise InputError(f"the {settings.policy} policy learns no cost; the planner policy does")
    world = settings.worlds().scenario(settings.seed, 0, "test").world.coarse
    costs = policy.briefed(settings.briefing(settings.worlds())).cost_map(world)
    nodes = costs.roadmap.nodes(world.centres(np.arange(world.walls.size)))
    cost = (costs.cost if clearance else costs.preference).min(axis=1)[nodes]
    cost = cost.reshape(world.walls.shape)
    mask = graded_mask(cost, world, source_of(world, settings.world), settings.scale)
    with outputs.staged() as path:
        mask.write(path)
    learned = policy.floor_costs()
    for name in dict.fromkeys([*learned, *world.floor_names]):
        text = "{:.2g} times plain floor (90% interval {:.2g} to {:.2g})"
        print(f"floor {name}: {text.format(*learned[name]) if name in learned else 'never taught'}")
    print(f"wrote {out}: {(mask.values > 0).mean():.1%} of the map has a cost above 0")
