"""The benchmark's metrics, over test episodes with no operator."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from tqdm import tqdm

from ahirl.walking import Guide, Walk, walk
from ahirl_high_level.pilot import Leg, Pilot
from ahirl_high_level.policy import Policy
from ahirl_high_level.vision.eye import Eye
from ahirl_low_level.controller import Controller
from ahirl_operator.scripted import ScriptedOperator
from ahirl_sim.arrays import Floats, Point
from ahirl_sim.mazes import Split
from ahirl_sim.routes import line_cells
from ahirl_sim.tasks import Outcome, Task
from ahirl_sim.worlds import Worlds


class OperatorGuide:
    """A scripted operator who steers alone."""

    def __init__(self, operator: ScriptedOperator, number: int, task: Task) -> None:
        self._operator, self._number, self._task = operator, number, task
        self._leg: Leg | None = None
        self.attempts = 0

    def subgoal(self, step: int, qpos: Floats, qvel: Floats) -> Point:
        """Click again when the last click is used up."""
        task, position = self._task, (qpos.item(0), qpos.item(1))
        if self._leg is None or self._leg.is_over(position, step):
            self._leg = Leg(
                self._operator.click(task.world, task.goal, position, self._number, step), step
            )
            self.attempts += 1
        return self._leg.subgoal


@dataclass(frozen=True, kw_only=True)
class Exam:
    """A fixed set of episodes. `judge` is the operator whose hidden cost measures excess cost."""

    worlds: Worlds
    controller: Controller
    eye: Eye = field(default_factory=Eye)
    episodes: int = 300
    seed: int = 0
    split: Split = "test"
    judge: ScriptedOperator | None = None
    threads: int = 0
    progress: bool = False

    @classmethod
    def of(cls, worlds: Worlds, run_seed: int, **fields: Any) -> Self:
        """Make the exam of a run. On `floors`, the run's seed says what each type costs."""
        judge = ScriptedOperator("scripted", run_seed) if worlds.name == "floors" else None
        return cls(worlds=worlds, judge=judge, **fields)

    def walks(self, policy: Policy) -> Iterator[Walk]:
        """Let a policy walk the episodes."""
        seen = (replace(task, world=self.eye.look(task.world)) for task in self._tasks())
        return self._walk(seen, lambda _, task: Pilot(policy.plan(task.world, task.goal)))

    def operator_walks(self, operator: ScriptedOperator) -> Iterator[Walk]:
        """Let a scripted operator steer the episodes."""
        return self._walk(self._tasks(), lambda number, task: OperatorGuide(operator, number, task))

    def score(self, policy: Policy) -> dict[str, float]:
        """Return success, falls, timeouts, attempts and, with a judge, excess cost."""
        outcomes: Counter[Outcome] = Counter()
        attempts, spent = 0, 0.0
        reference = self._operator_costs
        for each in self.walks(policy):
            outcomes[each.outcome] += 1
            attempts += each.attempts
            if self.judge:
                penalty = 0.0 if each.outcome is Outcome.SUCCESS else 2 * reference[each.number]
                spent += max(path_cost(self.judge, each), penalty)
        score = {
            "episodes": self.episodes,
            "attempts": attempts / self.episodes,
            "success": outcomes[Outcome.SUCCESS] / self.episodes,
            "falls": outcomes[Outcome.FALL] / self.episodes,
            "timeouts": outcomes[Outcome.TIMEOUT] / self.episodes,
        }
        return score | ({"excess_cost": spent / sum(reference.values()) - 1} if self.judge else {})

    @cached_property
    def _operator_costs(self) -> dict[int, float]:
        if self.judge is None:
            return {}
        return {
            each.number: path_cost(self.judge, each) for each in self.operator_walks(self.judge)
        }

    def _tasks(self) -> Iterator[Task]:
        return (self.worlds.task(self.seed, number, self.split) for number in range(self.episodes))

    def _walk(self, tasks: Iterator[Task], guide: Callable[[int, Task], Guide]) -> Iterator[Walk]:
        walks = walk(tasks, guide, self.controller, self.threads)
        yield from tqdm(
            walks,
            "evaluating",
            self.episodes,
            leave=False,
            unit="episode",
            delay=1,
            disable=not self.progress,
        )


def path_cost(operator: ScriptedOperator, each: Walk) -> float:
    """Return the hidden cost of the path that was walked."""
    world, path = each.task.world, np.array(each.path)
    per_metre = operator.hidden_cost(world).ravel()[line_cells(world, path[:-1], path[1:], 4)]
    return float(per_metre.mean(axis=1) @ np.hypot(*np.diff(path, axis=0).T))
