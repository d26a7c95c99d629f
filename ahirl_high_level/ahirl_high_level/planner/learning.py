"""Learning one label: search for rivals, fit the weights, and repeat."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logsumexp

from ahirl_core.arrays import Floats
from ahirl_core.seeds import stream
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.planner import kinds, routes, subgoals, trips
from ahirl_high_level.planner.cost_map import CostMap, Terrain, Weights
from ahirl_high_level.planner.evidence import Evidence
from ahirl_high_level.planner.fitting import Problem
from ahirl_high_level.planner.marginals import marginals
from ahirl_high_level.planner.memory import BEST, MEAN, PRIOR, SPREAD, Memory
from ahirl_high_level.planner.places import Places

# How many labels are scored one by one, and how many retire together. A click on a subgoal has
# many more options than an answer to a route.
ROUTE_WINDOW, SUBGOAL_WINDOW, BLOCK = 125, 60, 25
ROUNDS, STEPS = 3, 7
RENEWED = 6  # older answers whose options are searched again with each new one
PROBES = 2  # draws of the weights under which a subgoal's routes are searched, besides the best
DRAWS = 32  # over which a click's likelihood is averaged
TRUST_RANGE = 8.0
EMPHASIS = 2.0  # the newest answer's weight in its own fit
CONFLICT = 0.02  # a label's log weight falls by this times the loss that a newer one puts on it
REMEMBERED = 40  # surprises
THINNING, THINNEST = 60, 16  # one foreseen click is fitted in 1 + labels // 60, and at least in 16


class Update:
    """The work of one label. `run` returns the new memory, and the old one stays as it was."""

    def __init__(self, memory: Memory, labels: Sequence[Label], seed: int) -> None:
        self._labels, self._label = labels, (label := labels[-1])
        self._number, self._rng = len(labels) - 1, stream(seed, "fit", len(labels))
        self._memory = memory = memory.with_floors(label.world.floor_names)
        self._evidence, self._kinds = list(memory.evidence), memory.kinds.copy()
        self._habits, told = memory.habits.copy(), label.briefing
        self._ground = f"{label.world.id} {told.wall_distance}" if told.permanent else ""
        self._places = Places(memory, label) if told.permanent else None
        self._terrain = self._terrain_of(label)

    def run(self) -> Memory:
        """Learn the last label."""
        label, places = self._label, self._places
        if self._ground != self._memory.ground or label.kind is Kind.FORGET:
            self._retire(len(self._evidence))
        elif len(self._evidence) >= BLOCK + (
            SUBGOAL_WINDOW if label.route is None else ROUTE_WINDOW
        ):
            self._retire(BLOCK)
        if places:
            self._evidence = [e for e in self._evidence if e.number not in places.overruled]
        if label.route is None:
            self._learn_subgoal()
        elif label.kind is not Kind.FORGET:
            self._learn_route()
        elif places:
            places.forget(label.route)
        if places and label.kind.is_answer:
            places.note_answer(self._costs())
        return replace(
            self._memory,
            count=len(self._labels),
            kinds=self._kinds,
            habits=self._habits,
            ground=self._ground,
            buildings=places.buildings() if places else self._memory.buildings,
            evidence=tuple(self._evidence),
        )

    def _learn_subgoal(self) -> None:
        """Late in a run most clicks are foreseen, and a sample of those stands for them all."""
        memory, label = self._memory, self._label
        weight, stride = subgoals.weight(self._labels), min(1 + self._number // THINNING, THINNEST)
        if stride > 1 and subgoals.is_foreseen(label, self._costs()):
            weight *= stride * (self._number % stride == 0)
        newest = self._subgoal_evidence(self._number) if weight else None
        if newest is None:
            self._note_surprise(False)
            return
        before = self._weights(BEST)
        losses = Problem([newest], self._terrain, before).by_kinds(before, self._draw(DRAWS))
        gain = weight * (float(logsumexp(-losses[0])) - math.log(DRAWS))
        trust = float(np.clip(memory.trust + gain, -TRUST_RANGE, TRUST_RANGE))
        self._memory = replace(memory, log_odds=memory.log_odds + gain, trust=trust)
        self._note_surprise(gain < 0)
        self._fit(replace(newest, weight=weight), [[], [*self._stalest(1), -1]])

    def _learn_route(self) -> None:
        label, places, costs = self._label, self._places, self._costs()
        self._memory = replace(self._memory, trust=TRUST_RANGE)
        if label.kind is Kind.TRIP:
            newest, driven = trips.learn(self._number, label, costs, costs.terrain.driven)
            if places:
                places.driven = driven
        else:
            self._note_surprise(label.kind is not Kind.ACCEPTED)
            if places and (near := places.withdrawn(costs)) is not None:
                for index, each in enumerate(self._evidence):
                    if not self._labels[each.number].kind.is_click:
                        self._evidence[index] = routes.outdated(each, near)
            earlier = [each for each in self._labels[-8:-1] if self._is_same_task(each)]
            newest = routes.evidence(self._number, label, earlier, costs)
        if newest is None:
            return
        own_task = [
            index
            for index, each in enumerate([*self._evidence, newest])
            if self._is_same_task(self._labels[each.number])
        ][-3:]
        self._fit(newest, [[], [*self._stalest(RENEWED), *own_task], *[own_task] * (ROUNDS - 2)])

    def _fit(self, newest: Evidence, rounds: Sequence[Sequence[int]]) -> None:
        """Each round names the evidence whose options are searched again before its steps."""
        before, prior = self._weights(BEST), self._weights(PRIOR)
        self._evidence.append(newest)
        best = before
        for due in rounds:
            costs = CostMap(self._terrain, best)
            for index in dict.fromkeys(due):
                self._renew(index, costs)
            *older, last = self._evidence
            if self._label.route is not None and self._label.kind.is_answer:
                last = replace(last, weight=EMPHASIS, shares=routes.MEANT)
            problem = Problem([*older, last], self._terrain, prior)
            best = problem.solve(best, STEPS)
        harm = np.maximum(problem.losses(best) - problem.losses(before), 0)[:-1]
        for index, each in enumerate(np.exp(-CONFLICT * harm).tolist()):
            self._evidence[index] = replace(older[index], weight=older[index].weight * each)
        self._keep(problem, best)
        # Steps from the prior can settle where walls attract. The marginals' grid sees past that.
        mean = replace(best, kinds=self._kinds[MEAN].copy())
        if self._label.route is None and problem.objective(mean) < problem.objective(best):
            self._keep(problem, problem.solve(mean, STEPS))

    def _keep(self, problem: Problem, best: Weights) -> None:
        self._kinds[BEST], self._habits[BEST] = best.kinds, best.habits
        if self._places:
            self._places.table[BEST] = best.places
        met = kinds.design(self._terrain.floor_count)[problem.kinds_met].any(axis=0)
        if met.any():  # or else all the evidence lies on open floor
            self._kinds[MEAN:, met] = marginals(problem, best, np.flatnonzero(met))

    def _renew(self, index: int, costs: CostMap) -> None:
        known = self._evidence[index]
        label = self._labels[known.number]
        if label.route is None:
            fresh = self._subgoal_evidence(known.number)
            known = known.with_options(fresh.options) if fresh else known
        elif self._places or known.number == self._number:
            if label.kind is Kind.TRIP:
                known = trips.renewed(known, label, costs)
            else:
                known = routes.renewed(known, routes.search(label, costs), costs)
        self._evidence[index] = replace(known, searched_at=self._number)

    def _retire(self, count: int) -> None:
        """Drop the oldest evidence. What it taught lives on as the prior's mean."""
        if count:
            del self._evidence[:count]
            self._kinds[PRIOR], self._habits[PRIOR] = self._kinds[BEST], self._habits[BEST]
            if self._places:
                self._places.table[PRIOR] = self._places.table[BEST]

    def _note_surprise(self, surprise: bool) -> None:
        surprises = (*self._memory.surprises, float(surprise))[-REMEMBERED:]
        self._memory = replace(self._memory, surprises=surprises)

    def _subgoal_evidence(self, number: int) -> Evidence | None:
        label = self._labels[number]
        best = CostMap(self._terrain_of(label), self._weights(BEST))
        return subgoals.evidence(number, label, [best, *map(best.with_kinds, self._draw(PROBES))])

    def _terrain_of(self, label: Label) -> Terrain:
        if self._places:
            return self._places.terrain
        return Terrain(label.world, label.briefing, self._memory.floor_names, None)

    def _weights(self, row: int) -> Weights:
        places = self._places.table[row].copy() if self._places else None
        return Weights(kinds=self._kinds[row], habits=self._habits[row], places=places)

    def _costs(self) -> CostMap:
        return CostMap(self._terrain, self._weights(BEST))

    def _draw(self, count: int) -> Floats:
        """Draw the kinds' weights from their posterior, in mirrored pairs."""
        half = self._rng.standard_normal((count // 2, self._kinds.shape[1]))
        return self._kinds[MEAN] + self._kinds[SPREAD] * np.vstack([half, -half])

    def _stalest(self, count: int) -> list[int]:
        searched = [each.searched_at for each in self._evidence]
        return list(np.argsort(searched, kind="stable")[:count].tolist())

    def _is_same_task(self, other: Label) -> bool:
        label = self._label
        same_ends = (other.goal, other.position) == (label.goal, label.position)
        return same_ends and other.world.id == label.world.id
