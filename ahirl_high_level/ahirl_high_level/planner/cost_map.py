"""The learned cost on one world, for one robot."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ahirl_core.arrays import Floats, Ints, Point
from ahirl_core.kernels import DIRECTIONS
from ahirl_core.roadmap import Roadmap
from ahirl_core.world import World
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.planner import habits, kinds, traffic
from ahirl_high_level.planner.densities import spread
from ahirl_high_level.planner.evidence import Option
from ahirl_high_level.planner.fields import Fields
from ahirl_high_level.planner.footing import Footing

LOG_COST_RANGE = (-12.0, 12.0)
DRIVEN_TRUST = 0.7  # of a recorded drive, beside the 1.5 of an accepted route
STEEPER, GOOD = 0.5, 0.3  # routes are planned on a log cost this much steeper, from -GOOD up
NEARBY = 1.5  # m


@dataclass(frozen=True, kw_only=True, eq=False)
class Weights:
    """One hypothesis about what an operator wants."""

    kinds: Floats  # the wall weights, and then one for each floor type
    habits: Floats = field(default_factory=lambda: np.zeros(habits.HABITS))
    places: Floats | None = None  # [knot, channel], in the building that was taught


class Terrain:
    """All about a world and a robot that a cost depends on, but for the weights."""

    def __init__(
        self,
        world: World,
        briefing: Briefing,
        floor_names: Sequence[str],
        axis: complex | None,
        driven: Floats | None = None,
        caution: float = 0.0,
    ) -> None:
        """The last three are those of the taught building, if this world is one."""
        self.driven, self.caution = driven, caution
        self.roadmap = roadmap = Roadmap.of(world, briefing.wall_distance)
        self.permanent, self.floor_count = briefing.permanent, len(floor_names)
        self.kinds = kinds.kinds_of(roadmap, briefing, floor_names)
        self.fields = None if axis is None else Fields.of(roadmap, axis)
        self.hand_set = np.ones(len(roadmap), np.float32)
        if briefing.walls_known:
            self.hand_set = briefing.robot.wall_cost(roadmap.clearance)

    @cached_property
    def traffic(self) -> Floats | None:
        """The factor that recorded driving puts on each [node, direction], if there is any."""
        if self.driven is None or not len(self.driven):
            return None
        return np.exp(traffic.log_cost(self.roadmap, self.driven))

    def option(self, route: Floats, **terms: float) -> Option:
        """Measure a route, so that any weights give its cost without the map."""
        moves, metres = self.roadmap.crossings(route)
        nodes = moves // DIRECTIONS
        metres = metres * self.hand_set[nodes] + 1e-9
        if self.traffic is not None:
            metres *= self.traffic.ravel()[moves]
        if self.fields is not None:
            return Option(moves, metres, **terms)
        by_kind = np.bincount(self.kinds[nodes], metres)
        return Option(-1 - (met := np.flatnonzero(by_kind)), by_kind[met].astype(float), **terms)


@dataclass(frozen=True, eq=False)
class CostMap:
    """Costs are per metre, as [node, direction] of `roadmap`."""

    terrain: Terrain
    weights: Weights
    footing: Footing | None = None  # the fit leaves it out, or each accepted route would win by it

    @property
    def roadmap(self) -> Roadmap:
        """Where the robot can go."""
        return self.terrain.roadmap

    @cached_property
    def searched(self) -> Floats:
        """The cost, with one column only if direction does not matter."""
        log_cost = self._by_kind[self.terrain.kinds, None]
        if local := [each for each in (self._by_place, self._by_habit) if each is not None]:
            log_cost = log_cost + local[0]
        for each in local[1:]:
            log_cost += each
        # In place, since a large map's arrays take longer to allocate than to fill.
        cost = np.exp(np.clip(log_cost, *LOG_COST_RANGE, out=log_cost), out=log_cost)
        cost *= self.terrain.hand_set[:, None]
        return self._with_traffic(cost)

    @property
    def cost(self) -> Floats:
        """All that a move costs."""
        return np.broadcast_to(self.searched, (len(self.roadmap), DIRECTIONS))

    @cached_property
    def preference(self) -> Floats:
        """What floor types and places cost, without walls and habits. Untaught floor has 1."""
        open_floor = self.terrain.kinds // kinds.BANDS * kinds.BANDS + kinds.BANDS - 1
        log_cost = self._by_kind[open_floor, None] + np.zeros(DIRECTIONS, np.float32)
        by_place = 0 if self._by_place is None else self._by_place
        return self._with_traffic(np.exp(log_cost + by_place))

    @cached_property
    def doubt(self) -> Floats:
        """Each move's doubt, from 0 to the 1 of ground that nobody accepted or drove."""
        doubt = np.ones((len(self.roadmap), DIRECTIONS), np.float32)
        if self.footing:
            doubt -= self.footing.sure
        if (driven := self.terrain.driven) is not None and len(driven):
            doubt *= np.exp(-DRIVEN_TRUST * traffic.density(self.roadmap, driven))
        return doubt

    @cached_property
    def uncertainty(self) -> Floats:
        """Each node's doubt about its place, from 0 to 1 where no known route runs nearby."""
        known = spread(self.roadmap, 1 - self.doubt, NEARBY).max(axis=1)
        return np.asarray(np.exp(-known / 2))

    def route(self, start: Point, goal: Point) -> Floats:
        """Return the cheapest route, as rows of x and y."""
        return self.roadmap.route(self.searched, start, goal)

    def cost_of(self, option: Option) -> float:
        """Return a measured route's cost."""
        if self.terrain.fields is None:
            return float(np.exp(self._by_kind[-1 - option.places]) @ option.metres)
        nodes: Ints = option.places // DIRECTIONS
        fixed: Floats = self.terrain.hand_set[nodes]
        if self.terrain.traffic is not None:
            fixed = fixed * self.terrain.traffic.ravel()[option.places]
        return float(self.searched.ravel()[option.places] / fixed @ option.metres)

    @cached_property
    def without_traffic(self) -> CostMap:
        """The cost as the weights alone have it."""
        terrain = copy.copy(self.terrain)
        terrain.driven = terrain.traffic = None
        return replace(self, terrain=terrain)

    def with_kinds(self, weights: Floats) -> CostMap:
        """Return the cost with other weights for the kinds of place. The rest is not redone."""
        other = replace(self, weights=replace(self.weights, kinds=weights))
        vars(other).update(_by_place=self._by_place, _by_habit=self._by_habit)
        return other

    def _with_traffic(self, cost: Floats) -> Floats:
        return cost if self.terrain.traffic is None else cost * self.terrain.traffic

    @cached_property
    def _by_kind(self) -> Floats:
        log_cost = kinds.design(self.terrain.floor_count) @ self.weights.kinds
        return np.clip(log_cost, *LOG_COST_RANGE).astype(np.float32)

    @cached_property
    def _by_habit(self) -> Floats | None:
        if not (self.terrain.permanent and self.weights.habits.any()):
            return None
        table = habits.features(self.roadmap).reshape(-1, habits.HABITS)
        return (table @ self.weights.habits.astype(np.float32)).reshape(-1, DIRECTIONS)

    @cached_property
    def _by_place(self) -> Floats | None:
        fields, places = self.terrain.fields, self.weights.places
        if fields is None or places is None:
            return None
        log_cost = fields.log_cost(places)
        if self.footing is not None:
            log_cost += self.footing.log_cost
            # A fit raises a cost only as far as its routes need, so a dear place is likely dearer.
            log_cost += STEEPER * np.maximum(log_cost, -GOOD * self.terrain.caution)
        return log_cost
