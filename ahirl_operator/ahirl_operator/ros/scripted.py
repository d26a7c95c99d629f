"""A scripted operator's node. It uses the same topics as a person does."""

from typing import Any

from ahirl_core.errors import InputError
from ahirl_core.packing import unpack_world
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import GraphNode, run
from ahirl_core.world import World
from ahirl_high_level.labels import Kind
from ahirl_high_level.ros.requests import request_of
from ahirl_high_level.settings import Settings
from ahirl_msgs import msg
from ahirl_operator.answers import OPERATORS, Answerer
from ahirl_operator.ros.outbox import Outbox


class ScriptedNode(GraphNode):
    """The run, the episode and the request may come in any order."""

    def __init__(self, **options: Any) -> None:
        super().__init__("operator", **options)
        self._kind = self.setting("operator", "scripted", "A scripted operator, or a plugin's")
        self._rules = {
            "avoid": self.setting("avoid", "", "A map_server mask of places to keep off"),
            "lanes": self.setting("lanes", "", "A graph of lanes, as Nav2's route server reads it"),
            "keep": self.setting("keep", "", "The side of corridors to keep to: right or left"),
        }
        OPERATORS.check(self._kind)
        self._operators: dict[str, Answerer] = {}  # by run
        self._episode: tuple[convert.Tick, World] | None = None
        self._request: msg.Request | None = None
        self._outbox = Outbox(self)
        self.listen(topics.RUN, self._on_run)
        self.listen(topics.EPISODE, self._on_episode)
        self.listen(topics.REQUEST, self._on_request)

    def _on_run(self, info: msg.RunInfo) -> None:
        settings = Settings.parse(info.settings)
        self._operators[info.run] = Answerer.of(
            self._kind, settings, settings.worlds(), **self._rules
        )
        self._answer()

    def _on_episode(self, episode: msg.Episode) -> None:
        tick, world, known = (
            convert.tick_of(episode.state),
            unpack_world(episode.world),
            self._episode,
        )
        if known and convert.is_superseded(tick, known[0], self._operators):
            self.note_stale(topics.EPISODE, tick, known[0])
            return
        self._episode = tick, world
        self._answer()

    def _on_request(self, request: msg.Request) -> None:
        convert.finite(request.position, "the robot's position")
        if request.open:
            self._request = request
            self._answer()

    def _answer(self) -> None:
        if not (message := self._request) or not self._episode:
            return
        (tick, world), (run_id, episode, _) = self._episode, convert.tick_of(message)
        if tick[:2] != (run_id, episode) or not (operator := self._operators.get(run_id)):
            return
        self._request = None
        request = request_of(message, world)
        for point, what in ((request.goal, "the goal"), (request.proposal, "the proposal")):
            world.check_free(point, what)
        try:
            kind, point = operator.answer(request)
        except InputError as error:  # teaching would wait for ever
            self.failure, self.finished = error, True
            return
        about = {"tick": message.tick, "operator_name": operator.name}
        if kind is Kind.SKIPPED:
            self._outbox.send(msg.Command(verb=msg.Command.SKIP, **about))
        else:
            self._outbox.send(msg.Click(kind=kind.value, point=convert.floats(point), **about))


def main() -> None:
    """Run the node."""
    run(ScriptedNode)


if __name__ == "__main__":
    main()
