"""Deep Deterministic Policy Gradient (Lillicrap et al. 2015), for actions within -1 and 1."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from ahirl_core.arrays import Floats
from ahirl_core.threads import one_blas_thread
from ahirl_low_level.adam import Adam
from ahirl_low_level.perceptron import Perceptron
from ahirl_low_level.threads import one_thread


@dataclass(frozen=True, kw_only=True)
class DDPGSettings:
    """The algorithm's own settings."""

    hidden: tuple[int, ...] = (128, 128)
    actor_rate: float = 1e-3
    critic_rate: float = 2e-3
    target_rate: float = 0.03  # tau
    saturation_penalty: float = 0.003  # keeps the actor's tanh off its flat ends
    actor_share: float = 1.0  # of each batch, on which the actor learns
    value_range: tuple[float, float] = (-math.inf, math.inf)


class Transitions(NamedTuple):
    """A row for each. `discount` is 0 where nothing follows."""

    observation: Floats
    action: Floats
    reward: Floats
    discount: Floats
    next_observation: Floats


class DDPG:
    """An actor μ, a critic Q, and their slow copies μ' and Q'."""

    def __init__(
        self, *, observations: int, actions: int, settings: DDPGSettings, seed: int
    ) -> None:
        rng, self.settings = np.random.default_rng(seed), settings
        self.actor = Perceptron((observations, *settings.hidden, actions), rng)
        self.critic = Perceptron((observations + actions, *settings.hidden, 1), rng)
        self.target_actor, self.target_critic = self.actor.copy(), self.critic.copy()
        self._adams = [Adam.of([torch.from_numpy(n.weights)]) for n in (self.actor, self.critic)]

    @one_blas_thread
    def act(self, observation: Floats) -> Floats:
        """Return the actor's action, without exploration."""
        return np.tanh(self.actor(observation))

    @one_thread()
    @one_blas_thread
    def learn(self, transitions: Transitions, batch: int, pace: float = 1.0) -> None:
        """Update on each batch in turn, at `pace` times the learning rates."""
        settings, fields = self.settings, [np.asarray(each, np.float32) for each in transitions]
        networks, targets = (self.actor, self.critic), (self.target_actor, self.target_critic)
        rates = settings.actor_rate, settings.critic_rate
        for first in range(0, len(transitions.reward), batch):
            self.find_slopes(Transitions(*(each[first : first + batch] for each in fields)))
            for adam, network, target, rate in zip(
                self._adams, networks, targets, rates, strict=True
            ):
                adam.step([torch.from_numpy(network.slopes)], pace * rate)
                target.weights += settings.target_rate * (network.weights - target.weights)

    def find_slopes(self, batch: Transitions) -> None:
        """Find each network's gradient of its mean loss.

        The critic's is (Q(s, a) - r - discount · Q'(s', μ'(s')))². The actor's is
        -Q(s, μ(s)) + saturation_penalty · mean(z²), where μ(s) = tanh z.
        """
        seen, action, reward, discount, next_seen = batch
        next_action = np.tanh(self.target_actor(next_seen))
        next_value = self.target_critic(np.hstack([next_seen, next_action]))[:, 0]
        target = (reward + discount * next_value).clip(*self.settings.value_range)
        judged = self.critic.activations(np.hstack([seen, action]))
        self.critic.find_slopes(judged, 2 / len(seen) * (judged[-1] - target[:, None]))

        seen = seen[: math.ceil(self.settings.actor_share * len(seen))]
        acted = self.actor.activations(seen)
        drive, action = acted[-1], np.tanh(acted[-1])
        judged = self.critic.activations(np.hstack([seen, action]))
        of_value = np.full_like(judged[-1], -1 / len(seen))
        of_action = self.critic.input_slope(judged, of_value, slice(seen.shape[1], None))
        of_penalty = 2 * self.settings.saturation_penalty / drive.size * drive
        self.actor.find_slopes(acted, of_action * (1 - action**2) + of_penalty)
