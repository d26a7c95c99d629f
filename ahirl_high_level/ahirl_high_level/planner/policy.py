"""Learning the planner's cost, click by click (after Silver, Bagnell and Stentz 2012)."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache, partial
from typing import Self

import numpy as np
from scipy.ndimage import uniform_filter

from ahirl_core.arrays import Array, Floats, Point
from ahirl_core.routes import Routes
from ahirl_core.seeds import stream
from ahirl_core.world import World
from ahirl_high_level.labels import Label
from ahirl_high_level.planner import hypotheses, places, spots
from ahirl_high_level.planner.belief import Belief
from ahirl_high_level.planner.evidence import Evidence, log_likelihood
from ahirl_high_level.planner.plan import RoutePlan
from ahirl_high_level.policy import Policy

WINDOW = 80  # clicks that are scored one by one; earlier ones live on in the prior
PROBES = 5  # hypotheses whose routes are stored with a click
REFRESHED = 2  # older clicks whose routes are searched again with each new one
EARLY = 20  # clicks, after which the belief moves so little that one is enough
MEMBERS = 8


class Planner(Policy):
    """A belief about the operator's cost, and a search over its mean."""

    uses_velocity = False

    def untaught(self) -> Mapping[str, Array]:
        """Return the prior, whose mean gives every place the same cost."""
        belief = Belief.standard(stream(self.seed, "prior"), hypotheses.SIZE)
        return _pack(belief, [], np.zeros((0, PROBES, hypotheses.SIZE)), np.zeros(0, int), {})

    @cached_property
    def belief(self) -> Belief:
        """The posterior."""
        return Belief(**{field.name: self.state[field.name] for field in fields(Belief)})

    @cached_property
    def floor_names(self) -> tuple[str, ...]:
        """The floor types met so far."""
        return tuple(json.loads(self.state["floor_names"].tobytes()))

    @cached_property
    def spot_maps(self) -> dict[str, Floats]:
        """For each layout taught on, the log odds of spots before the window, and now."""
        maps, rest = {}, self.state["spot_odds"]
        for layout, shape in json.loads(self.state["spot_layouts"].tobytes()).items():
            own, rest = np.split(rest, [np.prod(shape)])
            maps[layout] = own.reshape(shape)
        return maps

    @property
    def clicks(self) -> int:
        """How many labels it has learned."""
        return int(self.state["probed_at"].max(initial=0))

    def floor_costs(self) -> dict[str, tuple[float, float, float]]:
        """Return each floor type's cost beside plain floor's, and a 90% interval."""
        estimates = hypotheses.floor_log_costs(self.belief.estimate())
        draws = hypotheses.floor_log_costs(self.belief.draw(stream(self.seed, "interval"), 1000))
        rows = np.exp([estimates, *np.quantile(draws, [0.05, 0.95], axis=0)]).T.tolist()
        return {name: tuple(row) for name, row in zip(self.floor_names, rows, strict=True)}

    def cost(self, world: World, *, walls: bool = True) -> Floats:
        """Return each cell's cost per metre. Without `walls`, all floor counts as far from them."""
        nearness, preference = self._estimate(world.coarse)
        return nearness * preference if walls else preference

    def plan(self, world: World, goal: Point) -> RoutePlan:
        """Search the estimated cost."""
        world = world.coarse
        cost = _as_walked(*self._estimate(world))
        return RoutePlan(world, goal, cost, partial(self._ensemble, world))

    def learn(self, labels: Sequence[Label]) -> Self:
        """Weigh the hypotheses by the new click, and renew them when few are left."""
        rng, world = stream(self.seed, "fit", len(labels)), labels[-1].world.coarse
        belief, probes, probed_at = self.belief, self.state["probes"], self.state["probed_at"]
        maps = dict(self.spot_maps)
        if len(probes) == WINDOW:
            belief, probes, probed_at = belief.summarised(), probes[:0], probed_at[:0]
            maps = {key: both[[1, 1]] for key, both in maps.items()}

        names = tuple(dict.fromkeys(self.floor_names + world.floor_names))
        extra = len(names) - len(self.floor_names)
        belief = belief.widened(rng, extra)
        probes = np.pad(probes, ((0, 1), (0, 0), (0, extra)))
        probed_at = np.append(probed_at, -1)
        # Routes that were found under an early, vague belief may miss the one that matters now.
        stale = np.argsort(probed_at, kind="stable")[
            : 1 + (REFRESHED if len(labels) <= EARLY else 1)
        ]
        probes[stale] = np.vstack([belief.estimate(), belief.draw(rng, PROBES - 1)])
        probed_at[stale] = len(labels)

        window = zip(labels[-len(probes) :], probes, strict=True)
        clicks = [_study(label, names, rows.tobytes()) for label, rows in window]
        evidence = [click.evidence for click in clicks]
        belief = belief.reweighted(log_likelihood(evidence[-1:], belief.particles))
        if belief.thin:
            belief = belief.rejuvenated(rng, partial(log_likelihood, evidence))

        if labels[-1].briefing.permanent:
            key = world.layout_id
            prior = maps[key][0] if key in maps else spots.unknown(world)
            maps[key] = np.array([prior, _map_spots(world, prior, clicks, belief, rng)], np.float32)
        return type(self)(self.seed, _pack(belief, names, probes, probed_at, maps))

    def _estimate(self, world: World) -> tuple[Floats, Floats]:
        nearness, floors = _factors(self.belief.estimate(), world, self.floor_names)
        known = self.spot_maps.get(world.layout_id)
        return nearness, floors if known is None else floors * spots.multiplier(known[1])

    def _ensemble(self, world: World) -> Floats:
        rng = stream(self.seed, "ensemble", self.clicks)
        names = tuple(dict.fromkeys(self.floor_names + world.floor_names))
        belief = self.belief.widened(rng, len(names) - len(self.floor_names))
        nearness, floors = _factors(belief.draw(rng, MEMBERS), world, names)
        if (known := self.spot_maps.get(world.layout_id)) is not None:
            floors = floors * spots.draw(world, known[1], rng, MEMBERS)
        return _as_walked(nearness, floors)


def _factors(rows: Floats, world: World, names: Sequence[str]) -> tuple[Floats, Floats]:
    """Split each cell's cost into what is due to walls, and what to its floor type."""
    costs, kinds = hypotheses.costs(rows), places.kinds(world, names)
    floors = costs[..., places.opened(kinds)]
    return costs[..., kinds] / floors, floors


def _as_walked(nearness: Floats, preference: Floats) -> Floats:
    """The ant sways by about a cell, so a route along the edge of a floor pays for both sides."""
    return np.asarray(nearness * uniform_filter(preference, 3, axes=(-2, -1)).clip(min=1e-9))


@dataclass(frozen=True, eq=False)
class _Studied:
    layout: str
    evidence: Evidence
    sighting: spots.Sighting | None


@lru_cache(maxsize=4 * WINDOW)
def _study(label: Label, names: tuple[str, ...], probes: bytes) -> _Studied:
    """Do all the searching that one click needs."""
    world, kinds = label.world.coarse, places.kinds(label.world.coarse, names)
    costs = hypotheses.costs(np.frombuffer(probes).reshape(PROBES, -1))
    routes = [Routes.search(world, cost[kinds], label.goal) for cost in costs]
    sighting = (
        None
        if not label.briefing.permanent
        else spots.Sighting.of(label, costs[0][kinds], routes[0])
    )
    return _Studied(world.layout_id, Evidence.of(label, kinds, costs.shape[1], routes), sighting)


def _map_spots(
    world: World,
    prior: Floats,
    clicks: Sequence[_Studied],
    belief: Belief,
    rng: np.random.Generator,
) -> Floats:
    """Put down to spots the detours on this map that walls and floor types don't explain."""
    rows = belief.draw(rng, 32)
    careful, rough, _ = hypotheses.aim_shares(rows).mean(axis=0)
    sightings = [
        (click.sighting, click.evidence.loss(rows))
        for click in clicks
        if click.sighting and click.layout == world.layout_id
    ]
    return spots.infer(world, prior, sightings, belief.trust * careful / (careful + rough))


def _pack(
    belief: Belief, names: Sequence[str], probes: Floats, probed_at: Array, maps: dict[str, Floats]
) -> dict[str, Array]:
    return vars(belief) | {
        "floor_names": _as_array(names),
        "probes": probes,
        "probed_at": probed_at,
        "spot_layouts": _as_array({layout: both.shape for layout, both in maps.items()}),
        "spot_odds": np.concatenate([[], *maps.values()], axis=None, dtype=np.float32),
    }


def _as_array(value: object) -> Array:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)
