"""The controller node: torques for each state and subgoal of the same step."""

from collections import OrderedDict
from typing import Any

from ahirl_core.packing import unpack_world
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import GraphNode, run
from ahirl_core.world import World
from ahirl_low_level.controller import Controller
from ahirl_msgs import msg
from ahirl_sim import ant

KEPT = 4  # messages of each kind, so that a stray one displaces nothing


class ControllerNode(GraphNode):
    """The episode, the state and the subgoal may come in any order."""

    def __init__(self, **options: Any) -> None:
        super().__init__("controller", **options)
        weights = self.setting("controller", "", "A safetensors file; empty for the shipped one")
        self._controller = Controller.load(weights)
        self._worlds: OrderedDict[tuple[str, int], World] = OrderedDict()
        self._states: OrderedDict[convert.Tick, msg.State] = OrderedDict()
        self._subgoals: OrderedDict[convert.Tick, msg.Subgoal] = OrderedDict()
        self._now: convert.Tick = ("", -1, 0)  # the last that was answered
        self._torques = self.advertise(topics.TORQUES)
        self.listen(topics.EPISODE, self._on_episode)
        self.listen(topics.STATE, self._on_state)
        self.listen(topics.SUBGOAL, self._on_subgoal)

    def _on_episode(self, episode: msg.Episode) -> None:
        _keep(self._worlds, convert.tick_of(episode.state)[:2], unpack_world(episode.world))
        if self._subgoals:
            self._answer(next(reversed(self._subgoals)))

    def _on_state(self, state: msg.State) -> None:
        ant.check_state(*convert.state_of(state))
        _keep(self._states, tick := convert.tick_of(state), state)
        self._answer(tick)

    def _on_subgoal(self, subgoal: msg.Subgoal) -> None:
        convert.finite(subgoal.point, "the subgoal")
        _keep(self._subgoals, tick := convert.tick_of(subgoal), subgoal)
        if tick[:2] not in self._worlds or tick[1] < self._now[1]:
            self.note_stale(topics.SUBGOAL, tick, self._now)
        self._answer(tick)

    def _answer(self, tick: convert.Tick) -> None:
        world, state = self._worlds.get(tick[:2]), self._states.get(tick)
        if world and state and (subgoal := self._subgoals.get(tick)):
            self._now = tick
            values = self._controller.torques(
                [world],
                convert.floats([state.qpos]),
                convert.floats([state.qvel]),
                [subgoal.point.tolist()],
                by_operator=subgoal.by_operator,
            )
            self._torques.publish(msg.Torques(tick=state.tick, values=convert.sequence(values[0])))


def _keep(recent: OrderedDict[Any, Any], key: object, value: object) -> None:
    recent[key] = value
    recent.move_to_end(key)
    if len(recent) > KEPT:
        recent.popitem(last=False)


def main() -> None:
    """Run the node."""
    run(ControllerNode)


if __name__ == "__main__":
    main()
