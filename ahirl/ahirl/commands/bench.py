"""`ahirl bench`."""

import json
from argparse import ArgumentParser
from importlib import import_module

from ahirl import benchmarks
from ahirl.commands import add_json
from ahirl_core.errors import InputError


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    parser.add_argument("name", choices=("sim", "graph", "click", "sizes", "controller"))
    parser.add_argument("--world", help="A kind of maze or a map, to time on")
    add_json(parser)
    parser.set_defaults(run_command=bench)


def bench(name: str, world: str | None, as_json: bool) -> None:
    """Run a benchmark, and print what it measured."""
    if world and name in ("sizes", "controller"):
        raise InputError(f"the {name} benchmark takes no --world")
    try:
        benchmark = import_module(f"{benchmarks.__name__}.{name}")
    except ModuleNotFoundError as error:
        raise InputError(f'this needs {error.name}; run pip install ".[bench]"') from None
    result = benchmark.measure(world) if world else benchmark.measure()
    if as_json:
        print(json.dumps(result))
        return
    for key, value in result.items():
        print(f"{key}: {value:.5g}" if isinstance(value, float) else f"{key}: {json.dumps(value)}")
