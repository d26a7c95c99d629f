"""The nodes that show a run."""

from ahirl.member import Member
from ahirl.options import Viewer

_MARKERS = "ahirl_operator.ros.markers:MarkersNode"


def members(viewer: Viewer, port: int) -> list[Member]:
    """Return the nodes that a viewer needs. The page comes with the markers, so RViz can join."""
    if viewer == "web":
        return [Member(_MARKERS), Member("ahirl_operator.ros.page:PageNode", {"port": port})]
    return [Member(_MARKERS, {"rviz": True})] if viewer == "rviz" else []
