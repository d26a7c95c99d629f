"""DAgger, the paper's Algorithm 1, with Algorithm 2's choice of starts.

This is what both ways of asking share: budgets, the next episode, and the labels' history.
`SubgoalDagger` asks about the next subgoal, and `RouteDagger` about a whole route.
"""

import time
from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from ahirl_core.arrays import Floats, Point, Pose
from ahirl_core.errors import InputError
from ahirl_core.robots import heading
from ahirl_core.tasks import Outcome, Task
from ahirl_core.worlds import Worlds
from ahirl_high_level.actions import Action, Ask, ChooseStart, Click, Finish, Look, RobotState, Wait
from ahirl_high_level.director import Director
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.learner import Learner
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.policy import Policy
from ahirl_high_level.settings import Settings
from ahirl_high_level.store import EpisodeRecord

RECENT_EPISODES = 20


def last_round(episodes: int) -> int:
    """Return when the paper last trained, in episodes: it does so every 5, from the tenth."""
    return episodes - episodes % 5 if episodes >= 10 else 0


class Dagger(Director):
    """`labels` and `episodes` are totals for the run; None sets no limit.

    An episode that the label budget cut short is stored as still running. A larger budget takes
    it up at its last label, so that several sittings give the labels of one.
    """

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
        super().__init__(learner, settings.briefing(worlds), past[-1].number if past else -1)
        self.settings, self._worlds = settings, worlds
        self.label_budget, self._episode_budget = labels, episodes
        self._deals = [episode.number for episode in past if episode.dealt]
        self._is_dealt = self._cut_short = self._settled = False
        self._asked_at = 0.0
        self.resumed_after = self.episode  # the last episode that an earlier sitting ended
        if past and past[-1].outcome is Outcome.RUNNING and not self._budget_spent():
            self._take_up(past[-1])

    @property
    def dealt(self) -> int:
        """How many episodes came from the run's seed, as opposed to the operator."""
        return len(self._deals)

    @property
    def has_limit(self) -> bool:
        """Whether the run ends by itself."""
        return (self.label_budget, self._episode_budget) != (None, None)

    @property
    def beta(self) -> float:
        """The chance that the robot follows an answer."""
        return 1.0

    @property
    def settled(self) -> bool:
        """Whether further clicks have stopped helping, by the latest fit that is done."""
        if self.learner.policy.done():
            self._settled = self.learner.policy.result().settled
        return self._settled

    @abstractmethod
    def recent(self) -> list[bool]:
        """Return whether each of the last episodes went well."""

    @abstractmethod
    def click(self, click: Click) -> Label:
        """Store a click or an accept as a label."""

    @abstractmethod
    def preview(self, episode: int, step: int, point: Point) -> Floats:
        """Return the route that a click there asks for, and store nothing."""

    def verbs(self) -> set[str]:
        """Add what can be done about the labels."""
        if not (verbs := super().verbs()):
            return verbs
        offers = {
            "undo": self.learner.labels,
            "redo": self.learner.undone,
            "forget": self.learner.labels and self.task and self._knows_places(),
            "accept": self.running and isinstance(self._action, Ask),
        }
        return verbs | {verb for verb, offered in offers.items() if offered}

    def begin(self, episode: int, start: Pose, goal: Point) -> None:
        """Take the selector's answer."""
        if not isinstance(request := self._action, ChooseStart) or episode != request.episode:
            raise InputError(f"no start was asked for episode {episode}")
        task = replace(request.scenario, goal=goal).task(start)
        self._begin(task, dealt=True)
        self._deals.append(self.episode)

    def undo(self) -> Label:
        """Take back the last label."""
        label = self.learner.undo()
        self._relabelled(label, undone=True)
        return label

    def redo(self) -> Label:
        """Restore the label that was last taken back."""
        label = self.learner.redo()
        self._relabelled(label, undone=False)
        return label

    def forget(self, outline: Floats, label_id: str, operator: str = "") -> Label:
        """Have the area within `outline[corner, xy]` be as if it had never been taught."""
        task = self._current_task()
        if not self._knows_places():
            raise InputError("only the planner learns places, and only in a building")
        if len(outline) < 3 or np.linalg.matrix_rank(outline - outline[0], 1e-3) < 2:
            raise InputError("an area's outline needs three corners that are not in line")
        (low, high), on_grid = task.world.extent * [[0], [1]], task.world.to_grid(outline)
        if (on_grid.max(axis=0) < low).any() or (on_grid.min(axis=0) > high).any():
            raise InputError("that area is off the map")
        label = self._label(label_id, Kind.FORGET, task.goal, self.now, operator, route=outline)
        self.learner.add(label)
        self._relabelled(label, undone=False)
        return label

    @abstractmethod
    def _go_on_from(self, task: Task, label: Label, *, dealt: bool) -> None:
        """Begin an episode just as the label had been given."""

    def _relabelled(self, label: Label, *, undone: bool) -> None:
        """Decide anew, since a label was undone, redone or added out of turn."""
        if self.running:
            self._replan()
        if self.moments or not self.moving:  # else the reset is still to be answered
            self._action = None

    def _label(
        self, label_id: str, kind: Kind, point: Point, state: RobotState, operator: str, **more: Any
    ) -> Label:
        task = self._current_task()
        asked = kind not in (Kind.CORRECTION, Kind.FORGET)
        return Label(
            episode=more.pop("episode", self.episode),
            step=state.step,
            id=label_id,
            world=task.world,
            briefing=self.briefing,
            goal=task.goal,
            qpos=state.qpos,
            qvel=state.qvel,
            point=point,
            kind=kind,
            time=time.time(),
            response_time=time.monotonic() - self._asked_at if asked else 0.0,
            operator=operator,
            participant=self.settings.participant,
            **more,
        )

    def _ask(self, **fields: Any) -> Ask:
        task, self._asked_at = self._current_task(), time.monotonic()
        return Ask(episode=self.episode, world=task.world, goal=task.goal, **fields)

    def _count_refusal(self) -> None:
        if isinstance(request := self._action, Ask):
            self._action = replace(request, attempt=request.attempt + 1)

    def _next_episode(self) -> Action:
        out_of_episodes = self._episode_budget is not None and self.dealt >= self._episode_budget
        over = self._finishing or self._budget_spent() or out_of_episodes
        self._keep_to_schedule(None if over else self.dealt)
        if not self.learner.policy.done():
            return Wait(self.learner.policy)
        policy = self.learner.policy.result()
        return Finish() if over else self._deal(policy.briefed(self.briefing))

    def _deal(self, policy: Policy) -> Action:
        scenario = self._worlds.scenario(self.settings.seed, self.dealt, "teach")
        if self._must_look(scenario.world, policy):
            return Look(scenario.world)
        return ChooseStart(self.episode + 1, self.dealt, scenario, policy)

    def _keep_to_schedule(self, dealt: int | None) -> None:
        """Leave out the labels since the paper's last round, or with None take in all."""
        if self.settings.schedule == "paper":
            firsts = [*self._deals, self.episode + 1]
            self.learner.ignore_from(None if dealt is None else firsts[last_round(dealt)])

    def _take_up(self, episode: EpisodeRecord) -> None:
        answers = (label for label in self.learner.labels if label.kind.is_answer)
        own = [label for label in answers if label.episode == episode.number]
        scenario = self._worlds.scenario(self.settings.seed, max(0, self.dealt - 1), "teach")
        if not own or (last := own[-1]) is not self.learner.labels[-1]:
            return
        if last.world.id != scenario.world.id or last.briefing.robot != scenario.robot:
            return
        self._keep_to_schedule(max(0, self.dealt - 1))
        self.briefing, self._seen = replace(self.briefing, view=last.briefing.view), last.world.id
        self.episode = self.resumed_after = episode.number - 1
        task = replace(scenario, goal=last.goal).task(pose_of(own[0]))
        self._go_on_from(task, last, dealt=episode.dealt)

    def _budget_spent(self) -> bool:
        return self.label_budget is not None and self.learner.answers >= self.label_budget

    def _knows_places(self) -> bool:
        return self.briefing.permanent and POLICIES[self.settings.policy].learns_routes

    def _begin(self, task: Task, first: RobotState | None = None, *, dealt: bool = False) -> None:
        self.learner.store.record(EpisodeRecord(self.episode + 1, dealt))
        self._is_dealt, self._cut_short = dealt, False
        super()._begin(task, first)
        briefing = self.briefing
        self.learner.then(lambda policy: policy.briefed(briefing).prepare(task.world))

    def _end(self, outcome: Outcome) -> None:
        super()._end(outcome)
        stored = Outcome.RUNNING if self._cut_short else outcome
        self.learner.store.record(EpisodeRecord(self.episode, self._is_dealt, stored, self.step))


def pose_of(label: Label) -> Pose:
    """Return where a label's robot stood."""
    return *label.position, float(heading(label.qpos))
