"""A run's exported masks, as real NavFn and Smac 2D read them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ahirl.benchmarks.nav2_robot import path_of
from ahirl.benchmarks.nav2_setup import map_of, set_up
from ahirl.route_evaluation import RouteEvaluation
from ahirl_core.arrays import Floats, Point
from ahirl_core.errors import InputError
from ahirl_core.rules import SiteRules
from ahirl_high_level.run import Run
from ahirl_nav2.export import Export, companions
from ahirl_nav2.mask import Nav2Planner
from ahirl_nav2.ros.robot_link import CostmapFeed

CROSSINGS = 40
CROSSED = 0.5  # m in an area to avoid


def measure(run: Path, **rules: str) -> dict[str, Any]:
    """Count the plans that cross an area to avoid, with no mask and with each planner's own.

    The plans are the first test routes on which the area lies in the way of a planner with no
    clicks, and can be gone round.
    """
    with set_up(run, rules, 25 * CROSSINGS) as (robot, evaluation, copy):
        with Run.read(copy) as opened:
            settings, policy = opened.settings, opened.policy()
        ends = list(_across(evaluation))
        feed = CostmapFeed(robot.node, lambda: None)
        result = {"ahirl": _crossings(evaluation, evaluation.routes(policy, ends))}
        planners: list[Nav2Planner | None] = [None, "navfn", "smac"]
        for planner in planners:
            file, params, least = robot.folder / "mask.yaml", None, np.zeros(1)
            if planner:
                (exported := Export(settings, policy, planner)).write(file, file)
                params, least = companions(file)[1], 2.54 * exported.mask.values - 1
            with robot.running(map_of(evaluation), (*ends[0][0], 0.0), mask=params):
                robot.wait(partial(_holds, feed, least), "the mask to reach the costmap")
                paths = [path_of(robot.plan("nav2", *each)) for each in ends]
            result[planner or "navfn_with_no_mask"] = _crossings(evaluation, paths)
    return result


def _crossings(evaluation: RouteEvaluation, paths: list[Floats]) -> dict[str, int]:
    inside = [evaluation.cost.score(evaluation.world, path).broken for path in paths]
    return {"plans": len(paths), "crossed": sum(metres >= CROSSED for metres in inside)}


def _holds(feed: CostmapFeed, least: Floats) -> bool:
    return bool(feed.costmap and (feed.costmap.cells >= least).all())


def _across(evaluation: RouteEvaluation) -> Iterator[tuple[Point, Point]]:
    world, cost, found = evaluation.world, evaluation.cost, 0
    untaught = replace(cost, multipliers=dict.fromkeys(world.floor_names, 1.0), rules=SiteRules())
    for ends in evaluation.ends:
        direct, best = (each.best_route(world, *ends) for each in (untaught, cost))
        if cost.score(world, direct).broken >= CROSSED > cost.score(world, best).broken:
            yield ends
            if (found := found + 1) == CROSSINGS:
                return
    if not found:
        raise InputError("no test route meets an area to avoid; name one with --avoid")
