"""`ahirl bench`."""

import json
from argparse import ArgumentParser
from importlib import import_module
from pkgutil import iter_modules

from ahirl import benchmarks
from ahirl.commands import add_json
from ahirl_sim.errors import InputError


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    parser.add_argument("name", choices=[each.name for each in iter_modules(benchmarks.__path__)])
    parser.add_argument("--world", help="For click: a map to time besides rooms")
    add_json(parser)
    parser.set_defaults(run_command=bench)


def bench(name: str, world: str | None, as_json: bool) -> None:
    """Run a benchmark, and print what it measured."""
    if world and name != "click":
        raise InputError("--world is for the click benchmark")
    try:
        benchmark = import_module(f"{benchmarks.__name__}.{name}")
    except ModuleNotFoundError as error:
        raise InputError(f'this needs {error.name}; run pip install ".[bench]"') from None
    result = benchmark.measure(world) if world else benchmark.measure()
    if as_json:
        print(json.dumps(result))
        return
    for key, value in result.items():
        print(f"{key}: {value:.3g}" if isinstance(value, float) else f"{key}: {json.dumps(value)}")
