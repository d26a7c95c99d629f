"""Teaching from Python, with no ROS graph. It gives the labels that the graph gives."""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from numpy.typing import ArrayLike

from ahirl.options import Teach
from ahirl_active.selector import Selector
from ahirl_core.arrays import Point, as_numbers
from ahirl_core.errors import InputError, warn_once
from ahirl_core.threads import one_blas_thread
from ahirl_core.world import World
from ahirl_core.worlds import Worlds
from ahirl_high_level.actions import (
    Action,
    Ask,
    ChooseStart,
    Click,
    Finish,
    Look,
    Reset,
    Steer,
    Steering,
    Wait,
)
from ahirl_high_level.checkpoints import Checkpoints
from ahirl_high_level.daggers import dagger_for
from ahirl_high_level.labels import Kind
from ahirl_high_level.learner import Learner
from ahirl_high_level.policy import Policy
from ahirl_high_level.run import Run
from ahirl_high_level.settings import Settings
from ahirl_high_level.store import Store
from ahirl_high_level.vision.camera_sensor import CameraSensor
from ahirl_low_level.controller import Controller
from ahirl_operator.answers import Answerer
from ahirl_operator.scripted import ScriptedOperator
from ahirl_sim.physics import Physics

OPERATOR = "python"  # the name on the labels that a program gives
_OF_THE_GRAPH = {"viewer", "port", "namespace", "speed", "record"}


class Teacher:
    """Yields requests, each of which stays open until `click`, `accept` or `skip` answers it.

    It takes the flags of `ahirl teach` by name. With no `run` the labels stay in memory, `world`
    may be a `World`, and `learner` may hold labels to go on from.
    """

    def __init__(
        self,
        run: Path | str | None = None,
        *,
        operator: str | ScriptedOperator = "scripted",
        controller: Path | str | Controller = "",
        learner: Learner | None = None,
        **flags: Any,
    ) -> None:
        """`operator` gives the answers of `teach`."""
        world = flags.pop("world") if isinstance(flags.get("world"), World) else None
        if unused := flags.keys() & _OF_THE_GRAPH:
            raise InputError(f"{min(unused)} is for the ROS graph, and a Teacher starts none")
        if run is not None and (world or learner):
            raise InputError("a run folder needs its own labels, and a world that has a name")
        texts = {name: str(value) for name, value in flags.items() if isinstance(value, Path)}
        options = Teach.of(**flags | texts | ({"world": "a map in memory"} if world else {}))
        given = options.named()
        settings = Settings.of(**given) if run is None else Run.check_writable(Path(run), **given)
        robot = settings.robot_description()
        self.settings = settings
        self.worlds = Worlds(world, robot=robot) if world else settings.worlds()
        self._selector, self._camera = Selector(settings), CameraSensor.of(settings)
        if not isinstance(controller, Controller):
            controller = Controller.load(controller, robot)
        self._controller = controller
        rules = options.rules()
        if isinstance(operator, ScriptedOperator):
            self._answerer = Answerer.scripted(operator)
        else:
            self._answerer = Answerer.of(operator, settings, self.worlds, **rules)
        self.steps = 0  # of the simulation

        with ExitStack() as held:
            if run is not None:
                opened = held.enter_context(Run.write(run, **given))
                learner = Learner(opened.store, opened.checkpoints())
            self.learner = learner or Learner(Store(), Checkpoints(settings))
            held.callback(self.learner.close)
            limits = {"labels": options.labels, "episodes": options.episodes}
            self.dagger = dagger_for(settings, self.worlds, self.learner, **limits)
            self._held = held.pop_all()

    def __iter__(self) -> Iterator[Ask]:
        """Yield the open request, until the run has its labels or episodes."""
        while request := self.request():
            yield request

    @one_blas_thread
    def request(self) -> Ask | None:
        """Go on until the operator is asked, and return that request, or None at the end."""
        while not isinstance(action := self.dagger.next(), Ask | Finish):
            self.perform(action)
        return action if isinstance(action, Ask) else None

    def click(self, point: ArrayLike) -> None:
        """Answer that the robot should go by way of a point, given as x and y."""
        self._answer(Kind.ASKED, as_numbers(point, "the click"), OPERATOR)

    def accept(self) -> None:
        """Answer that the route, or the proposal, is right."""
        self._answer(Kind.ACCEPTED, (0.0, 0.0), OPERATOR)

    def skip(self) -> None:
        """Go on to another task. With `ask="route"` that is a label."""
        self._answer(Kind.SKIPPED, (0.0, 0.0), OPERATOR)

    def undo(self) -> None:
        """Take back the last label."""
        self.dagger.undo()

    def redo(self) -> None:
        """Restore the label that was last taken back."""
        self.dagger.redo()

    @property
    def policy(self) -> Policy:
        """The policy of the labels so far."""
        return self.learner.policy.result().briefed(self.dagger.briefing)

    @one_blas_thread
    def teach(self, *, labels: int | None = None, episodes: int | None = None) -> Policy:
        """Let the operator answer to the end, or pause at so many labels or episodes in all."""
        if labels is None and episodes is None and not self.dagger.has_limit:
            raise InputError("teaching would never end; give labels or episodes")
        while labels is None or self.learner.answers < labels:
            action = self.dagger.next()
            between = isinstance(action, ChooseStart)
            if isinstance(action, Finish) or (between and self.dagger.dealt == episodes):
                break
            self.perform(action)
        return self.policy

    def perform(self, action: Action) -> None:
        """Do what the graph's other nodes would do for one action."""
        dagger = self.dagger
        match action:
            case Look(world):
                if (view := self._camera.look(world)) is not None:
                    dagger.see(view)
            case ChooseStart():
                choice = self._selector.choose(action)
                dagger.begin(action.episode, choice.start, choice.goal)
                if dagger.building:
                    warn_once(dagger.building)
            case Reset(episode, task, state):
                self._world = task.world
                self._physics.reset(0, task.world, state.qpos)
                self._physics.qvel[0] = state.qvel
                self._observe(episode, state.step)
            case Steer(episode, step, subgoal, by):
                physics, by_operator = self._physics, by is Steering.OPERATOR
                now = [self._world], physics.qpos, physics.qvel, [subgoal]
                physics.step(self._controller.actions(*now, by_operator=by_operator))
                self.steps += 1
                self._observe(episode, step + 1)
            case Ask():
                answer = self._answerer.answer(action)
                try:
                    self._answer(*answer, self._answerer.name)
                except InputError:
                    if dagger.next() is action:  # not a badly aimed click, so another won't help
                        raise
            case Wait(future):
                future.result()

    def close(self) -> None:
        """Save the fit under way, and release the run."""
        self._held.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _physics(self) -> Physics:
        return Physics(self.worlds.robot)

    def _observe(self, episode: int, step: int) -> None:
        self.dagger.observe(
            episode, step, self._physics.qpos[0].copy(), self._physics.qvel[0].copy()
        )

    def _answer(self, kind: Kind, point: Point, operator: str) -> None:
        if not isinstance(request := self.dagger.next(), Ask):
            raise InputError("no request is open; take the next one first")
        label_id, about = uuid.uuid4().hex, {"episode": request.episode, "step": request.step}
        if kind is Kind.SKIPPED:
            self.dagger.skip(label_id, operator)
        else:
            self.dagger.click(
                Click(id=label_id, point=point, kind=kind, operator=operator, **about)
            )
