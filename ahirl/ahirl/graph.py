"""The graph, declared once. The launch files, the `ahirl` command and the tests all read this."""

import os
import socket
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from ahirl import viewing
from ahirl.member import Member
from ahirl.options import Drive, Options, Teach, Viewer
from ahirl_active.selector import Selector
from ahirl_high_level.run import Run
from ahirl_low_level.controller import Controller
from ahirl_operator.scripted import CLICKS, ScriptedOperator
from ahirl_sim.errors import InputError

SCRIPTED_LABELS = 60  # where a scripted operator stops when given no limit


@dataclass(frozen=True)
class Graph:
    """The whole ends when its first member does."""

    members: list[Member]
    viewer: Viewer
    namespace: str
    claim: socket.socket  # holds the namespace


def teaching(options: Teach) -> Graph:
    """Return the graph that teaches, after checking all that could keep it from starting."""
    given, scripted = options.settings(), options.operator in CLICKS
    settings = Run.check_writable(Path(options.run), **given)
    settings.worlds()
    Selector(settings)
    limits = options.model_dump(include={"labels", "episodes"}, exclude_none=True)
    if scripted and not limits:
        limits = {"labels": SCRIPTED_LABELS}
    members = [
        Member("ahirl_high_level.ros.policy:PolicyNode", _run_parameters(options) | limits),
        *_body(options, speed=0.0 if scripted else 1.0),
        Member("ahirl_active.ros.selector:SelectorNode"),
    ]
    if scripted:
        ScriptedOperator.of(options.operator, settings, options.avoid)
        parameters = options.model_dump(include={"operator", "avoid"})
        members.append(Member("ahirl_operator.ros.scripted:ScriptedNode", parameters))
    elif options.avoid:
        raise InputError("--avoid is for scripted operators")
    elif options.viewer not in (None, options.operator):
        raise InputError(f"the {options.operator} operator needs that viewer, not {options.viewer}")
    seen_in: Viewer = "none" if scripted else "web" if options.operator == "web" else "rviz"
    return assemble(members, options, options.viewer or seen_in)


def driving(options: Drive) -> Graph:
    """Return the graph in which a taught policy takes goals."""
    with Run.read(options.run) as run:
        run.settings.worlds(**options.settings())
    driver = Member("ahirl_high_level.ros.driver:DriverNode", _run_parameters(options))
    return assemble([driver, *_body(options, speed=1.0)], options, options.viewer or "web")


def assemble(members: list[Member], options: Options, viewer: Viewer) -> Graph:
    """Add the viewer's nodes, and take a namespace."""
    return Graph(
        members + viewing.members(viewer, options.port), viewer, *_claim(options.namespace)
    )


def _run_parameters(options: Drive) -> dict[str, Any]:
    given = options.settings()
    if masks := given.pop("floor", None):
        given["floor"] = [f"{name}={file}" for name, file in masks.items()]
    return {"run": options.run} | given


def _body(options: Drive, speed: float) -> list[Member]:
    Controller.load(options.controller)
    speed = speed if options.speed is None else options.speed
    return [
        Member("ahirl_sim.ros.simulator:Simulator", {"speed": speed}),
        Member("ahirl_low_level.ros.controller:ControllerNode", {"controller": options.controller}),
    ]


def _claim(wanted: str) -> tuple[str, socket.socket]:
    """Take a namespace that no other stack on this host has.

    The name of an abstract socket is free again the moment that its process ends, however it ends.
    """
    domain = os.environ.get("ROS_DOMAIN_ID") or "0"
    for number in count(1):
        name = "/" + (wanted.lstrip("/") if wanted or number == 1 else f"ahirl_{number}")
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0ahirl {domain} {name}"[:107])
            break
        except OSError:
            claim.close()
            if wanted:
                raise InputError(f"another AHIRL stack is running in namespace {name}") from None
    return name, claim
