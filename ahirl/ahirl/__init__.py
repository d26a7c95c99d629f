"""AHIRL: teach a robot where to go by clicking."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ahirl.agent import Agent
    from ahirl.teacher import Teacher
    from ahirl_core.errors import InputError
    from ahirl_core.world import World
    from ahirl_high_level.policy import Plan, Policy

__all__ = ["Agent", "InputError", "Plan", "Policy", "Teacher", "World"]

_MODULES = {
    "Agent": "ahirl.agent",
    "InputError": "ahirl_core.errors",
    "Plan": "ahirl_high_level.policy",
    "Policy": "ahirl_high_level.policy",
    "Teacher": "ahirl.teacher",
    "World": "ahirl_core.world",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, which keeps `ahirl --help` quick.
    if name not in _MODULES:
        raise AttributeError(f"module 'ahirl' has no attribute '{name}'")
    return resolve_name(f"{_MODULES[name]}:{name}")
