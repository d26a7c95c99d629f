"""The ant's controller: the actor that DDPG trained. It runs on numpy, and needs no torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from ahirl_core.arrays import Floats
from ahirl_core.errors import InputError, describe
from ahirl_core.robots import ANT
from ahirl_low_level.observation import SIZE, observe, observe_body, plane
from ahirl_low_level.symmetry import fold, unfold_torques

SHIPPED = Path(__file__).parent / "weights" / "controller.safetensors"


class Gait:
    """A multilayer perceptron with ReLU, and tanh at its output."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        """Layer k is `weight{k}`, as [output, input], and `bias{k}`."""
        self._weights = dict(weights)
        self._layers = [
            (np.ascontiguousarray(weights[f"weight{number}"].T), weights[f"bias{number}"])
            for number in range(len(weights) // 2)
        ]

    @classmethod
    def load(cls, path: Path | str | None = None) -> Self:
        """Load the weights that `ahirl train controller` wrote, or else the shipped ones."""
        path = path or SHIPPED
        try:
            gait = cls(load_file(path))
            torques = gait.act(np.ones((1, SIZE), np.float32))
            if torques.shape != (1, ANT.nu) or not np.isfinite(torques).all():
                raise ValueError("its output is not 8 finite torques")
        except (OSError, SafetensorError, KeyError, IndexError, ValueError) as error:
            raise InputError(f"{path}: not a controller's weights: {describe(error)}") from None
        return gait

    def save(self, path: Path, settings: str) -> None:
        """Write the weights, with the settings that made them."""
        path.write_bytes(save(self._weights, metadata={"settings": settings}))

    def act(self, observations: Floats) -> Floats:
        """Return torques as [ant, 8] for observations as [ant, SIZE]."""
        observations, symmetry = fold(observations)
        for weight, bias in self._layers[:-1]:
            observations = np.maximum(observations @ weight + bias, 0)
        weight, bias = self._layers[-1]
        return unfold_torques(np.tanh(observations @ weight + bias), symmetry)

    def __call__(self, qpos: Floats, qvel: Floats, subgoals: Floats) -> Floats:
        """Return torques as [ant, 8], for subgoals given as [ant, xy] in the map frame."""
        body, turn = observe_body(qpos, qvel)
        return self.act(observe(body, (plane(subgoals) - plane(qpos)) * turn))
