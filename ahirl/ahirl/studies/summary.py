"""A method's results over its seeds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ahirl.studies.jobs import Result
from ahirl_core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Curves:
    """A method's results, one for each seed."""

    results: Sequence[Result]

    @classmethod
    def by_method(cls, results: Sequence[Result]) -> dict[str, Curves]:
        """Group results."""
        methods: dict[str, list[Result]] = {}
        for result in results:
            methods.setdefault(result["method"], []).append(result)
        return {method: cls(each) for method, each in methods.items()}

    @cached_property
    def metrics(self) -> dict[str, Floats]:
        """Each metric that was measured throughout, as [seed, mark]."""
        curves = [result["curve"] for result in self.results]
        return {
            name: np.array([[point[name] for point in curve] for curve in curves])
            for name in curves[0][0]
            if all(name in point for curve in curves for point in curve)
        }

    @property
    def seeds(self) -> list[int]:
        """Each result's seed."""
        return [result["seed"] for result in self.results]

    def median(self, name: str) -> Floats:
        """Return the median over seeds at each mark."""
        return np.asarray(np.median(self.metrics[name], axis=0))

    def final(self, name: str) -> Floats:
        """Return each seed's value at the last mark."""
        return self.metrics[name][:, -1]

    def first_under(self, limit: float, name: str, spent: str = "labels") -> float | None:
        """Return what is spent when the median first comes down to a limit, between marks."""
        return _first_under(limit, self.median(name), self.median(spent))

    def first_over(self, limit: float, name: str, spent: str = "labels") -> float | None:
        """Return what is spent when the median first comes up to a limit, between marks."""
        return _first_under(-limit, -self.median(name), self.median(spent))

    def plain(self) -> dict[str, Any]:
        """Return the final medians, and the median and range at every mark."""
        final = {name: self.median(name)[-1].item() for name in self.metrics}
        curve = {
            name: {
                "median": self.median(name).tolist(),
                "min": values.min(axis=0).tolist(),
                "max": values.max(axis=0).tolist(),
            }
            for name, values in self.metrics.items()
        }
        return final | {"seeds": len(self.results), "curve": curve}


def _first_under(limit: float, values: Floats, cost: Floats) -> float | None:
    if not (under := np.flatnonzero(values <= limit + 1e-9)).size:
        return None
    pair = [under[0], max(under[0] - 1, 0)]
    return float(np.interp(limit, values[pair], cost[pair])) if under[0] else float(cost[0])
