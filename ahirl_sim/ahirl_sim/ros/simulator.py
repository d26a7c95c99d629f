"""The simulator node. It takes one step for each command that answers its current state.

A wheeled robot is driven by `cmd_vel`. A twist does not say which state it answers, so `torques`
repeats its two numbers with the tick, and the step is taken when both have come.
"""

import math
import time
import uuid
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.parameter import Parameter
from std_srvs.srv import SetBool, Trigger

from ahirl_core.errors import InputError
from ahirl_core.packing import unpack_world
from ahirl_core.robots import ANT, CONTROL_STEP
from ahirl_core.ros import convert, health, topics
from ahirl_core.ros.node import GraphNode, run
from ahirl_core.world import World
from ahirl_msgs import msg
from ahirl_sim import lidar
from ahirl_sim.bodies import body_of
from ahirl_sim.physics import Physics
from ahirl_sim.ros.imaging import Imaging
from ahirl_sim.ros.telemetry import Telemetry

STEP_NANOSECONDS = round(CONTROL_STEP * 1e9)
LONGEST_WAIT = 1.0  # s


class Simulator(GraphNode):
    """Also offers `~/reset`, `~/pause`, `~/step` and the `speed` parameter."""

    def __init__(self, **options: Any) -> None:
        super().__init__("simulator", **options)
        self._physics, self._telemetry = Physics(ANT), Telemetry(self)
        self._pace = msg.Pace(simulator=uuid.uuid4().hex)
        self._episode: msg.Episode | None = None
        self._tick: convert.Tick = ("", -1, 0)
        self._state = msg.State()
        self._runs: set[str] = set()
        self._world: World | None = None
        self._imaging = Imaging(
            self, lambda: (self._world, self._physics.robot, self._state) if self._world else None
        )
        self._torques: msg.Torques | None = None  # for the current state, not yet applied
        self._twist: list[float] = []  # the last on cmd_vel: speed and turn rate
        self._cmd_vel_heard = False
        self._now, self._stepped_at = 0, 0.0  # simulation and wall time
        self._steps_granted = 0  # while paused

        self._states, self._paces = self.advertise(topics.STATE), self.advertise(topics.PACE)
        self._commands = self.advertise(topics.COMMAND)
        self._alarm = self.every(LONGEST_WAIT, self._step_if_due)
        about = ParameterDescriptor(
            description="Times real time; 0 is flat out", dynamic_typing=True
        )
        self._set_speed(self.declare_parameter("speed", 1.0, about).value)
        self.add_on_set_parameters_callback(self._on_parameters)
        self.every(1.0, lambda: self._paces.publish(self._pace))  # outlasts a stray one
        self.listen(topics.RUN, lambda info: self._runs.add(info.run))
        self.listen(topics.EPISODE, self._on_episode)
        self.listen(topics.TORQUES, self._on_torques)
        self.create_service(Trigger, "~/reset", self._on_reset)
        self.create_service(SetBool, "~/pause", self._on_pause)
        self.create_service(Trigger, "~/step", self._on_step)
        health.report(self, ["policy"])  # which reports on the others

    def close(self) -> None:
        """Stop the camera."""
        self._imaging.close()

    def _on_episode(self, episode: msg.Episode) -> None:
        state, tick = episode.state, convert.tick_of(episode.state)
        world, robot = unpack_world(episode.world), convert.robot_of(episode.robot)
        robot.check_state(*convert.state_of(state))
        if episode.simulator != self._pace.simulator:
            return  # left from before this node started; the policy node sends another
        if tick[:2] == self._tick[:2]:
            self._states.publish(self._state)  # the policy node is waiting; a state may be lost
            return
        if convert.is_superseded(tick, self._tick, self._runs):
            raise InputError(f"episode {tick[1]} of run {tick[0]!r} is over, or is not this run's")
        if robot != self._physics.robot:
            self._physics = Physics(robot)
        if body_of(robot).takes_twist and not self._cmd_vel_heard:
            self._cmd_vel_heard = True
            self.listen(topics.CMD_VEL, self._on_twist)
        self._physics.reset(0, world, state.qpos)
        self._physics.qvel[0], self._world = state.qvel, world
        self._episode, self._now = episode, max(self._now, convert.nanoseconds_of(state.stamp))
        self._telemetry.reset(world, robot, self._publish_state(tick))

    def _on_torques(self, torques: msg.Torques) -> None:
        if not np.isfinite(torques.values).all():
            raise InputError("a torque is not finite")
        if (tick := convert.tick_of(torques)) != self._tick:
            self.note_stale(topics.TORQUES, tick, self._tick)
            return
        if len(torques.values) != (needed := self._physics.robot.nu):
            raise InputError(f"an action has {needed} values, not {len(torques.values)}")
        self._torques = torques
        self._step_if_due()

    def _on_twist(self, twist: Twist) -> None:
        self._twist = [twist.linear.x, twist.angular.z]
        self._step_if_due()

    def _step_if_due(self) -> None:
        self._alarm.cancel()
        if self._torques is None or (self._pace.paused and not self._steps_granted):
            return
        action = self._torques.values.tolist()
        if body_of(self._physics.robot).takes_twist and self._twist != action:
            return
        if self._pace.paused:
            self._steps_granted -= 1
        elif self._pace.speed:
            period = CONTROL_STEP / self._pace.speed
            if (early := self._stepped_at + period - time.monotonic()) > 0:
                self._alarm.timer_period_ns = math.ceil(min(early, LONGEST_WAIT) * 1e9)
                self._alarm.reset()
                return
            # A step that is a little late does not delay the next, and a long wait is not made up.
            self._stepped_at = self._stepped_at + period if -early < period else time.monotonic()
        self._physics.step(np.array([action]))
        run_id, episode, step = self._tick
        self._telemetry.show(self._publish_state((run_id, episode, step + 1)))

    def _publish_state(self, tick: convert.Tick) -> msg.State:
        self._tick, self._torques = tick, None
        self._now += STEP_NANOSECONDS
        stamp, qpos, qvel = convert.to_time(self._now), self._physics.qpos[0], self._physics.qvel[0]
        state = self._state = convert.to_state(convert.to_tick(*tick), stamp, qpos, qvel)
        if self._world and self._episode and self._episode.scanning:
            state.scan = convert.sequence(lidar.scan(self._world, qpos), "f")
        self._states.publish(state)
        return state

    def _set_speed(self, speed: object) -> None:
        if (
            isinstance(speed, bool)
            or not isinstance(speed, int | float)
            or not 0 <= speed < math.inf
        ):
            raise InputError(f"speed must be a finite number, 0 or more, not {speed!r}")
        self._pace.speed = float(speed)
        self._change_pace()

    def _change_pace(self) -> None:
        self._paces.publish(self._pace)
        self._step_if_due()

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            for parameter in parameters:
                if parameter.name == "speed":
                    self._set_speed(parameter.value)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _on_pause(self, request: SetBool.Request, _: object) -> SetBool.Response:
        self._pace.paused, self._steps_granted = request.data, 0
        self._change_pace()
        return SetBool.Response(success=True, message="paused" if request.data else "running")

    def _on_step(self, *_: object) -> Trigger.Response:
        if not self._pace.paused:
            return Trigger.Response(success=False, message="pause the simulator first")
        self._steps_granted += 1
        self._step_if_due()
        message = "the step follows when its torques come" if self._steps_granted else "stepped"
        return Trigger.Response(success=True, message=message)

    def _on_reset(self, *_: object) -> Trigger.Response:
        if self._episode is None:
            return Trigger.Response(success=False, message="no episode has begun")
        # Episodes are the policy node's to number.
        command = msg.Command(id=uuid.uuid4().hex, verb=msg.Command.START, pose=self._episode.start)
        command.tick = convert.to_tick(*self._tick)
        self._commands.publish(command)
        return Trigger.Response(success=True, message="the robot goes back to the episode's start")


def main() -> None:
    """Run the node."""
    run(Simulator)


if __name__ == "__main__":
    main()
