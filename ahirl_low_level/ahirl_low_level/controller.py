"""The trained controller. It runs on numpy, so walking needs no torch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from ahirl_core.arrays import Floats, Point
from ahirl_core.errors import InputError, describe
from ahirl_core.world import World
from ahirl_low_level.brake import brake
from ahirl_low_level.observation import SIZE, observe, observe_body, plane
from ahirl_low_level.symmetry import fold, unfold_torques
from ahirl_sim import ant

SHIPPED = Path(__file__).parent / "weights" / "controller.safetensors"


class Controller:
    """Turns subgoals into torques."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = dict(weights)
        self._layers = [
            (np.ascontiguousarray(weights[f"weight{number}"].T), weights[f"bias{number}"])
            for number in range(len(weights) // 2)
        ]

    @classmethod
    def load(cls, path: Path | str | None = None) -> Controller:
        """Load the weights that `ahirl train controller` wrote, or else the shipped ones."""
        path = path or SHIPPED
        try:
            controller = cls(load_file(path))
            torques = controller.act(np.ones((1, SIZE), np.float32))
            if torques.shape != (1, ant.NU) or not np.isfinite(torques).all():
                raise ValueError("its output is not 8 finite torques")
        except (OSError, SafetensorError, KeyError, IndexError, ValueError) as error:
            raise InputError(f"{path}: not a controller's weights: {describe(error)}") from None
        return controller

    def save(self, path: Path, settings: str) -> None:
        """Write the weights, with the settings that made them."""
        path.write_bytes(save(self._weights, metadata={"settings": settings}))

    def act(self, observations: Floats) -> Floats:
        """Apply the actor."""
        observations, symmetry = fold(observations)
        for weight, bias in self._layers[:-1]:
            observations = np.maximum(observations @ weight + bias, 0)
        weight, bias = self._layers[-1]
        return unfold_torques(np.tanh(observations @ weight + bias), symmetry)

    def torques(
        self,
        worlds: Sequence[World],
        qpos: Floats,
        qvel: Floats,
        subgoals: Sequence[Point],
        *,
        by_operator: bool = False,
    ) -> Floats:
        """Return a row of torques for each ant, braking for a wall on the way to its subgoal."""
        targets = np.array(
            [
                complex(*brake(world, at, subgoal) if by_operator else subgoal)
                for world, at, subgoal in zip(worlds, qpos[:, :2].tolist(), subgoals, strict=True)
            ]
        )
        body, turn = observe_body(qpos, qvel)
        return self.act(observe(body, (targets - plane(qpos)) * turn))
