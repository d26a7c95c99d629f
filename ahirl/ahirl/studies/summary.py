"""A method's results over its seeds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ahirl.studies.jobs import Result
from ahirl_sim.arrays import Floats


@dataclass(frozen=True)
class Curves:
    """Each metric as [seed, mark]."""

    metrics: dict[str, Floats]

    @classmethod
    def by_method(cls, results: Sequence[Result]) -> dict[str, Curves]:
        """Group results."""
        methods = {}
        for method in dict.fromkeys(result["method"] for result in results):
            curves = [result["curve"] for result in results if result["method"] == method]
            methods[method] = cls(
                {
                    name: np.array([[point[name] for point in curve] for curve in curves])
                    for name in curves[0][0]
                }
            )
        return methods

    def median(self, name: str) -> Floats:
        """Return the median over seeds at each mark."""
        return np.asarray(np.median(self.metrics[name], axis=0))

    def at(self, labels: int, name: str) -> Floats:
        """Return each seed's value at one mark."""
        return self.metrics[name][:, self.median("labels").tolist().index(labels)]

    def first_under(self, limit: float, name: str, spent: str = "labels") -> float | None:
        """Return what is spent when the median first comes down to a limit, between marks."""
        values, cost = self.median(name), self.median(spent)
        if not (under := np.flatnonzero(values <= limit)).size:
            return None
        pair = [under[0], max(under[0] - 1, 0)]
        return float(np.interp(limit, values[pair], cost[pair])) if under[0] else float(cost[0])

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
        return final | {"seeds": len(self.metrics["labels"]), "curve": curve}
