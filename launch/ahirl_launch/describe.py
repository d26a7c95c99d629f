"""Turning the declared graph into a launch description, with a process for each node."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, LogInfo, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from ahirl.member import Member
from ahirl_core.errors import EXIT_REFUSED, InputError
from ahirl_core.ros import discovery
from ahirl_launch.asking import ask
from ahirl_launch.recording import stock_recorder

RESPAWN_DELAY = 0.5  # s
CRASHES = 5  # of one process, after which restarting it is no use; kills don't count


def describe(kind: str, **defaults: str) -> LaunchDescription:
    """Offer a graph's options as arguments, and launch it. `kind` is its name in `ahirl.graph`."""
    offered = ask(kind=kind, defaults=defaults)

    def start(context: LaunchContext) -> list[Action]:
        given = {name: text for name in offered if (text := context.launch_configurations[name])}
        graph = ask(kind=kind, defaults=defaults, given=given)
        os.environ |= graph["environment"]
        discovery.confine()
        namespace = graph["namespace"]
        actions: list[Action] = [LogInfo(msg=f"the nodes are in namespace {namespace}")]
        if warning := discovery.exposure():
            actions.append(LogInfo(msg=f"warning: {warning}"))
        if graph["recorder"]:
            recorder = stock_recorder(namespace, **graph["recorder"])
            actions.append(ExecuteProcess(name="recorder", **recorder, **_supervised(leads=False)))
        members = [Member(**member) for member in graph["members"]]
        return actions + [_node(each, namespace, leads=each is members[0]) for each in members]

    # An empty argument is one that was not given, and a resumed run keeps its own value for it.
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, text in offered.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _node(member: Member, namespace: str, *, leads: bool) -> Node:
    parameters = {name: _verbatim(value) for name, value in member.parameters.items()}
    return Node(
        package=member.package,
        executable=member.executable,
        exec_name=member.executable,
        namespace=namespace,
        parameters=[parameters] if parameters else None,
        **_supervised(leads=leads),
    )


def _supervised(*, leads: bool) -> dict[str, Any]:
    """Return the arguments of a process that is restarted, and that never outlives launch."""
    return {
        "output": "screen",
        "respawn": True,
        "respawn_delay": RESPAWN_DELAY,
        "on_exit": partial(_on_exit, leads, count(1)),
        "prefix": _tether(),
    }


def _tether() -> list[Any]:
    """Have a process end with launch, which leaves its children running when it is killed."""
    tether = "setpriv --pdeathsig TERM " if shutil.which("setpriv") else ""
    return [tether, LaunchConfiguration("launch-prefix", default="")]


def _verbatim(value: Any) -> Any:
    """Keep launch from reading text as YAML, which would make a number of `007`."""
    if isinstance(value, str):
        return ParameterValue([TextSubstitution(text=value)], value_type=str)
    if isinstance(value, list):
        return ParameterValue(
            [[TextSubstitution(text=each)] for each in value], value_type=list[str]
        )
    return value


def _on_exit(
    leads: bool, crashes: Iterator[int], event: ProcessExited, context: LaunchContext
) -> list[Action]:
    if context.is_shutdown:
        return []
    if event.returncode == EXIT_REFUSED or (event.returncode > 0 and next(crashes) >= CRASHES):
        raise InputError(f"{event.process_name} can't go on, for the reason above")
    return [Shutdown(reason="the run has ended")] if leads and event.returncode == 0 else []
