"""Teaching with a scripted operator and no ROS graph. It gives the labels that the graph gives."""

import uuid

from ahirl_active.selector import Selector
from ahirl_core.errors import InputError
from ahirl_high_level.actions import (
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
from ahirl_high_level.dagger import Dagger
from ahirl_high_level.labels import Kind
from ahirl_high_level.learner import Learner
from ahirl_high_level.policy import Policy
from ahirl_high_level.settings import Settings
from ahirl_high_level.store import Store
from ahirl_high_level.vision.camera_sensor import CameraSensor
from ahirl_low_level.controller import Controller
from ahirl_operator.scripted import ScriptedOperator
from ahirl_sim.physics import Physics


class Lesson:
    """One scripted operator teaching one policy, in memory unless given a learner."""

    def __init__(
        self,
        settings: Settings,
        operator: ScriptedOperator,
        controller: Controller,
        *,
        labels: int | None = None,
        episodes: int | None = None,
        learner: Learner | None = None,
    ) -> None:
        self.worlds = settings.worlds()
        self.learner = learner or Learner(Store(), Checkpoints(settings))
        self.dagger = Dagger(settings, self.worlds, self.learner, labels=labels, episodes=episodes)
        self._selector, self._operator, self._controller = Selector(settings), operator, controller
        self._ants, self._eye = Physics(self.worlds.robot), CameraSensor.of(settings)
        self.steps = 0

    def teach(self, *, labels: int | None = None, episodes: int | None = None) -> Policy:
        """Teach to the end, or pause at so many labels or episodes. Return the policy so far."""
        while len(self.learner.labels) != labels:
            action = self.dagger.next()
            paused = isinstance(action, ChooseStart) and action.deal == episodes
            if paused or isinstance(action, Finish):
                break
            self.perform(action)
        return self.learner.policy.result()

    def perform(self, action: object) -> None:
        """Do what the graph's nodes would do for one action."""
        dagger, ants = self.dagger, self._ants
        match action:
            case Look(world):
                if (view := self._eye.look(world)) is not None:
                    dagger.see(view)
            case ChooseStart():
                dagger.begin(action.episode, self._selector.choose(action).start)
            case Reset(episode, task):
                self._task = task
                ants.reset(0, task.world, task.robot.standing(task.start))
                dagger.observe(episode, 0, ants.qpos[0].copy(), ants.qvel[0].copy())
            case Steer(episode, step, subgoal, by):
                state = [self._task.world], ants.qpos, ants.qvel, [subgoal]
                ants.step(self._controller.actions(*state, by_operator=by is Steering.OPERATOR))
                self.steps += 1
                dagger.observe(episode, step + 1, ants.qpos[0].copy(), ants.qvel[0].copy())
            case Ask(episode, moment, _, attempt):
                task, step = self._task, moment.step
                point = self._operator.click(
                    task.world, task.goal, moment.position, episode, step, attempt
                )
                click = Click(
                    id=uuid.uuid4().hex,
                    episode=episode,
                    step=step,
                    point=point,
                    kind=Kind.ASKED,
                    operator=self._operator.name,
                )
                try:
                    dagger.click(click)
                except InputError:
                    if dagger.next() is action:  # not a badly aimed click, so another won't help
                        raise
            case Wait(future):
                future.result()
