"""`ahirl train`."""

import json
import time
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm

from ahirl.commands import add_json, at_least
from ahirl_low_level.training import Training, TrainingSettings, reach_rate
from ahirl_sim.errors import InputError


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    models = parser.add_subparsers(required=True, metavar="MODEL")
    controller = models.add_parser("controller", help="the DDPG controller that walks to subgoals")
    out, steps = Path("controller.safetensors"), TrainingSettings.steps
    controller.add_argument("--out", type=Path, default=out, help=f"(default {out})")
    controller.add_argument("--steps", type=at_least(1), default=steps, help=f"(default {steps})")
    controller.add_argument("--seed", type=at_least(0), default=0, help="(default 0)")
    add_json(controller)
    controller.set_defaults(run_command=train_controller)


def train_controller(out: Path, steps: int, seed: int, as_json: bool) -> None:
    """Train, save, and print how many subgoals the result reaches."""
    if out.is_dir():
        raise InputError(f"{out} is a folder; name a file, such as controller.safetensors")
    out.parent.mkdir(parents=True, exist_ok=True)
    settings, began = TrainingSettings(seed=seed, steps=steps), time.perf_counter()
    training = Training(settings)
    for _ in tqdm(training.steps(), "training", steps, unit="step"):
        pass
    seconds, controller = time.perf_counter() - began, training.controller()
    controller.save(out, json.dumps(asdict(settings)))
    reached = reach_rate(controller.act)
    text = f"trained in {seconds:.1f} s; reaches {reached:.1%} of subgoals 1-4 m away; saved {out}"
    print(
        json.dumps({"success": reached, "seconds": seconds, "out": str(out)}) if as_json else text
    )
