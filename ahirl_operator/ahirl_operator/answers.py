"""Answers that need no person: a scripted operator's, or those of another package's function."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from ahirl_core.arrays import Point, as_numbers
from ahirl_core.errors import InputError
from ahirl_core.plugins import Registry
from ahirl_core.seeds import stream
from ahirl_core.worlds import Worlds
from ahirl_high_level.actions import Ask
from ahirl_high_level.labels import Kind
from ahirl_high_level.settings import Settings
from ahirl_operator.scripted import CLICKS, Answer, ScriptedOperator

PEOPLE = ("web", "rviz")  # the names of `--operator` that mean a person in a viewer
MOST_ATTEMPTS = 200  # refused clicks on one request, after which no other will do either

Plugin = Callable[[Ask, np.random.Generator], Point | str]

# Ours have nothing to import, and are listed so that a wrong name gets the right ones.
OPERATORS: Registry[Plugin] = Registry("operator", **dict.fromkeys([*PEOPLE, *CLICKS], ""))
_WORDS = {"accept": Kind.ACCEPTED, "skip": Kind.SKIPPED}


@dataclass(frozen=True)
class Answerer:
    """Gives the same answer to the same request, on the graph and off it."""

    name: str
    decide: Callable[[Ask], Answer]

    @classmethod
    def of(cls, name: str, settings: Settings, worlds: Worlds, **rules: str) -> Self:
        """Make the operator of that name, with the rules of `--avoid`, `--lanes` and `--keep`."""
        if name in CLICKS:
            return cls.scripted(ScriptedOperator.of(name, settings, worlds=worlds, **rules))
        if name in PEOPLE:
            raise InputError(f"the {name} operator is a person, who needs `ahirl teach`")
        plugin = OPERATORS[name]
        check_no_rules(**rules)
        return cls(name, partial(_by_plugin, name, plugin, settings.seed))

    @classmethod
    def scripted(cls, operator: ScriptedOperator) -> Self:
        """Have a scripted operator answer."""
        return cls(operator.name, partial(_by_script, operator))

    def answer(self, request: Ask) -> Answer:
        """Return a click, an accept or a skip."""
        if request.attempt >= MOST_ATTEMPTS:
            raise InputError(f"{MOST_ATTEMPTS} clicks of the {self.name} operator missed the floor")
        return self.decide(request)


def check_no_rules(**rules: str) -> None:
    """Refuse rules that are given to an operator who would not read them."""
    for flag, value in rules.items():
        if value:
            raise InputError(f"--{flag} is for scripted operators: {', '.join(CLICKS)}")


def _by_script(operator: ScriptedOperator, request: Ask) -> Answer:
    occasion = request.episode, request.step, request.attempt
    if request.whole:
        return operator.answer_route(request.world, request.route, len(request.via), *occasion)
    return operator.answer(
        request.world, request.goal, request.position, request.proposal, *occasion
    )


def _by_plugin(name: str, plugin: Plugin, seed: int, request: Ask) -> Answer:
    given = plugin(request, stream(seed, "plugin", request.episode, request.step, request.attempt))
    if not isinstance(given, str):
        return Answer(Kind.ASKED, as_numbers(given, f"the {name} operator's click"))
    if given not in _WORDS or (given == "skip" and not request.whole):
        raise InputError(
            f"the {name} operator answered {given!r:.40}; "
            "it must return an x and a y, 'accept', or with --ask route 'skip'"
        )
    return Answer(_WORDS[given], request.proposal)
