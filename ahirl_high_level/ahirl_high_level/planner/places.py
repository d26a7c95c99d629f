"""One building's part of the memory, while a label changes it."""

from dataclasses import replace

from ahirl_core.arrays import Floats
from ahirl_core.roadmap import NoRouteError, Roadmap
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.planner import footing, habits, routes, traffic, trips
from ahirl_high_level.planner.cost_map import CostMap, Terrain
from ahirl_high_level.planner.fields import Fields
from ahirl_high_level.planner.forgetting import without_area, without_rows
from ahirl_high_level.planner.memory import Building, Memory

SUBGOAL_VOUCHES = 0.5  # for the way to it, beside an accepted route


class Places:
    """A working copy of what is known about the building of a label."""

    def __init__(self, memory: Memory, label: Label) -> None:
        self._memory, self._label, world = memory, label, label.world
        self._known = memory.building(world)
        roadmap = Roadmap.of(world, label.briefing.wall_distance)
        self._axis = complex(*self._known.axis) if self._known else habits.main_axis(roadmap)
        building, self._keys = self._known or Building.empty(world), Fields.of(roadmap, self._axis).keys
        self.table = building.at(self._keys)  # [row, knot, channel]
        self.driven, self._answered = building.driven, building.answered
        self.driven, self.overruled = trips.overruled(label, self.driven)  # the trips' numbers
        self.terrain = Terrain(world, label.briefing, memory.floor_names, self._axis, self.driven)

    def forget(self, outline: Floats) -> None:
        """Make an area as if it had never been taught."""
        self.table = without_area(self.terrain, self.table, outline)
        self.driven = without_rows(self.terrain, self.driven, traffic.COLUMNS, outline)
        self._answered = without_rows(self.terrain, self._answered, footing.COLUMNS, outline)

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
        return replace(own, driven=self.driven, answered=self._answered), *others
