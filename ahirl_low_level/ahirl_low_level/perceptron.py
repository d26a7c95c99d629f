"""A multilayer perceptron with ReLU, whose gradient is written out.

At these sizes torch's autograd spent as long on bookkeeping as on the matrix products.
"""

from itertools import pairwise

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.kernels import compiled


class Perceptron:
    """All weights are views of one float32 vector, so that Adam and a slow copy take one pass."""

    def __init__(self, sizes: tuple[int, ...], rng: np.random.Generator) -> None:
        """Draw the weights within 1 / sqrt(inputs) of 0. `sizes` go from input to output."""
        self._sizes = sizes
        self.weights = np.zeros(sum((n + 1) * m for n, m in pairwise(sizes)), np.float32)
        self.slopes = np.zeros_like(self.weights)  # the gradient that `find_slopes` last found
        self._layers, self._layer_slopes = self._split(self.weights), self._split(self.slopes)
        for weight, _ in self._layers:
            weight[:] = rng.uniform(-1, 1, weight.shape) / weight.shape[1] ** 0.5

    def copy(self) -> "Perceptron":
        """Return a network with equal weights of its own."""
        other = Perceptron(self._sizes, np.random.default_rng(0))
        other.weights[:] = self.weights
        return other

    def named(self) -> dict[str, Floats]:
        """Return live views of layer k as `weight{k}`, which is [output, input], and `bias{k}`."""
        return {
            f"{name}{number}": each
            for number, layer in enumerate(self._layers)
            for name, each in zip(("weight", "bias"), layer, strict=True)
        }

    def __call__(self, x: Floats) -> Floats:
        """Map [row, input] to [row, output]."""
        return self.activations(x)[-1]

    def activations(self, x: Floats) -> list[Floats]:
        """Return the input and then each layer's output."""
        found = [x]
        for weight, bias in self._layers[:-1]:
            found.append(_biased_relu(found[-1] @ weight.T, bias))
        weight, bias = self._layers[-1]
        return [*found, found[-1] @ weight.T + bias]

    def find_slopes(self, activations: list[Floats], slope: Floats) -> None:
        """Set `slopes` to a loss's gradient, given its `slope` with respect to the output."""
        for x, at_output, (of_weight, of_bias) in zip(
            activations, self._back(activations, slope), self._layer_slopes, strict=False
        ):
            np.matmul(at_output.T, x, out=of_weight)
            at_output.sum(axis=0, out=of_bias)

    def input_slope(self, activations: list[Floats], slope: Floats, inputs: slice) -> Floats:
        """Return a loss's gradient with respect to some of the inputs."""
        return self._back(activations, slope)[0] @ self._layers[0][0][:, inputs]

    def _back(self, activations: list[Floats], slope: Floats) -> list[Floats]:
        """Return the gradient at each layer's output, before its ReLU, by the chain rule."""
        found = [slope]
        for (weight, _), x in zip(self._layers[:0:-1], activations[-2:0:-1], strict=True):
            found.append(_where_active(np.dot(found[-1], weight), x))
        return found[::-1]

    def _split(self, vector: Floats) -> list[tuple[Floats, Floats]]:
        layers = []
        for inputs, outputs in pairwise(self._sizes):
            weight, bias, vector = np.split(vector, [inputs * outputs, (inputs + 1) * outputs])
            layers.append((weight.reshape(outputs, inputs), bias))
        return layers


@compiled
def _biased_relu(x: Floats, bias: Floats) -> Floats:
    for row in range(len(x)):
        for unit in range(len(bias)):
            x[row, unit] = max(x[row, unit] + bias[unit], np.float32(0))
    return x


@compiled
def _where_active(slope: Floats, x: Floats) -> Floats:
    for row in range(len(x)):
        for unit in range(x.shape[1]):
            slope[row, unit] *= np.float32(x[row, unit] > 0)
    return slope
