"""`ahirl bag`."""

import json
import sys
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from ahirl.bags import bag_labels
from ahirl.bags.importing import import_labels
from ahirl.bags.reading import Bag
from ahirl.commands import add_json, add_options
from ahirl.options import Replay
from ahirl_core.errors import InputError

_BAG = "A rosbag2 folder, or one file of it"
_CUT = "is cut off, as by a kill; all before the cut is read"


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    verbs = parser.add_subparsers(required=True, metavar="VERB")
    describing = verbs.add_parser("info", help="say what a bag holds")
    describing.add_argument("bag", type=Path, metavar="BAG", help=_BAG)
    add_json(describing)
    describing.set_defaults(run_command=info)

    playing = verbs.add_parser("play", help="show a recorded run")
    playing.add_argument("bag", metavar="BAG", help=_BAG)
    add_options(playing, Replay, [name for name in Replay.offered() if name != "bag"])
    playing.set_defaults(run_command=play)

    importing = verbs.add_parser("import", help="add bags' labels to a run, and fit its policy")
    importing.add_argument("bags", type=Path, nargs="+", metavar="BAG", help=_BAG)
    importing.add_argument("run", type=Path, metavar="RUN", help="The run folder, new or not")
    importing.set_defaults(run_command=import_bags)


def info(bag: Path, as_json: bool) -> None:
    """Print what is in a bag's files, whatever its metadata says."""
    opened = Bag(bag, progress=True)
    counts: Counter[tuple[str, str]] = Counter()
    first, last = 2**64, 0
    for entry in opened:
        counts[entry.channel[:2]] += 1
        first, last = min(first, entry.time), max(last, entry.time)
    seconds, history, note = max(0, last - first) / 1e9, [], ""
    try:
        if any(kind in ("ahirl_msgs/msg/Label", "ahirl_msgs/msg/History") for _, kind in counts):
            history = bag_labels.Taught(opened).history()
    except InputError as error:
        note = str(error)
        print(f"its labels can't be read: {note}", file=sys.stderr)
    labels = None if note else sum(not each.undone for each in history)
    if as_json:
        topics = [
            {"name": n, "type": kind, "messages": counts[n, kind]} for n, kind in sorted(counts)
        ]
        whole = {"messages": counts.total(), "duration": seconds, "labels": labels}
        print(json.dumps(whole | {"files": len(opened.files), "cut": opened.cut, "topics": topics}))
    elif not counts:
        print(f"{bag} is empty: it holds no messages")
    else:
        print(f"files:    {', '.join(file.name for file in opened.files)}")
        print(f"duration: {seconds:.2f} s\nmessages: {counts.total()}")
        print(f"labels:   {'unknown' if labels is None else labels}")
        width = max(len(name) for name, _ in counts)
        for (name, kind), number in sorted(counts.items()):
            print(f"{number:9}  {name:{width}}  {kind}")
        if opened.cut:
            print(f"the bag {_CUT}")


def play(**given: Any) -> None:
    """Run the replaying graph until it is ended."""
    from ahirl import graph, hosting  # the other verbs need no physics

    hosting.host(graph.replaying(Replay.of(**given)))


def import_bags(bags: list[Path], run: Path) -> None:
    """Read every bag, and only then change the run."""
    useful = []
    for path in bags:
        taught = bag_labels.Taught(bag := Bag(path, progress=True))
        if not taught.runs:
            if len(bags) > 1:
                print(f"{path} has no labels", file=sys.stderr)
            continue
        useful.append(taught)
        if bag.cut:
            print(f"{path} {_CUT}", file=sys.stderr)
        if taught.gaps:
            print(f"{path} lacks {taught.gaps} labels that its recorder missed", file=sys.stderr)
    if not useful:
        which = f"{bags[0]} has" if len(bags) == 1 else "these bags have"
        raise InputError(f"{which} no labels; nothing was changed")
    added, undone, total = import_labels(useful, run)
    taken_back = f", and took back {undone}" if undone else ""
    print(f"added {added} labels{taken_back}; {run} has {total}")
