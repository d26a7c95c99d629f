"""The nodes that show a run."""

from ahirl.member import Member
from ahirl.options import Viewer


def members(viewer: Viewer, port: int) -> list[Member]:
    """Return the nodes that a viewer needs."""
    return []
