"""The policy node's part that teaching and driving share: topics in, a director's actions out."""

import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from rclpy.duration import Duration

from ahirl_core.errors import InputError, StorageError
from ahirl_core.ros import convert, health, topics
from ahirl_core.ros.node import GraphNode
from ahirl_high_level.actions import Action, Finish, Look, Reset, Steer, Steering, Wait
from ahirl_high_level.director import Director
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.ros.overlays import OverlayPublisher
from ahirl_high_level.ros.status import status_of, turn_of
from ahirl_high_level.run import Run
from ahirl_high_level.settings import Settings
from ahirl_msgs import msg
from ahirl_sim import lidar

ANSWERS_KEPT = 1000
STUCK = 1.0  # s with no answer, after which an action is sent again
FAREWELL = 0.3  # s for which the last messages may still be sent again


class Directing[D: Director](GraphNode):
    """A subclass opens its run, and then calls `direct`."""

    def given_settings(self) -> dict[str, Any]:
        """Return the settings that parameters name. The rest are the run's, or the defaults."""
        fields = Settings.model_fields.items()
        values = {name: self.setting(name, None, field.description or "") for name, field in fields}
        return {name: value for name, value in values.items() if value is not None}

    def direct(self, run: Run, run_id: str, director: D, ending: float = 0.0) -> None:
        """Join the graph. An episode's end stays on show for `ending` seconds."""
        self.run, self.run_id, self.director = run, run_id, director
        self.action: Action | None = None  # the last that was done
        self.status = msg.Status(turn=msg.Status.STARTING)  # the last that was published
        self._seen: Action | None = None  # at the last look for a stall
        self._simulator, self._paused, self._stamp = "", False, Time()
        self._ending, self._held_until = ending, 0.0
        self._announced = director.episode - director.running  # the last episode that was published
        self._answers: OrderedDict[str, msg.Notice] = OrderedDict()

        self._episodes = self.advertise(topics.EPISODE)
        self._subgoals = self.advertise(topics.SUBGOAL)
        self._notices, self._statuses = self.advertise(topics.NOTICE), self.advertise(topics.STATUS)
        info = msg.RunInfo(run=run_id, settings=run.settings.model_dump_json())
        self.advertise(topics.RUN).publish(info)
        self._looks = self.advertise(topics.LOOK)
        policy = POLICIES[run.settings.policy]
        self.helpers, self._scanning = [health.AUTOENCODER] if policy.sees else [], policy.scans
        self._overlays = OverlayPublisher(self, director, self.tick)
        self.listen(topics.PACE, self._on_pace)
        self.listen(topics.STATE, self._on_state)
        self.listen(topics.EMBEDDING, self._on_embedding)
        self.listen(topics.COMMAND, lambda command: self.answer(command, self.obey))
        self.listen(topics.GOAL_POSE, self._on_goal_pose)
        self.listen(topics.INITIAL_POSE, self._on_initial_pose)
        self.every(0.2, self._catch_up)  # also raises here what went wrong in a fit
        self.every(STUCK, self._repeat_if_stuck)

    def close(self) -> None:
        """Tell the viewers, save the fit under way, and release the run."""
        try:
            if self.status.turn != msg.Status.FINISHED and not self.failure:
                self._publish_status(msg.Status.STOPPED)
                self._statuses.wait_for_all_acked(Duration(seconds=FAREWELL))
        finally:
            self._overlays.close()
            self.director.learner.close()
            self.run.close()

    def advance(self) -> None:
        """Do what the director says, unless that is done already."""
        director = self.director
        if not director.running and time.monotonic() < self._held_until:
            return
        action, self._held_until = director.next(), 0.0
        if director.episode != self._announced:
            self._overlays.clear()
            self._publish_episode()
        if action is not self.action and self.may(action):
            self.action, turn = action, turn_of(director, action)
            self.perform(action)
            if not isinstance(action, Steer) or turn != self.status.turn:
                self._publish_status(turn)

    def may(self, action: Action) -> bool:
        """Tell whether an action can be done now. If not, it is tried again soon."""
        return True

    def repeat(self, action: Action) -> None:
        """Publish again what has had no answer, in case that it was lost or displaced."""
        if isinstance(action, Look):
            self.perform(action)
        elif isinstance(action, Reset | Steer) and not self._paused:
            self._publish_episode()
            self.perform(action)

    def perform(self, action: Action) -> None:
        """Publish an action. A reset needs no more than its episode."""
        match action:
            case Steer(episode, step, subgoal, by):
                tick, point = convert.to_tick(self.run_id, episode, step), convert.floats(subgoal)
                by_operator = by is Steering.OPERATOR
                self._subgoals.publish(msg.Subgoal(tick=tick, point=point, by_operator=by_operator))
            case Wait(future):
                future.add_done_callback(lambda _: self.soon(self.advance))
            case Look(world):
                self._looks.publish(convert.to_world(world))
            case Finish():
                self.every(FAREWELL, lambda: setattr(self, "finished", True))

    def obey(self, command: msg.Command) -> str:
        """Carry out a command, and return what to tell the operator."""
        match command.verb:
            case msg.Command.FINISH:
                self.director.finish()
            case msg.Command.SKIP | msg.Command.SWAP if (
                command.tick.episode != self.director.episode
            ):
                raise InputError(f"episode {command.tick.episode} is over already")
            case msg.Command.SKIP:
                self.director.skip(command.id, command.operator_name)
            case msg.Command.SWAP:
                self.director.swap()
            case msg.Command.GOAL:
                self.director.set_goal(convert.finite(command.pose[:2], "the goal"))
            case msg.Command.START:
                self.director.set_start(convert.finite(command.pose, "the start"))
            case _:
                raise InputError(f"{command.verb!r} is not a command that this run takes")
        return ""

    def answer(self, message: Any, act: Callable[[Any], str]) -> None:
        """Act once on a click or a command, however often it is sent, and say what came of it."""
        if not message.id:
            raise InputError("it has no id")
        if message.tick.run != self.run_id:
            raise InputError(f"it is for run {message.tick.run!r}, and this is {self.run_id!r}")
        if message.id not in self._answers:
            self._answers[message.id] = self._attempt(lambda: act(message), message.id)
            if len(self._answers) > ANSWERS_KEPT:
                self._answers.popitem(last=False)
        self._notices.publish(self._answers[message.id])

    def tick(self) -> msg.Tick:
        """Return the latest moment."""
        return convert.to_tick(self.run_id, self.director.episode, self.director.step)

    def status_changed(self, old: msg.Status, new: msg.Status) -> None:
        """Log the news, for those who have no viewer."""
        if new.building and new.building != old.building:
            self.get_logger().warning(new.building)

    def refused(self, error: InputError) -> None:
        """Log why the operator's wish was refused."""
        self.get_logger().warning(f"refused: {error}")

    def _attempt(self, act: Callable[[], str], answers: str = "") -> msg.Notice:
        try:
            text, refused = act(), False
        except StorageError:
            raise
        except InputError as error:
            text, refused = str(error), True
            self.refused(error)
        self._catch_up()
        tone = msg.Notice.BAD if refused else msg.Notice.PLAIN
        return msg.Notice(tick=self.tick(), id=answers, refused=refused, text=text, tone=tone)

    def _catch_up(self) -> None:
        self.advance()
        self._publish_status(self.status.turn, only_news=True)

    def _repeat_if_stuck(self) -> None:
        if not self._held_until and self.action is self._seen is self.director.next():
            self.repeat(self.director.next())
        self._seen = self.action

    def _publish_status(self, turn: str, *, only_news: bool = False) -> None:
        old, new = self.status, status_of(self.director, turn, self.run.folder)
        new.tick = old.tick
        if not only_news or new != old:
            new.tick, self.status = self.tick(), new
            self._statuses.publish(new)
            self.status_changed(old, new)

    def _publish_episode(self) -> None:
        if (task := self.director.task) is None:
            return
        now, self._announced = self.director.now, self.director.episode
        tick = convert.to_tick(self.run_id, self.director.episode, now.step)
        episode = msg.Episode(
            state=convert.to_state(tick, self._stamp, now.qpos, now.qvel),
            simulator=self._simulator,
            world=convert.to_world(task.world),
            robot=convert.to_robot(task.robot),
            start=convert.floats(task.start),
            goal=convert.floats(task.goal),
            step_limit=task.step_limit,
            scanning=self._scanning,
        )
        self._episodes.publish(episode)

    def _on_pace(self, pace: msg.Pace) -> None:
        self._paused = pace.paused
        if pace.simulator and pace.simulator != self._simulator:
            self._simulator = pace.simulator
            self._publish_episode()

    def _on_state(self, state: msg.State) -> None:
        director, tick = self.director, convert.tick_of(state)
        qpos, qvel = convert.state_of(state)
        if (scan := np.array(state.scan, np.float32) if len(state.scan) else None) is not None:
            lidar.check_scan(scan)
        if not director.moving:
            return
        if tick[:2] != (self.run_id, director.episode):
            self.note_stale(topics.STATE, tick, (self.run_id, director.episode, director.step))
        elif not (director.moments and tick[2] <= director.step):
            director.observe(tick[1], tick[2], qpos, qvel, scan)
            self._stamp = state.stamp
            if not director.running and self._ending:
                self._held_until = time.monotonic() + self._ending
                self._publish_status(msg.Status.ENDED)
            self.advance()

    def _on_embedding(self, embedding: msg.Embedding) -> None:
        if isinstance(action := self.action, Look) and embedding.world == action.world.id:
            self.director.see(np.array(embedding.view, np.float32))
            self.advance()

    def _on_goal_pose(self, message: PoseStamped) -> None:
        self._on_tool(msg.Command.GOAL, message.header, message.pose)

    def _on_initial_pose(self, message: PoseWithCovarianceStamped) -> None:
        self._on_tool(msg.Command.START, message.header, message.pose.pose)

    def _on_tool(self, verb: str, header: Any, pose: Any) -> None:
        def act() -> str:
            place = convert.floats(convert.pose_of(header, pose))
            return self.obey(msg.Command(tick=self.tick(), verb=verb, pose=place))

        self._notices.publish(self._attempt(act))
