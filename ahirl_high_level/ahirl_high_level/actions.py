"""What DAgger is told, and what it answers."""

from concurrent.futures import Future
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ahirl_core.arrays import Floats, Point
from ahirl_core.tasks import Scenario, Task
from ahirl_core.world import World
from ahirl_high_level.labels import Kind
from ahirl_high_level.policy import Policy


class Steering(StrEnum):
    """Whose subgoal the ant follows."""

    OPERATOR = "operator"
    POLICY = "policy"


@dataclass(frozen=True, eq=False)
class RobotState:
    """The ant at one step of an episode."""

    step: int
    qpos: Floats
    qvel: Floats

    @property
    def position(self) -> Point:
        """Where the ant is."""
        return self.qpos.item(0), self.qpos.item(1)


@dataclass(frozen=True, kw_only=True)
class Click:
    """An operator's gesture, tied to the state that they saw."""

    id: str
    episode: int
    step: int
    point: Point
    kind: Kind
    operator: str = ""


@dataclass(frozen=True, eq=False)
class Look:
    """Have a picture of the empty maze encoded, and answer with `see`."""

    world: World


@dataclass(frozen=True, eq=False)
class ChooseStart:
    """Have the selector choose where the next episode starts, and answer with `begin`."""

    episode: int
    deal: int  # how many mazes were dealt before this one
    scenario: Scenario
    policy: Policy


@dataclass(frozen=True, eq=False)
class Reset:
    """Put the ant at the task's start, and answer with `observe`."""

    episode: int
    task: Task


@dataclass(frozen=True, eq=False)
class Ask:
    """Ask the operator, and answer with `click`."""

    episode: int
    moment: RobotState
    proposal: Point
    attempt: int  # clicks that were refused for this request


@dataclass(frozen=True, eq=False)
class Steer:
    """Walk one step toward the subgoal, and answer with `observe`."""

    episode: int
    step: int
    subgoal: Point
    by: Steering


@dataclass(frozen=True, eq=False)
class Wait:
    """Call `next` again when the future is done."""

    future: Future[Any]


@dataclass(frozen=True)
class Idle:
    """Nothing happens until the operator acts."""


@dataclass(frozen=True)
class Finish:
    """The run is over, and its policy is saved."""


Action = Look | ChooseStart | Reset | Ask | Steer | Wait | Idle | Finish
