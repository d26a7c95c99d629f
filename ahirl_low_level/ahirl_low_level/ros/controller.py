"""The controller node: an action for each state and subgoal of the same step."""

import time
from collections import OrderedDict
from functools import lru_cache, partial
from typing import Any

from ahirl_core.packing import unpack_world
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import GraphNode, run
from ahirl_core.world import World
from ahirl_low_level.controller import Controller
from ahirl_low_level.ros.real_bases import RealBases
from ahirl_msgs import msg
from ahirl_sim.bodies import body_of

KEPT = 4  # messages of each kind, so that a stray one displaces nothing
MATCHED_WITHIN = 1.0  # s; after that, the policy node's repeats mend a lost twist


class ControllerNode(GraphNode):
    """The episode, which names the robot, the state and the subgoal may come in any order."""

    def __init__(self, **options: Any) -> None:
        super().__init__("controller", **options)
        weights = self.setting("controller", "", "The ant's weights; empty for the shipped ones")
        self._controller_of = lru_cache(KEPT)(partial(Controller.load, weights))
        if weights:
            Controller.load(weights)  # a wrong file ends the node now
        self._episodes: OrderedDict[tuple[str, int], tuple[World, Controller]] = OrderedDict()
        self._states: OrderedDict[convert.Tick, msg.State] = OrderedDict()
        self._subgoals: OrderedDict[convert.Tick, msg.Subgoal] = OrderedDict()
        self._now: convert.Tick = ("", -1, 0)  # the last that was answered
        self._torques = self.advertise(topics.TORQUES)
        # The ant has no use for this topic, so it is advertised only for the first twist.
        self._twists = lru_cache(1)(partial(self.advertise, topics.CMD_VEL))
        self._bases = RealBases(self)
        self.listen(topics.EPISODE, self._on_episode)
        self.listen(topics.STATE, self._on_state)
        self.listen(topics.SUBGOAL, self._on_subgoal)

    def _on_episode(self, episode: msg.Episode) -> None:
        controller = self._controller_of(convert.robot_of(episode.robot))
        world = unpack_world(episode.world)
        _keep(self._episodes, number := convert.tick_of(episode.state)[:2], (world, controller))
        if waiting := [tick for tick in self._subgoals if tick[:2] == number]:
            self._answer(max(waiting))

    def _on_state(self, state: msg.State) -> None:
        convert.state_of(state)
        _keep(self._states, tick := convert.tick_of(state), state)
        self._answer(tick)

    def _on_subgoal(self, subgoal: msg.Subgoal) -> None:
        convert.finite(subgoal.point, "the subgoal")
        _keep(self._subgoals, tick := convert.tick_of(subgoal), subgoal)
        if tick[:2] not in self._episodes or tick[1] < self._now[1]:
            self.note_stale(topics.SUBGOAL, tick, self._now)
        self._answer(tick)

    def _answer(self, tick: convert.Tick) -> None:
        episode, state = self._episodes.get(tick[:2]), self._states.get(tick)
        if not (episode and state and (subgoal := self._subgoals.get(tick))):
            return
        (world, controller), self._now = episode, tick
        qpos, qvel = convert.floats([state.qpos]), convert.floats([state.qvel])
        controller.robot.check_state(qpos[0], qvel[0])
        (action,) = controller.actions(
            [world], qpos, qvel, [subgoal.point.tolist()], by_operator=subgoal.by_operator
        )
        if body_of(controller.robot).takes_twist:
            self._await_listener()
            if refusal := self._bases.refusal():
                self.failure, self.finished = refusal, True
                return
            self._twists().publish(convert.to_twist(*action))
        self._torques.publish(msg.Torques(tick=state.tick, values=convert.sequence(action)))

    def _await_listener(self) -> None:
        """Twists are not latched, so one that is sent before the simulator is matched is lost."""
        deadline = time.monotonic() + MATCHED_WITHIN
        while not self._twists().get_subscription_count() and time.monotonic() < deadline:
            time.sleep(0.005)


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
