"""Training a baseline on `four-rooms` from scratch, and testing it as it learns."""

import json
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from ahirl.baselines import hac
from ahirl.baselines.hierarchy import BaselineSettings, Hierarchy, Progress
from ahirl.baselines.hiro import Hiro
from ahirl.baselines.vector_env import VectorEnv
from ahirl.evaluation import shares
from ahirl_core.arrays import Floats
from ahirl_core.errors import InputError, describe
from ahirl_core.mazes import Split
from ahirl_core.tasks import Outcome, Task
from ahirl_core.worlds import Worlds
from ahirl_low_level.ddpg import DDPGSettings

WORLD = "four-rooms"
STEPS = 8000


def _hac(horizons: tuple[int, ...], reaches: tuple[float, ...]) -> BaselineSettings:
    discount = 0.95
    bounded = DDPGSettings(
        critic_rate=1e-3, saturation_penalty=0.01, value_range=(hac.worst(discount), 0.0)
    )
    return BaselineSettings(
        steps=STEPS,
        horizons=horizons,
        reaches=reaches,
        legs=bounded,
        upper=replace(bounded, actor_rate=5e-4),
        discounts=(discount, discount),
    )


BASELINES: dict[str, tuple[type[Hierarchy], BaselineSettings]] = {
    "hac2": (hac.Hac, _hac((23,), (3.0,))),
    "hac3": (hac.Hac, _hac((15, 4), (2.0, 4.0))),
    "hiro": (
        Hiro,
        BaselineSettings(
            steps=STEPS,
            horizons=(10,),
            reaches=(3.0,),
            legs=DDPGSettings(),
            upper=DDPGSettings(critic_rate=1e-3),
            discounts=(0.95, 0.95),
        ),
    ),
}


class BaselineTraining:
    """Runs on one core. A seed gives the same result under any load."""

    def __init__(
        self,
        name: str,
        seed: int,
        steps: int | None = None,
        tasks: Callable[[int, int, Split], Task] | None = None,
    ) -> None:
        """`tasks` takes a seed, a number and a split. By default they are those of `four-rooms`."""
        kind, settings = BASELINES[name]
        self.settings = replace(settings, steps=steps or settings.steps)
        self.hierarchy, self._name = kind(self.settings, seed), name
        self._task = partial(tasks or Worlds(WORLD).task, seed)
        endless = (self._task(number, "teach") for number in count())
        self._env, self._progress = VectorEnv(endless, settings.ants), self._fresh(settings.ants)
        self._steps, self._seconds = 0, 0.0

    def train(self, until: int, tick: Callable[[], object] = lambda: None) -> dict[str, float]:
        """Go on to so many steps of all ants, and return what has been spent, with CPU time."""
        hierarchy, env, progress = self.hierarchy, self._env, self._progress
        began = time.process_time()
        while self._steps < until:
            step = env.step(hierarchy.act(progress, env.now, env.goals, explore=True))
            hierarchy.advance(progress, step)
            hierarchy.remember(progress, step)
            hierarchy.learn(pace=min(1.0, 2 - 2 * self._steps / self.settings.steps))
            self._steps += 1
            tick()
        self._seconds += time.process_time() - began
        return {"labels": 0, "steps": self._steps * self.settings.ants, "seconds": self._seconds}

    def score(self, episodes: int) -> dict[str, float]:
        """Return success, falls and timeouts with no exploration."""
        tasks = (self._task(number, "test") for number in range(episodes))
        ants = min(episodes, self.settings.ants)
        env, progress, outcomes = VectorEnv(tasks, ants), self._fresh(ants), Counter[Outcome]()
        while env.running:
            step = env.step(self.hierarchy.act(progress, env.now, env.goals, explore=False))
            self.hierarchy.advance(progress, step)
            outcomes.update(step.outcomes[step.ended].tolist())
        return shares(outcomes)

    def save(self, path: Path) -> None:
        """Write each level's actor, with the settings that made it."""
        weights = self._actors()
        path.write_bytes(save(weights, metadata={"settings": json.dumps(asdict(self.settings))}))

    def load(self, path: Path) -> None:
        """Take the actors that `save` wrote, to test them."""
        actors = self._actors()
        try:
            weights = load_file(path)
            with safe_open(path, "np") as file:
                saved = (file.metadata() or {}).get("settings", "")
        except (OSError, SafetensorError, TypeError) as error:
            raise InputError(f"{path}: not a file of actors: {describe(error)}") from None
        # HIRO's networks have the shapes of HAC's, and hold a subgoal for another number of steps.
        fits = f'"horizons": {list(self.settings.horizons)}' in saved
        fits &= _shapes(weights) == _shapes(actors)
        if not (fits and all(np.isfinite(each).all() for each in weights.values())):
            raise InputError(f"{path}: these are not the actors of {self._name}")
        for name, each in actors.items():
            each[:] = weights[name]

    def _actors(self) -> dict[str, Floats]:
        levels = [self.hierarchy.legs.ddpg, *(each.ddpg for each in self.hierarchy.upper)]
        return {
            f"level{number}.{name}": each
            for number, level in enumerate(levels)
            for name, each in level.actor.named().items()
        }

    def _fresh(self, ants: int) -> Progress:
        return Progress(len(self.hierarchy.replays), ants)


def _shapes(weights: dict[str, Floats]) -> dict[str, tuple[int, ...]]:
    return {name: tuple(each.shape) for name, each in weights.items()}
