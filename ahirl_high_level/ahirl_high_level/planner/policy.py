"""The planner: a learned cost for each place and direction, and a search over it.

It follows Ratliff, Silver and Bagnell 2009, and Shivaswamy and Joachims 2015.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from ahirl_core.arrays import Array, Floats, Point
from ahirl_core.roadmap import Roadmap
from ahirl_core.seeds import stream
from ahirl_core.world import World
from ahirl_high_level.labels import Label
from ahirl_high_level.planner import habits, kinds, selection
from ahirl_high_level.planner.cost_map import CostMap, Terrain, Weights
from ahirl_high_level.planner.fields import Fields
from ahirl_high_level.planner.footing import Footing
from ahirl_high_level.planner.learning import Update
from ahirl_high_level.planner.memory import BEST, HIGH, LOW, MEAN, SPREAD, Memory
from ahirl_high_level.planner.places import axis_of
from ahirl_high_level.planner.plan import RoutePlan
from ahirl_high_level.policy import Policy

MEMBERS = 6
PLACE_DOUBT = 0.3  # of the prior's spread, by which the members differ on places
CLEAR_SIDE = 1.35  # times the other half's cost, from which a side counts as preferred
KEPT_SIDE = 0.8  # and the share of the known ground in corridors that must lie on it
SETTLED_AFTER, SETTLED_SURPRISES = 20, 1
FRESH = 10  # answers, for which one surprise may be the first sign of a new rule


class Recognition(NamedTuple):
    """Whether what was taught about places applies to a map, and a sentence that says so."""

    known: bool
    text: str  # empty if there is nothing to tell


class Planner(Policy):
    """The posterior over what an operator wants, and routes under its mean."""

    version = 6
    uses_velocity = False
    learns_routes = True

    def __init__(self, seed: int, state: Mapping[str, Array] | None = None) -> None:
        super().__init__(seed, state)
        self._latest: dict[object, CostMap] = {}  # briefed copies share it

    def untaught(self) -> Mapping[str, Array]:
        """Return the prior, whose mean adds nothing to the hand-set cost."""
        return Memory().pack()

    @cached_property
    def memory(self) -> Memory:
        """All that it has learned."""
        return Memory.unpack(self.state)

    def learn(self, labels: Sequence[Label]) -> Self:
        """Fit the weights to the new label and the recent ones."""
        memory = Update(self.memory, labels, self.seed).run()
        learned = type(self)(self.seed, memory.pack()).briefed(self.briefing)
        vars(learned)["memory"] = memory
        return learned

    def plan(self, world: World, goal: Point) -> RoutePlan:
        """Search the estimated cost."""
        costs, reach = self.cost_map(world), self.briefing.robot.steering_reach
        return RoutePlan(costs, goal, reach, partial(self._members, costs))

    def prepare(self, world: World) -> None:
        """Lay out a building's fields and habits, which its first label would wait for."""
        if self.briefing.permanent:
            roadmap = Roadmap.of(world, self.briefing.wall_distance)
            Fields.of(roadmap, axis_of(roadmap, self.memory.building(world)))
            habits.features(roadmap)

    def cost_map(self, world: World) -> CostMap:
        """Return the estimated cost on a world, in which clicks at random leave no trace."""
        told = self.briefing
        key = world.id, told.robot, told.walls_known, told.permanent
        if costs := self._latest.get(key):
            return costs
        memory = self.memory.with_floors(world.floor_names)
        building = memory.building(world) if told.permanent else None
        own = (complex(*building.axis), building.driven, building.caution) if building else (None,)
        terrain, trust = Terrain(world, told, memory.floor_names, *own), self._trust
        weights = Weights(kinds=trust * _expected(memory), habits=trust * memory.habits[BEST])
        costs = CostMap(terrain, weights)
        if building and terrain.fields:
            places = trust * building.at(terrain.fields.keys)[BEST]
            footing = Footing(terrain.roadmap, building.answered, building.caution)
            costs = CostMap(terrain, replace(weights, places=places), footing)
        self._latest.clear()
        self._latest[key] = costs
        return costs

    def disagreement(self, world: World, starts: Floats, goals: Floats) -> Floats:
        """Return how much is in doubt on each task's route, and on the routes like it."""
        return selection.scores(self.cost_map(world), starts, goals, self.memory.count)

    @property
    def settled(self) -> bool:
        """Whether nearly all of the latest answers were foreseen."""
        latest = self.memory.surprises[-SETTLED_AFTER:] if self.memory.evidence else ()
        few = sum(latest) <= SETTLED_SURPRISES and not any(latest[-FRESH:])
        return len(latest) == SETTLED_AFTER and few

    def floor_costs(self) -> dict[str, tuple[float, float, float]]:
        """Return each floor type's cost beside plain floor's, and a 90% interval."""
        table, trust = self.memory.kinds[:, kinds.WALL_WEIGHTS :], self._trust
        untaught = np.array([[0.0], [-1.645], [1.645]])
        weights = trust * table[[MEAN, LOW, HIGH]] + (1 - trust) * untaught
        weights[1:] = weights.min(axis=0), weights.max(axis=0)
        rows = np.exp(kinds.FLOOR_SPREAD * weights).T.tolist()
        return {name: tuple(row) for name, row in zip(self.memory.floor_names, rows, strict=True)}

    def side_preference(self) -> tuple[str, float]:
        """Return the side of a corridor to keep, or none, and how much dearer the other is.

        A few one-way lanes can pass for a side, so the known routes must have kept to it too.
        """
        weight = self._trust * self.memory.habits[BEST, habits.SIDE] * habits.SPREADS[habits.SIDE]
        if (factor := float(np.exp(2 * abs(weight)))) < CLEAR_SIDE or not self.memory.buildings:
            return "", 1.0
        told = replace(self.briefing, permanent=True, walls_known=True)
        costs = self.briefed(told).cost_map(self.memory.buildings[0].world)
        halves = -np.sign(weight) * habits.halves(costs.roadmap) * (1 - costs.doubt)
        if np.maximum(halves, 0).sum() < KEPT_SIDE * np.abs(halves).sum():
            return "", 1.0
        return "right" if weight > 0 else "left", factor

    def recognition(self, world: World) -> Recognition:
        """Tell whether a map is of a building whose places were taught."""
        if building := self.memory.building(world):
            changed = building.world.layout_id != world.layout_id
            text = "the map has changed, but it is of the building that was taught: its rules hold"
            return Recognition(True, text if changed else "")
        text = (
            "this is not a building that was taught: floor types, the side to keep and the "
            "distance from walls carry over, and areas, lanes and one-way aisles don't"
        )
        return Recognition(False, text if self.memory.buildings else "")

    @property
    def _trust(self) -> float:
        """The chance that the clicks follow any cost."""
        return float(expit(self.memory.trust))

    def _members(self, costs: CostMap) -> list[CostMap]:
        """Draw costs that the labels allow, in mirrored pairs."""
        rng, mean = stream(self.seed, "ensemble", self.memory.count), costs.weights
        table = self.memory.with_floors(costs.roadmap.world.floor_names).kinds
        members = []
        for _ in range(MEMBERS // 2):
            by_kind = table[SPREAD] * rng.standard_normal(len(mean.kinds))
            by_place = None
            if mean.places is not None:
                by_place = PLACE_DOUBT * rng.standard_normal(mean.places.shape, np.float32)
            for sign in (1, -1):
                places = (
                    None
                    if by_place is None or mean.places is None
                    else mean.places + sign * by_place
                )
                drawn = replace(mean, kinds=table[MEAN] + sign * by_kind, places=places)
                members.append(replace(costs, weights=drawn))
        return members


def _expected(memory: Memory) -> Floats:
    """Return the kinds' weights that give each floor type its mean cost, exp(mu + sigma^2 / 2).

    Crossing a floor that is dear loses more than going round one that is not. A floor that no
    label has met stays as plain floor.
    """
    mean, spread = memory.kinds[[MEAN, SPREAD]]
    met = (np.arange(len(mean)) >= kinds.WALL_WEIGHTS) & (memory.kinds[BEST] != 0)
    return np.asarray(mean + met * kinds.FLOOR_SPREAD * spread**2 / 2)
