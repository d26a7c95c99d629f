"""Requests as messages, and back."""

import numpy as np

from ahirl_core.errors import InputError
from ahirl_core.ros import convert
from ahirl_core.world import World
from ahirl_high_level.actions import Ask
from ahirl_msgs import msg


def to_request(ask: Ask, run: str) -> msg.Request:
    """Make the message that opens a request."""
    return msg.Request(
        tick=convert.to_tick(run, ask.episode, ask.step),
        open=True,
        attempt=ask.attempt,
        position=convert.floats(ask.position),
        proposal=convert.floats(ask.proposal),
        goal=convert.floats(ask.goal),
        route=convert.sequence(ask.route if ask.whole else None),
        via=convert.sequence(ask.via),
    )


def request_of(message: msg.Request, world: World) -> Ask:
    """Read a request about an episode's world, or refuse it."""
    position = convert.finite(message.position, "the robot's position")
    proposal = convert.finite(message.proposal, "the proposal")
    if len(route := convert.rows(message.route, "the route")) == 1:
        raise InputError("a route needs two points")
    if min(message.tick.episode, message.tick.step) < 0:
        raise InputError("it has a negative episode or step")
    return Ask(
        episode=message.tick.episode,
        step=message.tick.step,
        world=world,
        position=position,
        goal=convert.finite(message.goal, "the goal"),
        proposal=proposal,
        route=route if len(route) else np.array([position, proposal]),
        whole=bool(len(route)),
        via=tuple((x, y) for x, y in convert.rows(message.via, "a click").tolist()),
        attempt=message.attempt,
    )
