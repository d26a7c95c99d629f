"""Replay with hindsight (Andrychowicz et al. 2017): a step is drawn with a place that followed."""

from types import SimpleNamespace

import numpy as np

from ahirl_core.arrays import Array, Bools, Ints


class Replay:
    """A ring of steps for each ant. A step is a row of named fields, one of which is `after`."""

    def __init__(self, *, steps: int, ants: int) -> None:
        self.fields: dict[str, Array] = {}
        self._steps = steps
        self._added, self._ongoing = np.zeros((2, ants), int)
        self._episodes = np.zeros(steps * ants, np.int32)

    @property
    def ready(self) -> bool:
        """Whether every ant has a step to draw."""
        return bool(self._added.all())

    def add(self, ants: Ints, ended: Bools, **fields: Array) -> None:
        """Store a step for each of `ants`, in single precision."""
        rows = self._rows(ants, self._added[ants])
        for name, values in fields.items():
            if name not in self.fields:
                kind = {"f": "float32", "c": "complex64"}.get(values.dtype.kind, values.dtype)
                self.fields[name] = np.zeros((len(self._episodes), *values.shape[1:]), kind)
            self.fields[name][rows] = values
        self._episodes[rows] = self._ongoing[ants]
        self._ongoing[ants] += ended
        self._added[ants] += 1

    def draw(self, rng: np.random.Generator, count: int, horizon: int = 1) -> tuple[Ints, Ints]:
        """Return rows, and for each one under `horizon` steps on, or -1 if its episode is over."""
        ants = rng.integers(len(self._added), size=count)
        added = self._added[ants]
        time = added - 1 - (rng.random(count) * np.minimum(added, self._steps)).astype(int)
        soon = np.minimum(time + rng.integers(horizon, size=count), added - 1)
        now, later = self._rows(ants, time), self._rows(ants, soon)
        return now, np.where(self._episodes[later] == self._episodes[now], later, -1)

    def take(self, rows: Ints, *names: str) -> SimpleNamespace:
        """Return the named fields at these rows, or else all."""
        return SimpleNamespace(
            **{name: self.fields[name].take(rows, axis=0) for name in names or self.fields}
        )

    def achieved(self, rows: Ints) -> Array:
        """Return where the ants had come to."""
        return self.fields["after"][rows]

    def _rows(self, ants: Ints, time: Ints) -> Ints:
        return time % self._steps * len(self._added) + ants
