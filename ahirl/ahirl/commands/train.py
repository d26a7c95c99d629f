"""`ahirl train`."""

import json
import time
from argparse import ArgumentParser
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from ahirl.baselines.training import BASELINES, BaselineTraining
from ahirl.commands import add_force, add_json, at_least
from ahirl_core.errors import InputError
from ahirl_core.outputs import Outputs
from ahirl_core.progress import progress_bar
from ahirl_high_level.vision import training as vision
from ahirl_low_level.training import Training, TrainingSettings, reach_rate


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    models = parser.add_subparsers(required=True, metavar="MODEL")
    controller = _add_model(models.add_parser("controller", help="the DDPG controller"))
    steps = TrainingSettings.steps
    controller.add_argument("--steps", type=at_least(1), default=steps, help=f"(default {steps})")
    controller.set_defaults(run_command=train_controller)

    autoencoder = _add_model(models.add_parser("autoencoder", help="an autoencoder of pictures"))
    autoencoder.add_argument("--kind", choices=vision.SCHEDULES, default="spatial")
    for name in ("pictures", "epochs"):
        usual = ", ".join(
            f"{kind} {getattr(each, name)}" for kind, each in vision.SCHEDULES.items()
        )
        autoencoder.add_argument(f"--{name}", type=at_least(1), help=f"(default: {usual})")
    autoencoder.set_defaults(run_command=train_autoencoder)

    for name, (_, settings) in BASELINES.items():
        baseline = _add_model(models.add_parser(name, help="a baseline, on four-rooms"))
        baseline.add_argument("--steps", type=at_least(1), help=f"(default {settings.steps})")
        about = "Test episodes (default 300)"
        baseline.add_argument("--episodes", type=at_least(1), default=300, help=about)
        about = "Train nothing, and test the actors that an earlier training saved"
        baseline.add_argument("--load", type=Path, metavar="FILE", help=about)
        baseline.set_defaults(run_command=partial(train_baseline, name))


def train_controller(out: Path, force: bool, steps: int, seed: int, as_json: bool) -> None:
    """Train, save, and print how many subgoals the result reaches."""
    outputs = Outputs(out, force=force)
    settings, began = TrainingSettings(seed=seed, steps=steps), time.perf_counter()
    training = Training(settings)
    for _ in progress_bar(training.steps(), "training", steps, unit="step"):
        pass
    seconds, gait = time.perf_counter() - began, training.gait()
    with outputs.staged() as path:
        gait.save(path, json.dumps(asdict(settings)))
    reached = reach_rate(gait.act)
    _tell(out, seconds, f"reaches {reached:.1%} of subgoals 1-4 m away", as_json, success=reached)


def train_autoencoder(
    out: Path, force: bool, kind: str, as_json: bool, **given: int | None
) -> None:
    """Train, save, and print the error on unseen mazes."""
    outputs = Outputs(out, force=force)
    named = {name: value for name, value in given.items() if value is not None}
    schedule, began = replace(vision.SCHEDULES[kind], **named), time.perf_counter()
    model = vision.train(kind, schedule)
    seconds = time.perf_counter() - began
    with outputs.staged() as path:
        model.save(path, json.dumps(asdict(schedule)))
    error = vision.reconstruction_error(model.load(out), vision.take_pictures(300, 0, "test"))
    _tell(out, seconds, f"mean squared error {error:.2g} on unseen mazes", as_json, error=error)


def train_baseline(
    name: str,
    out: Path,
    force: bool,
    load: Path | None,
    steps: int | None,
    episodes: int,
    seed: int,
    as_json: bool,
) -> None:
    """Train HAC or HIRO and save its actors, or else load them, and print its success."""
    training = BaselineTraining(name, seed, steps)
    if load:
        if steps:
            raise InputError("--load trains nothing, so it takes no --steps")
        training.load(load)
        score = training.score(episodes)
        print(json.dumps(score) if as_json else _baseline_quality(score))
        return
    outputs = Outputs(out, force=force)
    with progress_bar(None, "training", training.settings.steps, unit="step") as progress:
        spent = training.train(training.settings.steps, progress.update)
    with outputs.staged() as path:
        training.save(path)
    score = training.score(episodes)
    _tell(out, spent["seconds"], _baseline_quality(score), as_json, steps=spent["steps"], **score)


def _baseline_quality(score: dict[str, float]) -> str:
    return f"success {score['success']:.1%} and falls {score['falls']:.1%} on four-rooms"


def _add_model(parser: ArgumentParser) -> ArgumentParser:
    out = Path(f"{parser.prog.split()[-1]}.safetensors")
    parser.add_argument("--out", type=Path, default=out, help=f"(default {out})")
    parser.add_argument("--seed", type=at_least(0), default=0, help="(default 0)")
    add_force(parser)
    add_json(parser)
    return parser


def _tell(out: Path, seconds: float, quality: str, as_json: bool, **figures: float) -> None:
    text = f"trained in {seconds:.1f} s; {quality}; saved {out}"
    print(json.dumps({**figures, "seconds": seconds, "out": str(out)}) if as_json else text)
