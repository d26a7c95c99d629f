"""The DAgger for a run's way of asking."""

from typing import Any

from ahirl_core.worlds import Worlds
from ahirl_high_level.dagger import Dagger
from ahirl_high_level.learner import Learner
from ahirl_high_level.route_dagger import RouteDagger
from ahirl_high_level.settings import Settings
from ahirl_high_level.subgoal_dagger import SubgoalDagger


def dagger_for(settings: Settings, worlds: Worlds, learner: Learner, **limits: Any) -> Dagger:
    """Return the object that teaches. `limits` are `labels` and `episodes`."""
    kind = RouteDagger if settings.ask == "route" else SubgoalDagger
    return kind(settings, worlds, learner, **limits)
