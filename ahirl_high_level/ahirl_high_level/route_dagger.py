"""DAgger over whole routes: nothing moves, and the operator bends a route until they accept it."""

import math
import uuid
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import Any

import numpy as np

from ahirl_core.arrays import Floats, Point, Pose
from ahirl_core.errors import InputError
from ahirl_core.tasks import Outcome, Task
from ahirl_core.worlds import Worlds
from ahirl_high_level import via
from ahirl_high_level.actions import Action, Click, Idle, RobotState, Steer, Steering, Wait
from ahirl_high_level.dagger import RECENT_EPISODES, Dagger, pose_of
from ahirl_high_level.director import standing
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.learner import Learner
from ahirl_high_level.policy import Plan, Policy
from ahirl_high_level.settings import Settings

ROUTES_KEPT = 60  # of a robot under way, on any of which a click still counts
PASSED = 1.0  # m from a click, within which a robot under way has been by way of it


@dataclass(frozen=True, eq=False)
class _Shown:
    state: RobotState
    route: Floats
    plan: Plan


class RouteDagger(Dagger):
    """A task is an episode, whose step counts the routes shown. It needs no simulator.

    A watch is an episode of its own, and so is the return from it. A task's labels all bear the
    number of its first episode.
    """

    def __init__(
        self,
        settings: Settings,
        worlds: Worlds,
        learner: Learner,
        *,
        deal: bool = True,
        simulated: bool = True,
        **limits: Any,
    ) -> None:
        """Without `deal`, only the operator gives tasks. Unless `simulated`, none is watched."""
        self._deals_tasks, self._simulated = deal, simulated
        self._watched: via.HeldRoute | None = None  # until its task is asked again
        self._shown: dict[int, _Shown] = {}  # by step, since the last label
        self._step, self._task_number, self._task_is_dealt = -1, -1, False
        self._driven: Floats | None = None  # the route that a real robot is on
        self._under_way, self._passed = False, ""  # the latter is a label's id
        super().__init__(settings, worlds, learner, **limits)

    @property
    def step(self) -> int:
        """The number of the route that is shown, or during a watch the robot's step."""
        return super().step if self._watched else max(self._step, 0)

    @property
    def moving(self) -> bool:
        """Whether a route is being watched."""
        return self.running and self._watched is not None

    def route(self) -> Floats:
        """Return what is left of the route that is watched, or else the policy's."""
        return self._watched.rest if self._watched else super().route()

    def recent(self) -> list[bool]:
        """Return whether each of the last tasks had its route accepted with no click."""
        answers = (label for label in reversed(self.learner.labels) if label.kind.is_answer)
        tasks = ([each.kind for each in task] for _, task in groupby(answers, lambda a: a.episode))
        closed = (kinds for kinds in tasks if not kinds[0].is_click)
        return [kinds == [Kind.ACCEPTED] for kinds in islice(closed, RECENT_EPISODES)][::-1]

    def verbs(self) -> set[str]:
        """Take clicks while a route is shown."""
        verbs = super().verbs()
        if self.moving:
            return verbs | {"stop"}
        if self.running and self._shown:
            return verbs | {"click"} | ({"watch"} if self._simulated else set())
        return verbs

    def click(self, click: Click) -> Label:
        """Store a click on a route that was shown, or accept that route."""
        shown = self._shown_at(click.episode, click.step)
        if click.kind is Kind.ACCEPTED:
            return self._answer(click.id, Kind.ACCEPTED, shown, click.operator)
        if not click.kind.is_click:
            raise InputError(f"a click can't be of kind '{click.kind}'")
        try:
            self.preview(click.episode, click.step, click.point)
        except InputError:
            self._count_refusal()
            raise
        kind = Kind.CORRECTION if self._under_way else Kind.ASKED
        return self._answer(click.id, kind, shown, click.operator, click.point)

    def preview(self, episode: int, step: int, point: Point) -> Floats:
        """Return a route that was shown, bent through a point."""
        shown = self._shown_at(episode, step)
        self._current_task().world.check_free(point, "the click")
        return shown.plan.route_via(shown.state.position, point)

    def skip(self, label_id: str = "", operator: str = "") -> None:
        """End the task. That is a label, unless the operator set it up and gave no click."""
        if self._watched or not self.running:
            self.stop()
        elif not (self._task_is_dealt or self._clicks()):
            self._abandon()
        elif not self._shown:
            raise InputError("the route is still being planned; skip it once it is shown")
        else:
            self._answer(label_id or uuid.uuid4().hex, Kind.SKIPPED, self._latest(), operator)

    def watch(self) -> None:
        """Drive the route that is shown. Nothing is learned from that."""
        if "watch" not in self.verbs():
            raise InputError("no route is shown" if self._simulated else "there is no simulator")
        route = self._latest().route
        task = self._current_task().with_time_for(route)
        self._return_to(task, self._task_number, via.HeldRoute(task, route, 0))

    def stop(self) -> None:
        """End a watch, if one is under way."""
        if self.moving:
            self._abandon()

    def follow(self, pose: Pose, goal: Point, route: Floats | None = None) -> None:
        """Show the route of a real robot from where it now is: its own, or else the policy's."""
        world, robot = self._worlds.fixed, self._worlds.robot
        if world is None or self._finishing:
            raise InputError("this run follows no robot: it is finished, or has no one map")
        if route is not None and len(route) < 2:
            raise InputError("a route needs two points")
        task = Task.between(world, pose, goal, robot)
        if self.running and not self._watched and self._current_task().goal == goal:
            self.task, self._first, self._action = task, standing(task), None
        else:
            self._set_up(task)
        self._under_way, self._driven = True, route
        if (clicks := self._clicks()) and math.dist(pose[:2], clicks[-1].point) <= PASSED:
            self._passed = clicks[-1].id

    def _decide(self) -> Action:
        if self._watched and self.running:
            now = self.now
            return Steer(
                self.episode, now.step, self._watched.toward(now.position), Steering.POLICY
            )
        if self._watched and not self._finishing:
            self._return_to(self._current_task(), self._task_number)
        if self.running and self._budget_spent():
            self._cut_short = True
            self._abandon()
            self.ending = ""
        if not self.running or self.plan is None:
            return self._next_episode()
        if not self.plan.done():
            return Wait(self.plan)
        plan, task, clicks = self.plan.result(), self._current_task(), self._clicks()
        points = () if clicks and clicks[-1].id == self._passed else [each.point for each in clicks]
        self._step += 1
        state, route = replace(self._first, step=self._step), self._driven
        if route is None:
            route = via.by_way_of(plan, state.qpos, state.qvel, points[-1] if points else None)
        self._shown[self._step] = _Shown(state, route, plan)
        self._shown.pop(self._step - ROUTES_KEPT, None)
        place = {"step": self._step, "position": state.position, "proposal": task.goal}
        return self._ask(**place, route=route, whole=True, via=tuple(points))

    def _deal(self, policy: Policy) -> Action:
        if self._deals_tasks:
            return super()._deal(policy)
        if self.task is None:  # so that viewers have a map
            task = self._worlds.task(self.settings.seed, 0, "teach")
            self._begin(replace(task, goal=task.start[:2]))
            self._abandon()
            self.ending = ""
        return Idle()

    def _clicks(self) -> list[Label]:
        """Return the clicks that the task has had."""
        clicks: list[Label] = []
        for label in reversed(self.learner.labels):
            if label.kind.is_click and label.episode == self._task_number:
                clicks.insert(0, label)
            elif label.kind.is_answer:
                break
        return clicks

    def _latest(self) -> _Shown:
        return self._shown[self._step]

    def _shown_at(self, episode: int, step: int) -> _Shown:
        if episode != self.episode or not self.running:
            raise InputError(f"the click came too late: episode {episode} is not under way")
        if self._watched:
            raise InputError("the route is being driven; stop watching to change it")
        if step not in self._shown:
            raise InputError("the click came too late: the route has changed")
        return self._shown[step]

    def _answer(
        self, label_id: str, kind: Kind, shown: _Shown, operator: str, point: Point | None = None
    ) -> Label:
        about = {"route": np.array(shown.route), "episode": self._task_number}
        point = point or self._current_task().goal
        self.learner.add(
            label := self._label(label_id, kind, point, shown.state, operator, **about)
        )
        self._relabelled(label, undone=False)
        return label

    def _relabelled(self, label: Label, *, undone: bool) -> None:
        """Show the label's task, unless the label closes it."""
        self._shown, self._driven = {}, None
        about_a_task = label.kind.is_answer and label.route is not None
        is_shown = self.running and label.episode == self._task_number
        if about_a_task and not (undone or label.kind.is_click):
            if is_shown:
                self._watched, accepted = None, label.kind is Kind.ACCEPTED
                self._end(Outcome.SUCCESS if accepted else Outcome.SKIPPED)
                self.ending = label.kind.value
        elif about_a_task and not is_shown and (task := self._task_of(label)):
            self._task_is_dealt = label.episode in self._deals
            self._return_to(task, label.episode)
            return
        self.stop()
        super()._relabelled(label, undone=undone)

    def _task_of(self, label: Label) -> Task | None:
        """Return a label's task, unless it was on another map or can't be done any more."""
        world = self._worlds.fixed or label.world
        if world.id != label.world.id or self._finishing:
            return None
        try:
            return Task.between(world, pose_of(label), label.goal, self._worlds.robot)
        except InputError:
            return None

    def _return_to(self, task: Task, number: int, watched: via.HeldRoute | None = None) -> None:
        """Begin an episode that belongs to an earlier one's task."""
        self._abandon()
        self._open(task, watched)
        self._task_number = number

    def _go_on_from(self, task: Task, label: Label, *, dealt: bool) -> None:
        self._begin(task, dealt=dealt)
        self._step = label.step

    def _departure(self) -> Pose:
        return self._current_task().start

    def _begin(self, task: Task, first: RobotState | None = None, *, dealt: bool = False) -> None:
        self._open(task, None, dealt=dealt)
        self._task_number, self._task_is_dealt = self.episode, dealt

    def _open(self, task: Task, watched: via.HeldRoute | None, *, dealt: bool = False) -> None:
        self._watched, self._shown, self._step = watched, {}, -1
        self._driven, self._under_way = None, False
        super()._begin(task, dealt=dealt)
