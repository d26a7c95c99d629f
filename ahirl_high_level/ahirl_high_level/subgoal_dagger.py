"""DAgger as in the paper: the robot moves, and the operator is asked for its next subgoal."""

from collections import deque
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

import numpy as np

from ahirl_core.arrays import Floats, Point
from ahirl_core.errors import InputError
from ahirl_core.seeds import stream
from ahirl_core.tasks import Outcome, Task
from ahirl_core.worlds import Worlds
from ahirl_high_level import via
from ahirl_high_level.actions import Action, Ask, Click, RobotState, Steer, Steering, Wait
from ahirl_high_level.dagger import RECENT_EPISODES, Dagger, last_round
from ahirl_high_level.director import standing
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.learner import Learner
from ahirl_high_level.pilot import HeldSubgoal
from ahirl_high_level.policy import Plan
from ahirl_high_level.senses import Senses
from ahirl_high_level.settings import Settings
from ahirl_sim import lidar


def beta(episodes: int) -> float:
    """Return the chance that the robot follows the operator: each round divides it by 1.05."""
    return float(1.05 ** -max(0, last_round(episodes) // 5 - 1))


class SubgoalDagger(Dagger):
    """Asks at every subgoal with `--ask always`, and where the policy doubts with `unsure`."""

    def __init__(self, settings: Settings, worlds: Worlds, learner: Learner, **limits: Any) -> None:
        ended = (each.outcome for each in learner.store.episodes())
        judged = (each for each in ended if each not in (Outcome.SKIPPED, Outcome.RUNNING))
        self._outcomes: deque[Outcome] = deque(judged, maxlen=RECENT_EPISODES)
        self._leg: HeldSubgoal | via.HeldRoute | None = None
        self._far_click: Point | None = None  # whose route waits for the fit
        self._labelled_step, self._steering = -1, Steering.POLICY
        self._proposal = (0.0, 0.0)  # the policy's own, even if that is in a wall
        self._doubts: Future[Floats] | None = None  # the plan's first, which are slow
        super().__init__(settings, worlds, learner, **limits)

    @property
    def beta(self) -> float:
        """The chance that the robot follows an answer. With `unsure` it always does."""
        return beta(self.dealt - self.running) if self.settings.ask == "always" else 1.0

    def recent(self) -> list[bool]:
        """Return whether each of the last episodes reached its goal."""
        return [outcome is Outcome.SUCCESS for outcome in self._outcomes]

    def verbs(self) -> set[str]:
        """Take a click at any moment of an episode."""
        verbs = super().verbs()
        return verbs | {"click"} if self.running and not self._budget_spent() else verbs

    def click(self, click: Click) -> Label:
        """Store a click as a label, and go by way of it."""
        state, request = self._moment_of(click)
        kind = click.kind if not request or click.kind is Kind.ACCEPTED else Kind.ASKED
        point = request.proposal if request and kind is Kind.ACCEPTED else click.point
        if (scan := state.senses.scan) is None:
            scan = lidar.scan(self._current_task().world, state.qpos)
        senses = {"scan": scan, "trail": state.senses.trail_from(state.position)}
        try:
            label = self._label(click.id, kind, point, state, click.operator, **senses)
        except InputError:
            if request:
                self._count_refusal()
            raise
        self.learner.add(label)
        self._follow(label, self._proposal if self._is_overruled(label) else None)
        self._replan()
        self._action = None
        return label

    def preview(self, episode: int, step: int, point: Point) -> Floats:
        """Return the route from where the robot now is."""
        if episode != self.episode or "click" not in self.verbs() or self.plan is None:
            raise InputError(f"episode {episode} takes no more clicks")
        self._current_task().world.check_free(point, "the click")
        if not self.plan.done():
            raise InputError("the last label is still being learned")
        return self.plan.result().route_via(self.now.position, point)

    def _decide(self) -> Action:
        if not self.running or self.plan is None:
            return self._next_episode()
        now, task = self.now, self._current_task()
        if self._far_click:
            if not self.plan.done():
                return Wait(self.plan)
            self._leg = via.way_to(
                self.plan.result(), task, now.position, self._far_click, now.step
            )
            self._far_click = None
        if self._leg and not self._leg.is_over(now.position, now.step):
            return Steer(self.episode, now.step, self._leg.toward(now.position), self._steering)
        self._leg = None
        if not self.plan.done():
            return Wait(self.plan)
        if self._doubts and self._labelled_step >= 0 and not self._doubts.done():
            return Wait(self._doubts)
        plan = self.plan.result()
        if not self._cut_short and self._should_ask(plan.sensing(now.senses), now):
            self._cut_short = self._budget_spent()
            if not self._cut_short:
                self._proposal = _proposal(plan, now)
                shown = via.on_floor(task, self._proposal)
                line = np.array([now.position, shown])
                return self._ask(step=now.step, position=now.position, proposal=shown, route=line)
        return self._steer_alone(plan)

    def _should_ask(self, plan: Plan, now: RobotState) -> bool:
        if self.settings.ask == "always" or self._labelled_step < 0:
            return True
        if self._pilot and not self._pilot.is_due(now.step):
            return False
        return bool(plan.doubts(now.qpos[None], now.qvel[None])[0] >= 1)

    def _is_overruled(self, label: Label) -> bool:
        """Toss the coin by which the robot follows the policy's proposal, and not the answer."""
        coin = stream(self.settings.seed, "beta", self.dealt, label.step).random()
        return label.kind is not Kind.CORRECTION and coin >= self.beta

    def _follow(self, label: Label, proposal: Point | None = None) -> None:
        """Go by way of a label's point, or else to the policy's proposal."""
        self._drop_click()
        self._labelled_step, now = label.step, self.now
        self._steering = Steering.POLICY if proposal else Steering.OPERATOR
        straight = proposal or label.kind is Kind.ACCEPTED
        if straight or via.is_near(self._current_task(), now.position, label.point):
            self._leg = HeldSubgoal(proposal or label.point, now.step)
        else:
            self._far_click = label.point

    def _drop_click(self) -> None:
        self._leg, self._far_click, self._labelled_step = None, None, -1

    def _relabelled(self, label: Label, *, undone: bool) -> None:
        if self.running and label.episode == self.episode and label.kind.is_answer:
            if undone:
                self._drop_click()
            else:
                self._follow(label)
        super()._relabelled(label, undone=undone)

    def _go_on_from(self, task: Task, label: Label, *, dealt: bool) -> None:
        senses = replace(Senses.recalled(label.position, label.trail), scan=label.scan)
        state = RobotState(label.step, label.qpos, label.qvel, senses)
        self._begin(task, state, dealt=dealt)
        proposal = None
        if self._is_overruled(label):
            earlier = self.learner.before_last().briefed(self.briefing)
            proposal = _proposal(earlier.plan(task.world, task.goal), state)
        self._follow(label, proposal)

    def _moment_of(self, click: Click) -> tuple[RobotState, Ask | None]:
        """Return the state that a click is about, and the request that it answers."""
        if click.episode != self.episode or not self.running:
            raise InputError(f"the click came too late: episode {click.episode} is not under way")
        if click.kind not in (Kind.ASKED, Kind.ACCEPTED, Kind.CORRECTION):
            raise InputError(f"a click can't be of kind '{click.kind}'")
        if isinstance(request := self._action, Ask) and request.step == click.step:
            return self.now, request
        if click.kind is not Kind.CORRECTION or click.step < self._labelled_step:
            raise InputError("the click came too late: its request is over")
        if self._budget_spent():
            raise InputError(f"all {self.label_budget} labels are given")
        for moment in self.moments:
            if moment.step == click.step:
                return moment, None
        raise InputError(f"the click is for step {click.step}, which is not a recent one")

    def _replan(self) -> None:
        """The ensemble's searches come after the plan, so that the new route shows at once."""
        super()._replan()
        if self._doubts:
            self._doubts.cancel()
        if (plan := self.plan) and self.settings.ask == "unsure":
            start = standing(self._current_task())
            state = start.qpos[None], start.qvel[None]
            self._doubts = self.learner.then(lambda _: plan.result().doubts(*state))

    def _begin(self, task: Task, first: RobotState | None = None, *, dealt: bool = False) -> None:
        self._drop_click()
        super()._begin(task, first, dealt=dealt)

    def _end(self, outcome: Outcome) -> None:
        super()._end(outcome)
        if outcome is not Outcome.SKIPPED:
            self._outcomes.append(outcome)


def _proposal(plan: Plan, state: RobotState) -> Point:
    x, y = plan.sensing(state.senses).proposals(state.qpos[None], state.qvel[None])[0].tolist()
    return x, y
