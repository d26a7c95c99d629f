"""The benchmark's metrics, over test episodes with no operator."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from ahirl.forking import map_forked
from ahirl.walking import Guide, Walk, walk
from ahirl_core.arrays import Floats, Point
from ahirl_core.mazes import Split
from ahirl_core.progress import progress_bar
from ahirl_core.tasks import Outcome, Task
from ahirl_core.worlds import Worlds
from ahirl_high_level.pilot import HeldSubgoal, Pilot
from ahirl_high_level.policy import Policy
from ahirl_high_level.settings import Settings
from ahirl_high_level.vision.camera_sensor import CameraSensor
from ahirl_low_level.controller import Controller
from ahirl_operator.scripted import ScriptedOperator

BATCH = 75  # episodes that are walked side by side
BATCH_CELLS = 2_000_000  # of all their maps together, so that a large map fits in memory

Steerer = Callable[[int, Task], Guide]


class EpisodeResult(NamedTuple):
    """What counts of one episode."""

    outcome: Outcome
    steps: int
    attempts: int
    cost: float  # 0 with no judge


class OperatorGuide:
    """A scripted operator who steers alone."""

    def __init__(self, operator: ScriptedOperator, number: int, task: Task) -> None:
        self._operator, self._number, self._task = operator, number, task
        self._leg: HeldSubgoal | None = None
        self.attempts = 0

    def subgoal(self, step: int, qpos: Floats, qvel: Floats) -> Point:
        """Click again when the last click is used up."""
        task, position = self._task, (qpos.item(0), qpos.item(1))
        if self._leg is None or self._leg.is_over(position, step):
            self._leg = HeldSubgoal(
                self._operator.click(task.world, task.goal, position, self._number, step), step
            )
            self.attempts += 1
        return self._leg.subgoal


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """A fixed set of episodes. `judge` is the operator whose hidden cost measures excess cost."""

    worlds: Worlds
    controller: Controller
    eye: CameraSensor = field(default_factory=CameraSensor)
    episodes: int = 300
    seed: int = 0
    split: Split = "test"
    judge: ScriptedOperator | None = None
    cores: int = 0  # 0 is all; the result is the same with any number
    progress: bool = False

    @classmethod
    def of(cls, worlds: Worlds, run_seed: int, **fields: Any) -> Self:
        """Make the exam of a run. On `floors`, the run's seed says what each type costs."""
        judge = ScriptedOperator("scripted", run_seed) if worlds.name == "floors" else None
        return cls(worlds=worlds, judge=judge, **fields)

    def task(self, number: int) -> Task:
        """Deal one episode."""
        return self.worlds.task(self.seed, number, self.split)

    def walks(self, policy: Policy) -> list[Walk]:
        """Let a policy walk all the episodes at once."""
        return self._walk(self._pilots(policy), self.eye, range(self.episodes))

    def marks(self, policy: Policy) -> list[EpisodeResult]:
        """Let a policy walk the episodes, and keep only their marks."""
        return self._marks(
            self._pilots(policy), self.eye, forks=not policy.sees
        )  # OpenGL can't fork

    def operator_marks(self, operator: ScriptedOperator) -> list[EpisodeResult]:
        """Let a scripted operator steer the episodes."""
        return self._marks(partial(OperatorGuide, operator), CameraSensor(), forks=True)

    def score(self, policy: Policy) -> dict[str, float]:
        """Return success, falls, timeouts, attempts and, with a judge, excess cost."""
        marks = self.marks(policy)
        score = shares(Counter(mark.outcome for mark in marks))
        score["attempts"] = sum(mark.attempts for mark in marks) / len(marks)
        if self.judge:
            spent = sum(
                mark.cost if mark.outcome is Outcome.SUCCESS else max(mark.cost, 2 * reference)
                for mark, reference in zip(marks, self._operator_costs, strict=True)
            )
            score["excess_cost"] = spent / sum(self._operator_costs) - 1
        return score

    def _pilots(self, policy: Policy) -> Steerer:
        told = Settings().briefing(self.worlds)

        def pilot(_: int, task: Task) -> Pilot:
            briefed = policy.briefed(replace(told, view=self.eye.look(task.world)))
            return Pilot(briefed.plan(task.world, task.goal))

        return pilot

    @cached_property
    def _operator_costs(self) -> list[float]:
        return [mark.cost for mark in self.operator_marks(self.judge)] if self.judge else []

    def _walk(
        self, steerer: Steerer, eye: CameraSensor, numbers: range, threads: int = 0
    ) -> list[Walk]:
        tasks = {n: self.task(n) for n in numbers}
        return walk(tasks, steerer, self.controller, threads or self.cores)

    def _marks(self, steerer: Steerer, eye: CameraSensor, *, forks: bool) -> list[EpisodeResult]:
        cells = self.worlds.fixed.coarse.walls.size if self.worlds.fixed else 1
        size, numbers = min(BATCH, BATCH_CELLS // cells), range(self.episodes)
        batches = [numbers[first : first + size] for first in numbers[::size]]
        workers = min(len(batches), self.cores or len(os.sched_getaffinity(0))) if forks else 1

        def mark(batch: range) -> list[EpisodeResult]:
            return [
                EpisodeResult(
                    w.outcome, len(w.path) - 1, w.attempts, path_cost(judge, w) if judge else 0.0
                )
                for w in self._walk(steerer, eye, batch, threads=int(workers > 1))
            ]

        judge, marks = self.judge, list[EpisodeResult]()
        about: dict[str, Any] = {"unit": "episode", "leave": False, "delay": 1}
        with progress_bar(
            None, "evaluating", self.episodes, shown=self.progress, **about
        ) as progress:
            for batch in map_forked(mark, batches, workers):
                marks += batch
                progress.update(len(batch))
        return marks


def shares(outcomes: Counter[Outcome]) -> dict[str, float]:
    """Return how many episodes there were, and the share that ended each way."""
    names = {"success": Outcome.SUCCESS, "falls": Outcome.FALL, "timeouts": Outcome.TIMEOUT}
    total = outcomes.total()
    return {"episodes": total} | {name: outcomes[each] / total for name, each in names.items()}


def path_cost(operator: ScriptedOperator, each: Walk) -> float:
    """Return the hidden cost of the path that was walked."""
    return operator.cost.score(each.task.world, np.array(each.path)).cost
