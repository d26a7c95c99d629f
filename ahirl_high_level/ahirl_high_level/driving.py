"""Driving: the taught policy goes to the goals that it is given, and nothing is stored."""

from itertools import count

from ahirl_core.arrays import Pose
from ahirl_core.tasks import Outcome, Task
from ahirl_core.worlds import Worlds
from ahirl_high_level.actions import Action, Finish, Idle, Look, Wait
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.director import Director
from ahirl_high_level.learner import Learner


class Driving(Director):
    """A robot with no goal has its own position as the goal."""

    def __init__(self, learner: Learner, worlds: Worlds, briefing: Briefing, seed: int) -> None:
        super().__init__(learner, briefing, episode=-1)
        self._tasks = (worlds.task(seed, number, "test") for number in count())
        self.skip()

    def verbs(self) -> set[str]:
        """Offer another place at any time."""
        verbs = super().verbs()
        return verbs | {"skip"} if verbs else verbs

    def set_start(self, pose: Pose) -> None:
        """Move the robot, which then has no goal."""
        self._check_room(pose)
        self._stand_at(self._current_task(), pose)

    def skip(self, label_id: str = "", operator: str = "") -> None:
        """Go on to another unseen maze, or to another place on a map."""
        self._abandon()
        self._upcoming: Task | None = next(self._tasks)
        self._action = None

    def _decide(self) -> Action:
        if self._finishing:
            return Finish()
        if self._upcoming:
            return self._enter(self._upcoming)
        if not self.running or self.plan is None:
            return Idle()
        return self._steer_alone(self.plan.result()) if self.plan.done() else Wait(self.plan)

    def _enter(self, task: Task) -> Action:
        if not self.learner.policy.done():
            return Wait(self.learner.policy)
        if self._must_look(task.world, self.learner.policy.result()):
            return Look(task.world)
        self._stand_at(task, task.start)
        return self.next()

    def _stand_at(self, task: Task, pose: Pose) -> None:
        self._set_up(Task.between(task.world, pose, pose[:2], task.robot))

    def _set_up(self, task: Task) -> None:
        self._upcoming = None
        super()._set_up(task)

    def _end(self, outcome: Outcome) -> None:
        super()._end(outcome)
        if self.task is None or self.task.goal == self.task.start[:2]:
            self.ending = ""
