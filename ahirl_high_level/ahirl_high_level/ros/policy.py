"""The policy node while teaching: DAgger on topics, and the only writer of the run."""

import time
from typing import Any

from rclpy.duration import Duration

from ahirl_core.errors import InputError
from ahirl_core.ros import convert, health, topics
from ahirl_core.ros.node import run
from ahirl_core.tasks import Outcome
from ahirl_high_level.actions import Action, Ask, ChooseStart, Finish, Look
from ahirl_high_level.dagger import Dagger
from ahirl_high_level.labels import Label
from ahirl_high_level.learner import Learner
from ahirl_high_level.ros import messages
from ahirl_high_level.ros.directing import Directing
from ahirl_high_level.run import Run
from ahirl_msgs import msg

LONGEST_HANDOVER = 15.0  # s for which the end waits until subscribers have every label


class PolicyNode(Directing[Dagger]):
    """A label is published, and its click answered, only once it is on disk."""

    def __init__(self, **options: Any) -> None:
        super().__init__("policy", **options)
        folder = self.setting("run", "runs/ant", "The run folder, which is made or resumed")
        labels = self.setting("labels", None, "End at this many labels in all")
        episodes = self.setting("episodes", None, "End after this many episodes in all")
        recorded = self.setting("record", False, "Begin each episode only with a recorder there")
        self._recorder = [health.RECORDER] if recorded else []
        self._handover_ends: float | None = None
        opened = Run.write(str(folder), **self.given_settings())
        learner, settings = Learner(opened.store, opened.checkpoints()), opened.settings
        dagger = Dagger(settings, settings.worlds(), learner, labels=labels, episodes=episodes)
        self._resumed_after = dagger.episode
        self.direct(opened, opened.id, dagger)

        self._request, self._settled = msg.Request(), False
        self._requests, self._labels = self.advertise(topics.REQUEST), self.advertise(topics.LABEL)
        self._snapshots = self.advertise(topics.SNAPSHOT)
        # All are sent again, so that each bag holds the whole run.
        for record in opened.store.history():
            self._labels.publish(messages.to_label(record, self.run_id))
        self.listen(topics.START, self._on_start)
        self.listen(topics.CLICK, lambda click: self.answer(click, self._take_click))
        health.report(self, [*health.TEACHING, *self.helpers, *self._recorder])
        self.advance()

    def may(self, action: Action) -> bool:
        """Wait for the recorder between episodes, and at the end until the labels have arrived."""
        if isinstance(action, Look | ChooseStart):
            return not health.missing(self, self._recorder)
        if not isinstance(action, Finish):
            return True
        self._handover_ends = self._handover_ends or time.monotonic() + LONGEST_HANDOVER
        return time.monotonic() > self._handover_ends or (
            not health.missing(self, self._recorder) and self._labels.wait_for_all_acked(Duration())
        )

    def repeat(self, action: Action) -> None:
        """Ask the selector again, too."""
        if isinstance(action, ChooseStart):
            self.perform(action)
        super().repeat(action)

    def perform(self, action: Action) -> str:
        """Ask the operator or the selector, besides what driving does."""
        if isinstance(action, Ask):
            self._request = msg.Request(
                tick=self.tick(),
                open=True,
                attempt=action.attempt,
                position=convert.floats(action.moment.position),
                proposal=convert.floats(action.proposal),
            )
            self._requests.publish(self._request)
            return msg.Status.ASKING
        if self._request.open:
            self._request.open = False
            self._requests.publish(self._request)
        if isinstance(action, ChooseStart):
            self._snapshots.publish(messages.to_snapshot(action, self.run_id, self.run.settings))
        elif isinstance(action, Finish):
            self.get_logger().info(f"finished: {self._progress()}, saved in {self.run.folder}")
        return super().perform(action)

    def obey(self, command: msg.Command) -> str:
        """Undo, besides what driving does."""
        episode, undo = command.tick.episode, command.verb == msg.Command.UNDO
        # It may have been obeyed just before a kill, or come from a bag of this run.
        if episode <= self._resumed_after and (undo or episode != self.director.episode):
            raise InputError(f"that {command.verb} is from before the run was resumed")
        if not undo:
            return super().obey(command)
        self._publish_label(self.director.undo())
        return f"took back label {len(self.director.learner.labels) + 1}"

    def status(self) -> msg.Status:
        """Add how teaching is going."""
        dagger, status = self.director, super().status()
        status.teaching, status.beta, status.settled = True, dagger.beta, dagger.settled
        status.label_budget = -1 if dagger.label_budget is None else dagger.label_budget
        status.recent_episodes = len(dagger.recent)
        status.recent_successes = dagger.recent.count(Outcome.SUCCESS)
        return status

    def episode_ended(self) -> None:
        """Show progress, and say when more clicks would be wasted."""
        self.get_logger().info(self._progress(), throttle_duration_sec=2.0)
        if self.director.settled and not self._settled:
            self.tell("further clicks have stopped helping; you can finish")
            self._settled = True  # it is said once; the status keeps track

    def refused(self, error: InputError) -> None:
        """Leave it to the viewers to show a click that missed the floor."""
        action = self.director.next()
        if not (isinstance(action, Ask) and action.attempt > self._request.attempt):
            super().refused(error)

    def _progress(self) -> str:
        status = self.status()
        recent = f"{status.recent_successes} of the last {status.recent_episodes} reached the goal"
        return f"{status.labels} labels in {self.director.dealt} episodes ({recent})"

    def _on_start(self, start: msg.Start) -> None:
        action, tick = self.director.next(), convert.tick_of(start)
        pose = convert.finite(start.pose, "the start")
        if isinstance(action, ChooseStart) and tick[:2] == (self.run_id, action.episode):
            self.director.begin(action.episode, pose)
            self.advance()
        else:
            self.note_stale(topics.START, tick, (self.run_id, self.director.episode, 0))

    def _take_click(self, click: msg.Click) -> str:
        if not self.run.store.record_of(click.id):  # else it was stored just before a kill
            self._publish_label(self.director.click(messages.click_of(click)))
        return ""

    def _publish_label(self, label: Label) -> None:
        if record := self.run.store.record_of(label.id):
            self._labels.publish(messages.to_label(record, self.run_id))


def main() -> None:
    """Run the node."""
    run(PolicyNode)


if __name__ == "__main__":
    main()
