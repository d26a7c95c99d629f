"""What teaching and driving share: one episode at a time, which an operator may set up."""

import math
from abc import ABC, abstractmethod
from collections import deque
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

import numpy as np

from ahirl_core.arrays import Floats, Point, Pose
from ahirl_core.errors import InputError
from ahirl_core.robots import heading
from ahirl_core.tasks import Outcome, Task
from ahirl_core.world import World
from ahirl_high_level.actions import Action, Look, Reset, RobotState, Steer, Steering, Wait
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.learner import Learner
from ahirl_high_level.pilot import Pilot, route_from, with_time_for_plan
from ahirl_high_level.planner.policy import Planner
from ahirl_high_level.policy import Plan, Policy
from ahirl_high_level.vision.views import view_of

MEMORY = 500  # steps back that a correction may refer to


class Director(ABC):
    """Is told what happened, and answers what to do next. It blocks on nothing.

    A method that raises `InputError` has changed nothing that is stored.
    """

    def __init__(self, learner: Learner, briefing: Briefing, episode: int) -> None:
        self.learner = learner
        self.briefing = briefing  # with the view of the last world that was seen
        self.episode = episode  # the current one, or the last while there is none
        self.task: Task | None = None
        self.running = False
        self.ending = ""  # how the episode ended, as in ahirl_msgs/Status
        self.plan: Future[Plan] | None = None
        self.moments: deque[RobotState] = deque(maxlen=MEMORY)
        self._first = RobotState(0, np.zeros(0), np.zeros(0))  # the state that the episode began in
        self._pilot: Pilot | None = None
        self._action: Action | None = None
        self._finishing = False
        self._seen = ""  # the id of the world that was last seen
        self._recognised: tuple[Future[Policy] | None, str] = None, ""

    @property
    def now(self) -> RobotState:
        """The latest state that was observed, or else the one that the episode begins in."""
        return self.moments[-1] if self.moments else self._first

    @property
    def step(self) -> int:
        """The episode's latest step."""
        return self.now.step

    @property
    def moving(self) -> bool:
        """Whether the simulator's states are awaited."""
        return self.running

    @property
    def building(self) -> str:
        """What there is to say about whether this is the building that was taught."""
        fit, (last_fit, text) = self.learner.policy, self._recognised
        if self.task and self.briefing.permanent and fit.done() and fit is not last_fit:
            policy = fit.result()
            text = policy.recognition(self.task.world).text if isinstance(policy, Planner) else ""
            self._recognised = fit, text
        return text

    def route(self) -> Floats:
        """Return the way that the robot means to go from where it is. It waits for the plan."""
        now = self.now
        if self.plan is None:
            raise InputError("no episode is under way")
        return self.plan.result().sensing(now.senses).route(now.qpos, now.qvel)

    def verbs(self) -> set[str]:
        """Return what the operator can do now, by the names in ahirl_msgs/Status."""
        if self._finishing:
            return set()
        if (task := self.task) is None:
            return {"finish"}
        verbs = {"finish", "start", "goal"}
        verbs |= {"swap"} if task.goal != task.start[:2] else set()
        return verbs | ({"skip"} if self.running else set())

    def next(self) -> Action:
        """Return what to do. It is the same object until something happens."""
        action = self._action
        if action is None or (isinstance(action, Wait) and action.future.done()):
            action = self._action = self._decide()
        return action

    def observe(
        self, episode: int, step: int, qpos: Floats, qvel: Floats, scan: Floats | None = None
    ) -> None:
        """Take the robot's state after a reset or a step."""
        if episode != self.episode or not self.moving or self.task is None:
            raise InputError(f"episode {episode} is not under way")
        self.task.robot.check_state(qpos, qvel)
        if step != (expected := self.now.step + bool(self.moments)):
            raise InputError(f"the state is for step {step}, and step {expected} is next")
        senses = self.now.senses.at((qpos.item(0), qpos.item(1)), scan)
        self.moments.append(RobotState(step, qpos, qvel, senses))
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

    def skip(self, label_id: str = "", operator: str = "") -> None:
        """End the episode. Where that is a label, it gets this id and operator."""
        self._abandon()

    def finish(self) -> None:
        """End the run."""
        self._abandon()
        self._finishing, self._action = True, None

    def set_goal(self, goal: Point) -> None:
        """Start an episode from where the robot is to a new goal."""
        self._set_up(self._task_between(self._departure(), goal))

    def set_start(self, pose: Pose) -> None:
        """Start an episode from a new place."""
        self._check_room(pose)
        self._set_up(self._task_between(pose, self._current_task().goal))

    def swap(self) -> None:
        """Start an episode that leads back from the goal to the start."""
        task = self._current_task()
        (x, y, _), (to_x, to_y) = task.start, task.goal
        pose = to_x, to_y, math.atan2(y - to_y, x - to_x)
        self._check_room(pose)
        self._set_up(self._task_between(pose, (x, y)))

    @abstractmethod
    def _decide(self) -> Action: ...

    def _must_look(self, world: World, policy: Policy) -> bool:
        return bool(policy.sees) and self._seen != world.id

    def _departure(self) -> Pose:
        """Return where the robot sets out from for a new goal."""
        task, now = self._current_task(), self.now
        if task.world.clearance_at(now.position) <= task.robot.touch:
            return task.start
        return *now.position, float(heading(now.qpos))

    def _check_room(self, pose: Pose) -> None:
        task = self._current_task()
        task.world.check_free(pose[:2], "the start")
        room = max(task.robot.radius, task.robot.touch + 0.05)  # to turn without touching
        if task.world.clearance_at(pose[:2]) < room:
            raise InputError(f"{task.robot.noun} needs {room:.3g} m from walls to stand")

    def _task_between(self, start: Pose, goal: Point) -> Task:
        task = self._current_task()
        if math.dist(start[:2], goal) <= (least := 2 * task.robot.success_radius):
            raise InputError(f"the start and the goal must be more than {least:g} m apart")
        return Task.between(task.world, start, goal, task.robot)

    def _abandon(self) -> None:
        if self.running:
            self._end(Outcome.SKIPPED)

    def _set_up(self, task: Task) -> None:
        self._abandon()
        self._begin(task)

    def _begin(self, task: Task, first: RobotState | None = None) -> None:
        self.episode += 1
        self.task, self.running, self.ending = task, True, ""
        self._first = first or standing(task)
        self.moments.clear()
        self._replan()
        self._action = Reset(self.episode, task, self._first) if self.moving else None

    def _end(self, outcome: Outcome) -> None:
        self.running, self.ending, self._action = False, outcome.name.lower(), None

    def _replan(self) -> None:
        task, briefing = self._current_task(), self.briefing
        self.plan, self._pilot = self.learner.then(partial(_searched_plan, task, briefing)), None

    def _steer_alone(self, plan: Plan) -> Steer:
        now, task = self.now, self._current_task()
        if self._pilot is None:
            self._pilot, self.task = Pilot(plan), with_time_for_plan(task, plan)
        subgoal = self._pilot.subgoal(now.step, now.qpos, now.qvel, now.senses)
        return Steer(self.episode, now.step, subgoal, Steering.POLICY)

    def _current_task(self) -> Task:
        if self.task is None or self._finishing:
            raise InputError("no episode is under way")
        return self.task


def standing(task: Task) -> RobotState:
    """Return the state of the robot at rest at a task's start."""
    return RobotState(0, task.robot.standing(task.start), np.zeros(task.robot.nv))


def _searched_plan(task: Task, briefing: Briefing, policy: Policy) -> Plan:
    """Plans search on demand. Do that on the learner's thread, where it stalls no display."""
    plan = policy.briefed(briefing).plan(task.world, task.goal)
    route_from(plan, task.robot, task.start)
    return plan
