"""A label: the subgoal that an operator chose, with all that they could see."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ahirl_core.arrays import Floats, Point
from ahirl_core.errors import InputError
from ahirl_core.world import World
from ahirl_sim import ant


class Kind(StrEnum):
    """How a label came about."""

    ASKED = "asked"  # a click in answer to a request
    ACCEPTED = "accepted"  # the policy's proposal, as it was
    CORRECTION = "correction"  # a click that nobody asked for


@dataclass(frozen=True, kw_only=True, eq=False)
class Label:
    """Enough to learn from with nothing else at hand."""

    id: str  # the same in every run and bag that holds this label
    episode: int
    step: int
    world: World
    goal: Point
    qpos: Floats
    qvel: Floats
    point: Point
    kind: Kind
    time: float  # s since 1970
    response_time: float  # s since the request; 0 for a correction
    operator: str = ""
    participant: str = ""

    def __post_init__(self) -> None:
        ant.check_state(self.qpos, self.qvel)
        self.world.check_free(self.point, "the click")
        if not np.isfinite([*self.goal, self.time, self.response_time]).all():
            raise InputError("a label's goal and times must be finite")

    def could_click(self, point: Point) -> bool:
        """Tell whether a click there would have been taken."""
        return not self.world.is_wall(point)

    @property
    def position(self) -> Point:
        """Where the ant was."""
        return self.qpos.item(0), self.qpos.item(1)
