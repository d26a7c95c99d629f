"""All that the planner keeps from one label to the next, and how it is stored as arrays."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np

from ahirl_core.arrays import Array, Floats, Ints
from ahirl_core.buildings import same_building
from ahirl_core.packing import pack_world, unpack_world
from ahirl_core.world import World
from ahirl_high_level.planner.evidence import Evidence
from ahirl_high_level.planner.fields import CHANNELS
from ahirl_high_level.planner.habits import HABITS
from ahirl_high_level.planner.kinds import WALL_WEIGHTS

# The rows of a table of weights.
BEST, PRIOR, MEAN, SPREAD, LOW, HIGH = range(6)  # places and habits have the first two
UNTAUGHT_KIND = np.array([[0], [0], [0], [1], [-1.645], [1.645]])


@dataclass(frozen=True, kw_only=True, eq=False)
class Building:
    """What was learned about one building's places."""

    description: str  # JSON of the last map that it was taught on, but for its cells
    cells: Array
    axis: Floats  # the real and imaginary part of its main axis
    keys: Ints  # of the knots that were taught, in order
    table: Floats  # [knot, row, channel], flat
    driven: Floats = field(default_factory=lambda: np.zeros(0))  # the table of `traffic`, flat
    answered: Floats = field(default_factory=lambda: np.zeros(0))  # and that of `footing`
    caution: float = 0.0  # from 0 to 1: how much better known ground is than the rest

    @classmethod
    def empty(cls, world: World) -> Building:
        """Return a building about which nothing is known."""
        return cls.of(world, 0j, np.zeros(0, np.int64), np.zeros((PRIOR + 1, 0, CHANNELS)))

    @classmethod
    def of(
        cls, world: World, axis: complex, keys: Ints, table: Floats, before: Building | None = None
    ) -> Building:
        """Keep the taught knots of `table[row, knot, channel]`, and those that a crop left out."""
        if before and len(others := before.keys[~np.isin(before.keys, keys)]):
            keys, table = np.append(keys, others), np.hstack([table, before.at(others)])
        packed, taught = pack_world(world), np.flatnonzero(table.any(axis=(0, 2)))
        order = taught[np.argsort(keys[taught])]
        return cls(
            cells=np.frombuffer(packed.pop("cells"), np.uint8),
            description=json.dumps(packed),
            axis=np.array([axis.real, axis.imag]),
            keys=keys[order],
            table=table[:, order].swapaxes(0, 1).astype(np.float32).ravel(),
        )

    @cached_property
    def world(self) -> World:
        """The last map that it was taught on."""
        return unpack_world(SimpleNamespace(**json.loads(self.description), cells=self.cells))

    def is_shown_by(self, world: World) -> bool:
        """Tell whether a map is of this building, though it may be cropped or slightly changed."""
        key = Building, self.description, self.cells.tobytes()
        return world.derived(key, lambda: same_building(self.world, world))

    def at(self, keys: Ints) -> Floats:
        """Return [row, knot, channel] for any knots."""
        table = np.zeros((len(keys), PRIOR + 1, CHANNELS), np.float32)
        if len(self.keys):
            index = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
            found = self.keys[index] == keys
            table[found] = self.table.reshape(-1, *table.shape[1:])[index[found]]
        return table.swapaxes(0, 1)


@dataclass(frozen=True, kw_only=True, eq=False)
class Memory:
    """The defaults are those of a planner that was never taught."""

    count: int = 0  # of labels
    floor_names: tuple[str, ...] = ()
    kinds: Floats = field(default_factory=lambda: UNTAUGHT_KIND.repeat(WALL_WEIGHTS, axis=1))
    habits: Floats = field(default_factory=lambda: np.zeros((2, HABITS)))  # BEST and PRIOR
    log_odds: float = 0.0  # of all clicks on subgoals under the model, against chance
    trust: float = 0.0  # the same, but held within bounds so that it can turn
    surprises: tuple[float, ...] = ()  # of the latest answers, from 0 to 1
    ground: str = ""  # names the roadmap whose moves the evidence holds
    buildings: tuple[Building, ...] = ()  # the latest first
    evidence: tuple[Evidence, ...] = ()

    def with_floors(self, names: Sequence[str]) -> Memory:
        """Return the memory with an untaught weight for each of these floors that is new."""
        known = tuple(dict.fromkeys([*self.floor_names, *names]))
        added = UNTAUGHT_KIND.repeat(len(known) - len(self.floor_names), axis=1)
        return replace(self, floor_names=known, kinds=np.hstack([self.kinds, added]))

    def building(self, world: World) -> Building | None:
        """Return the taught building of which this is a map, if there is one."""
        return next((each for each in self.buildings if each.is_shown_by(world)), None)

    def pack(self) -> dict[str, Array]:
        """Return the arrays of a policy's state."""
        arrays = {name: getattr(self, name) for name in _array_names(Memory)}
        plain = {name: value for name, value in vars(self).items() if name not in arrays}
        for name, kind in _LISTS.items():
            plain[name] = _join(getattr(self, name), kind, arrays)
        return arrays | {"plain": np.frombuffer(json.dumps(plain).encode(), np.uint8)}

    @classmethod
    def unpack(cls, state: Mapping[str, Array]) -> Memory:
        """Undo `pack`."""
        plain = json.loads(state["plain"].tobytes())
        values: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in plain.items()
        }
        for name, kind in _LISTS.items():
            values[name] = _part(plain[name], kind, state)
        return cls(**values, kinds=state["kinds"], habits=state["habits"])


_LISTS: dict[str, Any] = {"buildings": Building, "evidence": Evidence}


def _array_names(kind: Any) -> list[str]:
    return [each.name for each in fields(kind) if each.type in ("Array", "Floats", "Ints")]


def _join(items: Sequence[Any], kind: Any, arrays: dict[str, Array]) -> list[dict[str, Any]]:
    """Put each array field of all the items end to end. Return the rest, with the arrays' sizes."""
    names = _array_names(kind)
    for name in names:
        parts = [getattr(item, name) for item in items]
        arrays[f"{kind.__name__} {name}"] = np.concatenate(parts) if parts else np.zeros(0)
    every = [each.name for each in fields(kind)]
    return [
        {name: len(vars(item)[name]) if name in names else vars(item)[name] for name in every}
        for item in items
    ]


def _part(rows: list[dict[str, Any]], kind: Any, state: Mapping[str, Array]) -> tuple[Any, ...]:
    for name in _array_names(kind):
        whole, start = state[f"{kind.__name__} {name}"], 0
        for row in rows:
            row[name], start = whole[start : start + row[name]], start + row[name]
    return tuple(kind(**row) for row in rows)
