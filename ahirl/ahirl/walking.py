"""Walking many episodes at once, on batched physics."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ahirl_low_level.controller import Controller
from ahirl_sim import ant
from ahirl_sim.arrays import Floats, Point
from ahirl_sim.physics import Ants
from ahirl_sim.tasks import Outcome, Task

BATCH = 64


class Guide(Protocol):
    """Whoever steers one episode."""

    attempts: int

    def subgoal(self, step: int, qpos: Floats, qvel: Floats) -> Point:
        """Return the subgoal for this step."""


@dataclass(eq=False)
class Walk:
    """One episode, as it was walked."""

    number: int
    task: Task
    outcome: Outcome = Outcome.RUNNING
    attempts: int = 0
    path: list[Point] = field(default_factory=list)


def walk(
    tasks: Iterable[Task],
    guide: Callable[[int, Task], Guide],
    controller: Controller,
    threads: int = 0,
) -> Iterator[Walk]:
    """Yield each task's walk as it ends. Only a batch of them is held at a time."""
    ants, waiting = Ants(BATCH, threads=threads), enumerate(tasks)
    active: dict[int, tuple[Walk, Guide]] = {}
    free = list(range(BATCH))
    while True:
        while free and (upcoming := next(waiting, None)):
            number, task = upcoming
            ants.reset(slot := free.pop(), task.world, ant.standing(task.start))
            active[slot] = Walk(number, task, path=[task.start[:2]]), guide(number, task)
        if not active:
            return

        active = dict(sorted(active.items()))
        slots = np.fromiter(active, int)
        qpos, qvel = ants.qpos[slots], ants.qvel[slots]
        worlds = [each.task.world for each, _ in active.values()]
        subgoals = [
            steering.subgoal(len(each.path) - 1, *state)
            for (each, steering), *state in zip(active.values(), qpos, qvel, strict=True)
        ]
        ants.step(controller.torques(worlds, qpos, qvel, subgoals), slots)

        for slot, state in zip(slots.tolist(), ants.qpos[slots], strict=True):
            each, steering = active[slot]
            each.outcome = each.task.outcome(state, len(each.path))
            each.path.append((state.item(0), state.item(1)))
            if each.outcome:
                each.attempts = steering.attempts
                del active[slot]
                free.append(slot)
                yield each
