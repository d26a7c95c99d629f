"""The selector node: a start for each snapshot of the policy."""

from typing import Any

from ahirl_active.selector import Selector
from ahirl_high_level.ros.messages import snapshot_of
from ahirl_msgs import msg
from ahirl_sim.ros import convert, topics
from ahirl_sim.ros.node import GraphNode, run


class SelectorNode(GraphNode):
    """It keeps no state: a snapshot carries the run's settings."""

    def __init__(self, **options: Any) -> None:
        super().__init__("selector", **options)
        self._starts = self.advertise(topics.START)
        self.listen(topics.SNAPSHOT, self._on_snapshot)

    def _on_snapshot(self, snapshot: msg.Snapshot) -> None:
        settings, request = snapshot_of(snapshot)
        choice = Selector(settings).choose(request)
        start = msg.Start(
            tick=snapshot.tick,
            pose=convert.floats(choice.start),
            candidates=choice.candidates[:, :2].ravel().tolist(),
            scores=convert.floats(choice.scores).tolist(),
        )
        self._starts.publish(start)


def main() -> None:
    """Run the node."""
    run(SelectorNode)


if __name__ == "__main__":
    main()
