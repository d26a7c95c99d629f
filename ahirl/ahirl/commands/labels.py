"""`ahirl labels`."""

import json
from argparse import ArgumentParser
from datetime import datetime

from ahirl.commands import add_json, add_options
from ahirl.options import Drive
from ahirl_high_level.run import Run

_AS_STORED = ("kind", "time", "response_time", "step", "operator", "participant", "id")


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    add_options(parser, Drive, ["run"])
    add_json(parser)
    parser.set_defaults(run_command=list_labels)


def list_labels(run: str, as_json: bool) -> None:
    """Print the labels that count, in order."""
    with Run.read(run) as opened:
        labels = opened.store.labels()
    if as_json:
        rows = [
            {"episode": label.episode, "x": label.point[0], "y": label.point[1]}
            | {name: getattr(label, name) for name in _AS_STORED}
            for label in labels
        ]
        print(json.dumps(rows))
        return
    print(f"{'episode':>7} {'step':>5} {'x':>8} {'y':>8}  {'kind':10} {'response':>8}  time")
    for label in labels:
        (x, y), when = label.point, datetime.fromtimestamp(label.time)
        print(
            f"{label.episode:7} {label.step:5} {x:8.2f} {y:8.2f}  {label.kind:10} "
            f"{label.response_time:6.2f} s  {when:%Y-%m-%d %H:%M:%S}"
        )
