"""Jobs in one building with rules. They score planned routes, and need no physics."""

import math
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy import ndimage

from ahirl.route_evaluation import RouteEvaluation
from ahirl.studies.jobs import Job, Result, Teaching
from ahirl.studies.no_clicks import NoClicks
from ahirl.teacher import Teacher
from ahirl_core import polylines, sites
from ahirl_core.arrays import Bools, Floats
from ahirl_core.errors import InputError
from ahirl_core.map_server import FREE, OCCUPIED, OccupancyMap
from ahirl_core.rules import SiteRules
from ahirl_core.worlds import Worlds
from ahirl_high_level.learner import Learner
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.settings import Checked, Settings
from ahirl_operator.hidden_cost import CLEAN
from ahirl_operator.scripted import ScriptedOperator

OTHER_BUILDING = 1000  # added to a seed, for a `site` that was never taught
TRIAL_ROUTES = 40  # by which an area's new place is chosen; none is a test route
PLACES_TRIED = 12
APART = 1.0  # m between an area's old place and its new one, at least
SAMPLE = 0.1  # m


class Site(Checked):
    """The rules that an operator keeps, and what is done to the building."""

    avoid: str = ""
    lanes: str = ""
    keep: str = ""
    only_side: bool = False  # the one rule is to keep right, or to the side that is named
    turn: float = 0.0  # degrees by which the building is turned against the map's axes
    elsewhere: bool = False  # the tests are in a building that was never taught
    moved_after: int = 0  # labels after which an area moves; the areas are then the only rules


class SiteSetup:
    """A site as one seed has it: where teaching happens, by which rules, and how it is scored."""

    def __init__(self, job: Job, settings: Settings, site: Site) -> None:
        self.settings = settings = settings.changed(seed=job.seed)
        self.worlds = worlds = settings.worlds()
        if (world := worlds.fixed) is None or not worlds.permanent:
            raise InputError(f"this study needs one building, and '{worlds.name}' is not one")
        rules = worlds.rules(avoid=site.avoid, lanes=site.lanes, keep=site.keep)
        if site.only_side:
            rules = SiteRules(keep=site.keep or "right")
        if site.turn:
            world, rules = sites.turned(world, rules, math.radians(site.turn))
            self.worlds = worlds = Worlds(world, robot=worlds.robot)
        self.earlier_rules, self._old_area = rules, SiteRules()
        if site.moved_after:
            self.earlier_rules = SiteRules(rules.avoid)
            rules, self._old_area = move_an_area(worlds, self.earlier_rules, settings)
        if site.elsewhere:
            worlds = Worlds(sites.NAME, layout_seed=job.seed + OTHER_BUILDING, robot=worlds.robot)
        self.rules, tests = rules, {"pairs": job.test_episodes, "split": job.split}
        self.evaluation = RouteEvaluation.of(
            worlds, rules, settings=settings, seed=job.seed, **tests
        )

    def teacher(self, name: str, rules: SiteRules, learner: Learner | None = None) -> Teacher:
        """Return a teacher whose scripted operator keeps these rules."""
        robot, flags = self.worlds.robot, self.settings.model_dump(exclude={"scale", "floor"})
        operator = ScriptedOperator(name, self.settings.seed, robot=robot, rules=rules, on_map=True)
        flags["world"] = self.worlds.fixed
        return Teacher(operator=operator, learner=learner, **flags)

    def score(self, routes: list[Floats]) -> dict[str, float]:
        """Add `reused`: of the routes whose best crosses an area's old place, those that do."""
        score = self.evaluation.score_routes(routes)
        if self._old_area:
            should = _crossing(self._old_area, self.evaluation.best_routes)
            if should.any():
                score["reused"] = float(_crossing(self._old_area, routes)[should].mean())
        return score


class SiteTeaching(Teaching):
    """A scripted operator teaches a building. Where an area moves, marks count from the move."""

    site: Site = Site()

    def quick(self) -> Self:
        """Stop early."""
        moved_after = min(self.site.moved_after, 4)
        return self.but(
            marks=(3, 6), site=self.site.model_copy(update={"moved_after": moved_after})
        )

    def run(self) -> Result:
        """Teach and measure."""
        setup, before = SiteSetup(self, self.settings, self.site), self.site.moved_after
        with setup.teacher(self.operator, setup.earlier_rules) as first:
            first.teach(labels=before)
        curve: list[dict[str, Any]] = []
        with setup.teacher(self.operator, setup.rules, first.learner.branch()) as teacher:
            for mark in self.marks:
                policy = teacher.teach(labels=before + mark)
                curve.append({"labels": mark} | setup.score(setup.evaluation.routes(policy)))
        return {"curve": curve}


class SiteUntaught(NoClicks):
    """Straight lines, or the planner with a hand-set distance from walls, under a site's rules."""

    site: Site = Site()

    def run(self) -> Result:
        """Measure on the routes that the taught methods meet."""
        setup = SiteSetup(self, self.settings, self.site)
        if self.steering == "straight":
            routes = [np.array(ends) for ends in setup.evaluation.ends]
        else:
            routes = setup.evaluation.routes(POLICIES["planner"](self.seed))
        return {"curve": [{"labels": 0} | setup.score(routes)]}


def move_an_area(
    worlds: Worlds, rules: SiteRules, settings: Settings
) -> tuple[SiteRules, SiteRules]:
    """Return the rules with one area moved, and that area where it was.

    The area is the one that untaught routes cross most. It goes where they cross it most often,
    of the places that are clear of the old one and leave every best route clean.
    """
    trial = RouteEvaluation.of(
        worlds, rules, settings=settings, pairs=TRIAL_ROUTES, seed=settings.seed, split="teach"
    )
    cells, routes = trial.world.coarse, trial.routes(POLICIES["planner"](settings.seed))

    def avoiding(mask: Bools) -> SiteRules:
        values = np.where(mask, OCCUPIED, FREE).astype(np.int8)
        return SiteRules(OccupancyMap(values, cells.cell, cells.origin))

    def crossings(mask: Bools) -> int:
        return int(_crossing(avoiding(mask), routes).sum())

    avoided = rules.avoided(cells.centres(np.arange(cells.walls.size))).reshape(cells.walls.shape)
    numbers, count = ndimage.label(avoided & ~cells.walls)
    if not count:
        raise InputError("there is no area to move; name one with --avoid")
    area = max((numbers == number for number in range(1, count + 1)), key=crossings)
    near = ndimage.distance_transform_edt(~area) * cells.cell <= APART
    middles = [cells.to_grid(route[len(route) // 2])[::-1] / cells.cell for route in routes]
    shifts = np.round(middles - np.argwhere(area).mean(axis=0))
    places = [ndimage.shift(area, shift, order=0) for shift in shifts]
    free = [place for place in places if not (place & near).any()]
    for place in sorted(free, key=crossings, reverse=True)[:PLACES_TRIED]:
        moved = avoiding(avoided & ~area | place)
        after = replace(trial, cost=replace(trial.cost, rules=moved))
        if after.score_routes(after.best_routes)["clean"] == 1:
            return moved, avoiding(area)
    raise InputError("the area to avoid has no other place that leaves a way round it")


def _crossing(area: SiteRules, routes: list[Floats]) -> Bools:
    inside = (area.avoided(polylines.resample(route, SAMPLE)).sum() for route in routes)
    return np.array([count * SAMPLE >= CLEAN for count in inside])
