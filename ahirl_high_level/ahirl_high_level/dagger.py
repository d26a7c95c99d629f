"""DAgger over subgoals: the paper's Algorithm 1, with Algorithm 2's choice of starts."""

import time
from collections import deque
from dataclasses import replace

import numpy as np

from ahirl_core.arrays import Pose
from ahirl_core.errors import InputError
from ahirl_core.seeds import stream
from ahirl_core.tasks import Outcome, Task
from ahirl_core.worlds import Worlds
from ahirl_high_level.actions import (
    Action,
    Ask,
    ChooseStart,
    Click,
    Finish,
    Look,
    RobotState,
    Steer,
    Steering,
    Wait,
)
from ahirl_high_level.director import Director
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.learner import Learner
from ahirl_high_level.pilot import HeldSubgoal
from ahirl_high_level.policy import Plan, Policy
from ahirl_high_level.settings import Settings
from ahirl_high_level.store import EpisodeRecord

RECENT_EPISODES = 20
SETTLED_AFTER = 6  # episodes in a row with nothing to ask about and nothing to correct


def last_round(episodes: int) -> int:
    """Return when the paper last trained, in episodes: it does so every 5, from the tenth."""
    return episodes - episodes % 5 if episodes >= 10 else 0


def beta(episodes: int) -> float:
    """Return the chance that the ant follows the operator: each round divides it by 1.05."""
    return float(1.05 ** -max(0, last_round(episodes) // 5 - 1))


class Dagger(Director):
    """`labels` and `episodes` are totals for the run; None sets no limit."""

    def __init__(
        self,
        settings: Settings,
        worlds: Worlds,
        learner: Learner,
        *,
        labels: int | None = None,
        episodes: int | None = None,
    ) -> None:
        past = learner.store.episodes()
        super().__init__(
            learner, settings.briefing(worlds), episode=past[-1].number if past else -1
        )
        self.settings, self._worlds = settings, worlds
        self.label_budget, self._episode_budget = labels, episodes
        self._deals = [episode.number for episode in past if episode.dealt]
        judged = (episode.outcome for episode in past if episode.outcome is not Outcome.SKIPPED)
        self.recent = deque(judged, maxlen=RECENT_EPISODES)
        self._calm_episodes, self._asked_at = 0, 0.0
        self._leg: HeldSubgoal | None = None
        self._forget_episode(dealt=False)

    @property
    def dealt(self) -> int:
        """How many episodes were dealt, as opposed to set up by the operator."""
        return len(self._deals)

    @property
    def beta(self) -> float:
        """The chance that the ant follows an answer. With `unsure` it always does."""
        return beta(self.dealt - self.running) if self.settings.ask == "always" else 1.0

    @property
    def settled(self) -> bool:
        """Whether further clicks have stopped helping."""
        return self.settings.ask == "unsure" and self._calm_episodes >= SETTLED_AFTER

    def begin(self, episode: int, start: Pose) -> None:
        """Take the selector's answer."""
        if not isinstance(request := self._action, ChooseStart) or episode != request.episode:
            raise InputError(f"no start was asked for episode {episode}")
        self._begin(request.scenario.task(start), dealt=True)
        self._deals.append(self.episode)

    def click(self, click: Click) -> Label:
        """Store a click as a label, and steer by it."""
        moment, request = self._moment_of(click)
        task = self._current_task()
        try:
            label = Label(
                id=click.id,
                episode=self.episode,
                step=moment.step,
                world=task.world,
                goal=task.goal,
                qpos=moment.qpos,
                qvel=moment.qvel,
                point=request.proposal if request and click.kind is Kind.ACCEPTED else click.point,
                kind=click.kind if not request or click.kind is Kind.ACCEPTED else Kind.ASKED,
                time=time.time(),
                response_time=time.monotonic() - self._asked_at if request else 0.0,
                operator=click.operator,
                participant=self.settings.participant,
                briefing=self.briefing,
            )
        except InputError:
            if request:
                self._action = replace(request, attempt=request.attempt + 1)
            raise
        if not self.learner.add(label):
            raise InputError("that click is stored already")

        self._labelled_step, self._action = moment.step, None
        self._calm &= bool(request)
        self._leg, self._steering = (
            HeldSubgoal(label.point, self.moments[-1].step),
            Steering.OPERATOR,
        )
        coin = stream(self.settings.seed, "beta", self.dealt, moment.step).random()
        if request and coin >= self.beta:
            self._leg, self._steering = HeldSubgoal(request.proposal, moment.step), Steering.POLICY
        self._replan()
        return label

    def undo(self) -> Label:
        """Take back the last label. If the ant is following it, ask again."""
        if not self.learner.labels:
            raise InputError("there is no label to undo")
        label = self.learner.undo()
        if self.running:
            if label.episode == self.episode:
                self._leg, self._labelled_step = None, -1
            self._replan()
        if self.moments or not self.running:  # else the reset is still to be answered
            self._action = None
        return label

    def _decide(self) -> Action:
        if not self.running or self.plan is None:
            return self._next_episode()
        now = self.moments[-1]
        if self._leg and not self._leg.is_over(now.position, now.step):
            return Steer(self.episode, now.step, self._leg.subgoal, self._steering)
        self._leg = None
        if not self.plan.done():
            return Wait(self.plan)
        plan = self.plan.result()
        if not self._should_ask(plan, now):
            return self._steer_alone(plan)
        self._asked_at = time.monotonic()
        x, y = plan.proposals(now.qpos[None], now.qvel[None])[0].tolist()
        return Ask(self.episode, now, (x, y), attempt=0)

    def _should_ask(self, plan: Plan, now: RobotState) -> bool:
        if self._budget_spent():
            return False
        if self.settings.ask == "always":
            return True
        if self._pilot and not self._pilot.is_due(now.step):
            return False
        unsure = bool(plan.doubts(now.qpos[None], now.qvel[None])[0] >= 1)
        self._calm &= not unsure
        return unsure or self._labelled_step < 0

    def _next_episode(self) -> Action:
        out_of_episodes = self._episode_budget is not None and self.dealt >= self._episode_budget
        over = self._finishing or self._budget_spent() or out_of_episodes
        if self.settings.schedule == "paper":
            since_round = [*self._deals, self.episode + 1][last_round(self.dealt)]
            self.learner.ignore_from(None if over else since_round)
        if not self.learner.policy.done():
            return Wait(self.learner.policy)
        policy = self.learner.policy.result()
        if over:
            return Finish()
        scenario = self._worlds.scenario(self.settings.seed, self.dealt, "teach")
        if self._must_look(scenario.world, policy):
            return Look(scenario.world)
        return ChooseStart(self.episode + 1, self.dealt, scenario, policy.briefed(self.briefing))

    def _budget_spent(self) -> bool:
        return self.label_budget is not None and len(self.learner.labels) >= self.label_budget

    def _moment_of(self, click: Click) -> tuple[RobotState, Ask | None]:
        """Return the state that a click is about, and the request that it answers."""
        if click.episode != self.episode or not self.running:
            raise InputError(f"the click came too late: episode {click.episode} is not under way")
        if isinstance(request := self._action, Ask) and request.moment.step == click.step:
            return request.moment, request
        if click.kind is not Kind.CORRECTION or click.step <= self._labelled_step:
            raise InputError("the click came too late: its request is over")
        if self._budget_spent():
            raise InputError(f"all {self.label_budget} labels are given")
        for moment in self.moments:
            if moment.step == click.step:
                return moment, None
        raise InputError(f"the click is for step {click.step}, which is not a recent one")

    def _make_plan(self, policy: Policy, task: Task) -> Plan:
        plan = super()._make_plan(policy, task)
        if self.settings.ask == "unsure":
            plan.doubts(*task.robot.at_rest(np.array([task.start])))  # slow only the first time
        return plan

    def _begin(self, task: Task, *, dealt: bool = False) -> None:
        self.learner.store.record(EpisodeRecord(self.episode + 1, dealt))
        self._forget_episode(dealt=dealt)
        super()._begin(task)

    def _forget_episode(self, *, dealt: bool) -> None:
        self._is_dealt, self._calm = dealt, True
        self._leg, self._steering, self._labelled_step = None, Steering.POLICY, -1

    def _end(self, outcome: Outcome) -> None:
        super()._end(outcome)
        if outcome is not Outcome.SKIPPED:
            self.recent.append(outcome)
            calm = self._calm and outcome is Outcome.SUCCESS
            self._calm_episodes = self._calm_episodes + 1 if calm else 0
        self.learner.store.record(EpisodeRecord(self.episode, self._is_dealt, outcome, self.step))
