"""The task that the controller practises: walk to subgoals, calmly and upright."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ahirl_core.arrays import Array, Bools, Floats
from ahirl_core.robots import ANT, CONTROL_STEP, uprightness
from ahirl_core.tasks import FALLEN
from ahirl_low_level.observation import observe_body, plane
from ahirl_sim.episodes import Episodes
from ahirl_sim.physics import Physics

REACHED = 0.5  # m
SUBGOAL_RANGE = (1.0, 4.0)  # m
TOP_SPEED = 2.0  # m/s past which progress earns no more
TILT_PENALTY = 5.0
ROCKING_PENALTY = 0.04  # for each rad/s of roll and pitch
JUMP_PENALTY = 5.0  # for each m that the torso is above JUMP_HEIGHT
JUMP_HEIGHT = 0.55  # m
FALL_PENALTY = 5.0
SUBGOAL_STEPS = 30
EPISODE_STEPS = 150


def progress_reward(before: Array, after: Array) -> Floats:
    """Return min(speed toward the subgoal, 2 m/s) / 2, from its offset before and after a step."""
    gain = (np.abs(before) - np.abs(after)) / CONTROL_STEP
    return np.minimum(gain, TOP_SPEED) / TOP_SPEED


def posture_reward(qpos: Floats, qvel: Floats) -> Floats:
    """Punish tilting, rocking and jumping, which come before every fall."""
    upright = uprightness(qpos)
    tilt, jump = np.minimum(1 - upright, 0.4), np.maximum(qpos[:, 2] - JUMP_HEIGHT, 0)
    penalty = TILT_PENALTY * tilt + ROCKING_PENALTY * np.hypot(qvel[:, 3], qvel[:, 4])
    return -penalty - JUMP_PENALTY * jump - FALL_PENALTY * (upright < FALLEN)


def draw_subgoals(rng: np.random.Generator, count: int, nearest: float = SUBGOAL_RANGE[0]) -> Array:
    """Draw subgoal offsets in any direction."""
    return rng.uniform(nearest, SUBGOAL_RANGE[1], count) * np.exp(2j * np.pi * rng.random(count))


@dataclass(frozen=True)
class BodyState:
    """All ants at one moment. Points and turns are complex numbers, one for each ant."""

    body: Floats  # [ant, BODY_SIZE]
    position: Array
    turn: Array  # from the map frame into the heading frame

    @classmethod
    def of(cls, ants: Physics | Episodes) -> "BodyState":
        """Observe the ants as they are now."""
        body, turn = observe_body(ants.qpos, ants.qvel)
        return cls(body, plane(ants.qpos), turn)

    def offset(self, subgoal: Array) -> Array:
        """Return map-frame subgoals in the heading frame."""
        return (subgoal - self.position) * self.turn


class Result(NamedTuple):
    """What came of one step, for each ant."""

    after: BodyState
    posture: Floats  # its reward
    fell: Bools
    ended: Bools


class Practice:
    """Ants on an open floor, each with a subgoal that is renewed once reached or stale."""

    def __init__(
        self, count: int, rng: np.random.Generator, *, threads: int = 0, shove: float = 0.0
    ) -> None:
        """`shove` is the chance, each step, that an ant is knocked as a wall would knock it."""
        self.ants, self._rng, self._shove = Physics(ANT, count, threads=threads), rng, shove
        self.subgoal = np.zeros(count, complex)
        self._age = rng.integers(EPISODE_STEPS, size=count)
        self._restart(np.ones(count, bool))
        self.now = BodyState.of(self.ants)

    def step(self, torques: Floats) -> Result:
        """Take a step. Afterwards `now` and `subgoal` are what the next one starts from."""
        shoved = np.flatnonzero(self._rng.random(len(torques)) < self._shove)
        self.ants.qvel[shoved, :6] += self._rng.normal(size=(len(shoved), 6)) * (1, 1, 0.5, 2, 2, 2)
        self.ants.step(torques)
        after = BodyState.of(self.ants)
        posture, fell = (
            posture_reward(self.ants.qpos, self.ants.qvel),
            uprightness(self.ants.qpos) < FALLEN,
        )

        self._age += 1
        # Some ants keep a subgoal that they have reached, and so learn to stand.
        reached = np.abs(after.offset(self.subgoal)) < REACHED
        renew = (reached & (self._rng.random(len(fell)) < 0.3)) | (self._age % SUBGOAL_STEPS == 0)
        self.subgoal = np.where(
            renew, after.position + draw_subgoals(self._rng, len(fell)), self.subgoal
        )
        ended = fell | (self._age % EPISODE_STEPS == 0)
        self._restart(ended)
        self.now = BodyState.of(self.ants) if ended.any() else after
        return Result(after, posture, fell, ended)

    def _restart(self, which: Bools) -> None:
        for index in np.flatnonzero(which).tolist():
            qpos = ANT.standing((0.0, 0.0, 0.0))
            if self._rng.random() < 0.3:  # dropped with straight legs, as other suites start it
                qpos[2], qpos[7:] = 0.75, 0.0
                qpos += self._rng.uniform(-0.1, 0.1, ANT.nq)
                qpos[3:7] /= np.linalg.norm(qpos[3:7])
            self.ants.reset(index, None, qpos)
            self.subgoal[index] = draw_subgoals(self._rng, 1)[0]
