"""Training the controller, and measuring it on an open floor."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.robots import ANT, uprightness
from ahirl_core.seeds import stream
from ahirl_core.tasks import FALLEN
from ahirl_low_level.controller import Controller
from ahirl_low_level.ddpg import DDPGSettings, Transitions
from ahirl_low_level.gait import Gait
from ahirl_low_level.legs import Legs
from ahirl_low_level.observation import observe
from ahirl_low_level.practice import REACHED, BodyState, Practice, draw_subgoals, progress_reward
from ahirl_low_level.replay import Replay
from ahirl_sim.physics import Physics

TRIAL_STEPS = 50
HINDSIGHT_STEPS = 20
_DDPG = DDPGSettings(target_rate=0.015, saturation_penalty=0.02, actor_share=0.5)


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
    ddpg: DDPGSettings = _DDPG


class Training:
    """Goal-conditioned DDPG. Physics runs on one core while the networks learn on another."""

    def __init__(self, settings: TrainingSettings) -> None:
        self.settings = settings
        self._legs = Legs(settings.ddpg, settings.seed)
        self._replay = Replay(steps=min(settings.steps, settings.replay_steps), ants=settings.ants)
        self._rng = stream(settings.seed, "controller")

    def steps(self) -> Iterator[int]:
        """Train, yielding after each step."""
        settings, ants = self.settings, np.arange(self.settings.ants)
        practice = Practice(
            settings.ants, stream(settings.seed, "practice"), threads=1, shove=settings.shove
        )
        with ThreadPoolExecutor(1) as physics:
            for step in range(settings.steps):
                before, learning = practice.now, step >= settings.random_steps
                noise = self._rng.normal(0, settings.noise if learning else 1, (len(ants), ANT.nu))
                torques = self._legs.act(before, practice.subgoal, noise)
                stepping = physics.submit(practice.step, torques)
                if learning:
                    self._legs.ddpg.learn(self._sample(), settings.batch, 1 - step / settings.steps)
                after, posture, fell, ended = stepping.result()
                fields = Legs.record(before, torques, after)
                self._replay.add(ants, ended, posture=posture, fell=fell, **fields)
                yield step

    def gait(self) -> Gait:
        """Return the actor as it is now."""
        return Gait(self._legs.ddpg.target_actor.copy().named())

    def controller(self) -> Controller:
        """Return the ant's controller with that actor."""
        return Controller(ANT, self.gait())

    def _sample(self) -> Transitions:
        """Give each drawn step a new subgoal: a place that the ant came to, or any."""
        settings, rng, count = self.settings, self._rng, self.settings.updates * self.settings.batch
        rows, later = self._replay.draw(rng, count, HINDSIGHT_STEPS)
        steps = self._replay.take(rows)
        anywhere = steps.before + draw_subgoals(rng, count, nearest=0.0).astype(np.complex64)
        hindsight = (later >= 0) & (rng.random(count) < settings.hindsight)
        subgoal = np.where(hindsight, self._replay.achieved(later), anywhere)
        reward = progress_reward(subgoal - steps.before, subgoal - steps.after) + steps.posture
        return self._legs.transitions(steps, subgoal, reward, settings.discount * ~steps.fell)


def reach_rate(act: Callable[[Floats], Floats], trials: int = 1000, seed: int = 0) -> float:
    """Return the share of subgoals 1 to 4 m away that standing ants reach in 5 s without a fall."""
    ants, subgoals = Physics(ANT, trials), draw_subgoals(stream(seed, "trials"), trials)
    for index in range(trials):
        ants.reset(index, None, ANT.standing((0.0, 0.0, 0.0)))
    walking, reached = np.arange(trials), 0
    for _ in range(TRIAL_STEPS):
        now = BodyState.of(ants)
        ants.step(act(observe(now.body, now.offset(subgoals))[walking]), walking)
        walking = walking[uprightness(ants.qpos[walking]) >= FALLEN]
        there = np.abs(BodyState.of(ants).offset(subgoals)[walking]) < REACHED
        walking, reached = walking[~there], reached + int(there.sum())
        if len(walking) == 0:
            break
    return reached / trials
