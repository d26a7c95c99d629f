"""Running a graph in this process, on one executor."""

import sys
from functools import partial
from pkgutil import resolve_name

from rclpy.parameter import Parameter

from ahirl.graph import Graph
from ahirl.member import Member
from ahirl_core.ros import discovery
from ahirl_core.ros.node import GraphNode, spin


def host(graph: Graph) -> bool:
    """Return true if the graph finished, and false if it was interrupted."""
    if graph.namespace != "/":
        print(f"the nodes are in namespace {graph.namespace}", file=sys.stderr)
    if warning := discovery.exposure():
        print(f"warning: {warning}", file=sys.stderr)
    # The first member comes last, so that all are listening when it begins.
    members = [each for each in (graph.recorder, *reversed(graph.members)) if each]
    with graph.claim:
        return spin([partial(make_node, member, graph.namespace) for member in members])


def make_node(member: Member, namespace: str) -> GraphNode:
    """Construct a member's node."""
    overrides = [Parameter(name, value=value) for name, value in member.parameters.items()]
    node: GraphNode = resolve_name(member.target)(
        namespace=namespace, parameter_overrides=overrides
    )
    return node
