"""A scripted operator's node. It uses the same topics as a person does."""

from typing import Any

from ahirl_core.arrays import Point
from ahirl_core.packing import unpack_world
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import GraphNode, run
from ahirl_core.world import World
from ahirl_high_level.settings import Settings
from ahirl_msgs import msg
from ahirl_operator.ros.outbox import Outbox
from ahirl_operator.scripted import ScriptedOperator


class ScriptedNode(GraphNode):
    """The run, the episode and the request may come in any order."""

    def __init__(self, **options: Any) -> None:
        super().__init__("operator", **options)
        self._kind = self.setting("operator", "scripted", "scripted, sloppy or random")
        self._avoid = self.setting("avoid", "", "A map_server mask of places to keep off")
        ScriptedOperator(self._kind, seed=0)  # so that a wrong name is refused now
        self._operators: dict[str, ScriptedOperator] = {}  # by run
        self._episode: tuple[convert.Tick, World, Point] | None = None
        self._request: msg.Request | None = None
        self._outbox = Outbox(self)
        self.listen(topics.RUN, self._on_run)
        self.listen(topics.EPISODE, self._on_episode)
        self.listen(topics.REQUEST, self._on_request)

    def _on_run(self, info: msg.RunInfo) -> None:
        settings = Settings.parse(info.settings)
        self._operators[info.run] = ScriptedOperator.of(self._kind, settings, self._avoid)
        self._answer()

    def _on_episode(self, episode: msg.Episode) -> None:
        tick, goal = convert.tick_of(episode.state), convert.finite(episode.goal, "the goal")
        world, known = unpack_world(episode.world), self._episode
        if known and convert.is_superseded(tick, known[0], self._operators):
            self.note_stale(topics.EPISODE, tick, known[0])
            return
        self._episode = tick, world, goal
        self._answer()

    def _on_request(self, request: msg.Request) -> None:
        convert.finite(request.position, "the ant's position")
        if request.open:
            self._request = request
            self._answer()

    def _answer(self) -> None:
        if not (request := self._request) or not self._episode:
            return
        (tick, world, goal), (run_id, episode, step) = self._episode, convert.tick_of(request)
        if tick[:2] == (run_id, episode) and (operator := self._operators.get(run_id)):
            x, y = request.position.tolist()
            point = operator.click(world, goal, (x, y), episode, abs(step), request.attempt)
            click = msg.Click(tick=request.tick, kind=msg.Click.ASKED, operator_name=operator.name)
            click.point, self._request = convert.floats(point), None
            self._outbox.send(click)


def main() -> None:
    """Run the node."""
    run(ScriptedNode)


if __name__ == "__main__":
    main()
