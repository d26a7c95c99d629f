"""Training the controller, and measuring it on an open floor."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import torch

from ahirl_low_level.controller import Controller
from ahirl_low_level.ddpg import DDPG, DDPGSettings
from ahirl_low_level.observation import SIZE, observe
from ahirl_low_level.practice import REACHED, Glimpse, Practice, draw_subgoals
from ahirl_low_level.replay import HindsightReplay
from ahirl_low_level.symmetry import fold, unfold_torques
from ahirl_sim import ant
from ahirl_sim.arrays import Floats
from ahirl_sim.physics import Ants
from ahirl_sim.seeds import stream
from ahirl_sim.tasks import FALLEN

TRIAL_STEPS = 50


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """Saved with the weights."""

    seed: int = 0
    steps: int = 2000  # of all ants together
    ants: int = 64
    random_steps: int = 20
    updates: int = 4  # for each step
    batch: int = 256
    replay_steps: int = 8000
    discount: float = 0.93
    hindsight: float = 0.3
    noise: float = 0.2
    shove: float = 0.01
    ddpg: DDPGSettings = field(default_factory=DDPGSettings)


class Training:
    """Goal-conditioned DDPG. Physics runs on one core while the networks learn on another."""

    def __init__(self, settings: TrainingSettings) -> None:
        torch.set_num_threads(1)
        self.settings = settings
        self._ddpg = DDPG(
            observations=SIZE, actions=ant.NU, settings=settings.ddpg, seed=settings.seed
        )

    def steps(self) -> Iterator[int]:
        """Train, yielding after each step."""
        settings, ddpg = self.settings, self._ddpg
        rng = stream(settings.seed, "controller")
        practice = Practice(
            settings.ants, stream(settings.seed, "practice"), threads=1, shove=settings.shove
        )
        replay = HindsightReplay(
            steps=min(settings.steps, settings.replay_steps),
            ants=settings.ants,
            discount=settings.discount,
            hindsight=settings.hindsight,
        )
        rates = [group["lr"] for group in ddpg.optimizer.param_groups]
        with ThreadPoolExecutor(1) as physics:
            for step in range(settings.steps):
                before = practice.now
                seen, symmetry = fold(observe(before.body, before.offset(practice.subgoal)))
                learning = step >= settings.random_steps
                noise = rng.normal(0, settings.noise if learning else 1.0, (settings.ants, ant.NU))
                folded = np.clip(ddpg.act(torch.from_numpy(seen)).numpy() + noise, -1, 1)
                torques = unfold_torques(folded, symmetry)
                result = physics.submit(practice.step, torques)
                if learning:
                    for group, rate in zip(ddpg.optimizer.param_groups, rates, strict=True):
                        group["lr"] = rate * (1 - step / settings.steps)
                    for batch in replay.sample(rng, settings.updates, settings.batch):
                        ddpg.update(batch)
                replay.add(before, torques, result.result())
                yield step

    def controller(self) -> Controller:
        """Return the controller as it is now."""
        weights = self._ddpg.target_actor.state_dict()
        return Controller({name: value.numpy().copy() for name, value in weights.items()})


def reach_rate(act: Callable[[Floats], Floats], trials: int = 1000, seed: int = 0) -> float:
    """Return the share of subgoals 1 to 4 m away that standing ants reach in 5 s without a fall."""
    ants, subgoals = Ants(trials), draw_subgoals(stream(seed, "trials"), trials)
    for index in range(trials):
        ants.reset(index, None, ant.standing((0.0, 0.0, 0.0)))
    walking, reached = np.arange(trials), 0
    for _ in range(TRIAL_STEPS):
        now = Glimpse.of(ants)
        ants.step(act(observe(now.body, now.offset(subgoals))[walking]), walking)
        walking = walking[ant.uprightness(ants.qpos[walking]) >= FALLEN]
        there = np.abs(Glimpse.of(ants).offset(subgoals)[walking]) < REACHED
        walking, reached = walking[~there], reached + int(there.sum())
        if len(walking) == 0:
            break
    return reached / trials
