"""What a high-level policy must offer."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

import numpy as np

from ahirl_core.arrays import Array, Floats, Point
from ahirl_core.world import World
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.labels import Label
from ahirl_high_level.senses import Senses


class Plan(ABC):
    """A policy applied to one world and goal. Methods in the plural take a row for each robot."""

    renewal: ClassVar[int] = 3  # steps after which the policy renews its own subgoal

    def sensing(self, senses: Senses) -> Self:
        """Return the plan for one robot that senses and remembers this. Most plans need neither."""
        return self

    @abstractmethod
    def proposals(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return where the policy expects the operator to click."""

    def votes(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return the proposals of each member of the ensemble, if any, as [member, robot, xy]."""
        return self.proposals(qpos, qvel)[None]

    def subgoal(self, qpos: Floats, qvel: Floats) -> Point:
        """Return the subgoal that the policy steers one robot by."""
        x, y = self.proposals(qpos[None], qvel[None])[0].tolist()
        return x, y

    def doubts(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return how unsure the policy is. From 1 up, it is worth a click."""
        return np.asarray(np.sqrt(self.votes(qpos, qvel).var(axis=0).sum(axis=1)) / 0.5)

    def route(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return the way that the policy means to go, for display."""
        return np.array([qpos[:2], self.subgoal(qpos, qvel)])

    def route_via(self, start: Point, point: Point) -> Floats:
        """Return the way that the policy would go if it had to pass `point`."""
        return np.array([start, point])

    def cost(self) -> Floats | None:
        """Return the learned cost per metre on the cells of `world.coarse`, if there is one."""
        return None


class Policy(ABC):
    """Immutable. A policy is a function of its seed and of the labels in their order."""

    version: ClassVar[int] = 1  # raise it to have stored policies fitted again
    sees: ClassVar[str] = ""  # the kind of `briefing.view` that it reads in place of the map
    scans: ClassVar[bool] = False  # it reads the lidar
    uses_velocity: ClassVar[bool] = True
    learns_routes: ClassVar[bool] = False  # from labels that are about a whole route
    briefing = Briefing()

    def __init__(self, seed: int, state: Mapping[str, Array] | None = None) -> None:
        """Make the untaught policy, or the one whose `state` this is."""
        self.seed = seed
        self.state: Mapping[str, Array] = self.untaught() if state is None else state

    @abstractmethod
    def untaught(self) -> Mapping[str, Array]:
        """Return the state before any label."""

    @abstractmethod
    def learn(self, labels: Sequence[Label]) -> Self:
        """Return the policy that also knows the last of `labels`, with bounded work."""

    @abstractmethod
    def plan(self, world: World, goal: Point) -> Plan:
        """Apply the policy to a world and a goal."""

    def prepare(self, world: World) -> None:  # noqa: B027
        """Work out, while the operator thinks, what learning will need to know of a world."""

    def briefed(self, briefing: Briefing) -> Self:
        """Return the policy for a robot, and for what it is told about the world."""
        policy = copy.copy(self)
        policy.briefing = briefing
        return policy

    @property
    def settled(self) -> bool:
        """Whether further clicks have stopped helping. A policy that can't tell says no."""
        return False

    def disagreement(self, world: World, starts: Floats, goals: Floats) -> Floats:
        """Return how much asking about each task would teach, for rows of x and y."""
        return np.zeros(len(starts))
