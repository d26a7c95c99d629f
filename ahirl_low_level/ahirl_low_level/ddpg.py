"""Deep Deterministic Policy Gradient (Lillicrap et al. 2015), for actions within -1 and 1."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear, mse_loss

from ahirl_core.arrays import Floats
from ahirl_low_level.adam import Adam
from ahirl_low_level.threads import one_thread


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
    """A multilayer perceptron with ReLU. With `nn.Linear` modules an update took 10% longer."""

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
        """Map [row, input] to [row, output]."""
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
        self._weights: list[Tensor] = [*self.actor.parameters(), *self.critic.parameters()]
        self._targets: list[Tensor] = [
            *self.target_actor.parameters(),
            *self.target_critic.parameters(),
        ]
        self._actor_adam = Adam.of(list(self.actor.parameters()))
        self._critic_adam = Adam.of(list(self.critic.parameters()))

    @one_thread()
    @torch.no_grad()
    def act(self, observation: Floats) -> Floats:
        """Return the actor's action, without exploration."""
        return self.actor.forward(torch.from_numpy(observation)).tanh_().numpy()

    @one_thread()
    def learn(self, transitions: Transitions, batch: int, pace: float = 1.0) -> None:
        """Update on each batch in turn, at `pace` times the learning rates."""
        fields = (torch.from_numpy(np.asarray(each, np.float32)) for each in transitions)
        for parts in zip(*(each.split(batch) for each in fields), strict=True):
            self._update(parts, pace)

    def _update(self, batch: Sequence[Tensor], pace: float) -> None:
        """Take one Adam step on each loss, and move the slow copies Q' and μ' by tau.

        The critic's is (Q(s, a) - r - discount · Q'(s', μ'(s')))², and the actor's -Q(s, μ(s)).
        """
        seen, action, reward, discount, next_seen = batch
        with torch.no_grad():
            next_action = self.target_actor.forward(next_seen).tanh_()
            next_value = _value(self.target_critic, next_seen, next_action)
            target = (reward + discount * next_value).clamp_(*self.settings.value_range)

        error = mse_loss(_value(self.critic, seen, action), target)
        drive = self.actor.forward(seen)
        value = _value(self.critic, seen, drive.tanh()).mean()
        loss = self.settings.saturation_penalty * drive.square().mean() - value
        slopes = self._actor_adam.slopes(loss), self._critic_adam.slopes(error)
        self._actor_adam.step(slopes[0], pace * self.settings.actor_rate)
        self._critic_adam.step(slopes[1], pace * self.settings.critic_rate)

        with torch.no_grad():
            torch._foreach_lerp_(self._targets, self._weights, self.settings.target_rate)


def _value(critic: Network, seen: Tensor, action: Tensor) -> Tensor:
    return critic.forward(torch.cat([seen, action], dim=1)).squeeze(1)
