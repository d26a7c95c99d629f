"""One building's part of the memory, while a label changes it."""

from dataclasses import replace

from ahirl_core.arrays import Bools, Floats
from ahirl_core.roadmap import NoRouteError, Roadmap
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.planner import footing, habits, routes, traffic, trips
from ahirl_high_level.planner.cost_map import CostMap, Terrain
from ahirl_high_level.planner.fields import Fields
from ahirl_high_level.planner.forgetting import without_area, without_rows
from ahirl_high_level.planner.memory import Building, Memory

WARIER = 0.2  # the step by which caution rises
DETOUR = 1.03  # of the shortest way's hand-set cost, over which a click leads out of the way
SUBGOAL_VOUCHES = 0.5  # for the way to it, beside an accepted route


class Places:
    """A working copy of what is known about the building of a label."""

    def __init__(self, memory: Memory, label: Label) -> None:
        self._memory, self._label, world = memory, label, label.world
        self._known = memory.building(world)
        roadmap = Roadmap.of(world, label.briefing.wall_distance)
        self._axis = axis_of(roadmap, self._known)
        building = self._known or Building.empty(world)
        self._keys = Fields.of(roadmap, self._axis).keys
        self.table = building.at(self._keys)  # [row, knot, channel]
        self._answered = building.answered
        self.driven, self.overruled = trips.overruled(label, building.driven)  # the trips' numbers
        caution = _caution(building.caution, label, roadmap)
        self.terrain = Terrain(
            world, label.briefing, memory.floor_names, self._axis, self.driven, caution
        )

    def forget(self, outline: Floats) -> None:
        """Make an area as if it had never been taught."""
        self.table = without_area(self.terrain, self.table, outline)
        self.driven = without_rows(self.terrain, self.driven, traffic.COLUMNS, outline)
        self._answered = without_rows(self.terrain, self._answered, footing.COLUMNS, outline)

    def withdrawn(self, costs: CostMap) -> Bools | None:
        """Mark the nodes of any vouched ground that a click goes out of its way to shun."""
        label, known = self._label, footing.Footing(costs.roadmap, self._answered)
        if label.route is None or not label.kind.is_click:
            return None
        try:
            return known.shunned(label.route, routes.by_way_of(label, costs))
        except NoRouteError:
            return None

    def note_answer(self, costs: CostMap) -> None:
        """Record the ground that the label vouches for, or turns down."""
        label, known = self._label, footing.Footing(costs.roadmap, self._answered)
        try:
            if label.route is None:
                way = costs.route(label.position, label.point)
                self._answered = known.with_accepted(way, SUBGOAL_VOUCHES)
            elif label.kind is Kind.ACCEPTED:
                self._answered = known.with_accepted(label.route)
            elif label.kind.is_click:
                self._answered = known.with_rejected(label.route, routes.by_way_of(label, costs))
        except NoRouteError:
            pass  # a click that no route passes says nothing of the ground

    def buildings(self) -> tuple[Building, ...]:
        """Return all the taught buildings, with this one first."""
        own = Building.of(self._label.world, self._axis, self._keys, self.table, self._known)
        others = (each for each in self._memory.buildings if each is not self._known)
        own = replace(own, driven=self.driven, answered=self._answered)
        return replace(own, caution=self.terrain.caution), *others


def axis_of(roadmap: Roadmap, taught: Building | None) -> complex:
    """Return the axis of a building's fields: that of the first map that it was taught on."""
    return complex(*taught.axis) if taught else habits.main_axis(roadmap)


def _caution(before: float, label: Label, roadmap: Roadmap) -> float:
    """Raise it for a click that leads out of the way.

    It never falls: a click that saves a detour is as common where there are rules as where not.
    """
    if label.kind is Kind.TRIP:
        return 1.0
    if label.route is None or not label.kind.is_click:
        return before
    plain = label.briefing.robot.wall_cost(roadmap.clearance)
    try:
        found = roadmap.search(plain, label.point)
        direct = roadmap.search(plain, label.goal, until=label.position).total(label.position)
    except NoRouteError:
        return before
    through = found.total(label.position) + found.total(label.goal)
    return min(1.0, before + WARIER) if through > DETOUR * direct else before
