"""`ahirl eval`."""

import json
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from ahirl.commands import add_force, add_json, add_options, add_pose_choices, add_rules, at_least
from ahirl.evaluation import Evaluation
from ahirl.options import RULES, Drive
from ahirl.route_evaluation import RouteEvaluation
from ahirl_core.errors import InputError
from ahirl_core.map_server import files_of
from ahirl_core.outputs import Outputs
from ahirl_core.words import counted
from ahirl_core.worlds import Worlds
from ahirl_high_level.policy import Policy
from ahirl_high_level.run import Run
from ahirl_high_level.vision.camera_sensor import CameraSensor
from ahirl_low_level.controller import Controller

OPTIONS = ("run", "world", "scale", "floor", "robot", "radius", "walls", "seed", "controller")
MOST_EPISODES = 100_000
LOW_COVERAGE = 0.8
# By their keys in the JSON, and their words in the text.
_SHARES = {
    "success": "success",
    "falls": "falls",
    "timeouts": "timeouts",
    "clean": "clean routes",
    "excess_cost": "excess cost",
    "kept_side": "corridor metres on the kept side",
    "coverage": "coverage",
}
_NO_CLICKS = {"straight": "straight at the goal", "hand_set": "a hand-set distance from walls"}


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    add = parser.add_argument
    add_options(parser, Drive, OPTIONS)
    parser.epilog = "The world, the robot and the seed are the run's own unless they are named."
    add("--episodes", type=at_least(1), default=300, help="(default 300)")
    add_rules(parser, "Judge routes")
    about = "In place of episodes, measure the distance to the routes in a CSV file or a bag"
    add("--routes", type=Path, metavar="FILE", help=about)
    add_pose_choices(parser)
    add("--baselines", action="store_true", help="Also measure the methods that need no clicks")
    add("--picture", type=Path, metavar="FILE.png", help="Draw the first routes")
    add("--video", type=Path, metavar="FILE", help="Film the first episodes, as .mp4 or .gif")
    add_force(parser)
    add_json(parser)
    parser.set_defaults(run_command=measure)


def measure(routes: Path | None, pose: list[str], frame: str | None, **given: Any) -> None:
    """Measure a run by episodes, or by recorded routes."""
    if routes:
        from ahirl.commands.eval_routes import compare  # only this needs the bag readers

        if unused := [name for name in (*RULES, "video", "baselines") if given.pop(name)]:
            raise InputError(f"--{unused[0]} is for episodes; leave it or --routes out")
        del given["episodes"]
        compare(routes, pose, frame, **given)
    elif pose or frame:
        raise InputError("--pose and --frame choose within the bag of --routes")
    else:
        evaluate(**given)


def evaluate(
    episodes: int,
    baselines: bool,
    picture: Path | None,
    video: Path | None,
    force: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Print the benchmark's metrics."""
    named_rules = {name: given.pop(name) for name in RULES}
    options = Drive.of(**given)
    if episodes > MOST_EPISODES:
        raise InputError(f"--episodes is at most {MOST_EPISODES:,}")
    with Run.read(options.run) as run:
        named = options.named()
        settings, worlds = run.settings_with(**named), run.worlds(**named)
        rules = worlds.rules(**named_rules)
        inputs = [*run.files(), *options.files(), *files_of(Path(named_rules["avoid"]))]
        inputs.append(Path(named_rules["lanes"]))
        if picture:
            from ahirl import pictures  # matplotlib takes long to import

            pictures.check_format(picture)
            picture_file = Outputs(picture, force=force, inputs=inputs)
        if video:
            from ahirl import videos

            videos.check_format(video)
            video_file = Outputs(video, force=force, inputs=inputs)
        shared = {"settings": settings, "seed": settings.seed, "progress": True}
        walked = Evaluation.of(
            worlds,
            run.settings.seed,
            controller=Controller.load(options.controller, worlds.robot),
            camera=CameraSensor.of(run.settings),
            episodes=episodes,
            **shared,
        )
        labels = run.store.labels()
        policy = run.checkpoints().fit(labels)
    planned = None
    if rules and policy.learns_routes and not policy.sees:
        planned = RouteEvaluation.of(worlds, rules, pairs=episodes, **shared)
    elif any(named_rules.values()):
        raise InputError(
            f"rules judge routes on a map, and the {settings.policy} policy plans none"
        )

    evaluations = [each for each in (planned, walked) if each]
    score: dict[str, Any] = {"labels": len(labels)}
    for each in evaluations:
        score |= each.score(policy)
        if baselines:
            score.setdefault("straight", {}).update(each.straight_score())
            score.setdefault("hand_set", {}).update(each.hand_set_score())
    if worlds.permanent:
        score["coverage"] = worlds.coverage()
    if picture:
        with picture_file.staged() as path:
            _draw(walked, planned, policy, path)
    if video:
        filmed = replace(walked, episodes=min(episodes, videos.EPISODES)).walks(policy)
        with video_file.staged() as path:
            videos.write_video(filmed, path, scan=policy.scans)
    print(json.dumps(score) if as_json else _in_words(score, worlds))


def _draw(walked: Evaluation, planned: RouteEvaluation | None, policy: Policy, path: Path) -> None:
    from ahirl import pictures

    shown = min(walked.episodes, pictures.ROUTES)
    if planned is None:
        pictures.save_walks(replace(walked, episodes=shown).walks(policy), path)
        return
    few = replace(planned, pairs=shown)
    panels = {"This run's routes": few.routes(policy), "The best by the rules": few.best_routes}
    pictures.save_routes(few.world, few.cost, panels, path)


def _in_words(score: dict[str, Any], worlds: Worlds) -> str:
    def shares(row: dict[str, Any]) -> str:
        return ", ".join(f"{words} {row[key]:.1%}" for key, words in _SHARES.items() if key in row)

    tested = f"{counted(score['episodes'], 'test episode')} of {Path(worlds.name).name}"
    lines = [f"{score['labels']} labels, {tested}: {shares(score)}"]
    lines += [
        f"no clicks, {words}: {shares(score[key])}"
        for key, words in _NO_CLICKS.items()
        if key in score
    ]
    if (covered := score.get("coverage", 1.0)) < LOW_COVERAGE:
        smaller = "--robot wheeled" if worlds.robot.name == "ant" else "a smaller --radius"
        lines.append(
            f"coverage is low: the largest part that {worlds.robot.noun} can get about in is "
            f"{covered:.0%} of the floor, and no episode leaves its part; try {smaller}"
        )
    return "\n".join(lines)
