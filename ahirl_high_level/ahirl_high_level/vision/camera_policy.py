"""The learned-cost planner on what the spatial autoencoder sees, with no map and no floor types.

The autoencoder sorts places into materials, and can't say which is wall. So one planner is
taught for each guess, and the one that explains the clicks best steers.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from ahirl_core.arrays import Array, Point
from ahirl_core.world import World
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.labels import Label
from ahirl_high_level.planner.learning import BLOCK, SUBGOAL_WINDOW
from ahirl_high_level.planner.policy import Planner
from ahirl_high_level.policy import Plan, Policy
from ahirl_high_level.vision.views import MATERIALS, view_of

GIVEN_UP = 20.0  # log odds behind the best guess, from which one is no longer taught
_NAMES = tuple(f"material {number}" for number in range(1, MATERIALS))


class CameraPolicy(Policy):
    """Its state is that of each planner, under the number of its guess."""

    sees = "materials"
    uses_velocity = False
    version = Planner.version

    def untaught(self) -> Mapping[str, Array]:
        """Return an untaught planner for each material."""
        return _pack([Planner(self.seed)] * MATERIALS)

    def learn(self, labels: Sequence[Label]) -> Self:
        """Teach each guess that is still in the running."""
        planners, odds = list(self._planners), self._odds
        for wall in np.flatnonzero(odds > odds.max() - GIVEN_UP).tolist():
            planners[wall] = planners[wall].learn(_Perceived(labels, wall))
        return type(self)(self.seed, _pack(planners))

    def plan(self, world: World, goal: Point) -> Plan:
        """Search the best guess's cost."""
        wall = int(self._odds.argmax())
        return (
            self._planners[wall]
            .briefed(_guessing(self.briefing))
            .plan(_perceived(world, self.briefing, wall), goal)
        )

    @cached_property
    def _planners(self) -> list[Planner]:
        states: list[dict[str, Array]] = [{} for _ in range(MATERIALS)]
        for key, value in self.state.items():
            wall, _, name = key.partition(" ")
            states[int(wall)][name] = value
        return [Planner(self.seed, state) for state in states]

    @property
    def _odds(self) -> Array:
        """A guess that has missed a click is out for good."""
        taught = np.array([planner.memory.count for planner in self._planners])
        odds = [planner.memory.log_odds for planner in self._planners]
        return np.where(taught == taught.max(), odds, -np.inf)


@dataclass(frozen=True, kw_only=True, eq=False)
class _PerceivedLabel(Label):
    """Its walls are a guess, so a click may lie anywhere."""

    def __post_init__(self) -> None:
        pass


@dataclass(frozen=True)
class _Perceived(Sequence[Label]):
    """The labels as one guess has them, each worked out only if it is read."""

    labels: Sequence[Label]
    wall: int

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [_perceived_label(label, self.wall) for label in self.labels[index]]
        return _perceived_label(self.labels[index], self.wall)


@lru_cache(maxsize=MATERIALS * (SUBGOAL_WINDOW + BLOCK))
def _perceived_label(label: Label, wall: int) -> Label:
    return replace(
        _PerceivedLabel(**vars(label)),
        briefing=_guessing(label.briefing),
        world=_perceived(label.world, label.briefing, wall),
    )


@lru_cache(maxsize=2 * MATERIALS)
def _perceived(world: World, briefing: Briefing, wall: int) -> World:
    world = world.coarse
    seen = view_of(world, briefing.view, CameraPolicy.sees)[::-1].clip(0, MATERIALS - 1)
    sides = zip(world.walls.shape, seen.shape, strict=True)
    picks = (((np.arange(cells) + 0.5) * count / cells).astype(int) for cells, count in sides)
    materials = seen[np.ix_(*picks)].astype(np.uint8)
    return World(materials == wall, world.cell, world.origin, materials, _NAMES)


def _guessing(briefing: Briefing) -> Briefing:
    return replace(briefing, walls_known=False, permanent=False)


def _pack(planners: Sequence[Planner]) -> dict[str, Array]:
    return {
        f"{wall} {name}": value
        for wall, planner in enumerate(planners)
        for name, value in planner.state.items()
    }
