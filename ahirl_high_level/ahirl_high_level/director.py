"""What teaching and driving share: one episode at a time, which an operator may set up."""

from abc import ABC, abstractmethod
from collections import deque
from concurrent.futures import Future
from dataclasses import replace

from ahirl_core.arrays import Floats, Point, Pose
from ahirl_core.errors import InputError
from ahirl_core.robots import heading
from ahirl_core.tasks import Outcome, Task
from ahirl_core.world import World
from ahirl_high_level.actions import Action, Look, Reset, RobotState, Steer, Steering, Wait
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.learner import Learner
from ahirl_high_level.pilot import Pilot
from ahirl_high_level.policy import Plan, Policy
from ahirl_high_level.vision.views import view_of

MEMORY = 500  # steps back that a correction may refer to


class Director(ABC):
    """Is told what happened, and answers what to do next. It blocks on nothing.

    A method that raises `InputError` has changed nothing that is stored.
    """

    def __init__(self, learner: Learner, briefing: Briefing, episode: int) -> None:
        self.briefing = briefing  # with the view of the last world that was seen
        self.learner = learner
        self.episode = episode  # the current one, or the last while there is none
        self.task: Task | None = None
        self.running = False
        self.plan: Future[Plan] | None = None
        self.moments: deque[RobotState] = deque(maxlen=MEMORY)
        self._pilot: Pilot | None = None
        self._action: Action | None = None
        self._finishing = False
        self._seen = ""  # that world's id

    @property
    def step(self) -> int:
        """The latest step that was observed."""
        return self.moments[-1].step if self.moments else 0

    def next(self) -> Action:
        """Return what to do. It is the same object until something happens."""
        action = self._action
        if action is None or (isinstance(action, Wait) and action.future.done()):
            action = self._action = self._decide()
        return action

    def observe(self, episode: int, step: int, qpos: Floats, qvel: Floats) -> None:
        """Take the ant's state after a reset or a step."""
        if episode != self.episode or not self.running or self.task is None:
            raise InputError(f"episode {episode} is not under way")
        self.task.robot.check_state(qpos, qvel)
        if step != (expected := self.moments[-1].step + 1 if self.moments else 0):
            raise InputError(f"the state is for step {step}, and step {expected} is next")
        self.moments.append(RobotState(step, qpos, qvel))
        self._action = None
        if outcome := self.task.outcome(qpos, step):
            self._end(outcome)

    def see(self, view: Floats) -> None:
        """Take the view of the world that was asked for."""
        if not isinstance(request := self._action, Look):
            raise InputError("no picture was asked for")
        view_of(request.world, view, self.learner.policy.result().sees)  # refuses another kind
        self.briefing = replace(self.briefing, view=view)
        self._seen, self._action = request.world.id, None

    def skip(self) -> None:
        """End the episode."""
        self._abandon()

    def finish(self) -> None:
        """End the run."""
        self._abandon()
        self._finishing, self._action = True, None

    def set_goal(self, goal: Point) -> None:
        """Start an episode from where the ant is to a new goal."""
        task = self._current_task()
        x, y, yaw = task.start
        if self.moments and not task.world.is_wall(self.moments[-1].position):
            (x, y), yaw = self.moments[-1].position, float(heading(self.moments[-1].qpos))
        self._set_up(Task.between(task.world, (x, y, yaw), goal, task.robot))

    def move_ant(self, pose: Pose) -> None:
        """Start an episode from a new place."""
        task = self._current_task()
        task.world.check_free(pose[:2], "the start")
        if task.world.clearance_at(pose[:2]) < (room := task.robot.radius):
            raise InputError(f"{task.robot.noun} needs {room} m from walls to stand")
        self._set_up(Task.between(task.world, pose, self._goal_after_move(task, pose), task.robot))

    @abstractmethod
    def _decide(self) -> Action: ...

    def _must_look(self, world: World, policy: Policy) -> bool:
        return bool(policy.sees) and self._seen != world.id

    def _goal_after_move(self, task: Task, pose: Pose) -> Point:
        return task.goal

    def _abandon(self) -> None:
        if self.running:
            self._end(Outcome.SKIPPED)

    def _set_up(self, task: Task) -> None:
        self._abandon()
        self._begin(task)

    def _begin(self, task: Task) -> None:
        self.episode += 1
        self.task, self.running = task, True
        self.moments.clear()
        self._replan()
        self._action = Reset(self.episode, task)

    def _end(self, outcome: Outcome) -> None:
        self.running, self._action = False, None

    def _replan(self) -> None:
        task, briefing = self._current_task(), self.briefing
        self.plan, self._pilot = (
            self.learner.then(lambda policy: self._make_plan(policy.briefed(briefing), task)),
            None,
        )

    def _make_plan(self, policy: Policy, task: Task) -> Plan:
        return policy.plan(task.world, task.goal)

    def _steer_alone(self, plan: Plan) -> Steer:
        self._pilot = self._pilot or Pilot(plan)
        now = self.moments[-1]
        subgoal = self._pilot.subgoal(now.step, now.qpos, now.qvel)
        return Steer(self.episode, now.step, subgoal, Steering.POLICY)

    def _current_task(self) -> Task:
        if self.task is None or self._finishing:
            raise InputError("no episode is under way")
        return self.task
