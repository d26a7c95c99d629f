"""`ahirl bench`."""

import json
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path
from typing import Any

from ahirl import benchmarks
from ahirl.commands import add_json, add_rules, at_least
from ahirl.options import RULES
from ahirl_core.errors import InputError

# The flags that each takes.
_FLAGS = {
    "sim": ("world",),
    "graph": ("world",),
    "click": ("world",),
    "drag": ("world",),
    "sizes": (),
    "controller": (),
    "nav2": ("run", "drives", *RULES),
    "detours": ("run", "drives", *RULES),
    "masks": ("run", *RULES),
}


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    add = parser.add_argument
    add("name", choices=_FLAGS)
    add("--world", help="A kind of maze or a map, to time on")
    add("--run", type=Path, help="With Nav2: a run that was taught on a map")
    add("--drives", type=at_least(0), help="For nav2 and detours: how many (default 10)")
    add_rules(parser, "With Nav2: judge routes")
    add_json(parser)
    parser.set_defaults(run_command=bench)


def bench(name: str, as_json: bool, **flags: Any) -> None:
    """Run a benchmark, and print what it measured."""
    given = {flag: value for flag, value in flags.items() if value not in (None, "")}
    if unused := given.keys() - _FLAGS[name]:
        raise InputError(f"the {name} benchmark takes no --{min(unused)}")
    if (on_nav2 := "run" in _FLAGS[name]) and "run" not in given:
        raise InputError(f"the {name} benchmark needs --run")
    try:
        benchmark = import_module(f"{benchmarks.__name__}.{name}")
    except ModuleNotFoundError as error:
        advice = "install Nav2 and source ROS" if on_nav2 else 'run pip install ".[bench]"'
        raise InputError(f"this needs {error.name}; {advice}") from None
    result = benchmark.measure(**given) if on_nav2 else benchmark.measure(*given.values())
    if as_json:
        print(json.dumps(result))
        return
    for key, value in result.items():
        print(f"{key}: {value:.5g}" if isinstance(value, float) else f"{key}: {json.dumps(value)}")
