"""The graph, declared once. The launch files, the `ahirl` command and the tests all read this."""

import os
import socket
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from ahirl import viewing
from ahirl.bags import catalog
from ahirl.member import Member
from ahirl.options import Drive, Nav2, Options, Replay, Teach, Viewer
from ahirl_active.selector import Selector
from ahirl_core.errors import InputError
from ahirl_core.worlds import Worlds
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.run import BAGS, Run
from ahirl_high_level.settings import Settings
from ahirl_high_level.vision.camera_sensor import CameraSensor
from ahirl_low_level.controller import Controller
from ahirl_nav2 import building
from ahirl_operator.answers import PEOPLE, Answerer, check_no_rules
from ahirl_sim import camera

SCRIPTED_LABELS = 60  # where a scripted operator stops when given no limit


@dataclass(frozen=True)
class Graph:
    """The nodes of one stack. The stack ends when its first member does."""

    members: list[Member]
    viewer: Viewer
    namespace: str
    claim: socket.socket  # holds the namespace
    recorder: Member | None = None  # launch has `ros2 bag record` do its work


def teaching(options: Teach) -> Graph:
    """Return the graph that teaches, after checking all that could keep it from starting."""
    given, scripted = options.named(), options.operator not in PEOPLE
    settings = Run.check_writable(Path(options.run), **given)
    autoencoder = _autoencoder(settings, worlds := settings.worlds())
    Selector(settings)
    limits = options.model_dump(include={"labels", "episodes"}, exclude_none=True)
    if scripted and not limits:
        limits = {"labels": SCRIPTED_LABELS}
    parameters = _run_parameters(options) | limits | {"record": options.record}
    rules = options.rules()
    if scripted:  # whose clicks can't come late
        parameters["ending"] = 0.0
    else:
        check_no_rules(**rules)
    members = [
        Member("ahirl_high_level.ros.policy:PolicyNode", parameters),
        *_body(options, worlds, speed=0.0 if scripted else 1.0),
        Member("ahirl_active.ros.selector:SelectorNode"),
        *autoencoder,
    ]
    if scripted:
        Answerer.of(options.operator, settings, worlds, **rules)
        parameters = {"operator": options.operator} | rules
        members.append(Member("ahirl_operator.ros.scripted:ScriptedNode", parameters))
    elif options.viewer not in (None, options.operator):
        raise InputError(f"the {options.operator} operator needs that viewer, not {options.viewer}")
    seen_in: Viewer = "none" if scripted else "web" if options.operator == "web" else "rviz"
    graph = assemble(members, options, options.viewer or seen_in)
    return replace(graph, recorder=_recorder(options, graph.viewer)) if options.record else graph


def driving(options: Drive) -> Graph:
    """Return the graph in which a taught policy takes goals."""
    with Run.read(options.run) as run:
        autoencoder = _autoencoder(run.settings, worlds := run.worlds(**options.named()))
    driver = Member("ahirl_high_level.ros.driver:DriverNode", _run_parameters(options))
    body = _body(options, worlds, speed=1.0)
    return assemble([driver, *body, *autoencoder], options, options.viewer or "web")


def replaying(options: Replay) -> Graph:
    """Return the graph that shows a bag."""
    from ahirl.bags import reading, timeline  # only this graph needs the readers

    timeline.find_episode(reading.Bag(Path(options.bag)), options.episode)
    viewer = options.viewer or "web"
    parameters = {"watched": viewer != "none"} | options.model_dump(
        include={"bag", "rate", "episode", "delay"}, exclude_none=True
    )
    return assemble([Member("ahirl.bags.player:Player", parameters)], options, viewer)


def on_robot(options: Nav2) -> Graph:
    """Return the graph that plans for a Nav2 robot, and with a viewer teaches beside it."""
    folder, viewer = Path(options.run), options.viewer or "rviz"
    parameters = options.model_dump(include={"run", "radius", "base_frame"}, exclude_none=True)
    members = [Member("ahirl_nav2.ros.planner:PlannerNode", parameters)]
    if viewer != "none":
        building.prepare_run(folder, options.radius)
        members.append(Member("ahirl_nav2.ros.teacher:TeacherNode", parameters))
        members.append(Member("ahirl_active.ros.selector:SelectorNode"))
    with Run.read(folder) as run:
        building.on_robot(run.settings, options.radius)
    # In the robot's own namespace, RViz's goal tool would send the robot off.
    own = f"{options.namespace.rstrip('/')}/ahirl"
    return assemble(members, options.model_copy(update={"namespace": own}), viewer)


def assemble(members: list[Member], options: Options, viewer: Viewer) -> Graph:
    """Add the viewer's nodes, and take a namespace."""
    return Graph(
        members + viewing.members(viewer, options.port),
        viewer,
        *_claim(options.namespace, *options.homes),
    )


def _run_parameters(options: Drive) -> dict[str, Any]:
    given = options.named()
    if masks := given.pop("floor", None):
        given["floor"] = [f"{name}={file}" for name, file in masks.items()]
    return {"run": options.run} | given


def _body(options: Drive, worlds: Worlds, speed: float) -> list[Member]:
    Controller.load(options.controller, worlds.robot)
    speed = speed if options.speed is None else options.speed
    return [
        Member("ahirl_sim.ros.simulator:Simulator", {"speed": speed}),
        Member("ahirl_low_level.ros.controller:ControllerNode", {"controller": options.controller}),
    ]


def _autoencoder(settings: Settings, worlds: Worlds) -> list[Member]:
    """Return the autoencoder's node if the policy sees, after checking that it can."""
    if not (sees := POLICIES[settings.policy].sees):
        if settings.autoencoder:
            raise InputError(f"the {settings.policy} policy uses no autoencoder")
        return []
    camera.pixels(worlds.scenario(0, 0, "teach").world)
    camera.check_available()
    CameraSensor.of(settings)
    parameters = {"sees": sees, "autoencoder": settings.autoencoder}
    return [Member("ahirl_high_level.ros.autoencoder:AutoencoderNode", parameters)]


def _recorder(options: Teach, viewer: Viewer) -> Member:
    # Overlays are made for whoever listens, and would slow a flat-out run that nobody watches.
    unseen = viewer == "none" and not options.speed
    left_out = catalog.OVERLAYS if unseen else ()
    names = [name for name, topic in catalog.RECORDED.items() if topic not in left_out]
    parameters = {"bags": str(Path(options.run, BAGS)), "topics": names}
    return Member("ahirl.bags.recorder:Recorder", parameters)


def _claim(wanted: str, usual: str, stem: str) -> tuple[str, socket.socket]:
    """Take a namespace that no other stack on this host has.

    The name of an abstract socket is free again the moment that its process ends, however it ends.
    """
    domain = os.environ.get("ROS_DOMAIN_ID") or "0"
    for number in count(1):
        name = "/" + (wanted or (usual if number == 1 else f"{stem}_{number}")).lstrip("/")
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0ahirl {domain} {name}"[:107])
            break
        except OSError:
            claim.close()
            if wanted:
                raise InputError(f"another AHIRL stack is running in namespace {name}") from None
    return name, claim
