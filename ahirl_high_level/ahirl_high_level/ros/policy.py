"""The policy node while teaching: DAgger on topics, and the only writer of the run."""

import time
from typing import Any

from ahirl_core.errors import InputError
from ahirl_core.ros import convert, health, topics
from ahirl_core.ros.node import run
from ahirl_core.words import counted
from ahirl_high_level.actions import Action, Ask, ChooseStart, Finish, Look
from ahirl_high_level.dagger import Dagger
from ahirl_high_level.daggers import dagger_for
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.learner import Learner
from ahirl_high_level.ros import messages
from ahirl_high_level.ros.directing import Directing
from ahirl_high_level.ros.history import LabelPublisher
from ahirl_high_level.ros.requests import to_request
from ahirl_high_level.ros.status import progress
from ahirl_high_level.route_dagger import RouteDagger
from ahirl_high_level.run import Run
from ahirl_msgs import msg

LONGEST_HANDOVER = 15.0  # s for which the end waits until subscribers have every label
ENDING = 1.2  # s: long enough that a click meant for one episode does not answer the next


class PolicyNode(Directing[Dagger]):
    """A label is published, and its click answered, only once it is on disk."""

    def __init__(self, **options: Any) -> None:
        super().__init__("policy", **options)
        recorded = self.setting("record", False, "Begin each episode only with a recorder there")
        ending = self.setting("ending", ENDING, "Seconds for which an episode's end stays on show")
        if not isinstance(ending, int | float) or not 0 <= ending <= 60:
            raise InputError(f"ending must be 0 to 60 seconds, not {ending!r}")
        self._recorder = [health.RECORDER] if recorded else []
        self._handover_ends: float | None = None
        opened = self.open_run()
        dagger = self.make_director(opened)
        self.direct(opened, opened.id, dagger, ending)

        self._request = msg.Request()
        self._requests, self._labels = self.advertise(topics.REQUEST), LabelPublisher(self)
        self._snapshots = self.advertise(topics.SNAPSHOT)
        self._previews = self.advertise(topics.PREVIEW)
        # All are sent again, so that each bag holds the whole run.
        for record in opened.store.history():
            self._labels.publish(messages.to_label(record, self.run_id))
        dagger.learner.on_change = self._publish_label
        self.listen(topics.START, self._on_start)
        self.listen(topics.CLICK, lambda click: self.answer(click, self._take_click))
        self.listen(topics.DRAG, self._on_drag)
        health.report(self, [*self.needed_nodes(), *self.helpers, *self._recorder])
        self.advance()

    def open_run(self) -> Run:
        """Make or resume the run that the parameters name."""
        folder = self.setting("run", "runs/ant", "The run folder, which is made or resumed")
        return Run.write(str(folder), **self.given_settings())

    def make_director(self, opened: Run) -> Dagger:
        """Return what teaches, within the limits that the parameters set."""
        labels = self.setting("labels", None, "End at this many labels in all")
        episodes = self.setting("episodes", None, "End after this many episodes in all")
        learner, settings = Learner(opened.store, opened.checkpoints()), opened.settings
        return dagger_for(settings, settings.worlds(), learner, labels=labels, episodes=episodes)

    def needed_nodes(self) -> tuple[str, ...]:
        """Return the nodes that `diagnostics` reports on."""
        return health.TEACHING

    def may(self, action: Action) -> bool:
        """Wait for the recorder between episodes, and at the end until the labels have arrived."""
        if isinstance(action, Look | ChooseStart):
            return not health.missing(self, self._recorder)
        if not isinstance(action, Finish):
            return True
        self._handover_ends = self._handover_ends or time.monotonic() + LONGEST_HANDOVER
        return time.monotonic() > self._handover_ends or (
            not health.missing(self, self._recorder) and self._labels.hand_over()
        )

    def repeat(self, action: Action) -> None:
        """Ask the selector again, too."""
        if isinstance(action, ChooseStart):
            self.perform(action)
        super().repeat(action)

    def perform(self, action: Action) -> None:
        """Ask the operator or the selector, besides what driving does."""
        if isinstance(action, Ask):
            self._request = to_request(action, self.run_id)
            self._requests.publish(self._request)
        elif self._request.open:
            self._request.open = False
            self._requests.publish(self._request)
        if isinstance(action, ChooseStart):
            self._snapshots.publish(messages.to_snapshot(action, self.run_id, self.run.settings))
        super().perform(action)

    def obey(self, command: msg.Command) -> str:
        """Take the commands about labels and routes, besides what driving does."""
        dagger, episode, verb = self.director, command.tick.episode, command.verb
        if self.run.store.record_of(command.id):  # a label that was stored just before a kill
            return ""
        # It may have been obeyed just before a kill, or come from a bag of this run.
        rewrites = verb in (msg.Command.UNDO, msg.Command.REDO)
        if episode <= dagger.resumed_after and (rewrites or episode != dagger.episode):
            raise InputError(f"that {verb} is from before the run was resumed")
        match verb, dagger:
            case msg.Command.UNDO, _:
                return f"took back {_name(dagger.undo(), dagger.learner.answers + 1)}"
            case msg.Command.REDO, _:
                return f"restored {_name(dagger.redo(), dagger.learner.answers)}"
            case msg.Command.FORGET, _:
                outline = convert.rows(command.points, "the outline")
                dagger.forget(outline, command.id, command.operator_name)
                return "forgot that area; undo brings it back"
            case msg.Command.WATCH, RouteDagger() as by_routes:
                by_routes.watch()
            case msg.Command.STOP, RouteDagger() as by_routes:
                by_routes.stop()
            case _:
                return super().obey(command)
        return ""

    def status_changed(self, old: msg.Status, new: msg.Status) -> None:
        """Log progress too, and when more clicks would be wasted."""
        super().status_changed(old, new)
        log = self.get_logger()
        if new.turn == msg.Status.FINISHED != old.turn:
            episodes = counted(self.director.dealt, "episode")
            log.info(f"finished: {progress(new)} in {episodes}. {new.advice}")
        elif new.outcome and not old.outcome:
            log.info(progress(new), throttle_duration_sec=2.0)
        if new.settled and not old.settled:
            log.info("further clicks have stopped helping; you can finish")

    def refused(self, error: InputError) -> None:
        """Leave it to the viewers to show a click that missed the floor."""
        action = self.director.next() if self._request.open else None
        if not (isinstance(action, Ask) and action.attempt > self._request.attempt):
            super().refused(error)

    def _on_start(self, start: msg.Start) -> None:
        action, tick = self.action, convert.tick_of(start)
        pose, goal = convert.finite(start.pose, "the start"), convert.finite(start.goal, "the goal")
        if isinstance(action, ChooseStart) and tick[:2] == (self.run_id, action.episode):
            self.director.begin(action.episode, pose, goal)
            self.advance()
        else:
            self.note_stale(topics.START, tick, (self.run_id, self.director.episode, 0))

    def _on_drag(self, drag: msg.Preview) -> None:
        run_id, episode, step = convert.tick_of(drag)
        if run_id != self.run_id:
            raise InputError(f"it is for run {run_id!r}, and this is {self.run_id!r}")
        preview = msg.Preview(id=drag.id, tick=drag.tick, point=drag.point)
        try:
            point = convert.finite(drag.point, "the point")
            preview.route = convert.sequence(self.director.preview(episode, step, point))
        except InputError as error:
            preview.refusal = str(error)
        self._previews.publish(preview)

    def _take_click(self, click: msg.Click) -> str:
        if not self.run.store.record_of(click.id):  # else it was stored just before a kill
            self.director.click(messages.click_of(click))
        return ""

    def _publish_label(self, label: Label) -> None:
        if record := self.run.store.record_of(label.id):
            self._labels.publish(messages.to_label(record, self.run_id))


def _name(label: Label, number: int) -> str:
    others = {Kind.TRIP: "a recorded drive", Kind.FORGET: "the forgetting of an area"}
    return others.get(label.kind, f"label {number}")


def main() -> None:
    """Run the node."""
    run(PolicyNode)


if __name__ == "__main__":
    main()
