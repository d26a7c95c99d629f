"""`ahirl labels`."""

import json
from argparse import ArgumentParser
from datetime import datetime
from pathlib import Path

from ahirl.commands import add_force, add_json, add_options
from ahirl.data_set import write_data_set
from ahirl.options import Drive
from ahirl_core.errors import InputError
from ahirl_core.outputs import Outputs
from ahirl_high_level.run import Run

_AS_STORED = ("kind", "time", "response_time", "step", "operator", "participant", "id")


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    add_options(parser, Drive, ["run"])
    add_json(parser)
    about = "Write them as a data set, with states, goals, scans and worlds"
    parser.add_argument("--out", type=Path, metavar="FILE.npz", help=about)
    add_force(parser)
    parser.set_defaults(run_command=list_labels)


def list_labels(run: str, as_json: bool, out: Path | None, force: bool) -> None:
    """Print the labels that count, in order, or write them."""
    if out and out.suffix != ".npz":
        raise InputError(f"{out}: a data set's name ends in .npz")
    with Run.read(run) as opened:
        labels, inputs = opened.store.labels(), opened.files()
    if out:
        if not labels:
            raise InputError(f"{run} has no labels to write")
        with Outputs(out, force=force, inputs=inputs).staged() as path:
            write_data_set(labels, path)
        written = {"labels": len(labels), "file": str(out)}
        print(json.dumps(written) if as_json else f"wrote {len(labels)} labels to {out}")
        return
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
