"""The benchmark's metrics, over test episodes with no operator."""

import math
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np
from joblib import Parallel, delayed

from ahirl.references import ReferencePlan, StraightPlan
from ahirl.walking import Walk, walk
from ahirl_core import polylines
from ahirl_core.mazes import Split
from ahirl_core.progress import progress_bar
from ahirl_core.roadmap import Roadmap
from ahirl_core.tasks import Outcome, Task
from ahirl_core.threads import one_blas_thread
from ahirl_core.worlds import Worlds
from ahirl_high_level.pilot import Pilot, with_time_for_plan
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.policy import Plan, Policy
from ahirl_high_level.settings import Settings
from ahirl_high_level.vision.camera_sensor import CameraSensor
from ahirl_low_level.controller import Controller
from ahirl_operator.hidden_cost import HiddenCost
from ahirl_operator.scripted import ScriptedOperator

BATCH = 150  # episodes that are walked side by side
BATCH_AREA = 250_000  # square metres of all their maps together, so that their plans fit in memory
WORKERS = 3  # threads that steer; with more they would only wait for Python's lock

PlanFor = Callable[[Task], Plan]


class EpisodeResult(NamedTuple):
    """What counts of one episode."""

    outcome: Outcome
    steps: int
    attempts: int
    cost: float  # 0 with no judge
    lengths: tuple[float, ...] = ()  # m, of the path and of the shortest route, in the labyrinth


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """A fixed set of episodes. `judge` is the hidden cost by which excess cost is measured."""

    worlds: Worlds
    settings: Settings = field(default_factory=Settings)  # say what the policy is told
    controller: Controller | None = None  # by default, the shipped one of the worlds' robot
    camera: CameraSensor = field(default_factory=CameraSensor)
    episodes: int = 300
    seed: int = 0
    split: Split = "test"
    judge: HiddenCost | None = None
    cores: int = 0  # 0 is all; the result is the same with any number
    progress: bool = False

    @classmethod
    def of(cls, worlds: Worlds, run_seed: int, **fields: Any) -> Self:
        """Make the evaluation of a run. On `floors`, the run's seed says what each type costs."""
        operator = ScriptedOperator("scripted", run_seed, robot=worlds.robot)
        judge = operator.cost if worlds.name == "floors" else None
        return cls(worlds=worlds, judge=judge, **fields)

    def task(self, number: int) -> Task:
        """Generate one episode."""
        return self.worlds.task(self.seed, number, self.split)

    def planner(self, policy: Policy) -> PlanFor:
        """Return what applies a policy to a task, with all that it is told about the world."""
        told = policy.briefed(self.settings.briefing(self.worlds))

        def plan(task: Task) -> Plan:
            if not policy.sees:  # one copy for all tasks keeps what it has worked out
                return told.plan(task.world, task.goal)
            briefing = replace(told.briefing, view=self.camera.look(task.world))
            return policy.briefed(briefing).plan(task.world, task.goal)

        return plan

    def walks(self, policy: Policy) -> list[Walk]:
        """Let a policy walk all the episodes at once."""
        return self._walk(self.planner(policy), range(self.episodes), self.cores)

    def results(self, policy: Policy) -> list[EpisodeResult]:
        """Let a policy walk the episodes, and keep only what counts of each."""
        # The camera's OpenGL belongs to one thread.
        return self._results(self.planner(policy), 1 if policy.sees else WORKERS)

    def score(self, policy: Policy) -> dict[str, float]:
        """Return success, falls, timeouts, attempts and, with a judge, excess cost."""
        return self._score(self.results(policy))

    def straight_score(self) -> dict[str, float]:
        """Score walking straight at the goal, which needs no clicks."""
        return self._score(self._results(lambda task: StraightPlan(task.goal)))

    def hand_set_score(self) -> dict[str, float]:
        """Score the planner with a hand-set distance from walls, which needs no clicks."""
        told = replace(self, settings=self.settings.changed(walls="known"))
        return self._score(told.results(POLICIES["planner"](self.seed)))

    def _score(self, results: list[EpisodeResult]) -> dict[str, float]:
        score = shares(Counter(each.outcome for each in results))
        score["attempts"] = sum(each.attempts for each in results) / len(results)
        if lengths := [each.lengths for each in results if each.lengths]:
            score["path_length"], score["shortest_length"] = np.mean(lengths, axis=0).tolist()
        if self.judge:
            spent = sum(
                each.cost if each.outcome is Outcome.SUCCESS else max(each.cost, 2 * reference)
                for each, reference in zip(results, self._reference_costs, strict=True)
            )
            score["excess_cost"] = spent / sum(self._reference_costs) - 1
        return score

    @cached_property
    def _reference_costs(self) -> list[float]:
        reference = partial(ReferencePlan, self.judge) if self.judge else None
        return [each.cost for each in self._results(reference)] if reference else []

    @one_blas_thread
    def _walk(self, plan_for: PlanFor, numbers: range, threads: int) -> list[Walk]:
        plans = [(task := self.task(number), plan_for(task)) for number in numbers]
        tasks = [with_time_for_plan(task, plan) for task, plan in plans]
        controller = self.controller or Controller.load(robot=self.worlds.robot)
        return walk(tasks, [Pilot(plan) for _, plan in plans], controller, threads=threads)

    def _result(self, each: Walk) -> EpisodeResult:
        cost = self.judge.score(each.task.world, each.path).cost if self.judge else 0.0
        measured = self.worlds.name == "labyrinth" and each.outcome is Outcome.SUCCESS
        lengths = (polylines.length(each.path), _shortest(each.task)) if measured else ()
        return EpisodeResult(each.outcome, len(each.path) - 1, each.attempts, cost, lengths)

    def _results(self, plan_for: PlanFor, workers: int = WORKERS) -> list[EpisodeResult]:
        """Walk batches on several threads. Physics and search release Python's lock."""
        area = int(self.worlds.fixed.extent.prod()) if self.worlds.fixed else 1
        cores = self.cores or len(os.sched_getaffinity(0))
        workers, numbers = min(workers, cores, self.episodes), range(self.episodes)
        size = min(BATCH, max(1, BATCH_AREA // area), math.ceil(self.episodes / workers))
        batches = [numbers[first : first + size] for first in numbers[::size]]

        def walk_batch(batch: range) -> list[EpisodeResult]:
            return [self._result(each) for each in self._walk(plan_for, batch, cores // workers)]

        results = list[EpisodeResult]()
        parallel = Parallel(workers, backend="threading", return_as="generator")
        with progress_bar(
            None, "evaluating", self.episodes, shown=self.progress, leave=False, delay=1
        ) as progress:
            for batch in parallel(map(delayed(walk_batch), batches)):
                results += batch
                progress.update(len(batch))
        return results


def _shortest(task: Task) -> float:
    """Return the length of the shortest route on which the robot can pass."""
    roadmap = Roadmap.of(task.world, task.robot.passable)
    return polylines.length(roadmap.route(np.ones(len(roadmap)), task.start[:2], task.goal))


def shares(outcomes: Counter[Outcome]) -> dict[str, float]:
    """Return how many episodes there were, and the share that ended each way."""
    names = {"success": Outcome.SUCCESS, "falls": Outcome.FALL, "timeouts": Outcome.TIMEOUT}
    total = outcomes.total()
    return {"episodes": total} | {name: outcomes[each] / total for name, each in names.items()}
