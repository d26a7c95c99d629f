"""Learning one label: search for rivals, fit the weights, and repeat."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logsumexp

from ahirl_core.arrays import Floats
from ahirl_core.roadmap import NoRouteError
from ahirl_core.seeds import stream
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.planner import footing, habits, kinds, routes, subgoals, traffic, trips
from ahirl_high_level.planner.cost_map import CostMap, Terrain, Weights
from ahirl_high_level.planner.evidence import Evidence
from ahirl_high_level.planner.fitting import OFFSETS, Problem
from ahirl_high_level.planner.forgetting import without_area, without_rows
from ahirl_high_level.planner.memory import (
    BEST,
    MEAN,
    PRIOR,
    SPREAD,
    Building,
    Memory,
)

WINDOW, BLOCK = 150, 50  # labels that are scored one by one, and how many retire together
SUBGOAL_WINDOW = 60  # a click on a subgoal has many more options
ROUNDS, STEPS = 3, 8
RENEWED = 4  # older labels whose options are searched again with each new one
PROBES = 2  # draws of the weights under which a subgoal's routes are searched, besides the best
DRAWS = 32  # over which a click's likelihood is averaged
TRUST_RANGE = 8.0
EMPHASIS = 2.0
CONFLICT = 0.1
SUBGOAL_VOUCHES = 0.5  # for the way to it, beside an accepted route
REMEMBERED = 40  # surprises


class Update:
    """The work of one label. `run` returns the new memory, and the old one stays as it was."""

    def __init__(self, memory: Memory, labels: Sequence[Label], seed: int) -> None:
        self._labels, self._label = labels, labels[-1]
        self._number, self._rng = len(labels) - 1, stream(seed, "fit", len(labels))
        self._memory = memory = memory.with_floors(self._label.world.floor_names)
        self._evidence, self._kinds = list(memory.evidence), memory.kinds.copy()
        self._habits, self._buildings = memory.habits.copy(), list(memory.buildings)
        world, briefing = self._label.world, self._label.briefing
        self._ground = f"{world.id} {briefing.wall_distance}" if briefing.permanent else ""
        self._building = memory.building(world) if briefing.permanent else None
        self._axis: complex | None = None
        if self._building:
            self._axis = complex(*self._building.axis)
            self._buildings.remove(self._building)
        elif briefing.permanent:
            self._axis = habits.main_axis(Terrain(world, briefing, (), None).roadmap)
        self._driven = self._building.driven if self._building else np.zeros(0)
        self._answered = self._building.answered if self._building else np.zeros(0)
        self._terrain = Terrain(world, briefing, memory.floor_names, self._axis, self._driven)
        self._places: Floats | None = None
        if fields := self._terrain.fields:
            self._places = (self._building or Building.empty(world)).at(fields.keys)

    def run(self) -> Memory:
        """Learn the last label."""
        memory, label, changes = self._memory, self._label, dict[str, object]()
        if self._ground != memory.ground:
            self._retire(self._evidence)
        elif self._number % BLOCK == 0:
            self._retire([each for each in self._evidence if self._is_old(each)])
        if label.kind is Kind.FORGET:
            self._forget()
        elif newest := self._new_evidence():
            changes = self._fit(newest)
        if self._ground and label.kind.is_answer:
            self._answered = self._with_answer()
        if self._axis is not None and self._terrain.fields and self._places is not None:
            keys, known = self._terrain.fields.keys, self._building
            building = Building.of(label.world, self._axis, keys, self._places, known)
            self._buildings.insert(
                0, replace(building, driven=self._driven, answered=self._answered)
            )
        return replace(
            memory,
            count=len(self._labels),
            kinds=self._kinds,
            habits=self._habits,
            ground=self._ground,
            buildings=tuple(self._buildings),
            evidence=tuple(self._evidence),
            **changes,  # type: ignore[arg-type]
        )

    def _weights(self, row: int) -> Weights:
        places = None if self._places is None else self._places[row]
        return Weights(kinds=self._kinds[row], habits=self._habits[row], places=places)

    def _is_old(self, evidence: Evidence) -> bool:
        window = SUBGOAL_WINDOW if self._labels[evidence.number].route is None else WINDOW - BLOCK
        return evidence.number < self._number - window

    def _retire(self, old: Sequence[Evidence]) -> None:
        """Drop evidence. What it taught lives on as the prior's mean."""
        if not old:
            return
        self._evidence = [each for each in self._evidence if each not in old]
        self._kinds[PRIOR], self._habits[PRIOR] = self._kinds[BEST], self._habits[BEST]
        if self._places is not None:
            self._places[PRIOR] = self._places[BEST]

    def _forget(self) -> None:
        if self._places is not None and self._label.route is not None:
            self._retire(self._evidence)
            self._places = without_area(self._terrain, self._places, self._label.route)
            self._driven = without_rows(
                self._terrain, self._driven, traffic.COLUMNS, self._label.route
            )
            self._answered = without_rows(
                self._terrain, self._answered, footing.COLUMNS, self._label.route
            )

    def _with_answer(self) -> Floats:
        """Return the table of answered routes with what the label vouches for or turns down."""
        label, costs = self._label, CostMap(self._terrain, self._weights(BEST))
        known = footing.Footing(costs.roadmap, self._answered)
        try:
            if label.route is None:
                return known.with_accepted(
                    costs.route(label.position, label.point), SUBGOAL_VOUCHES
                )
            if label.kind is Kind.ACCEPTED:
                return known.with_accepted(label.route)
            if label.kind is not Kind.SKIPPED:
                return known.with_rejected(label.route, routes.by_way_of(label, costs))
        except NoRouteError:
            pass
        return self._answered

    def _new_evidence(self) -> Evidence | None:
        label, costs = self._label, CostMap(self._terrain, self._weights(BEST))
        if label.route is None:
            return self._subgoal_evidence(self._number)
        if label.kind is Kind.TRIP:
            evidence, self._driven = trips.learn(self._number, label, costs, self._driven)
            return evidence
        earlier = [each for each in self._labels[-8:-1] if self._is_same_task(each)]
        return routes.evidence(self._number, label, earlier, costs)

    def _is_same_task(self, other: Label) -> bool:
        label = self._label
        return (other.goal, other.position) == (label.goal, label.position) and (
            other.world.id == label.world.id
        )

    def _subgoal_evidence(self, number: int) -> Evidence | None:
        label, best = self._labels[number], self._weights(BEST)
        terrain = self._terrain
        if not self._ground:
            terrain = Terrain(label.world, label.briefing, self._memory.floor_names, None)
        tried = [best, *(replace(best, kinds=row) for row in self._draw(PROBES))]
        return subgoals.evidence(number, label, [CostMap(terrain, each) for each in tried])

    def _draw(self, count: int) -> Floats:
        half = self._rng.standard_normal((count // 2, self._kinds.shape[1]))
        return self._kinds[MEAN] + self._kinds[SPREAD] * np.vstack([half, -half])

    def _renew(self, index: int, costs: CostMap) -> None:
        known = self._evidence[index]
        label = self._labels[known.number]
        if label.route is None:
            fresh = self._subgoal_evidence(known.number)
            known = known.with_options(fresh.options) if fresh else known
        elif self._ground or known.number == self._number:
            if label.kind is Kind.TRIP:
                known = trips.renewed(known, label, costs)
            else:
                known = routes.renewed(known, routes.search(label, costs), costs)
        self._evidence[index] = replace(known, searched_at=self._number)

    def _fit(self, newest: Evidence) -> dict[str, object]:
        about_route, before = self._label.route is not None, self._weights(BEST)
        changes = self._weigh_surprise(newest, before)
        self._evidence.append(newest)
        stalest = np.argsort([each.searched_at for each in self._evidence[:-1]], kind="stable")
        best, prior = before, self._weights(PRIOR)
        for turn in range(ROUNDS if about_route else 2):
            costs = CostMap(self._terrain, best)
            due = stalest[: RENEWED if about_route else 1].tolist() if turn == 1 else []
            if turn and about_route:
                due += [
                    index
                    for index, each in enumerate(self._evidence)
                    if self._is_same_task(self._labels[each.number])
                ][-3:]
            elif turn:
                due.append(-1)
            for index in dict.fromkeys(due):
                self._renew(index, costs)
            *older, last = self._evidence
            if about_route and self._label.kind is not Kind.TRIP:
                last = replace(last, weight=EMPHASIS, shares=np.array([0.9, 0.1, 0, 0]))
            problem = Problem([*older, last], self._terrain, prior)
            best = problem.solve(best, STEPS)
        harm = np.maximum(problem.losses(best) - problem.losses(before), 0)[:-1]
        for index, each in enumerate(np.exp(-CONFLICT * harm).tolist()):
            self._evidence[index] = replace(older[index], weight=older[index].weight * each)
        self._keep(problem, best)
        return changes

    def _weigh_surprise(self, newest: Evidence, before: Weights) -> dict[str, object]:
        """Return how far the label was foreseen, as changes to the memory."""
        memory, label, changes = self._memory, self._label, dict[str, object]()
        if label.route is None:
            losses = Problem([newest], self._terrain, before).by_kinds(before, self._draw(DRAWS))
            gain = float(logsumexp(-losses[0])) - math.log(DRAWS)
            trust = float(np.clip(memory.trust + gain, -TRUST_RANGE, TRUST_RANGE))
            changes, surprise = {"log_odds": memory.log_odds + gain, "trust": trust}, gain < 0
        else:
            changes, surprise = {"trust": TRUST_RANGE}, label.kind is not Kind.ACCEPTED
        if label.kind.is_answer:
            changes["surprises"] = (*memory.surprises, float(surprise))[-REMEMBERED:]
        return changes

    def _keep(self, problem: Problem, best: Weights) -> None:
        self._kinds[BEST], self._habits[BEST] = best.kinds, best.habits
        touched = kinds.design(self._terrain.floor_count)[problem.kinds_met].any(axis=0)
        which = np.flatnonzero(touched).tolist()
        if self._places is not None:
            self._places[BEST] = best.places
        if not which:  # all the evidence lies on open floor
            return
        mass = problem.marginals(best, which)
        mean, edges = mass @ OFFSETS, np.append(OFFSETS - np.gradient(OFFSETS) / 2, OFFSETS[-1])
        bounds = [np.interp((0.05, 0.95), np.append(0, np.cumsum(row)), edges) for row in mass]
        spread = np.sqrt(np.maximum(mass @ OFFSETS**2 - mean**2, 1e-4))
        self._kinds[MEAN:, which] = [mean, spread, *np.transpose(bounds)]
        self._kinds[np.ix_([MEAN, -2, -1], which)] += best.kinds[which]
