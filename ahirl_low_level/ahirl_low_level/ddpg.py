"""Deep Deterministic Policy Gradient (Lillicrap et al. 2015), for actions within -1 and 1."""

import copy
import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear, mse_loss

from ahirl_sim.arrays import Floats


@dataclass(frozen=True, kw_only=True)
class DDPGSettings:
    """The algorithm's own settings."""

    hidden: tuple[int, ...] = (128, 128)
    actor_rate: float = 1e-3
    critic_rate: float = 2e-3
    target_rate: float = 0.03  # tau
    saturation_penalty: float = 0.003  # keeps the actor's tanh off its flat ends
    value_range: tuple[float, float] = (-math.inf, math.inf)


class Transitions(NamedTuple):
    """A row for each. `discount` is 0 where nothing follows."""

    observation: Floats
    action: Floats
    reward: Floats
    discount: Floats
    next_observation: Floats


class Network(nn.Module):
    """A multilayer perceptron with ReLU."""

    def __init__(self, sizes: tuple[int, ...], generator: torch.Generator) -> None:
        super().__init__()
        self._layers = []
        for number, (inputs, outputs) in enumerate(pairwise(sizes)):
            bound = inputs**-0.5
            weight = torch.empty(outputs, inputs).uniform_(-bound, bound, generator=generator)
            layer = nn.Parameter(weight), nn.Parameter(torch.zeros(outputs))
            self.register_parameter(f"weight{number}", layer[0])
            self.register_parameter(f"bias{number}", layer[1])
            self._layers.append(layer)

    def forward(self, x: Tensor) -> Tensor:
        """Apply the layers."""
        for layer in self._layers[:-1]:
            x = linear(x, *layer).relu_()
        return linear(x, *self._layers[-1])


class DDPG:
    """An actor, a critic and their slow copies."""

    def __init__(
        self, *, observations: int, actions: int, settings: DDPGSettings, seed: int
    ) -> None:
        generator = torch.Generator().manual_seed(seed)
        self.settings = settings
        self.actor = Network((observations, *settings.hidden, actions), generator)
        self.critic = Network((observations + actions, *settings.hidden, 1), generator)
        self.target_actor, self.target_critic = copy.deepcopy((self.actor, self.critic))
        self._actor_weights = list(self.actor.parameters())
        self._weights: list[Tensor] = [*self.actor.parameters(), *self.critic.parameters()]
        self._targets: list[Tensor] = [
            *self.target_actor.parameters(),
            *self.target_critic.parameters(),
        ]
        self._optimizer = torch.optim.Adam(
            [{"params": self.actor.parameters()}, {"params": self.critic.parameters()}], fused=True
        )

    @torch.no_grad()
    def act(self, observation: Floats) -> Floats:
        """Return the actor's action, without exploration."""
        return self.actor.forward(torch.from_numpy(observation)).tanh_().numpy()

    def learn(self, transitions: Transitions, batch: int, pace: float = 1.0) -> None:
        """Update on each batch in turn, at `pace` times the learning rates."""
        rates = self.settings.actor_rate, self.settings.critic_rate
        for group, rate in zip(self._optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * pace
        fields = (torch.from_numpy(np.asarray(each, np.float32)) for each in transitions)
        for parts in zip(*(each.split(batch) for each in fields), strict=True):
            self._update(*parts)

    def _update(
        self, seen: Tensor, action: Tensor, reward: Tensor, discount: Tensor, next_seen: Tensor
    ) -> None:
        """Take one step on the critic's Bellman error and on the actor's value."""
        with torch.no_grad():
            next_action = self.target_actor.forward(next_seen).tanh_()
            next_value = _value(self.target_critic, next_seen, next_action)
            target = (reward + discount * next_value).clamp_(*self.settings.value_range)

        self._optimizer.zero_grad()
        mse_loss(_value(self.critic, seen, action), target).backward()
        drive = self.actor.forward(seen)
        value = _value(self.critic, seen, drive.tanh()).mean()
        loss = self.settings.saturation_penalty * drive.square().mean() - value
        loss.backward(inputs=self._actor_weights)
        self._optimizer.step()

        with torch.no_grad():
            torch._foreach_lerp_(self._targets, self._weights, self.settings.target_rate)


def _value(critic: Network, seen: Tensor, action: Tensor) -> Tensor:
    return critic.forward(torch.cat([seen, action], dim=1)).squeeze(1)
