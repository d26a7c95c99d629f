"""`ahirl eval`."""

import json
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from ahirl.commands import add_force, add_json, add_options, at_least
from ahirl.evaluation import Evaluation
from ahirl.options import Drive
from ahirl_core.outputs import Outputs
from ahirl_high_level.run import Run
from ahirl_high_level.vision.camera_sensor import CameraSensor
from ahirl_low_level.controller import Controller


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    add_options(
        parser,
        Drive,
        ["run", "world", "scale", "floor", "robot", "radius", "walls", "seed", "controller"],
    )
    parser.epilog = "The world and the seed are the run's own unless they are named."
    parser.add_argument("--episodes", type=at_least(1), default=300, help="(default 300)")
    parser.add_argument("--picture", type=Path, metavar="FILE.png", help="Draw the first routes")
    add_force(parser)
    add_json(parser)
    parser.set_defaults(run_command=evaluate)


def evaluate(episodes: int, picture: Path | None, force: bool, as_json: bool, **given: Any) -> None:
    """Print the benchmark's metrics."""
    options = Drive.of(**given)
    with Run.read(options.run) as run:
        if picture:
            from ahirl import pictures  # matplotlib takes long to import

            pictures.check_format(picture)
            outputs = Outputs(picture, force=force, inputs=[*run.files(), *options.files()])
        named = options.settings()
        worlds = run.settings.worlds(**named)
        evaluation = Evaluation.of(
            worlds,
            run.settings.seed,
            settings=run.settings.changed(**named),
            controller=Controller.load(options.controller, worlds.robot),
            eye=CameraSensor.of(run.settings),
            episodes=episodes,
            seed=named.get("seed", run.settings.seed),
            progress=True,
        )
        labels = run.store.labels()
        policy = run.checkpoints().fit(labels)
    score = {"labels": len(labels), **evaluation.score(policy)}
    if picture:
        shown = replace(evaluation, episodes=min(episodes, pictures.ROUTES)).walks(policy)
        with outputs.staged() as path:
            pictures.draw_routes(shown, path)
    if as_json:
        print(json.dumps(score))
        return
    excess = f", excess cost {score['excess_cost']:.1%}" if "excess_cost" in score else ""
    print(
        f"{len(labels)} labels, {episodes} test episodes of {Path(evaluation.worlds.name).name}: "
        f"success {score['success']:.1%}, falls {score['falls']:.1%}, "
        f"timeouts {score['timeouts']:.1%}{excess}"
    )
