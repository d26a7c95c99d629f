"""The selector node: a task for each snapshot of the policy."""

from typing import Any

from ahirl_active.selector import Selector
from ahirl_core.errors import InputError, describe
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import GraphNode, run
from ahirl_core.world import World
from ahirl_high_level.actions import ChooseStart
from ahirl_high_level.ros.messages import snapshot_of
from ahirl_high_level.settings import Settings
from ahirl_msgs import msg


class SelectorNode(GraphNode):
    """It needs no state: a snapshot carries the run's settings."""

    def __init__(self, **options: Any) -> None:
        super().__init__("selector", **options)
        self._starts = self.advertise(topics.START)
        self._last: tuple[msg.Snapshot, msg.Start] | None = None
        self._world: World | None = None  # held, so that its roadmap is not made again each time
        self.listen(topics.SNAPSHOT, self._on_snapshot)

    def _on_snapshot(self, snapshot: msg.Snapshot) -> None:
        # While a slow choice is made, the policy node asks again.
        if self._last is None or self._last[0] != snapshot:
            settings, request = snapshot_of(snapshot)
            self._world = request.scenario.world
            self._last = snapshot, _choose(settings, request, snapshot.tick)
        self._starts.publish(self._last[1])


def _choose(settings: Settings, request: ChooseStart, tick: msg.Tick) -> msg.Start:
    try:
        choice = Selector(settings).choose(request)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"the policy's arrays don't fit together: {describe(error)}") from None
    return msg.Start(
        tick=tick,
        pose=convert.floats(choice.start),
        goal=convert.floats(choice.goal),
        candidates=choice.candidates[:, :2].ravel().tolist(),
        scores=convert.floats(choice.scores).tolist(),
    )


def main() -> None:
    """Run the node."""
    run(SelectorNode)


if __name__ == "__main__":
    main()
