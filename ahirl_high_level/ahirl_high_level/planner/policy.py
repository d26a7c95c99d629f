"""Learning the planner's cost, click by click (after Silver, Bagnell and Stentz 2012)."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import cached_property, lru_cache, partial
from typing import Self

import numpy as np

from ahirl_high_level.labels import Label
from ahirl_high_level.planner import hypotheses, places
from ahirl_high_level.planner.belief import Belief
from ahirl_high_level.planner.evidence import Evidence, log_likelihood
from ahirl_high_level.planner.plan import RoutePlan
from ahirl_high_level.policy import Policy
from ahirl_sim.arrays import Array, Floats, Point
from ahirl_sim.routes import Routes
from ahirl_sim.seeds import stream
from ahirl_sim.world import World

WINDOW = 80  # clicks that are scored one by one; earlier ones live on in the prior
PROBES = 5  # hypotheses whose routes are stored with a click
REFRESHED = 2  # older clicks whose routes are searched again with each new one
MEMBERS = 8


class Planner(Policy):
    """A belief about the operator's cost, and a search over its mean."""

    uses_velocity = False

    def untaught(self) -> Mapping[str, Array]:
        """Return the prior, whose mean gives every place the same cost."""
        belief = Belief.standard(stream(self.seed, "prior"), hypotheses.SIZE)
        return _pack(belief, [], np.zeros((0, PROBES, hypotheses.SIZE)), np.zeros(0, int))

    @cached_property
    def belief(self) -> Belief:
        """The posterior."""
        return Belief(**{field.name: self.state[field.name] for field in fields(Belief)})

    @cached_property
    def floor_names(self) -> tuple[str, ...]:
        """The floor types met so far."""
        return tuple(json.loads(self.state["floor_names"].tobytes()))

    def floor_costs(self) -> dict[str, tuple[float, float, float]]:
        """Return each floor type's cost beside plain floor's, and a 90% interval."""
        estimates = hypotheses.floor_log_costs(self.belief.estimate())
        draws = hypotheses.floor_log_costs(self.belief.draw(stream(self.seed, "interval"), 1000))
        rows = np.exp([estimates, *np.quantile(draws, [0.05, 0.95], axis=0)]).T.tolist()
        return {name: tuple(row) for name, row in zip(self.floor_names, rows, strict=True)}

    def learn(self, labels: Sequence[Label]) -> Self:
        """Weigh the hypotheses by the new click, and renew them when few are left."""
        rng = stream(self.seed, "fit", len(labels))
        belief, probes, probed_at = self.belief, self.state["probes"], self.state["probed_at"]
        if len(probes) == WINDOW:
            belief, probes, probed_at = belief.summarised(), probes[:0], probed_at[:0]

        names = tuple(dict.fromkeys(self.floor_names + labels[-1].world.floor_names))
        extra = len(names) - len(self.floor_names)
        belief = belief.widened(rng, extra)
        probes = np.pad(probes, ((0, 1), (0, 0), (0, extra)))
        probed_at = np.append(probed_at, -1)
        # Routes that were found under an early, vague belief may miss the one that matters now.
        stale = np.argsort(probed_at, kind="stable")[: 1 + REFRESHED]
        probes[stale] = np.vstack([belief.estimate(), belief.draw(rng, PROBES - 1)])
        probed_at[stale] = len(labels)

        window = zip(labels[-len(probes) :], probes, strict=True)
        evidence = [_evidence(label, names, rows.tobytes()) for label, rows in window]
        belief = belief.reweighted(log_likelihood(evidence[-1:], belief.particles))
        if belief.thin:
            belief = belief.rejuvenated(rng, partial(log_likelihood, evidence))
        return type(self)(self.seed, _pack(belief, names, probes, probed_at))

    def plan(self, world: World, goal: Point) -> RoutePlan:
        """Search the estimated cost."""
        kinds = places.kinds(world, self.floor_names)
        cost = hypotheses.costs(self.belief.estimate())[kinds]
        return RoutePlan(world, goal, cost, partial(self._ensemble, world))

    def _ensemble(self, world: World) -> Floats:
        rng = stream(self.seed, "ensemble", int(self.state["probed_at"].max(initial=0)))
        names = tuple(dict.fromkeys(self.floor_names + world.floor_names))
        belief = self.belief.widened(rng, len(names) - len(self.floor_names))
        return hypotheses.costs(belief.draw(rng, MEMBERS))[:, places.kinds(world, names)]


def _pack(
    belief: Belief, names: Sequence[str], probes: Floats, probed_at: Array
) -> dict[str, Array]:
    return vars(belief) | {
        "floor_names": np.frombuffer(json.dumps(names).encode(), np.uint8),
        "probes": probes,
        "probed_at": probed_at,
    }


@lru_cache(maxsize=4 * WINDOW)
def _evidence(label: Label, names: tuple[str, ...], probes: bytes) -> Evidence:
    kinds, routes = _probe(label.world, label.goal, names, probes)
    return Evidence.of(label, kinds, (len(names) + 1) * places.BANDS, routes)


@lru_cache(maxsize=2)
def _probe(
    world: World, goal: Point, names: tuple[str, ...], probes: bytes
) -> tuple[Array, list[Routes]]:
    kinds = places.kinds(world, names)
    costs = hypotheses.costs(np.frombuffer(probes).reshape(PROBES, -1))
    return kinds, [Routes.search(world, cost[kinds], goal) for cost in costs]
