"""What DAgger is told, and what it answers."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from ahirl_core.arrays import Floats, Point
from ahirl_core.tasks import Scenario, Task
from ahirl_core.world import World
from ahirl_high_level.labels import Kind
from ahirl_high_level.policy import Policy
from ahirl_high_level.senses import Senses


class Steering(StrEnum):
    """Whose subgoal the robot follows."""

    OPERATOR = "operator"
    POLICY = "policy"


@dataclass(frozen=True, eq=False)
class RobotState:
    """The robot at one step of an episode."""

    step: int
    qpos: Floats
    qvel: Floats
    senses: Senses = field(default_factory=Senses)

    @property
    def position(self) -> Point:
        """Where the robot is."""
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
    """Have the selector choose the next episode's task, and answer with `begin`."""

    episode: int
    deal: int  # how many episodes were generated before this one
    scenario: Scenario
    policy: Policy


@dataclass(frozen=True, eq=False)
class Reset:
    """Put the robot in the task's world, and answer with `observe`."""

    episode: int
    task: Task
    state: RobotState  # standing at the start, unless an episode is taken up where it was left


@dataclass(frozen=True, kw_only=True, eq=False)
class Ask:
    """Ask the operator, and answer with `click` or `skip`. It holds all that they see."""

    episode: int
    step: int  # about a whole route, it counts the routes shown in the episode
    world: World
    position: Point
    goal: Point
    proposal: Point  # where the policy expects a click; about a whole route, the goal
    route: Floats  # [point, xy], from the position to the proposal
    whole: bool = False  # the question is about the whole route, and not the next subgoal
    via: tuple[Point, ...] = ()  # the clicks that the whole route has had
    attempt: int = 0  # clicks that were refused for this request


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
